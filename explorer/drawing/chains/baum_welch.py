"""Baum-Welch, step by step: what is said of each half of an iteration."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.core.hmm_scores import HMMScores
from engine.learning.baum_welch import baum_welch, expect, maximise
from explorer.drawing.chains.baum_welch_picture import (
    BaumWelchFrame,
    Distribution,
    Recount,
    distributions,
    draw_frame,
)
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, percent, score_text
from explorer.drawing.story import Story

ITERATIONS = 15
# Once an iteration adds less than this to the log-likelihood, nothing can be seen to move.
_SETTLED = 1e-3


class BaumWelchStory(Story):
    """Step 0 has the given tables. Then each iteration has an E step and an M step."""

    shows_decoder = False
    has_brief_inspector, least_inspector_rows = True, 0
    legend = "taller: a likelier state  wider: a likelier outcome"

    def __init__(self, scores: HMMScores) -> None:
        self.scores = scores
        self.models, self.log_likelihoods = baum_welch(scores, ITERATIONS)
        gains = np.abs(np.diff(self.log_likelihoods))
        self.iterations = next((at for at, gain in enumerate(gains, 1) if gain < _SETTLED), ITERATIONS)
        offsets = np.array([0, len(scores)])
        self.expectations = [
            expect(one, scores.observations, offsets) for one in self.models[: self.iterations]
        ]

    def __len__(self) -> int:
        return 1 + 2 * self.iterations

    def chapter(self, index: int) -> object:
        return (index + 1) // 2

    def _rows(self, iterations_done: int) -> list[Distribution]:
        return distributions(self.models[iterations_done], self.scores.labels, self.scores.symbols)

    def _frame(self, index: int) -> BaumWelchFrame:
        done, is_expectation = divmod(index, 2)
        return BaumWelchFrame(
            self.scores,
            self.expectations[(index - 1) // 2].posteriors if index else None,
            self._rows(done),
            self._recount(done) if index and not is_expectation else None,
            self.log_likelihoods[: self.iterations + 1],
            done,
        )

    def draw(self, canvas: Canvas, index: int) -> None:
        draw_frame(canvas, self._frame(index))

    def _recount(self, iterations_done: int) -> Recount:
        old, new = (self.models[at].emissions for at in (iterations_done - 1, iterations_done))
        state, symbol = map(int, np.unravel_index((new - old).argmax(), old.shape))
        counts = self.expectations[iterations_done - 1].counts.emissions[state]
        before, count, total = float(old[state, symbol]), float(counts[symbol]), float(counts.sum())
        return Recount(1 + len(old) + state, state, symbol, before, count, total)

    def narrate(self, index: int) -> str:
        done, is_expectation = divmod(index, 2)
        if not index:
            return "Nobody has labelled these observations. Which tables make them likeliest? We guess."
        if is_expectation:
            totals = self.expectations[done].posteriors.sum(axis=0)
            state = self.scores.labels[int(totals.argmax())]
            return (
                f"E step: with the tables as they are, forward-backward expects {totals.max():.1f} of the "
                f"{len(self.scores)} observations to come from {state}."
            )
        recount = self._recount(done)
        state, symbol = self.scores.labels[recount.state], self.scores.symbols[recount.symbol]
        share = percent(float(self.models[done].emissions[recount.state, recount.symbol]))
        gain = self.log_likelihoods[done] - self.log_likelihoods[done - 1]
        if abs(gain) < _SETTLED:
            return "M step: the tables have settled at a local maximum. Another first guess may do better."
        ratio = f"{math.exp(gain):.3g} times as likely" if gain < math.log(1e6) else "far more likely"
        return (
            f"Of {recount.total:.1f} expected times in {state}, {recount.with_symbol:.1f} gave {symbol}: "
            f"{share}. With the new tables the observations are {ratio}."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if not index:
            likelihood = score_text(self.log_likelihoods[0], True)
            return Panel("the first guess", [Part("P(observations)", 0.0, shown=likelihood)])
        iteration = (index + 1) // 2
        counts = self.expectations[iteration - 1].counts
        if self.scores.model.end is None:
            counts = counts._replace(end=None)
        rows = distributions(counts, self.scores.labels, self.scores.symbols)
        chosen = next((row for row in rows if row.name == selected), rows[self._recount(iteration).row])
        total = float(chosen.probabilities.sum())
        parts = []
        for place, count in enumerate(chosen.probabilities.tolist()):
            share = f"{count:.2f} ÷ {total:.2f} = {percent(count / total)}" if total else "never used"
            parts.append(
                Part(chosen.outcomes[place], count, shown=f"{count:.2f} times" if index % 2 else share)
            )
        if chosen.name != selected:
            return Panel("how it learns", [Part(self._method(), details=[Part(f"{chosen.name}:"), *parts])])
        return Panel(f"{chosen.name}: expected count{'s' if index % 2 else ' ÷ total'}", parts)

    def _method(self) -> str:
        states, symbols = (clip(", ".join(names), 18) for names in (self.scores.labels, self.scores.symbols))
        return (
            f"The states ({states}) are hidden: we see only what they give ({symbols}). "
            "So we guess them, recount, and guess again."
        )

    def status(self, index: int) -> str:
        return f"round {(index + 1) // 2} of {self.iterations}"

    def facts(self, index: int) -> dict[str, float | str]:
        log_likelihood = self.log_likelihoods[index // 2]
        return {"log_likelihood": log_likelihood, "likelihood": score_text(log_likelihood, True)}

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return ((maximise,), "maximise") if index and not index % 2 else ((expect,), "expect")
