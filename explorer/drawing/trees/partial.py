"""Greedy, beam, A* and exhaustive search on a tree: the current hypothesis, drawn as arcs."""

from functools import lru_cache, partial

from engine.core.arrays import FORBIDDEN
from engine.core.run import Run
from engine.core.scores import Choice, Output
from engine.inference.search.astar import AStarRun
from engine.inference.search.beam_run import BeamRun
from engine.inference.search.greedy import WalkRun
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.drawing.story import Move, MoveOption, Story
from explorer.drawing.trees.diagram import WordAt
from explorer.drawing.trees.gallery import Gallery
from explorer.drawing.trees.layout import under_headline
from explorer.drawing.trees.search_steps import MOST_RIVALS, objection, partial_tree, promise_panel
from explorer.drawing.trees.sentence import ParsedSentence, TreeStory, arcs_of, beneath

_COLUMNS_AN_ARC = 36


class PartialTreeStory(TreeStory[Run]):
    """`search` is the same run's general picture, whose chapters this one shares."""

    def __init__(self, parse: ParsedSentence, run: Run, search: Story) -> None:
        super().__init__(parse, run)
        self.search = search
        self.tree_at = lru_cache(2)(partial(partial_tree, parse, run))
        self.legend = (
            f"head ─▶ dependent · a tree's score: its arcs' {'product' if parse.in_percent else 'sum'}"
        )
        if isinstance(run, WalkRun):
            self.legend = "head ─▶ dependent · under the words: rivals · ✗ not allowed"
        elif isinstance(run, AStarRun):
            self.legend = "head ─▶ dependent · ? no head yet · bar: the most it can reach"
        # The rival trees are drawn, and need the rows more than a list of them does.
        self.has_brief_inspector = isinstance(run, AStarRun | BeamRun)
        if isinstance(run, AStarRun):
            self.least_inspector_rows = 0

    def chapter(self, index: int) -> object:
        return self.search.chapter(index)

    def chapter_end(self, index: int, by: int) -> int:
        return self.search.chapter_end(index, by)

    def choice(self, target: Target) -> Choice | None:
        return super().choice(target) or self.search.choice(target)

    def _selected_heads(self, selected: Target | None) -> Output:
        """The selection may be left from an earlier input."""
        if isinstance(selected, HypothesisAt) and max(len(selected.output), *selected.output) < len(
            self.parse.names
        ):
            return selected.output
        return ()

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_panel(selected):
            return panel
        tree = self.tree_at(index)
        if heads := self._selected_heads(selected):
            return self.parse.tree_panel("its arcs", heads)
        if isinstance(self.run, AStarRun) and (step := self.run.step(index)).phase != "finish" and step.node:
            return promise_panel(self.parse, step.node)
        if tree.heads:
            is_ranked = isinstance(self.run, BeamRun) and tree.ranking
            return self.parse.tree_panel("the first tree's arcs" if is_ranked else "its arcs", tree.heads)
        return self.parse.arc_panel(tree.word, None)

    def narrate(self, index: int) -> str:
        return self.tree_at(index).sentence

    def draw(self, canvas: Canvas, index: int) -> None:
        parse, selected = self.parse, canvas.selected
        tree = partial_tree(parse, self.run, index, max(2, canvas.width // _COLUMNS_AN_ARC))
        if heads := self._selected_heads(selected):
            tree = tree._replace(heads=heads, word=len(heads), rivals=())
        elif index == len(self) - 1 and tree.heads == self.run.best.output:
            self.draw_result(canvas, tree.headline)
            return
        if tree.ranking and tree.ranking.is_essential:
            with under_headline(page := canvas.child(canvas.width, canvas.height), tree.headline) as sheet:
                if (gallery := Gallery(sheet, parse, tree.ranking)).fits:
                    gallery.draw()
            if gallery.fits:
                canvas.paste(page, 0, 0)
                return
        arcs = [
            parse.scored(head, word, "current" if word == tree.word else "")
            for head, word in arcs_of(tree.heads)
        ]
        styles = dict.fromkeys(range(len(tree.heads) + 1, len(parse.names)), "dim")
        styles |= {tree.word: "current"} if tree.word else {}
        with under_headline(canvas, tree.headline, tree.ranking) as sheet:
            self.diagram.draw(
                sheet,
                [*arcs, *map(beneath, tree.rivals)],
                parse.word_of(selected) or tree.word,
                styles,
                kept_under=MOST_RIVALS if isinstance(self.run, WalkRun) else 0,
            )

    def move(self, index: int) -> Move | None:
        if not isinstance(self.run, WalkRun) or (step := self.run.step(index)).phase != "choose":
            return None
        parse, word, best = self.parse, step.position + 1, float(step.options.max())
        options = []
        for head in sorted({*parse.rivals(word, MOST_RIVALS), step.pick.action}):
            score = parse.figure(parse.score(head, word))
            reason = f"It scores {score}, and the best allowed head scores {parse.figure(best)}."
            if step.options[head] == FORBIDDEN:
                reason = f"That {objection(parse, (*step.prefix, head))}."
            options.append(
                MoveOption(WordAt(head), parse.names[head], bool(step.options[head] == best), reason)
            )
        question = f"Which head does greedy search give {parse.quoted(word)}?"
        return Move(question, options) if len(options) > 1 else None
