"""A hidden Markov model and one sequence of observations, as the scores of a chain."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats, Ints
from engine.core.chain_scores import ChainScores
from engine.core.errors import DecodelabError, unknown
from engine.core.scores import Cell, checked_names
from engine.core.tensors import as_floats, as_lists

# Textbooks round, so a row may add up to a little over 1. A row that is printed in part adds up to less.
_ROUNDING = 0.02


class HMM(NamedTuple):
    """The tables, as probabilities."""

    start: Floats
    """[state]"""
    transitions: Floats
    """[previous, current]"""
    emissions: Floats
    """[state, symbol]"""
    end: Floats | None = None
    """[state]: of stopping there. With None, the length of a sequence is taken as given."""

    def content(self) -> dict[str, Any]:
        """Its entries in a score file."""
        return {name: table.tolist() for name, table in self._asdict().items() if table is not None}

    def chain_tables(self, observations: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """Log emissions for each position, and log transitions, start and end."""
        end = np.ones_like(self.start) if self.end is None else self.end
        with np.errstate(divide="ignore"):
            emissions = np.log(self.emissions).T[observations]
            return emissions, np.log(self.transitions), np.log(self.start), np.log(end)


class HMMScores(ChainScores):
    """A path scores log P(path, observations), so log Z is log P(observations).

    The arguments are probabilities, with the axes `transitions[previous, current]` and
    `emissions[state, symbol]`. `tokens` are the observed symbols. `observed` says in a word or two what
    the symbols are, for the pictures.
    """

    position_noun = "observation"
    choice_noun = "state"

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike,
        states: Sequence[str],
        symbols: Sequence[str],
        tokens: Sequence[str],
        end: ArrayLike | None = None,
        observed: str = "",
    ) -> None:
        if not isinstance(observed, str):
            raise DecodelabError("'observed' must be a word or two, such as \"ice creams\".")
        self.observed = observed
        states, self.symbols = _names(states, "states"), _names(symbols, "symbols")
        if len(set(self.symbols)) < len(self.symbols):
            raise DecodelabError("'symbols' names a symbol twice.")
        if len(set(states)) < len(states):
            raise DecodelabError("'states' names a state twice.")
        count = len(states)
        self.model = HMM(
            _distributions(start, "start", (count,), states),
            _distributions(transitions, "transitions", (count, count), states),
            _distributions(emissions, "emissions", (count, len(self.symbols)), states),
            None if end is None else _probabilities(end, "end", (count,)),
        )
        tokens = _names(tokens, "tokens")
        numbers = {symbol: number for number, symbol in enumerate(self.symbols)}
        for token in tokens:
            if token not in numbers:
                raise unknown("symbol", token, self.symbols)
        self.observations: Ints = np.array([numbers[token] for token in tokens])
        super().__init__(*self.model.chain_tables(self.observations), states, tokens)

    def edited(self, values: Mapping[Cell, float]) -> Self:
        """There is one table of emissions, so an edit reaches every place where that symbol is observed."""
        spread = dict(values)
        emissions = self.model.emissions.copy()
        for cell, value in values.items():
            if cell.table == "emissions" and len(cell.at) == 2 and 0 <= cell.at[0] < len(self):
                symbol = self.observations[cell.at[0]]
                places = np.flatnonzero(self.observations == symbol).tolist()
                spread |= {Cell("emissions", (place, cell.at[1])): value for place in places}
        changed = super().edited(spread)
        for cell in values:
            if cell.table == "emissions":
                emissions[cell.at[1], self.observations[cell.at[0]]] = np.exp(changed.value(cell))
        has_end = self.model.end is not None or changed.end.any()
        end = np.exp(changed.end) if has_end else None
        changed.model = HMM(np.exp(changed.start), np.exp(changed.transitions), emissions, end)
        return changed

    def file_content(self) -> dict[str, Any]:
        names = {"states": self.labels, "symbols": self.symbols, "tokens": self.tokens}
        content = {"kind": "hmm", **{key: list(value) for key, value in names.items()}}
        return content | self.model.content() | ({"observed": self.observed} if self.observed else {})


def _names(given: Any, what: str) -> tuple[str, ...]:
    listed = list(given) if isinstance(given, range) else as_lists(given, what)
    if not isinstance(listed, list) or not listed or any(isinstance(one, list | dict) for one in listed):
        raise DecodelabError(f"'{what}' must be a list of names, with at least one.")
    return checked_names(listed, len(listed), what, "")


def _probabilities(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Floats:
    table = as_floats(values, name).astype(np.float64)
    if table.shape != shape:
        axes = " Its axes are [state][symbol]." if name == "emissions" else ""
        raise DecodelabError(f"'{name}' has shape {list(table.shape)}, but should have {list(shape)}.{axes}")
    if not ((table >= 0) & (table <= 1)).all():
        raise DecodelabError(f"'{name}' must hold probabilities, from 0 to 1.")
    return table


def _distributions(values: ArrayLike, name: str, shape: tuple[int, ...], states: Sequence[str]) -> Floats:
    table = _probabilities(values, name, shape)
    totals = np.atleast_1d(table.sum(axis=-1))
    if totals.max() > 1 + _ROUNDING:
        row = f"The row of '{name}' for {states[int(totals.argmax())]}" if table.ndim == 2 else f"'{name}'"
        advice = " Are its rows and columns swapped?" if table.ndim == 2 else ""
        raise DecodelabError(f"{row} adds up to {totals.max():.3g}, which is more than 1.{advice}")
    return table
