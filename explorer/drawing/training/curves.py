"""The objective, the gradient's length and the dev score, under the tags that a sentence gets meanwhile."""

from math import nan

import numpy as np

from engine.learning.recording import Recording
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.plot import Series, compact, draw_plot, percentage
from explorer.drawing.training.recorded import RecordedStory, draw_headline
from explorer.drawing.training.sentence import WatchedSentence, draw_goal, draw_history

OF_ALL_DATA = "That is how steep the slope is: 0 at the optimum."
OF_A_BATCH = "The objective is summed during a pass. The gradient is of one batch, and so never reaches 0."
ENDINGS = {
    "converged": "Converged: the objective has stopped falling.",
    "no more gain on dev": "Stopped early: dev has stopped gaining, so its best weights are kept.",
    "reached --max-iterations": "Stopped at the limit on iterations.",
}
_TICKS = 12
"""On the like axes of all the plots together."""


class CurvesStory(RecordedStory):
    has_brief_inspector = True

    def __init__(self, recording: Recording, sentence: WatchedSentence | None = None) -> None:
        super().__init__(recording)
        self.sentence = sentence
        history = recording.history
        numbers = [one.number for one in history]
        self.curves = {
            "objective": Series("", numbers, [one.objective for one in history], 0),
            "gradient norm": Series("", numbers, [one.gradient_norm for one in history], 1),
        }
        # An untrained model's score would squash the rest of the curve against the top.
        scored = [one for one in history if one.dev_score is not None or not one.number]
        if recording.dev_score:
            scores = [(one.dev_score or 0.0) if one.number else nan for one in scored]
            self.curves["dev"] = Series("", [one.number for one in scored], scores, 2)

    def _score(self, score: float) -> str:
        return f"{score:.1%}" if 0 <= score <= 1 else compact(score)

    def draw(self, canvas: Canvas, index: int) -> None:
        is_tall = canvas.height >= 24
        if self.sentence is None or canvas.height < 10:
            top = draw_headline(canvas, "Each step moves the weights so as to lower the objective")
        else:
            headline = "How the model tags one sentence as its weights are trained"
            if self.untrained(index):
                headline = "Every weight is 0. Can training teach the model to tag this sentence?"
            top = draw_headline(canvas, headline)
            most, pitch = (4, 2) if canvas.height >= 32 else (min(3, canvas.height // 5), 1)
            rows = [(step, self.when(step)) for step in self.sentence.history(index, most)]
            if self.untrained(index):
                draw_goal(canvas, self.sentence, top, pitch)
            else:
                draw_history(canvas, self.sentence, rows, top, pitch)
            top += most * pitch + 1 + min(3 if is_tall else 1, max(0, canvas.height - 12))
        now = self.snapshots[index].iteration
        figures = {
            "objective": f"objective {now.objective:,.1f} (lower is better)",
            "gradient norm": f"steepness (gradient norm) {now.gradient_norm:,.2f}",
            "dev": f"held-out {self.recording.score_name} {self._score(now.dev_score or 0.0)}",
        }
        # On a narrow screen the gradient's curve gives way to the dev score's.
        names = [
            name
            for name in self.curves
            if canvas.width >= 120 or name != "gradient norm" or "dev" not in self.curves
        ]
        width = canvas.width // len(names)
        # The axis grows in doublings, so that the first iterations are not squeezed against its start.
        horizon = max(8, 1 << now.number.bit_length())
        for place, name in enumerate(names):
            series = self.curves[name]
            near = np.asarray(series.xs) <= horizon
            part = canvas.child(width - 1, canvas.height - top)
            is_share = "%" in figures[name]
            # From a round tenth up to 100%, so that the ticks are evenly spaced.
            lowest = np.nanmin(np.append(series.ys, 1.0)) if is_share else 0.0
            draw_plot(
                part,
                [series._replace(xs=np.asarray(series.xs)[near], ys=np.asarray(series.ys)[near])],
                title=figures[name] + (", log scale" if name != "dev" and width >= 50 else ""),
                x_label=self.unit,
                log_y=name != "dev",
                marker=now.number,
                hide_future=True,
                y_format=percentage if is_share else compact,
                y_span=(np.floor(10 * lowest) / 10, 1.0) if is_share else (),
                most_ticks=_TICKS // len(names),
            )
            canvas.paste(part, place * width + 1, top)

    def narrate(self, index: int) -> str:
        now = self.snapshots[index].iteration
        if self.untrained(index):
            return (
                "Every weight starts at 0, so every answer is equally likely. "
                "The gradient says which way to move."
            )
        if not index:
            return (
                f"At {self.when(index)} the objective is {now.objective:,.1f}. "
                "Training moves the weights to lower it."
            )
        if index == len(self) - 1 and self.recording.stopped in ENDINGS:
            if self.stochastic:
                return ENDINGS[self.recording.stopped]
            share = now.gradient_norm / max(self.snapshots[0].iteration.gradient_norm, 1e-300)
            return (
                f"{ENDINGS[self.recording.stopped]} The gradient is {100 * share:.2g}% of its first length."
            )
        before = self.snapshots[index - 1].iteration
        gain = before.objective - now.objective
        told = f"In {self.when(index)} the objective {'falls' if gain >= 0 else 'rises'} by {abs(gain):,.2f}"
        if now.dev_score is None or before.dev_score is None:
            return f"{told}, to {now.objective:,.1f}."
        name, score = self.recording.score_name, self._score(now.dev_score)
        if now.dev_score == before.dev_score:
            return f"{told}. Held-out {name} stays at {score}: a closer fit, but no better on unseen data."
        if now.dev_score > before.dev_score:
            return f"{told}, and {name} on data that training never sees rises to {score}."
        return f"{told}, yet held-out {name} slips to {score}: a closer fit need not carry over."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        now, weights = self.snapshots[index][:2]
        settings = self.recording.settings
        penalty, made_of = (settings.l2 or 0) * float(weights @ weights), f"{settings.l2:g} × squared weights"
        if settings.l1:
            penalty += settings.l1 * float(abs(weights).sum())
            made_of += f" + {settings.l1:g} × absolute weights"
        total, penalty = round(now.objective, 1), round(penalty, 1)
        misfit = total - penalty
        more = [
            Part(f"The error is -log P(right answers). The penalty is {made_of}.", style="dim"),
            Part("gradient norm", now.gradient_norm),
            Part(OF_A_BATCH if self.stochastic else OF_ALL_DATA, style="dim"),
            Part(f"{len(weights):,} weights. Passes so far: {now.evaluations:,}.", style="dim"),
        ]
        return Panel(
            f"the objective at {self.when(index)}",
            [
                Part(f"error on the training data {misfit:,.1f} + penalty {penalty:,.1f} = {total:,.1f}"),
                Part("The penalty keeps the weights small.", style="dim", details=more),
            ],
        )

    def facts(self, index: int) -> dict[str, float | str]:
        now, weights = self.snapshots[index][:2]
        return {
            "objective": now.objective,
            "iteration": now.number,
            "weights": len(weights),
            "dev score": self._score(now.dev_score or 0.0),
        }
