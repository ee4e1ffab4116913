"""Training and dev scores as the penalty falls."""

from collections.abc import Callable, Sequence
from typing import Any

from engine.learning.sweep import Sweep, Trial, sweep
from explorer.drawing.primitives.canvas import Area, Canvas, Target, window
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.story import Move, MoveOption, Story
from explorer.drawing.training.recorded import under_headline

_LABEL_WIDTH, _FIGURE_WIDTH = 11, 9
_TALLEST_BAR, _ROOMY = 3, 120


class SweepStory(Story):
    """A step for each penalty, and one for the choice."""

    legend = "held-out data is never trained on, so it cannot be memorised"
    has_brief_inspector, least_inspector_rows = True, 0

    def __init__(self, result: Sweep, score_name: str) -> None:
        self.trials, self.chosen, self.score_name = result.trials, result.chosen, score_name
        self.fractions = all(0 <= trial.dev_score <= 1 for trial in self.trials)
        self.highest = max(max(one.dev_score, one.train_score or 0.0) for one in self.trials) or 1.0

    def __len__(self) -> int:
        return len(self.trials) + 1

    def shown(self, score: float) -> str:
        return f"{score:.1%}" if self.fractions else f"{score:.4g}"

    def _trial(self, index: int) -> Trial:
        return self.trials[index] if index < len(self.trials) else self.chosen

    def draw(self, canvas: Canvas, index: int) -> None:
        with under_headline(canvas, "How strong should the penalty on large weights be?") as body:
            self._draw_rows(body, index, self._trial(index))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        with under_headline(canvas, "Each penalty has been tried") as body:
            self._draw_rows(body, index - 1, None)

    def draw_answer(self, canvas: Canvas, index: int) -> None:
        with under_headline(canvas, "The penalty that is best on held-out data is kept") as body:
            self._draw_rows(body, index, self.chosen)

    def _draw_rows(self, canvas: Canvas, index: int, focus: Trial | None) -> None:
        """A bar from zero for each penalty: its held-out score, and then the rest of its training score."""
        count = len(self.trials)
        room = (canvas.height - 1) // count
        tall = _TALLEST_BAR if room > _TALLEST_BAR else 1
        pitch = max(1, min(room, tall + 1 + tall // 2))
        top = max(1, min(3, canvas.height - pitch * (count - 1) - tall - 1))
        left = _LABEL_WIDTH if canvas.width < _ROOMY else 2 * _LABEL_WIDTH
        length = canvas.width - left - _FIGURE_WIDTH
        self._draw_headings(canvas, max(0, top - 2), left)
        best = self.chosen if index == count else max(self.trials[: index + 1], key=lambda one: one.dev_score)
        fitting = max(1, canvas.height - top)
        first = window(self.trials.index(self._trial(index)), count, fitting)
        for place, trial in list(enumerate(self.trials))[first : first + fitting]:
            y = top + (place - first) * pitch
            middle, style = y + tall // 2, "bold" if place <= index else "dim"
            canvas.put_right(left - 3, middle, f"{trial.l2:g}", "current" if trial is focus else style, trial)
            if place > index:
                canvas.put(left, middle, "not tried yet ".ljust(length, "┄"), "faint")
                continue
            mark = ""
            if focus is not None and trial is best:
                mark = "★ kept: " if index == count else "★ best so far: "
            style = "current" if trial is focus else "accent"
            self._draw_bar(canvas, Area(left, y, length, tall), trial, style, mark)

    def _draw_headings(self, canvas: Canvas, y: int, left: int) -> None:
        canvas.put_right(left - 2, y, "penalty", "bold")
        end = canvas.put(left, y, f"█ {self.score_name} on held-out data", "accent")
        if self.chosen.train_score is not None:
            canvas.put(end + 4, y, "░ on its training data", "series1")

    def _draw_bar(self, canvas: Canvas, place: Area, trial: Trial, style: str, mark: str) -> None:
        def cells(score: float) -> int:
            return round(place.width * max(0.0, score) / self.highest)

        held_out, middle = cells(trial.dev_score), place.y + place.height // 2
        memorised = max(0, cells(trial.train_score or 0.0) - held_out)
        for y in range(place.y, place.y + place.height):
            canvas.put(canvas.put(place.x, y, "█" * held_out, style), y, "░" * memorised, "series1")
        figure = f" {mark}{self.shown(trial.dev_score)} "
        end = canvas.put(max(place.x, place.x + held_out - len(figure)), middle, figure, f"{style} selected")
        if trial.train_score is not None:
            end = max(end, place.x + held_out + memorised)
            canvas.put(end + 1, middle, self.shown(trial.train_score), "series1")

    def narrate(self, index: int) -> str:
        trial, name = self._trial(index), self.score_name
        dev = self.shown(trial.dev_score)
        if index == len(self.trials):
            return (
                f"The sweep keeps {trial.l2:g}, the best on held-out data at {dev}. "
                f"Training {name} cannot choose: it prefers ever weaker penalties."
            )
        scores = f"held-out {name} is {dev}"
        if trial.train_score is not None:
            scores = f"training {name} is {self.shown(trial.train_score)} and held-out {dev}"
        if not index:
            return f"A penalty of {trial.l2:g} holds the weights near 0: {scores}."
        if trial.dev_score > self.trials[index - 1].dev_score:
            return f"A tenth of the penalty, {trial.l2:g}, lets the model learn more: {scores}."
        return (
            f"At {trial.l2:g} {scores}. "
            "The weights fit the training data more closely, with no held-out gain."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        trial = selected if isinstance(selected, Trial) and selected in self.trials else self._trial(index)
        scores = {"training": trial.train_score, "held-out": trial.dev_score}
        told = (f"{self.shown(score)} on {name} data" for name, score in scores.items() if score is not None)
        parts = [Part(f"Its {self.score_name}: {', '.join(told)}.")]
        start = "from the last penalty's weights" if trial is not self.trials[0] else "from the start"
        parts.append(
            Part(
                "Held-out data is kept from training, to show how the model does on new text.",
                style="dim",
                details=[Part(f"objective after {trial.iterations} iterations {start}", trial.objective)],
            )
        )
        return Panel(f"a penalty of {trial.l2:g}", parts)

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return (sweep,), "try"

    def move(self, index: int) -> Move | None:
        if index != len(self.trials):
            return None
        best = self.chosen.dev_score
        options = [
            MoveOption(
                trial,
                f"{trial.l2:g}",
                trial.dev_score == best,
                f"Held-out {self.score_name} there is {self.shown(trial.dev_score)}, and the best is "
                f"{self.shown(best)}.",
            )
            for trial in self.trials
        ]
        return Move("Which penalty should be kept?", options)

    def facts(self, index: int) -> dict[str, float | str]:
        trial = self._trial(index)
        return {
            "penalty": f"{trial.l2:g}",
            "dev score": self.shown(trial.dev_score),
            "training score": self.shown(trial.train_score or 0.0),
            "overfit": (trial.train_score or 0.0) - trial.dev_score,
        }
