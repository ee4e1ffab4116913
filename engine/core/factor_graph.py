"""Scores for discrete variables joined by factors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.errors import DecodelabError, InfeasibleError, unknown
from engine.core.scores import (
    Cell,
    Constraint,
    Output,
    TableScores,
    checked_names,
    checked_scores,
    letter_for,
    numeral_among,
)
from engine.core.tensors import as_ints, as_lists


class Factor(NamedTuple):
    """A score for each combination of some variables' states."""

    scope: Sequence[str | int]
    """Its variables, by name or by number."""
    table: ArrayLike
    """Log scores, with an axis for each variable of the scope."""
    template: str = "factor"


class Factors(NamedTuple):
    """Many factors of one template and shape."""

    scopes: Ints
    """[factor, place]: the variable there."""
    tables: Floats
    """[factor, *states], or [1, *states] if they all share one table."""
    template: str = "factor"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.tables.shape[1:]

    def row(self, factor: Any) -> Any:
        """Where in `tables` a factor, or each of an array of them, has its table."""
        # If all share one table, this is row 0 for each.
        return factor % len(self.tables)

    def values(self, assignment: Ints) -> Floats:
        """[factor]: its score under an assignment of all the variables."""
        picked: Floats = self.tables[self.row(np.arange(len(self.scopes))), *assignment[self.scopes.T]]
        return picked


class FactorGraph(TableScores):
    """An assignment scores the sum of one entry from each factor's table.

    `variables` maps each name to its states, or to their number; a list of numbers will do.
    Factors over one variable are added into `unary[variable, state]`, which is minus infinity past a
    variable's last state. The others are kept in `groups`. Their cells are (group, row, *states).
    """

    kind = "graph"
    position_noun, choice_noun, structure_noun = "variable", "state", "assignment"
    tables = ("unary",)

    def __init__(
        self,
        variables: Mapping[str, int | Sequence[str]] | Sequence[int] | Ints,
        factors: Iterable[Factor | Factors | tuple[Any, ...]] = (),
    ) -> None:
        self.names: Sequence[str] = ()
        self.states: Sequence[Sequence[str]] = ()
        if isinstance(variables, Mapping):
            self.names = tuple(map(str, variables))
            self.states = [_states_of(name, states) for name, states in variables.items()]
            variables = [len(states) for states in self.states]
        self.sizes = as_ints(variables, "variables")
        if self.sizes.ndim != 1 or not self.sizes.size or self.sizes.min() < 1:
            raise DecodelabError("A graph needs at least one variable, and each needs at least one state.")
        limits.CHART_CELLS.check(len(self.sizes) * int(self.sizes.max()), "The table of variables by states")
        self.unary: Floats = np.where(np.arange(self.sizes.max()) < self.sizes[:, None], 0.0, FORBIDDEN)
        self.groups: list[Factors] = []
        for group in self._grouped(factors):
            self._add(group)

    @classmethod
    def from_arrays(
        cls,
        unary: ArrayLike,
        groups: Iterable[Factors] = (),
        names: Sequence[str] | None = None,
        states: Sequence[str] | None = None,
    ) -> Self:
        """A graph of any size whose variables all have the same states. `unary` is [variable, state]."""
        own = checked_scores(unary, "unary")
        if own.ndim != 2:
            raise DecodelabError("'unary' must have a row for each variable and a column for each state.")
        graph = cls(np.full(len(own), own.shape[1]), groups)
        graph.unary += own
        if names is not None:
            graph.names = checked_names(names, len(own), "names", "")
        if states is not None:
            graph.states = [checked_names(states, own.shape[1], "states", "")] * len(own)
        return graph

    def given(self, evidence: Mapping[Any, Any]) -> Self:
        """The graph with variables clamped to states, each by name or by number."""
        if not isinstance(evidence, Mapping):
            raise DecodelabError("The evidence must be a dict of {variable: state}.")
        variables = [self.variable(written) for written in evidence]
        states = map(
            self.choice_number, variables, as_lists(list(evidence.values()), "evidence"), strict=True
        )
        return self.constrained(Constraint(*pair, True) for pair in zip(variables, states, strict=True))

    def variable(self, written: str | int) -> int:
        if isinstance(written, Integral) and 0 <= int(written) < len(self):
            return int(written)
        if written not in self.names:
            raise unknown("variable", str(written), self.names or map(str, range(min(len(self), 31))))
        return self.names.index(str(written))

    @property
    def choices(self) -> Floats:
        return self.unary

    def position_name(self, position: int) -> str:
        return self.names[position] if self.names else f"x{position}"

    def choice_name(self, position: int, choice: int) -> str:
        named = self.states and choice < self.sizes[position]
        return self.states[position][choice] if named else str(choice)

    def name_along(self, output: Output, position: int) -> str:
        return super().name_along(output, position) if self.states else letter_for(output[position])

    def choice_in_context(self, position: int, name: str) -> str:
        return f"{self.position_name(position)}={name}" if self.states else name

    def names_key(self) -> str:
        return "" if self.states else "A, B, …: states 0, 1, …"

    def place(self, position: int) -> str:
        return f'variable "{self.position_name(position)}"'

    def factor_name(self, group: int, factor: int) -> str:
        scope = self.groups[group].scopes[factor]
        return f"{self.groups[group].template}({', '.join(map(self.position_name, scope))})"

    def factor_cell(self, group: int, factor: int, states: Iterable[int]) -> Cell:
        return Cell("factors", (group, self.groups[group].row(factor), *states))

    def cells(self, output: Output) -> list[Cell]:
        placed = [(variable, self.choice_cell(variable, state)) for variable, state in enumerate(output)]
        for number, group in enumerate(self.groups):
            for factor in np.flatnonzero(group.scopes.max(axis=1) < len(output)).tolist():
                scope = group.scopes[factor].tolist()
                placed.append((max(scope), self.factor_cell(number, factor, (output[one] for one in scope))))
        return [cell for _, cell in sorted(placed, key=lambda pair: pair[0])]

    def all_cells(self) -> Iterator[Cell]:
        for variable, size in enumerate(self.sizes.tolist()):
            yield from (self.choice_cell(variable, state) for state in range(size))
        for number, group in enumerate(self.groups):
            yield from (Cell("factors", (number, *at)) for at in np.ndindex(group.tables.shape))

    def cell_name(self, cell: Cell) -> str:
        if cell.table == "unary":
            return f"{self.position_name(cell.at[0])}={self.choice_name(*cell.at)}"
        number, row, *states = cell.at
        group = self.groups[number]
        scope = group.scopes[row].tolist()
        parts = list(map(self.choice_name, scope, states, strict=True))
        if len(group.tables) == len(group.scopes):
            parts = [f"{self.position_name(one)}={state}" for one, state in zip(scope, parts, strict=True)]
        return f"{group.template}({', '.join(parts)})"

    def value(self, cell: Cell) -> float:
        if cell.table == "unary":
            return float(self.unary[cell.at])
        return float(self.groups[cell.at[0]].tables[cell.at[1:]])

    def score(self, output: Output) -> float:
        if len(output) < len(self):
            return super().score(output)
        states = np.asarray(output)
        own = self.unary[np.arange(len(self)), states].sum()
        return float(own + sum(group.values(states).sum() for group in self.groups))

    def edited(self, values: Mapping[Cell, float]) -> Self:
        changed = self._with_copies(self.tables)
        changed.groups = [group._replace(tables=group.tables.copy()) for group in self.groups]
        for cell, value in values.items():
            owner, at = (cell.at or (-1,))[0], cell.at[1:]
            table: Floats = np.zeros(0)
            if cell.table == "unary" and 0 <= owner < len(self):
                table = changed.unary[owner, : self.sizes[owner]]
            elif cell.table == "factors" and 0 <= owner < len(self.groups):
                table = changed.groups[owner].tables
            if len(at) != table.ndim or not all(0 <= i < n for i, n in zip(at, table.shape, strict=True)):
                raise DecodelabError(f"There is no score at {cell.table}{list(cell.at)}.")
            table[at] = checked_scores(value, cell.table)
        return changed

    def choice_number(self, position: int, name: Any) -> int:
        if self.states and 0 <= position < len(self):
            named = numeral_among(self.states[position], name, f"state of {self.place(position)}")
            if named is not None:
                return named
        return super().choice_number(position, name)

    def read_choice(self, position: int, written: Any) -> int:
        names = [self.choice_name(position, state) for state in range(self.sizes[position])]
        if isinstance(written, str) and written in names:
            return names.index(written)
        if str(written).isdecimal() and int(written) < len(names):
            return int(written)
        raise unknown(f"state of {self.place(position)}", str(written), names)

    def write_output(self, output: Output) -> list[Any]:
        return [int(state) for state in output]

    def output_text(self, output: Output) -> str:
        return " ".join(self.choice_name(variable, state) for variable, state in enumerate(output))

    def impossible(self, variable: int) -> InfeasibleError:
        return InfeasibleError(
            f"The evidence is impossible, or the factors contradict each other: "
            f"every state of {self.place(variable)} is forbidden."
        )

    def dead_end(self, position: int) -> InfeasibleError:
        return InfeasibleError(
            f"After the choices before it, every state is forbidden at {self.place(position)}. "
            "If any assignment is allowed, junction-tree finds it."
        )

    def _grouped(self, factors: Iterable[Factor | Factors | tuple[Any, ...]]) -> Iterator[Factors]:
        numbers: dict[str | int, int] = {name: number for number, name in enumerate(self.names)}
        alike: dict[tuple[Any, ...], list[tuple[list[int], Floats]]] = defaultdict(list)
        if not np.iterable(factors):
            raise DecodelabError("The factors must be a list of (variables, table) pairs.")
        for factor in factors:
            if isinstance(factor, Factors):
                yield factor
                continue
            written, values, template = _checked_factor(factor)
            scope = [numbers[one] if one in numbers else self.variable(one) for one in written]
            table = checked_scores(values, template)
            alike[template, len(scope), table.shape].append((scope, table))
        for (template, *_), members in alike.items():
            scopes, tables = zip(*members, strict=True)
            yield Factors(np.array(scopes, dtype=np.int64), np.array(tables), template)

    def _add(self, group: Factors) -> None:
        template = group.template
        scopes, tables = as_ints(group.scopes, "scopes"), checked_scores(group.tables, template)
        if scopes.shape[:1] == (0,):
            return
        if scopes.ndim != 2 or ((scopes < 0) | (scopes >= len(self))).any():
            raise DecodelabError(f"The scopes of '{template}' must be rows of numbers below {len(self)}.")
        if tables.ndim == 0 or len(tables) not in (1, len(scopes)):
            raise DecodelabError(f"'{template}' needs a table for each of its factors, or one for them all.")
        limits.ARITY.check(scopes.shape[1], f"A factor of '{template}'")
        shape, ordered = tables.shape[1:], np.sort(scopes, axis=1)
        misfits = np.ones(len(scopes), dtype=bool)
        if len(shape) == scopes.shape[1]:
            misfits = (self.sizes[scopes] != shape).any(axis=1)
        for faults, fault in (
            (misfits, f"has a table of shape {list(shape)}, which is not the sizes of its variables"),
            ((ordered[:, 1:] == ordered[:, :-1]).any(axis=1), "names a variable twice"),
        ):
            if faults.any():
                scope = ", ".join(map(self.position_name, scopes[faults.argmax()]))
                raise DecodelabError(f"{template}({scope}) {fault}.")
        if len(shape) > 1:
            self.groups.append(Factors(scopes, tables, template))
        elif shape:
            np.add.at(self.unary[:, : shape[0]], scopes[:, 0], tables)
        else:
            self.unary[0] += np.broadcast_to(tables, len(scopes)).sum()


def _states_of(variable: str, given: Any) -> tuple[str, ...]:
    """The names of a variable's states, from those or from their number."""
    if isinstance(given, Integral):
        limits.CHART_CELLS.check(int(given), f"The variable '{variable}'")
        given = range(int(given))
    if not np.iterable(given):
        raise DecodelabError(f"The variable '{variable}' needs a list of states, or their number.")
    return tuple(map(str, given))


def _checked_factor(given: Any) -> Factor:
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise DecodelabError("A factor is (variables, table), or (variables, table, name).")
    factor = Factor(*given)
    written = as_lists(factor.scope, "scope")
    scope = list(written) if np.iterable(written) and not isinstance(written, str) else [written]
    if not all(isinstance(one, str | int) for one in scope):
        raise DecodelabError("A factor gives each of its variables by name or by number.")
    return Factor(scope, factor.table, str(factor.template))


def grid_scopes(rows: int, columns: int) -> Ints:
    """The pairs of neighbours in a grid whose variables are numbered row by row."""
    at = np.arange(rows * columns).reshape(rows, columns)
    across, down = np.stack((at[:, :-1], at[:, 1:]), axis=-1), np.stack((at[:-1], at[1:]), axis=-1)
    return np.concatenate((across.reshape(-1, 2), down.reshape(-1, 2)))
