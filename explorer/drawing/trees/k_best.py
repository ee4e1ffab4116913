"""The k best trees, one a step, with the arcs that differ from the best one's marked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.core.run import Run
from engine.core.scores import Choice
from engine.inference.table import run_decoder
from engine.inference.tree.mst import ranked_spanning
from engine.inference.tree.spans import ranked_projective
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import percent, plural
from explorer.drawing.story import Move, MoveOption
from explorer.drawing.trees.arcs import Arc, rows_taken, stack
from explorer.drawing.trees.layout import TALL, under_headline
from explorer.drawing.trees.ranking import Rival, RivalBars
from explorer.drawing.trees.sentence import ParsedSentence, TreeStory, arcs_of, beneath

FEWEST_TREES = 10
_LISTED = 8


@dataclass(frozen=True)
class Rank:
    """A row of the list."""

    index: int


class KBestTreesStory(TreeStory[Run]):
    legend = "head ─▶ dependent · ★ differs from the best tree"
    with_probabilities = True

    def __init__(self, parse: ParsedSentence) -> None:
        settings = replace(parse.settings, k=max(FEWEST_TREES, parse.settings.k))
        super().__init__(parse, run_decoder(parse.scores, parse.exact_decoder, settings))
        self.trees = self.run.results
        self.shares = [parse.tree_probability(score) for _, score in self.trees]

    def __len__(self) -> int:
        return len(self.trees)

    def chapter(self, index: int) -> object:
        return ("tree", index)

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return (ranked_projective if self.run.settings.projective else ranked_spanning,), ""

    def status(self, index: int) -> str:
        return f"the best {len(self)} trees hold {percent(sum(self.shares))}"

    def activate(self, target: Target) -> dict[str, Any] | None:
        return {"step": target.index} if isinstance(target, Rank) else None

    def _changes(self, index: int) -> list[tuple[int, int, int]]:
        """(word, its head in the best tree, its head in this one)."""
        pairs = enumerate(zip(self.trees[0].output, self.trees[index].output, strict=True), 1)
        return [(word, old, new) for word, (old, new) in pairs if old != new]

    def _shown(self, index: int, selected: Target | None) -> int:
        return selected.index if isinstance(selected, Rank) and selected.index < len(self) else index

    def draw(self, canvas: Canvas, index: int) -> None:
        index, parse = self._shown(index, canvas.selected), self.parse
        changes = self._changes(index)
        styles = {word: "current" for word, _, _ in changes}
        arcs = [
            parse.labelled(head, word, styles.get(word, "accent"), "★ " if word in styles else "")
            for head, word in arcs_of(self.trees[index].output)
        ]
        for word, _, new in changes:
            if name := parse.relation_name(new, word):
                arcs[word - 1] = arcs[word - 1]._replace(labels=[f"★ {name}", *arcs[word - 1].labels])
        given_up = [beneath(Arc(old, word, ["given up", "✗"], "dim")) for word, old, _ in changes]
        rows = [self._row(rank, rank == index) for rank in range(min(len(self), index + _LISTED))]
        title = "the likeliest trees, each by how it differs from the best"
        with under_headline(
            canvas, self._headline(index), RivalBars(title, rows, index, is_essential=True)
        ) as sheet:
            focus = parse.word_of(canvas.selected) or min(styles, default=0)
            words = range(len(parse.names))
            needed = 1 + sum(rows_taken(max(stack(side, words), default=0), 1) for side in (arcs, given_up))
            # Half an arc would say less than none.
            arcs += given_up if needed <= sheet.height else []
            self.diagram.draw(sheet, arcs, focus, styles, kept_under=2 if canvas.height >= TALL else 0)

    def _headline(self, index: int) -> str:
        if not index:
            return "The best tree. Which other readings come close?"
        (word, _, new), *others = self._changes(index)
        quoted = self.parse.quoted
        if others:
            return f"The next reading, tree {index + 1}: {len(others) + 1} words take other heads (★)"
        return f"The next reading, tree {index + 1}: {quoted(word)} hangs from {quoted(new)} (★)"

    def _row(self, rank: int, is_shown: bool) -> Rival:
        changes = [self.parse.arrow(new, word) for word, _, new in self._changes(rank)]
        label = f"{rank + 1:>2}. {', '.join(changes[:3]) or 'the best tree'}{', …' if changes[3:] else ''}"
        row = Rival(
            label, self.shares[rank] / (self.shares[0] or 1), percent(self.shares[rank]), target=Rank(rank)
        )
        return row._replace(note="◀ drawn", style="current") if is_shown else row

    def draw_question(self, canvas: Canvas, index: int) -> None:
        move, arcs = self.move(index), []
        offered = [option.target for option in move.options] if move else []
        for head, word in arcs_of(self.trees[0].output):
            share = percent(self.parse.probability(head, word))
            arc = Arc(head, word, [share, " "], "dim")
            # The blanks are for the option's number.
            arcs.append(
                arc._replace(labels=[f"   {share}", " "], style="accent") if arc.choice in offered else arc
            )
        self.diagram.draw(canvas, arcs, min(self._changes(index), default=(0,))[0], {})

    def narrate(self, index: int) -> str:
        quoted, share = self.parse.quoted, percent(self.shares[index])
        if not index:
            more = "Step on to see the readings that lost." if len(self) > 1 else "No other tree is allowed."
            return f"The best tree has {share} of the probability. {more}"
        (word, old, new), *others = self._changes(index)
        also = f", and {plural(len(others), 'more word')} moved" if others else ""
        return (
            f"Tree {index + 1} has {share}: {quoted(word)} hangs from {quoted(new)}, "
            f"not {quoted(old)}{also}. The best tree has {percent(self.shares[0])}."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_panel(selected):
            return panel
        index, parse = self._shown(index, selected), self.parse
        score = self.trees[index].score
        if not index:
            return parse.tree_panel("the best tree", self.trees[0].output)
        title = f"what tree {index + 1} changes"
        if parse.in_percent:  # The arcs' own percentages would be taken for those of the trees.
            return Panel(title, [Part(self._change_text(*one)) for one in self._changes(index)])
        parts = [
            parse.part(f"{verb} {parse.arrow(head, word)}", parse.score(head, word), Choice(word - 1, head))
            for word, old, new in self._changes(index)
            for verb, head in (("★ gains", new), ("  loses", old))
        ]
        return Panel(title, [*parts, Part("its score", score), Part("the best tree's", self.trees[0].score)])

    def _change_text(self, word: int, old: int, new: int) -> str:
        quoted, relation = (
            self.parse.quoted,
            self.parse.relation_name(new, word) or self.parse.label(new, word),
        )
        return f"★ {quoted(word)} leaves {quoted(old)} for {quoted(new)}, as its {relation}"

    def move(self, index: int) -> Move | None:
        if index != 1:
            return None
        parse, heads = self.parse, self.trees[0].output
        moved = {word for word, _, _ in self._changes(1)}
        still = [word for word in range(1, len(heads) + 1) if word not in moved]
        still.sort(key=lambda word: -parse.probability(heads[word - 1], word))
        options = [
            MoveOption(
                Choice(word - 1, heads[word - 1]),
                parse.arrow(heads[word - 1], word),
                word in moved,
                f"This arc has probability {percent(parse.probability(heads[word - 1], word))}, "
                "and the second tree " + ("gives it up." if word in moved else "keeps it."),
            )
            for word in sorted([min(moved), *still[:: max(1, len(still) // 3)][:3]])
        ]
        return Move("Which arc does the second best tree give up?", options) if still else None
