"""A weight for each slot that a feature can hash to. Nearly all are 0, so only the others are kept."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints
from engine.data.model_file import ModelFile

HASH_BITS = 23
Codes = NDArray[np.uint32]
_RUN_BITS = 4


class WeightTable:
    def __init__(self, slots: Ints, weights: Floats) -> None:
        """The slots are distinct. Weights are rounded to a file's precision."""
        order, rounded = np.argsort(slots, kind="stable"), weights.astype(np.float16)
        kept = order[rounded[order] != 0]
        self._slots, self._weights = slots[kept].astype(np.uint32), rounded[kept]

    @cached_property
    def _runs(self) -> tuple[Codes, Floats]:
        """The table in runs of 16 slots, and where each run starts. All the empty runs share the first."""
        used, places = np.unique(self._slots >> _RUN_BITS, return_inverse=True)
        starts = np.zeros(1 << (HASH_BITS - _RUN_BITS), np.uint32)
        starts[used] = np.arange(1, len(used) + 1) << _RUN_BITS
        # Not float16, which NumPy adds several times as slowly.
        runs = np.zeros((len(used) + 1, 1 << _RUN_BITS), np.float32)
        runs[places + 1, self._slots % (1 << _RUN_BITS)] = self._weights
        return starts, runs.ravel()

    def take(self, slots: Codes) -> Floats:
        starts, runs = self._runs
        return runs.take(starts.take(slots >> _RUN_BITS) | (slots & ((1 << _RUN_BITS) - 1)))

    def arrays(self, name: str) -> dict[str, NDArray[np.generic]]:
        """For a model file: the weights, and the gaps between their slots."""
        gaps = np.diff(self._slots, prepend=0).astype(np.uint32)
        return {f"{name}/gaps": gaps, f"{name}/weights": self._weights}

    @classmethod
    def from_file(cls, name: str, file: ModelFile) -> WeightTable:
        slots, weights = (
            np.cumsum(file.arrays[f"{name}/gaps"], dtype=np.int64),
            file.arrays[f"{name}/weights"],
        )
        if not np.isfinite(weights).all():
            raise ValueError(f"infinite weights in {name}")
        if slots.shape != weights.shape or (slots >> HASH_BITS).any():
            raise ValueError(f"the slots of {name} do not fit its weights")
        return cls(slots, weights)


NO_WEIGHTS = WeightTable(np.zeros(0, np.intp), np.zeros(0))
