"""A recurrent layer over a batch of sequences of any lengths, with no padding."""

from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats, Ints, offsets_of
from engine.models.neural.activations import squash, squash_for
from engine.models.neural.cells import CELLS
from engine.models.neural.layers import dropout
from engine.models.neural.layout import Back, WeightLayout, Weights


class Packing:
    """Tokens that lie sequence after sequence, regrouped step after step.

    Within a step the longest sequence comes first, so those still running are a prefix of the step before.
    """

    def __init__(self, lengths: Sequence[int] | Ints) -> None:
        sizes = np.asarray(lengths, dtype=np.int64)
        self.offsets = offsets_of(sizes)
        """Where each sequence starts among the tokens."""
        self.sequences = len(sizes)
        longest_first = np.argsort(-sizes, kind="stable")
        running = len(sizes) - np.cumsum(np.bincount(sizes, minlength=1))[:-1]
        starts = offsets_of(running)
        step = np.repeat(np.arange(len(running)), running)
        rank = np.arange(len(step)) - starts[step]
        sequence = longest_first[rank]
        self.tokens = np.stack([self.offsets[sequence] + step, self.offsets[sequence + 1] - 1 - step])
        """[direction, row]: the token that a row holds, reading forwards and reading backwards."""
        self.rows = np.argsort(self.tokens, axis=1)
        """[direction, token]: the inverse."""
        # A table of states begins with a zero state for each sequence, and then has one for each row.
        earlier = np.concatenate(([0], starts[:-1] + len(sizes)))
        self.earlier_states = earlier[step] + rank
        self.steps = [
            (slice(row, row + count), slice(before, before + count), slice(after, after + count))
            for row, count, before, after in zip(
                starts.tolist(), running.tolist(), earlier.tolist(), earlier[1:].tolist(), strict=False
            )
        ]
        """For each step: its rows, the states that it reads and the states that it writes."""


class Recurrent:
    """An RNN or LSTM layer. With `both_ways` it is bidirectional: the forward state, then the backward."""

    def __init__(
        self,
        layout: WeightLayout,
        name: str,
        inputs: int,
        hidden: int,
        cell: str = "lstm",
        both_ways: bool = False,
    ) -> None:
        self.cell, self.hidden = CELLS[cell], hidden
        self.directions = 2 if both_ways else 1
        self._memory = hidden if self.cell.has_memory else 0
        biases = np.repeat(self.cell.biases, hidden)
        self.input = layout.add(f"{name}.input", (self.directions, inputs, len(biases)), inputs**-0.5)
        self.recurrent = layout.add(
            f"{name}.loop", (self.directions, hidden, len(biases)), 0.7 * hidden**-0.5
        )
        self.bias = layout.add(f"{name}.bias", (self.directions, 1, len(biases)), mean=biases)

    def forward(
        self,
        weights: Weights,
        inputs: Floats,
        packing: Packing,
        loop_dropout: float = 0.0,
        random: np.random.Generator | None = None,
    ) -> tuple[Floats, Back]:
        """From [token, input] to [token, hidden * directions]. `back` can be called once.

        `loop_dropout` drops recurrent weights for the whole batch (Merity and others, 2018).
        """
        directions = range(self.directions)
        recurrent, recurrent_back = dropout(weights[self.recurrent], loop_dropout, random)
        packed = inputs[packing.tokens[: self.directions]]
        sums = packed @ weights[self.input]
        sums += weights[self.bias]
        states = (self.directions, packing.sequences + len(inputs))
        hidden = np.zeros((*states, self.hidden), sums.dtype)
        memory = np.zeros((*states, self._memory), sums.dtype)
        for rows, before, after in packing.steps:
            step_sums = sums[:, rows]
            step_sums += hidden[:, before] @ recurrent
            self.cell.forward(step_sums, memory[:, before], memory[:, after], hidden[:, after], squash)
        outputs = np.hstack(
            [hidden[direction, packing.sequences + packing.rows[direction]] for direction in directions]
        )

        def back(d_outputs: Floats, gradient: Weights) -> Floats:
            by_direction = d_outputs.reshape(len(inputs), self.directions, self.hidden)
            d_rows = by_direction[packing.tokens[: self.directions], np.array(directions)[:, None]]
            d_hidden = np.zeros_like(hidden[:, : packing.sequences])
            d_memory = np.zeros_like(memory[:, : packing.sequences])
            recurrent_transposed = np.ascontiguousarray(recurrent.mT)
            for rows, before, after in reversed(packing.steps):
                step_sums, running = sums[:, rows], slice(rows.stop - rows.start)
                d_step = d_rows[:, rows] + d_hidden[:, running]
                self.cell.backward(
                    step_sums, memory[:, before], memory[:, after], d_step, d_memory[:, running]
                )
                np.matmul(step_sums, recurrent_transposed, out=d_hidden[:, running])
            d_sums = sums  # The cell has written each step's gradient over its sums.
            gradient[self.recurrent] += recurrent_back(
                hidden.take(packing.earlier_states, axis=1).mT @ d_sums, gradient
            )
            gradient[self.input] += packed.mT @ d_sums
            gradient[self.bias] += d_sums.sum(axis=1, keepdims=True)
            d_packed = d_sums @ weights[self.input].mT
            d_inputs: Floats = d_packed[0, packing.rows[0]]
            for direction in directions[1:]:
                d_inputs += d_packed[direction, packing.rows[direction]]
            return d_inputs

        return outputs, back

    def read(
        self,
        weights: Weights,
        inputs: Floats,
        packing: Packing,
        places: Ints | None = None,
        *,
        is_large_job: bool = False,
    ) -> Floats:
        """The outputs of `forward`, sooner, since nothing is kept for a gradient.

        With `places`, token t's input is `inputs[places[t]]`, and an input that recurs is multiplied once.
        A large job is worth loading Numba for.
        """
        tokens, direction = packing.tokens[: self.directions], np.arange(self.directions)[:, None]
        from_inputs = inputs @ weights[self.input]
        from_inputs += weights[self.bias]
        from_inputs = from_inputs.reshape(-1, from_inputs.shape[-1])
        sources = (tokens if places is None else places[tokens]) + direction * len(inputs)
        outputs = np.empty((tokens.shape[1], self.directions * self.hidden), from_inputs.dtype)
        by_direction = outputs.reshape(len(outputs), self.directions, self.hidden)
        memory = np.zeros((self.directions, packing.sequences, self._memory), outputs.dtype)
        hidden, quickest = None, squash_for(outputs, is_large_job)
        for rows, _, _ in packing.steps:
            sums, running = from_inputs.take(sources[:, rows], axis=0), rows.stop - rows.start
            if hidden is not None:
                sums += hidden[:, :running] @ weights[self.recurrent]
            hidden = np.empty((self.directions, running, self.hidden), outputs.dtype)
            self.cell.forward(sums, memory[:, :running], memory[:, :running], hidden, quickest)
            by_direction[tokens[:, rows], direction] = hidden
        return outputs

    def start(self, weights: Weights, count: int = 1) -> Floats:
        """The [sequence, state] before any input. A state's first `hidden` numbers are its output."""
        return np.zeros((count, self.hidden + self._memory), weights[self.recurrent].dtype)

    def step(self, weights: Weights, inputs: Floats, states: Floats) -> Floats:
        """The forward direction's states after one more [sequence, input]."""
        split = self.hidden
        sums = inputs @ weights[self.input][0] + states[:, :split] @ weights[self.recurrent][0]
        sums += weights[self.bias][0]
        after = np.empty_like(states)
        self.cell.forward(sums, states[:, split:], after[:, split:], after[:, :split], squash)
        return after
