"""A surname read letter by letter: how likely each language is after each, and the hidden state."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.core.case import Case
from engine.core.scores import Cell, Choice
from engine.models.surname.model import SurnameNetwork
from engine.models.surname.name_case import ReadName
from explorer.drawing.classifiers.letter_columns import LetterColumns, Unit
from explorer.drawing.classifiers.page import draw_below, draw_question_line
from explorer.drawing.classifiers.probabilities import ChangingOdds
from explorer.drawing.classifiers.ranked import RankedRow, chance, folded
from explorer.drawing.classifiers.text_page import quoted
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, largest_first
from explorer.drawing.primitives.text import number, percent
from explorer.drawing.story import Move, Story


class SurnameStory(Story):
    legend = "each bar: how likely the language is, after that letter"
    least_inspector_rows = 0

    def __init__(self, case: Case) -> None:
        assert isinstance(case.detail, ReadName)
        self.read, self.model, self.name = case.detail, case.detail.model, case.detail.name
        self.languages = self.model.languages
        self.states, self.scores = self.read.letters
        self.odds = ChangingOdds(case, self.scores)
        self.columns = LetterColumns(self.read, self.odds)
        self.unknown = self.model.network.unknown_letters(self.name)

    def __len__(self) -> int:
        return len(self.scores)

    def step_of(self, run_step: int) -> int:
        return len(self) - 1

    def draw(self, canvas: Canvas, index: int) -> None:
        ranked, missed = self.odds.ranked(index), self.odds.missed(index)
        rows = list(ranked.values())
        if missed is not None:
            rows = [row._replace(stays=number == missed) for number, row in ranked.items()]
        most = self.columns.languages_in(canvas.height)
        self._draw(canvas, index, folded(rows, most, canvas.selected, are_rivals=True))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index - 1, self.odds.options(index))

    def _draw(self, canvas: Canvas, index: int, rows: Sequence[RankedRow]) -> None:
        question = f"A network reads the surname {quoted(self.name)}. Which language is it from?"
        top = draw_question_line(canvas, question)
        draw_below(canvas, top, lambda pane: self.columns.draw(pane, index, rows))

    def _said(self, index: int, language: int) -> str:
        return f"{self.languages[language]} ({chance(self.odds.probabilities[index, language])})"

    def narrate(self, index: int) -> str:
        odds = self.odds
        leader, rival = odds.leader_and_rival(index)
        lead = self._said(index, leader)
        if not index:
            return f"Nothing is read yet, and the memory is blank. With no evidence it favours {lead}."
        if index == len(self) - 1:
            doubt = " It never met some of these letters, so trust it less." if self.unknown else ""
            return f"The name ends here. The answer is {lead}, ahead of {self._said(index, rival)}.{doubt}"
        gainer, letter = odds.gainer(index), self.name[index - 1]
        if letter in self.unknown:
            return f'The network never met "{letter}", and reads it as a blank. {lead} leads.'
        if gainer is None:
            return f'Reading "{letter}" changes the memory, but hardly the odds: {lead} still leads.'
        if gainer != leader:
            ending = f" {lead} leads."
        elif leader != odds.leader(index - 1):
            ending = " It takes the lead."
        else:
            ending = ""
        change = f"{self.languages[gainer]} {odds.change(index, gainer)}"
        return f'Reading "{letter}" changes the memory, whose vote lifts {change}.{ending}'

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if isinstance(selected, Unit) and selected.number < self.states.shape[1]:
            return self._unit_panel(index, selected.number)
        one, other = self.odds.leader_and_rival(index, selected)
        lead = self.scores[: index + 1, one] - self.scores[: index + 1, other]
        votes = np.diff(lead, prepend=0).tolist()
        prior, *letters = (Part(self.read.vote_name(step), vote) for step, vote in enumerate(votes))
        parts = [*letters[-1:], prior]
        if earlier := letters[:-1]:
            parts.append(Part("the earlier letters' votes", sum(votes[1:-1]), details=earlier))
        title = f"{self.languages[one]}, against {self.languages[other]}"
        return Panel(title, [Part("its lead in score", float(lead[-1]), parts)])

    def _unit_panel(self, index: int, unit: int) -> Panel:
        network, value = self.model.network, float(self.states[index, unit])
        weights = network.layout.views(self.model.weights)[network.voter.matrix][unit]
        votes = zip(self.languages, (value * (weights - weights.mean())).tolist(), strict=True)
        parts = [Part(f"{'for' if vote > 0 else 'against'} {language}", vote) for language, vote in votes]
        earlier = number(float(self.states[max(index - 1, 0), unit]))
        return Panel(
            f"unit {unit + 1} went from {earlier} to {number(value)}, and votes", largest_first(parts)
        )

    def facts(self, index: int) -> dict[str, float | str]:
        leader, rival = self.odds.leader_and_rival(index)
        return {
            "leader": self.languages[leader],
            "rival": self.languages[rival],
            "confidence": percent(self.odds.probabilities[index, leader]),
            "lead": float(self.scores[index, leader] - self.scores[index, rival]),
            "languages": len(self.languages),
            "units": self.states.shape[1],
            "weights": len(self.model.weights),
        }

    def status(self, index: int) -> str:
        return f"{min(index, len(self.name))} of {len(self.name)} letters read"

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return (SurnameNetwork.forward,), "Read" if 0 < index < len(self) - 1 else "Vote"

    def cell(self, target: Target) -> Cell | None:
        return Cell("classes", tuple(target)) if isinstance(target, Choice) else None

    def move(self, index: int) -> Move | None:
        evidence = "the end of the name" if index == len(self) - 1 else f'"{self.name[index - 1]}"'
        return self.odds.move(index, evidence)
