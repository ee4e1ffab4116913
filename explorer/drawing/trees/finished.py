"""The finished tree in three forms, each shown word by word: arcs, an outline and a heat map."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import batched
from typing import Any

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats
from engine.core.run import Run
from engine.core.scores import Choice
from engine.inference.search.exhaustive import count_text
from engine.inference.tree.problem import count_trees
from engine.inference.tree.shape import find_cycles, is_projective
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, percent, width_of
from explorer.drawing.search.ranked_rows import lowest_in_scale
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.grid import LEAST_SHARE, GridRow, draw_grid
from explorer.drawing.trees.layout import TALL, Footer, under_headline
from explorer.drawing.trees.ranking import Rival, RivalBars
from explorer.drawing.trees.sentence import ParsedSentence, TreeStory, arcs_of, beneath

_LEAST_RIVAL_PROBABILITY, _SURE = 0.001, 0.995
_TALLEST_ROW, _WIDEST_INDENT, _WIDEST_RELATION, _LONGEST_BAR, _FIGURES_AROUND = 5, 8, 28, 70, 12
_MOST_EARLIER_ARCS = 8


class FinishedTreeStory(TreeStory[Run]):
    """A finished tree, word by word: step 0 shows the whole, and step n highlights word n."""

    with_probabilities = True

    def __len__(self) -> int:
        return len(self.parse.names)

    def chapter(self, index: int) -> object:
        return index - 1

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return (), ""

    def fault(self, word: int) -> str:
        """How a word's arc differs from the gold one: "head", "label" or not at all."""
        gold, head = self.case.gold, self.parse.heads[word - 1]
        if gold is None:
            return ""
        if gold[word - 1] != head:
            return "head"
        return "label" if self.gold_label(word) not in ("", self.parse.label(head, word)) else ""

    def gold_label(self, word: int) -> str:
        labels = self.parse.detail and self.parse.detail.gold_labels
        return labels[word - 1] if labels else ""

    def serious_rivals(self, word: int) -> list[int]:
        parse = self.parse
        others = [head for head in parse.rivals(word, 3, True) if head != parse.heads[word - 1]]
        return [head for head in others[:2] if parse.probability(head, word) >= _LEAST_RIVAL_PROBABILITY]

    def status(self, index: int) -> str:
        if self.case.gold is None:
            return f"word {index} of {len(self) - 1}" if index else "the whole tree"
        right = sum(head == gold for head, gold in zip(self.parse.heads, self.case.gold, strict=True))
        return f"{right} of {len(self.case.gold)} heads right"

    def headline(self, word: int) -> str:
        parse = self.parse
        if not word:
            return "The finished tree: every word hangs from one head"
        head = parse.heads[word - 1]
        name, label = parse.relation_name(head, word), parse.label(head, word)
        if not head:
            return f"{parse.quoted(word)} is the main word: it hangs from ROOT"
        hangs = f"{parse.quoted(word)} hangs from {parse.quoted(head)}"
        return f"{hangs} as its {name} ({label})" if name else hangs

    def narrate(self, index: int) -> str:
        parse, settings = self.parse, self.run.settings
        if not index:
            if remarks := self.run.remarks():
                return remarks[0]
            count = count_text(count_trees(len(parse.scores), settings.multi_root, settings.projective))
            kind = " without crossing arcs" if settings.projective else ""
            crossing = "" if is_projective(parse.heads) else " Its arcs cross."
            share = percent(parse.tree_probability(self.run.best.score))
            return (
                f"Of {count} trees{kind}, this one has {share} of the probability.{crossing} Step on to see "
                "each word's rival heads."
            )
        head = parse.heads[index - 1]
        said = (
            f"{parse.quoted(index)} hangs from {parse.quoted(head)} "
            f"with probability {percent(parse.probability(head, index))}."
        )
        if self.case.gold is not None and self.fault(index):
            gold = self.case.gold[index - 1]
            if gold == head:
                return f"{said} The head is right, but the right label is {self.gold_label(index)}."
            return (
                f"{said} The right head is {parse.quoted(gold)}, "
                f"which gets {percent(parse.probability(gold, index))}."
            )
        rivals = self.serious_rivals(index)
        if not rivals:
            return f"{said} No other head gets even {_LEAST_RIVAL_PROBABILITY:.1%}."
        return (
            f"{said} Its strongest rival, {parse.quoted(rivals[0])}, "
            f"has {percent(parse.probability(rivals[0], index))}."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_panel(selected):
            return panel
        if index:
            return self.parse.arc_panel(index, self.parse.heads[index - 1], self.with_probabilities)
        return self.parse.tree_panel("this tree", self.parse.heads)


class ArcsStory(FinishedTreeStory):
    def __init__(self, parse: ParsedSentence, run: Run) -> None:
        super().__init__(parse, run)
        gold = "✗ wrong · ✓ the right arc" if parse.case.gold else "under the words: rival heads"
        self.legend = f"head ─▶ dependent · %: how sure · {gold}"

    def draw(self, canvas: Canvas, index: int) -> None:
        parse = self.parse
        word = parse.word_of(canvas.selected) or index
        arcs = []
        for head, dependent in arcs_of(parse.heads):
            wrong, share = bool(self.fault(dependent)), parse.probability(head, dependent)
            style = "bad" if wrong else "accent"
            if dependent == word:
                style = "current"
            figure = percent(share) if share < 0.95 or dependent == word else ""
            arcs.append(parse.labelled(head, dependent, style, "✗" if wrong else "", figure))
        arcs += map(beneath, self._rivals(word, canvas.selected) if word else self._gold_arcs())
        # In a low space the tags are left out, so that the rival arcs have room.
        tags = None if word and canvas.height < 10 else parse.tags or None
        with under_headline(canvas, self.headline(word), self._footer(word, canvas.width)) as sheet:
            self.diagram.draw(sheet, arcs, word, {word: "current"} if word else {}, tags)

    def _footer(self, word: int, width: int) -> Footer | None:
        parse = self.parse
        if parse.detail:
            return parse.relation_key(parse.heads, word, self.serious_rivals(word) if word else ())
        if not word or self.diagram.columns.width > width:  # A sentence that wraps needs the room.
            return None
        rows = []
        for head in parse.rivals(word, 4, by_probability=True):
            share = parse.probability(head, word)
            row = Rival(parse.arrow(head, word), share, percent(share))
            rows.append(
                row._replace(note="in this tree", style="current") if head == parse.heads[word - 1] else row
            )
        return RivalBars(f"how likely each head of {parse.quoted(word)} is", rows)

    def _gold_arcs(self) -> list[Arc]:
        return [
            Arc(head, word, ["✓" + self.gold_label(word), "✓"], "good")
            for head, word in arcs_of(self.case.gold or ())
            if self.fault(word) and head != word
        ]

    def _rivals(self, word: int, selected: Target | None) -> list[Arc]:
        parse, head = self.parse, self.parse.heads[word - 1]
        gold = self.case.gold[word - 1] if self.case.gold else head
        picked = (parse.arc_of(selected) or (head,))[0]
        rivals = self.serious_rivals(word)
        arcs = []
        for rival in sorted({*rivals, gold, picked} - {head, word}):
            mark = "✓" if rival == gold else ""
            share = parse.probability(rival, word)
            figure = percent(share) if parse.score(rival, word) > FORBIDDEN else "banned"
            labels = [
                f"{mark}{parse.label(rival, word)} {figure}".strip(),
                mark + figure,
                f"{mark}{share:.0%}",
            ]
            arcs.append(Arc(rival, word, labels, "good" if mark else "dim"))
        return arcs


class OutlineStory(FinishedTreeStory):
    legend = "each word is indented under its head · bar: how sure that is"

    def __init__(self, parse: ParsedSentence, run: Run) -> None:
        super().__init__(parse, run)
        self.rows = list(self._walk())

    def _walk(self) -> Iterator[tuple[int, str]]:
        """Each word after its head, with the branches that lead to it."""
        dependents: list[list[int]] = [[] for _ in self.parse.names]
        for head, word in arcs_of(self.parse.heads):
            dependents[head].append(word)
        waiting = [(0, "", "")]
        while waiting:
            word, branch, indent = waiting.pop()
            yield word, branch
            for place, dependent in enumerate(reversed(dependents[word])):
                waiting.append(
                    (dependent, indent + ("├─" if place else "╰─"), indent + ("│ " if place else "  "))
                )

    def draw(self, canvas: Canvas, index: int) -> None:
        word = self.parse.word_of(canvas.selected) or index
        with under_headline(canvas, self.headline(word)) as sheet:
            self._draw_outline(sheet, word)

    def _draw_outline(self, canvas: Canvas, word: int) -> None:
        parse, names = self.parse, self.diagram.columns.names
        tall = max(1, min(_TALLEST_ROW, canvas.height // len(self.rows)))
        deepest = max(len(branch) for _, branch in self.rows) // 2
        stretch = max(1, min(_WIDEST_INDENT, (canvas.width - 60) // (2 * deepest)) - 2)
        rows = [(at, _stretched(branch, stretch)) for at, branch in self.rows]
        margin = max(len(branch) + width_of(names[at]) for at, branch in rows) + 3
        relations = [self._relation(at) for at, _ in rows]
        meter = margin + min(_WIDEST_RELATION, max(map(width_of, relations))) + 7
        gold_width = 22 if self.case.gold else 0
        length = max(8, min(_LONGEST_BAR, canvas.width - meter - 2 - gold_width))
        left = max(0, (canvas.width - meter - length - gold_width) // 2)
        height = tall * (len(rows) - 1) + 1
        top = max(0, (canvas.height - height) // 2)
        row = next(row for row, (at, _) in enumerate(rows) if at == word)
        canvas.look_at(len(rows[row][1]), row * tall, max(canvas.width, meter + length), height)
        for row in range(max(0, canvas.top - 1), min(len(rows), canvas.top + canvas.height + 1)):
            (at, branch), y = rows[row], top + row * tall
            x = canvas.put(left + 1, y, branch, "dim")
            if not at:
                canvas.put(x, y, names[0], "dim")
                continue
            for above in range(1, tall):
                canvas.put(left + 1, y - above, branch[: -2 - stretch] + "│", "dim")
            head, style = parse.heads[at - 1], self._style(at, word)
            canvas.put(x - 1, y, "▸" if at == word else " ", style)
            canvas.put(x, y, names[at], style or "bold", Choice(at - 1, head))
            canvas.put(left + margin, y, clip(relations[row], _WIDEST_RELATION), style or "accent")
            share = parse.probability(head, at)
            figure = percent(share) if abs(at - word) <= _FIGURES_AROUND else ""
            BarChart(left + meter, length, is_dense=tall == 1).draw_row(
                canvas,
                y,
                Bar(share, style or ("faint" if share > _SURE else "accent"), figure, style or "dim"),
            )
            if self.fault(at) and self.case.gold:
                right = f"{names[self.case.gold[at - 1]]} {self.gold_label(at)}"
                canvas.put(left + meter + length + 1, y, f"✗ gold: {right}", "bad")

    def _relation(self, word: int) -> str:
        if not word:
            return ""
        arc = self.parse.heads[word - 1], word
        name, label = self.parse.relation_name(*arc), self.parse.label(*arc)
        return f"{name} ({label})" if name else label

    def _style(self, word: int, current: int) -> str:
        if word == current:
            return "current"
        if self.fault(word):
            return "bad"
        return "pinned" if (self.parse.heads[word - 1], word) in self.parse.pins else ""


def _stretched(branch: str, more: int) -> str:
    """The branches before a word, with each indent so much wider."""
    return "".join(stem + line * (1 + more) for stem, line in batched(branch, 2, strict=True))


class ScoresStory(FinishedTreeStory):
    """The heads are marked word by word, so that the first step is a table to work by hand."""

    with_probabilities = False
    least_inspector_rows = 0

    @cached_property
    def is_tree(self) -> bool:
        return not find_cycles(self.parse.heads)

    @cached_property
    def _scale(self) -> tuple[float, float]:
        allowed = self.parse.scores.arcs[np.isfinite(self.parse.scores.arcs)].tolist()
        return lowest_in_scale(allowed), max(allowed)

    def legend_at(self, index: int) -> str:
        mark = "● in the tree   " if self.is_tree else "● chosen   "
        shades = "· next to nothing" if self.parse.in_percent else "bluer: a higher score"
        return f"{mark if index else ''}{shades}   × not allowed"

    def draw(self, canvas: Canvas, index: int) -> None:
        parse = self.parse
        word, marked = parse.word_of(canvas.selected) or index, self._marked(index)
        rows = [
            GridRow(
                parse.names[at],
                parse.scores.arcs[:, at],
                head if at <= marked else -1,
                self._probabilities(at),
                self._scale,
            )
            for head, at in arcs_of(parse.heads)
        ]
        head = (parse.arc_of(canvas.selected) or (parse.heads[word - 1] if word else 0,))[0]
        told = word if word <= marked else 0
        with under_headline(canvas, self.headline(told)) as sheet:
            draw_grid(sheet, parse.names, rows, word - 1, head, self._arcs(told), not self.with_probabilities)
        is_spare = canvas.height < TALL and all(canvas.is_blank(x, 1) for x in range(canvas.width))
        if is_spare and not self.with_probabilities:
            canvas.put_centred(0, canvas.width, 1, "A word's head is the word that it depends on.", "dim")

    def _marked(self, index: int) -> int:
        """How many words have their heads marked."""
        return index

    def _arcs(self, word: int) -> list[Arc]:
        """The word's arc, and then those of the words just before it."""
        heads, before = self.parse.heads, range(word - 1, 0, -1)[:_MOST_EARLIER_ARCS]
        earlier = [Arc(heads[at - 1], at, style="accent") for at in before]
        return [self.parse.scored(heads[word - 1], word, "current"), *earlier] if word else []

    def _probabilities(self, word: int) -> Floats | None:
        return np.exp(self.parse.scores.arcs[:, word]) if self.parse.in_percent else None

    def headline(self, word: int) -> str:
        if not word:
            return "How well each word (row) would hang from each head (column)"
        head = self.parse.quoted(self.parse.heads[word - 1])
        return f"Each word takes one head from its row: {self.parse.quoted(word)} hangs from {head}"

    def status(self, index: int) -> str:
        return super().status(index) if self._marked(index) else ""

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_panel(selected):
            return panel
        if not index:
            return Panel(
                "the table", [Part("A tree has no cycle. Step on to see the head that each word takes.")]
            )
        head = self.parse.heads[index - 1]
        panel = self.parse.arc_panel(index, head)
        if (reasons := panel.parts[-1]).parts:
            return Panel(f"why {self.parse.arrow(head, index)} scores what it does", [reasons])
        return panel

    def narrate(self, index: int) -> str:
        parse = self.parse
        if not index:
            return (
                "Each row scores the heads that one word could take. A tree takes one cell from each row, "
                f"and scores their {'product' if parse.in_percent else 'sum'}."
            )
        head, best = parse.heads[index - 1], parse.rivals(index, 1)[0]
        loss = parse.score(best, index) - parse.score(head, index)
        said = f"{parse.quoted(index)} takes {parse.quoted(head)} ({parse.figure(parse.score(head, index))})"
        if not loss:
            return f"{said}, the best in its row."
        return (
            f"{said}. On its own it would take {parse.quoted(best)} "
            f"({parse.figure(parse.score(best, index))}), but this tree does not."
        )


class ArcMarginalsStory(ScoresStory):
    with_probabilities = True
    least_inspector_rows = FinishedTreeStory.least_inspector_rows

    def legend_at(self, index: int) -> str:
        mark = "in the tree" if self.is_tree else "chosen"
        return f"● {mark}  a row adds up to 100%  · next to nothing  × not allowed"

    def _marked(self, index: int) -> int:
        return len(self.parse.heads)

    def _probabilities(self, word: int) -> Floats:
        return np.asarray(self.parse.marginals.probabilities)[:, word]

    def headline(self, word: int) -> str:
        if word:
            return f"Over all possible trees, how likely is each head of {self.parse.quoted(word)}?"
        return "Over all trees, how likely each word (row) is to have each head (column)"

    def _arcs(self, word: int) -> list[Arc]:
        """The word's head in the tree, and its rivals."""
        if not word:
            return []
        parse, taken = self.parse, self.parse.heads[word - 1]
        arcs = []
        rivals = [head for head in self.serious_rivals(word) if parse.probability(head, word) >= LEAST_SHARE]
        for head in [taken, *rivals]:
            figure, style = percent(parse.probability(head, word)), "current" if head == taken else "accent"
            labels = [f"{parse.relation_name(head, word)} {figure}".strip(), figure]
            arcs.append(Arc(head, word, labels, style, heavy=head == taken))
        return arcs

    def narrate(self, index: int) -> str:
        if index:
            return FinishedTreeStory.narrate(self, index)
        method = "inside-outside" if self.run.settings.projective else "the matrix-tree theorem"
        return (
            "Each cell is the probability of one arc: "
            f"the share of all trees' weight held by the trees that use it, found by {method}."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if index or self.parse.word_of(selected):
            return FinishedTreeStory.inspect(self, index, selected)
        score = self.run.best.score
        parts = [Part("its score", score), Part("less log Z", -self.log_partition)]
        return Panel("this tree among all", [Part("log probability", score - self.log_partition, parts)])
