"""Text as a search space: add a token, until it is the end token or there are enough."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import FORBIDDEN, Bools, Floats, Ints
from engine.core.problem import Problem
from engine.core.scores import Output
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from engine.inference.text.patterns import pattern_of
from engine.inference.text.stopping import StopStrings
from engine.inference.text.token_masks import masks_of

USUAL_TOKENS = 30
# A text that is cut off fits no pattern, so it is given more room.
USUAL_TOKENS_OF_A_PATTERN = 200


class _Batch:
    """Texts that the model reads together. It is not run until their scores are wanted."""

    def __init__(self, prefixes: list[Output], make: Callable[[], Any]) -> None:
        self.prefixes = prefixes
        self._make: Callable[[], Any] | None = make
        self._memory: Any = None
        self.tried: tuple[list[int], Any] = ([], None)
        """Next tokens that the model has already read, and its memory of them."""

    @property
    def memory(self) -> Any:
        if self._make:
            # Dropping the function frees the memory of the batch before.
            self.remember(self._make())
        return self._memory

    def remember(self, memory: Any) -> None:
        self._memory, self._make = memory, None


class TextState(NamedTuple):
    """A hypothesis: one row of a batch."""

    batch: _Batch
    row: int

    @property
    def prefix(self) -> Output:
        return self.batch.prefixes[self.row]


class TextProblem(Problem[list[TextState]]):
    """An action adds a token. Hypotheses that were extended together are read by the model together."""

    lengths_vary = True

    def __init__(self, text: TextScores, settings: Settings) -> None:
        self.text, self.model, self.penalty = text, text.model, settings.repetition_penalty
        self.width = len(self.model.vocabulary)
        self.settings, self.pattern = settings, pattern_of(text, settings)
        self.masks = masks_of(text, settings, self.pattern)
        self._stops = StopStrings(text, settings.stop_strings)
        usual = max(USUAL_TOKENS_OF_A_PATTERN if self.pattern else USUAL_TOKENS, settings.min_tokens or 0)
        self.depth = settings.max_tokens or self.model.longest or usual
        if text.room is not None and text.room < self.depth:
            self.depth = text.room
            progress.note(f"The model's context leaves room for only {self.depth:,} more tokens.")
        if self.model.longest is None:
            self.most_expansions = min(limits.EXPANSIONS.most, limits.FRONTIER.most // self.width)
        self._ends = np.zeros((1, self.width), dtype=bool)
        self._ends[0, list(self.model.ends)] = True
        self._start = TextState(_Batch([()], lambda: self.model.read(text.prompt_tokens)), 0)

    def start(self) -> list[TextState]:
        return [self._start]

    def scores(self, states: list[TextState]) -> Floats:
        groups = _by_batch(states)
        tables = [
            self._scores_of(batch)[[states[i].row for i in members]] for batch, members in groups.items()
        ]
        if len(tables) == 1:
            return tables[0]
        original_order = np.argsort([*chain(*groups.values())])
        return np.concatenate(tables)[original_order]

    def _scores_of(self, batch: _Batch) -> Floats:
        rows = self.model.log_probabilities(batch.memory)
        if self.is_recorded:
            self.text.model_row.keep(batch.prefixes[0], rows[0])
        if self.penalty != 1:
            rows = np.array([self.penalised(*pair) for pair in zip(rows, batch.prefixes, strict=True)])
        rows = self.text.adjusted(rows, batch.prefixes)
        return self.masked(rows, batch.prefixes) if self.masks else rows

    def masked(self, rows: Floats, prefixes: list[Output]) -> Floats:
        rows = rows.copy()
        for row, prefix in zip(rows, prefixes, strict=True):
            for mask in self.masks:
                row[mask.forbids(prefix)] = FORBIDDEN
        return rows

    def penalised(self, row: Floats, prefix: Output) -> Floats:
        """A row of the model's, after the repetition penalty."""
        if self.penalty != 1:
            row = row.astype(np.float64)
            penalise_repeats(row, list({*self.text.prompt_tokens, *prefix}), self.penalty)
        return row

    def advance(self, states: list[TextState], parents: Ints, actions: Ints) -> list[TextState]:
        chosen = [states[parent] for parent in parents.tolist()]
        for batch, members in _by_batch(chosen).items():
            longer = self._extended(batch, [chosen[i].row for i in members], actions[members].tolist())
            for row, member in enumerate(members):
                chosen[member] = TextState(longer, row)
        return chosen

    def _extended(self, batch: _Batch, rows: list[int], tokens: list[int]) -> _Batch:
        def make() -> Any:
            tried, memory = batch.tried
            if set(tokens) <= set(tried):
                return self.model.take(memory, np.array([tried.index(token) for token in tokens]))
            return self.model.feed(self.model.take(batch.memory, np.array(rows)), np.array(tokens))

        return _Batch([(*batch.prefixes[row], token) for row, token in zip(rows, tokens, strict=True)], make)

    def read_along(self, state: TextState, tokens: Output) -> list[TextState]:
        """The state after each of these tokens, for a batch of one. The model reads them together."""
        states = [state]
        memories = self.model.feed_along(state.batch.memory, tokens) if tokens else []
        for token, memory in zip(tokens, memories, strict=True):
            states += self.advance(states[-1:], np.array([0]), np.array([token]))
            states[-1].batch.remember(memory)
        return states[1:]

    def try_tokens(self, state: TextState, tokens: Ints) -> Floats | None:
        """[token, unit]: the hidden vector that each would have as the next token of a batch of one."""
        memory = self._extended(state.batch, [state.row] * len(tokens), tokens.tolist()).memory
        state.batch.tried = (tokens.tolist(), memory)
        return self.model.hidden(memory)

    def finishes(self, states: list[TextState], steps: int) -> Bools | bool:
        ends = self._ends
        if self._stops.stops:
            ends = ends | np.array([self._stops.completing(state.prefix) for state in states])
        if steps + 1 < self.depth:
            return ends
        full: Bools = np.array([[len(state.prefix) + 1 >= self.depth] for state in states])
        return True if full.all() else full | ends

    def count(self) -> int | None:
        if self.pattern and self.pattern.count:
            return self.pattern.count
        if self.model.longest is not None:
            return self.model.count_texts(self.text.prompt_tokens, self.depth)
        pinned = 0
        while pinned < self.depth and self.text.pinned(pinned):
            pinned += 1
        free_steps, ends = self.depth - pinned, len(self.model.ends)
        branching = self.width - ends - len(self.model.never)
        # A text can end after any shorter prefix, and those add up as a geometric series.
        prefixes = (branching**free_steps - 1) // (branching - 1) if branching > 1 else free_steps
        return int(branching**free_steps + ends * prefixes)

    def estimates(self, states: list[TextState], exact: bool) -> float:
        """No token adds more than log 1, and nothing tighter can be known without searching."""
        return 0.0

    def action_lengths(self) -> Ints:
        return self.model.characters

    def join(self, batches: Sequence[list[TextState]]) -> list[TextState]:
        return [*chain(*batches)]


def penalise_repeats(row: Floats, used: list[int], penalty: float) -> None:
    """Divide the odds of the used tokens by the penalty, in place. The row keeps its total probability."""
    before = np.exp(row).sum()
    row[used] -= math.log(penalty)
    after = np.exp(row).sum()
    if after:
        np.minimum(row + math.log(before / after), 0.0, out=row)


def _by_batch(states: list[TextState]) -> dict[_Batch, list[int]]:
    members: dict[_Batch, list[int]] = defaultdict(list)
    for index, state in enumerate(states):
        members[state.batch].append(index)
    return members
