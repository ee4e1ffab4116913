"""Three ways to choose the line to search next. Each sees gradients only."""

import numpy as np

from engine.core.arrays import Floats


class Steepest:
    """Straight down the slope."""

    flatness = 0.1
    """The line search ends when the slope along the line is down to this share of what it was."""

    def direction(self, slopes: Floats) -> Floats:
        return -slopes

    def first_step(self, like_the_last: float) -> float:
        """The step to try first, given the one that should gain as much as the last did."""
        return like_the_last

    def learn(self, move: Floats, change: Floats) -> None:
        """The weights made this move, and the gradient changed so."""

    def forget(self) -> None:
        """The last direction led nowhere."""


class ConjugateGradient(Steepest):
    """The slope, bent so as not to undo the last line search (Polak and Ribière, 1969)."""

    def __init__(self) -> None:
        self._last: tuple[Floats, Floats] | None = None

    def direction(self, slopes: Floats) -> Floats:
        direction = -slopes
        if self._last is not None:
            last_slopes, last_direction = self._last
            bend = float(slopes @ (slopes - last_slopes)) / float(last_slopes @ last_slopes)
            direction += max(bend, 0.0) * last_direction
        self._last = slopes, direction
        return direction

    def forget(self) -> None:
        self._last = None


class QuasiNewton(Steepest):
    """L-BFGS (Nocedal, 1980): the slope, corrected by the curvature seen over the last few moves.

    Both loops of the usual recursion run on dot products, which leaves three passes over the memory.
    """

    flatness = 0.9
    MEMORY = 6

    def __init__(self, size: int) -> None:
        # Rows 2k and 2k + 1 hold a move and its change of gradient. A direction needs few digits.
        self._pairs = np.empty((2 * self.MEMORY, size), np.float32)
        self._dots = np.zeros((2 * self.MEMORY, 2 * self.MEMORY))
        self._moves: list[int] = []

    def direction(self, slopes: Floats) -> Floats:
        if not self._moves:
            return -slopes
        used = 2 * len(self._moves)
        pairs, dots = self._pairs[:used], self._dots[:used, :used]
        along = pairs @ slopes.astype(np.float32, copy=False)

        # The direction is -(scale * slopes + mix @ pairs).
        mix = np.zeros(used)
        for move in reversed(self._moves):
            mix[move + 1] = -(along[move] + dots[move] @ mix) / dots[move, move + 1]
        shares = -mix[1::2]
        newest = self._moves[-1]
        scale = float(dots[newest, newest + 1] / dots[newest + 1, newest + 1])
        mix *= scale
        for move in self._moves:
            overlap = (scale * along[move + 1] + dots[move + 1] @ mix) / dots[move, move + 1]
            mix[move] = shares[move // 2] - overlap

        direction: Floats = slopes * -scale
        direction -= mix.astype(np.float32) @ pairs
        return direction

    def first_step(self, like_the_last: float) -> float:
        return 1.0 if self._moves else like_the_last

    def learn(self, move: Floats, change: Floats) -> None:
        if float(move @ change) <= 1e-30 or float(change @ change) <= 1e-30:
            return
        row = self._moves.pop(0) if len(self._moves) == self.MEMORY else 2 * len(self._moves)
        self._moves.append(row)
        self._pairs[row], self._pairs[row + 1] = move, change
        used = 2 * len(self._moves)
        self._dots[row + 1, :used] = self._dots[:used, row + 1] = self._pairs[:used] @ self._pairs[row + 1]

    def forget(self) -> None:
        self._moves = []
