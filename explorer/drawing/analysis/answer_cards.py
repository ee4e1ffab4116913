"""Several decoders' answers as cards: who gave each, its picture, and what it scores."""

import math
from typing import NamedTuple

from engine.analysis.compare import ComparedRun, Comparison
from engine.analysis.judging import beats
from engine.core.case import Case
from engine.inference.table import DECODERS
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.analysis.card_layout import AnswerCard, cards_that_fit, draw_cards
from explorer.drawing.analysis.comparison import ComparisonStory, listed, name_of
from explorer.drawing.analysis.explain import selected_score, shown_gap
from explorer.drawing.chains.arithmetic import Arithmetic
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import gap_text, percent, score_text

_NATURES = {
    "greedy": "never looks back",
    "beam": "keeps options open",
    "bp": "belief propagation",
    "eisner": "exact, if no arcs cross",
    "astar": "most promising first",
    "independent": "each choice alone",
    "contrastive": "avoids repeating",
}
_SPELT_OUT = {"bp": "belief propagation"}
_MOST_STOPS = 12
"""In an input with more positions, stepping passes over those on which the decoders agree."""
_LEAST_PERCENTAGE = math.log(0.01)


class _Camp(NamedTuple):
    """The decoders that gave one answer."""

    entries: list[ComparedRun]

    @property
    def score(self) -> float:
        return self.entries[0].score

    @property
    def name(self) -> str:
        return listed(list(map(name_of, self.entries)))

    def titles(self) -> list[str]:
        """The longest first."""
        return [listed(list(map(_with_nature, self.entries))), ", ".join(self._spelt_out()), self.name]

    def _spelt_out(self) -> list[str]:
        return [_SPELT_OUT.get(entry.name, name_of(entry)) for entry in self.entries]

    def picks(self) -> str:
        """Several decoders seldom leave their card's title room to explain a short name."""
        return f"{self.name} picks" if len(self.entries) == 1 else f"{listed(self._spelt_out())} pick"


def _with_nature(entry: ComparedRun) -> str:
    decoder = entry.name.partition(":")[0]
    nature = "exact" if DECODERS[decoder].exact else ""
    nature = "draws at random" if DECODERS[decoder].samples else _NATURES.get(decoder, nature)
    return f"{name_of(entry)} ({nature})" if nature else name_of(entry)


def _chance(score: float) -> str:
    if score >= _LEAST_PERCENTAGE or not math.isfinite(score):
        return percent(math.exp(score))
    return f"1 in {_roughly(-score)}"


def _roughly(log: float) -> str:
    """A large number, given by its log, to two digits."""
    for name, size in (("", 1), (" million", 1e6), (" billion", 1e9)):
        if log < math.log(size * (995_000 if size == 1 else 995)):
            return f"{float(f'{math.exp(log) / size:.2g}'):,g}{name}"
    return f"10^{log / math.log(10):.0f}"


class AnswerCardsStory(ComparisonStory):
    """Decoders that agree share a card. A step highlights one position in every answer."""

    def __init__(self, case: Case, comparison: Comparison, probabilities: bool, figure: AnswerFigure) -> None:
        super().__init__(case, comparison, probabilities)
        self.figure, self.legend = figure, figure.legend
        self.camps = [
            _Camp([entry for entry in self.entries if entry.run.best.output == output])
            for output in figure.outputs
        ]
        self.is_unanimous = len(self.camps) == 1
        # With one answer there is room for the work, which is then all that differs.
        self.least_inspector_rows = len(self.entries) if self.is_unanimous else 0
        self.inspector_rows = max(3, len(self.entries))
        has_penalty = any(entry.run.settings.length_penalty for entry in self.entries)
        self.totals_are_chances = self.figure.has_chances and not has_penalty

    def passes_over(self, index: int) -> bool:
        return len(self) > _MOST_STOPS and not self.is_unanimous and not self.figure.is_disputed(index)

    def draw(self, canvas: Canvas, index: int) -> None:
        top = 1 if canvas.height >= 24 else 0
        canvas.put_centred(0, canvas.width, top, self._headline(index), "bold")
        if self.figure.setting and canvas.height >= 14:
            top += 1
            canvas.put_centred(0, canvas.width, top, self.figure.setting, "dim")
        top += 2 if canvas.height >= 24 else 1
        height, count = canvas.height - top, len(self.camps)
        if cards_that_fit(self.figure, canvas.width, height) < count:
            height -= 1
            count = cards_that_fit(self.figure, canvas.width, height)
        others = self._rivals(index)
        shown, hidden = [0, *sorted(others[: count - 1])], others[count - 1 :]
        pane = canvas.child(canvas.width, height, scrolls=True)
        draw_cards(pane, self.figure, index, [self._card(answer, index) for answer in shown])
        canvas.paste(pane, 0, top, scrolls=True)
        if hidden:
            told = [f"{self.camps[one].name} ({self._standing(self.camps[one])[0]})" for one in hidden]
            canvas.put_centred(0, canvas.width, canvas.height - 1, f"not shown: {listed(told)}", "dim")

    def _rivals(self, index: int) -> list[int]:
        """The answers after the best. Those that differ from it here come first, and of those the worst."""
        return sorted(range(1, len(self.camps)), key=lambda one: (not self._differs(one, index), -one))

    def _differs(self, answer: int, index: int) -> bool:
        best, own = (self.figure.outputs[one][index : index + 1] for one in (0, answer))
        return best != own

    def _headline(self, index: int) -> str:
        if index == len(self) - 1:
            return self.outcome()
        verb = "disagree" if self.figure.is_disputed(index) else "agree"
        opening = f"The decoders {verb}" if len(self.entries) > 1 else self.names[0]
        return f"{opening}: {self.figure.question(index)}"

    def _card(self, answer: int, index: int) -> AnswerCard:
        camp, worth = self.camps[answer], self.figure.worth(answer, index)
        noun = self.case.scores.structure_noun
        move = "ended before this"
        if worth is not None:
            earned = f"scores {score_text(worth, self.probabilities)} here"
            earned = f"chance {_chance(worth)}" if self.figure.has_chances else earned
            move = f"picks {self.figure.reply(answer, index)}: {earned}"
        total = _chance(camp.score) if self.totals_are_chances else score_text(camp.score, self.probabilities)
        share = Arithmetic(self.probabilities).length(camp.score, self.comparison.best_score)
        is_right = self.figure.outputs[answer] == self.case.gold and not self.case.unreachable
        return AnswerCard(
            answer,
            camp.titles(),
            not self.comparison.search_error(camp.entries[0]),
            move,
            self.figure.summary(answer, index),
            (f"whole {noun}" if self.totals_are_chances else self.figure.total_name, total),
            share,
            self._standing(camp),
            "the right answer" if is_right else "",
        )

    def _standing(self, camp: _Camp) -> tuple[str, str]:
        """How an answer compares with the best, and the style to say it in."""
        if not math.isfinite(camp.score):
            return f"✗ no valid {self.case.scores.structure_noun}", "bad bold"
        if not self.comparison.search_error(camp.entries[0]):
            return "✓ the best" if self.comparison.is_exact else "✓ the best here", "best"
        best = self.comparison.best_score
        if self.totals_are_chances:
            ratio = _roughly(best - camp.score)
            return "✗ a little less likely" if ratio == "1" else f"✗ {ratio}× less likely", "bad bold"
        gap = shown_gap(best, camp.score, self.probabilities)
        return f"✗ {gap_text(gap, self.probabilities)} less", "bad bold"

    def narrate(self, index: int) -> str:
        if len(self.entries) == 1:
            return self.without_rivals()
        if self.is_unanimous:
            return self.agreement()
        rival = self._rivals(index)[0]
        if not self._differs(rival, index):
            first = self.case.scores.place(next(filter(self.figure.is_disputed, range(len(self)))))
            return f"Every decoder picks {self.figure.reply(0, index)} here. They first disagree at {first}."
        best, other = self.camps[0], self.camps[rival]
        own, theirs = self.figure.worth(0, index), self.figure.worth(rival, index)
        noun = self.case.scores.structure_noun
        if theirs is None:
            return f"{best.picks()} {self.figure.reply(0, index)}. The {noun} of {other.name} has ended."
        pays, ends = ("pays", "ends") if len(other.entries) == 1 else ("pay", "end")
        picks = f"{other.picks()} {self.figure.reply(rival, index)}"
        if own is None:
            return f"{picks}. The better {noun}, from {best.name}, has ended."
        leads = f"{best.picks()} {self.figure.reply(0, index)}"
        if not beats(best.score, other.score):
            return f"{picks}; {leads}. The whole answers score the same."
        gain, loss = self.figure.elsewhere(rival, index)
        worse = f"a less likely {noun}" if self.totals_are_chances else "a lower total"
        if beats(theirs, own):
            return f"{picks}, which looks better here, but {pays} for it {loss}, and {ends} with {worse}."
        if gain and beats(own, theirs):
            return f"{leads}. {picks}, which is worse here: a gain {gain} does not make up for it."
        return f"{picks} and {ends} with {worse}; {leads}."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := selected_score(self.case, selected, self.probabilities):
            return panel
        if index == len(self) - 1 and self.gap_panel:
            return self.gap_panel
        work = [Part(name_of(entry), entry.run.work, shown=f"{entry.run.work:,}") for entry in self.entries]
        parts = [*self.troubles(), *work, Part("", details=self.times())]
        return Panel("the work: how many scores each decoder read", parts)
