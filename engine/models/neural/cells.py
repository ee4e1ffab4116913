"""One step of a recurrent network. Each cell works in place, on the last axis of its arrays.

`sums` is input @ W + previous hidden @ U + bias. A cell's `memory` is what it carries besides its output.
"""

from typing import Protocol

import numpy as np

from engine.core.arrays import Floats


class RecurrentCell(Protocol):
    biases: tuple[float, ...]
    """The first bias of each block of `sums`."""
    has_memory: bool

    def forward(self, sums: Floats, earlier_memory: Floats, memory: Floats, hidden: Floats) -> None:
        """Fill `memory` and `hidden`, and leave in `sums` what `backward` needs."""

    def backward(
        self, sums: Floats, earlier_memory: Floats, memory: Floats, d_hidden: Floats, d_memory: Floats
    ) -> None:
        """Turn `sums` into their gradient, and `d_memory` into that of the earlier memory."""


class TanhCell:
    """Elman (1990): hidden = tanh(sums)."""

    biases: tuple[float, ...] = (0.0,)
    has_memory = False

    def forward(self, sums: Floats, earlier_memory: Floats, memory: Floats, hidden: Floats) -> None:
        hidden[...] = np.tanh(sums, out=sums)

    def backward(
        self, sums: Floats, earlier_memory: Floats, memory: Floats, d_hidden: Floats, d_memory: Floats
    ) -> None:
        sums[...] = d_hidden * (1 - sums * sums)


class LstmCell:
    """Hochreiter and Schmidhuber (1997): memory = keep * memory + write * new; hidden = show * tanh(memory).

    A gate is (1 + tanh(sum / 2)) / 2, which is the logistic function, so one tanh serves all four blocks.
    """

    biases: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    has_memory = True

    def forward(self, sums: Floats, earlier_memory: Floats, memory: Floats, hidden: Floats) -> None:
        keep, write, show, new = _quarters(sums)
        gates = sums[..., : 3 * hidden.shape[-1]]
        gates *= 0.5
        np.tanh(sums, out=sums)
        gates *= 0.5
        gates += 0.5
        np.multiply(keep, earlier_memory, out=memory)
        memory += write * new
        np.multiply(show, np.tanh(memory), out=hidden)

    def backward(
        self, sums: Floats, earlier_memory: Floats, memory: Floats, d_hidden: Floats, d_memory: Floats
    ) -> None:
        keep, write, show, new = _quarters(sums)
        squashed = np.tanh(memory)
        d_squashed = d_hidden * show
        d_memory += d_squashed * (1 - squashed * squashed)
        d_new = d_memory * write
        d_memory *= keep
        np.multiply(d_squashed * squashed, 1 - show, out=show)
        np.multiply(d_memory * earlier_memory, 1 - keep, out=keep)
        np.multiply(d_new * new, 1 - write, out=write)
        np.multiply(d_new, 1 - new * new, out=new)


def _quarters(sums: Floats) -> list[Floats]:
    width = sums.shape[-1] // 4
    return [sums[..., block * width : (block + 1) * width] for block in range(4)]


CELLS: dict[str, RecurrentCell] = {"tanh": TanhCell(), "lstm": LstmCell()}
