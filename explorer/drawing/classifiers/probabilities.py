"""A classifier's probabilities as they change with each piece of evidence: their bars, and a quiz."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, softmax
from engine.core.case import Case
from engine.core.class_scores import ClassScores
from engine.core.scores import Choice
from explorer.drawing.classifiers.ranked import SMALLEST_CARD, RankedRow, against_gold, chance, draw_ranked
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.palette import series
from explorer.drawing.story import Move, MoveOption

NOTICEABLE = 0.02
_LIKELY = 0.04
_FEWEST_SHOWN, _MOST_SHOWN, _QUIZ_OPTIONS = 3, 4, 4
# Blue and orange are left to the heat map.
_COLOURS = (2, 3, 5, 6)


class ChangingOdds:
    """One item's classes at each step. The last step has the case's own scores, with any pins and edits."""

    def __init__(self, case: Case, scores: Floats, descriptions: Sequence[str] = ()) -> None:
        """`scores` is [step, class], as the model gives them."""
        assert isinstance(case.scores, ClassScores)
        self.names, self.descriptions = case.scores.names[0], descriptions
        self.gold = case.gold[0] if case.gold else None
        self.probabilities = softmax(scores + (case.scores.row(0) - scores[-1]))
        self.last = len(scores) - 1
        merit = self.probabilities.max(axis=0) + 2 * self.probabilities[-1]
        self.by_merit: list[int] = np.argsort(-merit, kind="stable").tolist()
        """The classes that come nearest to winning at any step, the winner first."""
        self.by_merit.sort(key=lambda one: one != self.leader(self.last))
        likely = int((self.probabilities.max(axis=0) >= _LIKELY).sum())
        self.shown = self.by_merit[: min(_MOST_SHOWN, max(_FEWEST_SHOWN, likely))]

    def leader(self, step: int) -> int:
        return int(self.probabilities[step].argmax())

    def gainer(self, step: int) -> int | None:
        """The class that a step helps most, if it noticeably helps any."""
        gains = self.probabilities[step] - self.probabilities[max(step - 1, 0)]
        return int(gains.argmax()) if gains.max() >= NOTICEABLE else None

    def style(self, number: int) -> str:
        # The colours go by the classes' own order, which does not show which will win.
        return series(_COLOURS[sorted(self.shown).index(number)]) if number in self.shown else "dim"

    def selected(self, target: Target | None) -> int | None:
        is_class = isinstance(target, Choice) and not target.position and target.choice < len(self.names)
        return target.choice if isinstance(target, Choice) and is_class else None

    def leader_and_rival(self, step: int, selected: Target | None = None) -> tuple[int, int]:
        """The likeliest class and the next; or the selected class and the likeliest."""
        first, second = np.argsort(-self.probabilities[step], kind="stable")[:2].tolist()
        picked = self.selected(selected)
        return (first, second) if picked is None or picked == first else (picked, first)

    def change(self, step: int, number: int) -> str:
        before, now = self.probabilities[step - 1 : step + 1, number]
        return f"from {chance(before)} to {chance(now)}"

    def _row(self, step: int, number: int) -> RankedRow:
        now, before = (float(self.probabilities[one, number]) for one in (step, max(step - 1, 0)))
        row = RankedRow(self.names[number], Choice(0, number), now, self.style(number))
        if abs(now - before) >= NOTICEABLE:
            row = row._replace(note=f"{'up' if now > before else 'down'} from {chance(before)}")
        elif step and number == self.leader(step):
            row = row._replace(note="much as before")
        return row._replace(is_chosen=number == self.leader(step), stays=number in self.shown)

    def ranked(self, step: int) -> dict[int, RankedRow]:
        """Every class, in the order in which they stand at a step."""
        order = np.argsort(-self.probabilities[step], kind="stable").tolist()
        rows = {number: self._row(step, number) for number in order}
        if (missed := self.missed(step)) is not None:
            rows[missed] = against_gold(rows[missed])
        return rows

    def missed(self, step: int) -> int | None:
        """The right class, if the run ends on another."""
        return self.gold if step == self.last and self.gold != self.leader(step) else None

    def draw(self, canvas: Canvas, step: int) -> None:
        """The likely classes. The others share a row."""
        rows = self.ranked(step)
        if self.descriptions and canvas.height >= SMALLEST_CARD * (len(self.shown) + 1):
            rows = {
                number: row._replace(description=self.descriptions[number]) for number, row in rows.items()
            }
        draw_ranked(canvas, list(rows.values()), len([row for row in rows.values() if row.stays]) + 1)

    def _offered(self) -> list[int]:
        return sorted(self.by_merit[:_QUIZ_OPTIONS])

    def options(self, step: int) -> list[RankedRow]:
        """The options of `move(step)`, as they stood before it."""
        return [self._row(step - 1, number)._replace(is_chosen=False, note="") for number in self._offered()]

    def draw_question(self, canvas: Canvas, step: int) -> None:
        draw_ranked(canvas, self.options(step))

    def move(self, step: int, evidence: str) -> Move | None:
        """Ask which class a piece of evidence helps most, where it clearly helps one."""
        winner = self.gainer(step)
        if winner is None or winner not in self._offered():
            return None
        if self.probabilities[step, winner] - self.probabilities[step - 1, winner] < 0.05:
            return None
        options = [
            MoveOption(Choice(0, one), self.names[one], one == winner, f"It goes {self.change(step, one)}.")
            for one in self._offered()
        ]
        return Move(f"Next comes {evidence}. Which gains most from it?", options)
