"""Rival trees over one sentence. The arcs that they share are faint, and the others show their scores."""

from collections.abc import Sequence

from engine.core.case import Case
from engine.core.run import Run
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.diagram import Diagram
from explorer.drawing.trees.sentence import ParsedSentence, arcs_of

_MOST_FIGURED = 6


class AnswerTrees(AnswerFigure):
    least_rows = 5

    def __init__(self, case: Case, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.parse = ParsedSentence(case, runs[0], case.constraints)
        self.has_chances = self.parse.in_percent
        self.legend = f"arrow: head to dependent, with its {'chance' if self.has_chances else 'score'}"
        self.legend += "  grey: all agree" if len(runs) > 1 else ""
        self.disputed = [word for word in range(1, len(self.parse.names)) if self.is_disputed(word - 1)]
        self.diagrams = [
            Diagram(self.parse.names, self._arcs(one, self.disputed, 0)) for one in range(len(runs))
        ]

    def _arcs(self, answer: int, figured: Sequence[int], focus: int) -> list[Arc]:
        arcs = []
        for head, word in arcs_of(self.outputs[answer]):
            style = "accent bold" if word in self.disputed or not self.disputed else "dim"
            arc = self.parse.scored(head, word, "current" if word == focus else style)
            arcs.append(arc if word == focus or word in figured else arc._replace(labels=()))
        return arcs

    def draw(self, canvas: Canvas, answer: int, position: int) -> None:
        word = position + 1
        figured = sorted(self.disputed, key=lambda one: abs(one - word))[:_MOST_FIGURED]
        arcs = self._arcs(answer, figured, word)
        self.diagrams[answer].draw(canvas, arcs, word, {word: "current"}, kept_under=0)

    def question(self, position: int) -> str:
        return f"which word does {self.parse.quoted(position + 1)} depend on?"

    def reply(self, answer: int, position: int) -> str:
        return self.parse.quoted(self.outputs[answer][position])

    def worth(self, answer: int, position: int) -> float:
        return self.parse.score(self.outputs[answer][position], position + 1)
