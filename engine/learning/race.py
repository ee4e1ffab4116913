"""The optimisers side by side: on a whole model, and on one of two weights, where their paths can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.learning.fit import Iteration, fit
from engine.learning.objective import Objective
from engine.learning.penalised import Penalised
from engine.learning.settings import TrainSettings

RUNNERS = {"steepest": "steepest ascent", "cg": "conjugate gradient", "lbfgs": "L-BFGS"}
NODES = 12
"""The objective is measured at this many Chebyshev nodes along each weight."""
CANDIDATES = 30
"""The two weights are picked from those of this many of the commonest features."""
OVERLAP = 0.9
"""The correlation that their features should have."""
START = (-2.0, 0.2)
"""Where the race on two weights starts, from the optimum: far along the ridge, and a little to one side."""
_NUDGE = 0.01
_MARGINS = (0.16, 0.1)
"""Of the map around the paths, along the ridge and across it, as a share of what they cover."""


class Trajectory(NamedTuple):
    """One optimiser's run."""

    history: list[Iteration]
    path: list[Floats]
    """The weights at each iteration, if they were asked for."""


def race(
    objective: Objective, settings: TrainSettings, start: Floats | None = None, paths: bool = False
) -> dict[str, Trajectory]:
    """Each optimiser's run from the same start, by its full name."""

    def run(optimizer: str) -> Trajectory:
        path: list[Floats] = []
        fitted = fit(
            objective,
            replace(settings, optimizer=optimizer),
            start=start,
            watch=(lambda _, weights: path.append(weights)) if paths else None,
            activity=f"Racing {RUNNERS[optimizer]}",
        )
        return Trajectory(fitted.history, path)

    return {name: run(optimizer) for optimizer, name in RUNNERS.items()}


class FewWeights(Objective):
    """The same model with only some of its features: the weights of the rest stay at zero."""

    def __init__(self, whole: Objective, chosen: Ints) -> None:
        self.whole, self.chosen = whole, chosen
        self.size, self.examples = len(chosen), whole.examples

    def _among_zeros(self, weights: Floats) -> Floats:
        every = np.zeros_like(self.whole.initial(np.random.default_rng(0)))
        every[self.chosen] = weights
        return every

    def loss(self, weights: Floats, batch: Ints | None = None) -> tuple[float, Floats]:
        loss, gradient = self.whole.loss(self._among_zeros(weights), batch)
        return loss, gradient[self.chosen].astype(float)

    def observed(self, weights: Floats) -> Floats:
        return self.whole.observed(self._among_zeros(weights))[self.chosen].astype(float)

    def weight_name(self, index: int) -> str:
        return self.whole.weight_name(int(self.chosen[index]))


class Ridge(NamedTuple):
    """A place on it is how far along the ridge, and how far across, a pair of weights is from the optimum."""

    optimum: Floats
    directions: Floats
    """[weight, along or across]"""

    @classmethod
    def at(cls, pair: Objective, optimum: Floats) -> Ridge:
        """It runs the way in which the objective bends least."""
        directions = np.linalg.eigh(_curvature(pair, optimum, _NUDGE)).eigenvectors
        return cls(optimum, directions * np.where(directions[0] < 0, -1, 1) * (1, -1))

    def weights(self, place: ArrayLike) -> Floats:
        weights: Floats = self.optimum + self.directions @ np.asarray(place)
        return weights

    def places(self, path: Sequence[Floats]) -> Floats:
        places: Floats = (np.array(path) - self.optimum) @ self.directions
        return places


@dataclass(frozen=True, eq=False)
class Surface:
    """The penalised objective of two weights over a rectangle. It is smooth, so a few values fix the rest."""

    ridge: Ridge
    low: Floats
    high: Floats
    coefficients: Floats

    @classmethod
    def measure(cls, penalised: Penalised, ridge: Ridge, low: Floats, high: Floats) -> Surface:
        nodes = chebyshev.chebpts1(NODES)
        xs, ys = low[:, None] + (high - low)[:, None] * (nodes + 1) / 2
        values = np.empty((NODES, NODES))
        for row, y in enumerate(ys):
            progress.report("Mapping the objective", row, NODES)
            values[row] = [penalised.value(ridge.weights((x, y))) for x in xs]
        inverse = np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1))
        return cls(ridge, low, high, inverse @ values @ inverse.T)

    def grid(self, rows: int, columns: int) -> Floats:
        """[row, column], from the lowest corner. A row runs along the ridge."""
        up, across = (chebyshev.chebvander(np.linspace(-1, 1, count), NODES - 1) for count in (rows, columns))
        values: Floats = up @ self.coefficients @ across.T
        return values


def _curvature(objective: Objective, weights: Floats, step: float) -> Floats:
    """The Hessian, by differences of the gradient."""
    gradient = objective.loss(weights)[1]
    changes = np.array([objective.loss(weights + step * unit)[1] - gradient for unit in np.eye(len(weights))])
    hessian: Floats = (changes + changes.T) / (2 * step)
    return hessian


def overlapping_pair(objective: Objective) -> Ints:
    """Two common features that mostly fire together, which makes a ridge, and whose weights both matter."""
    zero = np.zeros_like(objective.initial(np.random.default_rng(0)))
    common = np.argsort(-objective.observed(zero), kind="stable")[:CANDIDATES]
    few = FewWeights(objective, common)
    hessian = _curvature(few, np.zeros(few.size), 1.0)
    deviation = np.sqrt(np.abs(hessian.diagonal())) + 1e-9
    overlap = np.triu(hessian / np.outer(deviation, deviation), 1)
    chosen: Ints = common[list(divmod(int(np.abs(overlap - OVERLAP).argmin()), few.size))]
    return chosen


def map_race(pair: Objective, l2: float) -> tuple[dict[str, Trajectory], Surface]:
    """The race on two weights, and the objective over the area that it covers."""
    settings = TrainSettings(l2=l2, max_iterations=60, tolerance=1e-7)
    ridge = Ridge.at(pair, fit(pair, settings).weights)
    trajectories = race(pair, settings, ridge.weights(START), paths=True)
    visited = np.concatenate([ridge.places(trajectory.path) for trajectory in trajectories.values()])
    low, high = visited.min(axis=0), visited.max(axis=0)
    margin = (high - low) * _MARGINS
    return trajectories, Surface.measure(Penalised(pair, l2, 0.0), ridge, low - margin, high + margin)
