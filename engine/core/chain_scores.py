"""Scores for a sequence of labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.scores import Cell, Output, TableScores, checked_names, checked_scores, numeral_among
from engine.core.span_labels import checked_scheme, permitted_moves


class ChainScores(TableScores):
    """A path scores start + its emissions + its transitions + end.

    `emissions[position, label]` and `transitions[previous, current]`. Transitions that depend on the
    input have a leading axis, one shorter than the sentence: `transitions[i]` joins words i and i + 1.
    A span `scheme`, such as "iob2", forbids the moves that it has no room for.
    """

    kind = "chain"
    is_sentence = True
    tables = ("emissions", "transitions", "start", "end")

    def __init__(
        self,
        emissions: ArrayLike,
        transitions: ArrayLike | None = None,
        start: ArrayLike | None = None,
        end: ArrayLike | None = None,
        labels: Sequence[str] | Mapping[int, str] | None = None,
        tokens: Sequence[str] | None = None,
        scheme: str | None = None,
    ) -> None:
        self.emissions = checked_scores(emissions, "emissions")
        if self.emissions.ndim != 2 or not self.emissions.size:
            advice = " Give several inputs to engine.Batch." if self.emissions.ndim == 3 else ""
            raise DecodelabError(
                f"'emissions' must have a row for each word and a column for each label.{advice}"
            )
        length, count = self.emissions.shape
        limits.CHAIN_LENGTH.check(length, "The chain")
        limits.LABELS.check(count, "The chain")
        self.transitions = _shaped(transitions, "transitions", (count, count), (length - 1, count, count))
        self.start = _shaped(start, "start", (count,))
        self.end = _shaped(end, "end", (count,))
        self.tokens = checked_names(tokens, length, "tokens", "w")
        self.labels = checked_names(range(count) if labels is None else labels, count, "labels", "")
        if len(set(self.labels)) < count:
            raise DecodelabError("'labels' names a label twice.")
        self.has_label_names = labels is not None
        given = labels.values() if isinstance(labels, Mapping) else labels
        self._labels_are_numbers = given is not None and not any(isinstance(one, str) for one in given)
        self.scheme = None if scheme is None else checked_scheme(str(scheme), self.labels)
        if self.scheme:
            can_start, can_end = permitted_moves(self.scheme, self.labels)[count:]
            self.transitions = self.obeying(self.transitions)
            self.start = np.where(can_start, self.start, FORBIDDEN)
            self.end = np.where(can_end, self.end, FORBIDDEN)

    def obeying(self, transitions: Floats) -> Floats:
        """Transitions without the moves that the scheme forbids."""
        if not self.scheme:
            return transitions
        return np.where(permitted_moves(self.scheme, self.labels)[: len(self.labels)], transitions, FORBIDDEN)

    def facts(self) -> list[str]:
        return [f"{len(self.labels):,} labels", *([self.scheme] if self.scheme else [])]

    def write_output(self, output: Output) -> list[Any]:
        labels = self.labels
        return [labels[label] for label in output] if self.has_label_names else list(output)

    @property
    def choices(self) -> Floats:
        return self.emissions

    def transitions_into(self, position: int) -> Floats:
        """[previous, current] for the step from the word before to this one."""
        return self.transitions if self.transitions.ndim == 2 else self.transitions[position - 1]

    def transition_cell(self, position: int, previous: int, label: int) -> Cell:
        leading = () if self.transitions.ndim == 2 else (position - 1,)
        return Cell("transitions", (*leading, previous, label))

    def position_name(self, position: int) -> str:
        return self.tokens[position]

    def choice_name(self, position: int, choice: int) -> str:
        return self.labels[choice]

    def cells(self, output: Output) -> list[Cell]:
        cells = []
        for position, label in enumerate(output):
            if position:
                cells.append(self.transition_cell(position, output[position - 1], label))
            else:
                cells.append(Cell("start", (label,)))
            cells.append(self.choice_cell(position, label))
        if len(output) == len(self):
            cells.append(Cell("end", (output[-1],)))
        return cells

    def path_scores(self, paths: Ints) -> Floats:
        """The score of each row of labels."""
        words = np.arange(len(self))
        leading = () if self.transitions.ndim == 2 else (words[:-1],)
        moves = self.transitions[(*leading, paths[:, :-1], paths[:, 1:])].sum(axis=1)
        ends = self.start[paths[:, 0]] + self.end[paths[:, -1]]
        totals: Floats = self.emissions[words, paths].sum(axis=1) + moves + ends
        return totals

    def cell_name(self, cell: Cell) -> str:
        label = self.labels[cell.at[-1]]
        if cell.table == "emissions":
            return f'emission {label} at "{self.tokens[cell.at[0]]}"'
        if cell.table == "transitions":
            return f"transition {self.labels[cell.at[-2]]}→{label}"
        return f"{cell.table} in {label}"

    def label_count(self) -> int:
        return len(self.labels)

    def file_content(self) -> dict[str, Any]:
        return self._content_with(tokens=self.tokens, labels=self.labels if self.has_label_names else None)

    def choice_number(self, position: int, name: Any) -> int:
        named = numeral_among(self.labels, name, "label")
        return super().choice_number(position, name if named is None else self.labels[named])

    def read_choice(self, position: int, written: Any) -> int:
        # A name comes first, since labels may be digits themselves.
        if isinstance(written, str) and written in self.labels:
            return self.labels.index(written)
        named = numeral_among(self.labels, written, "label") if self._labels_are_numbers else None
        return super().read_choice(position, written) if named is None else named


def _shaped(values: ArrayLike | None, name: str, *shapes: tuple[int, ...]) -> Floats:
    if values is None:
        return np.zeros(shapes[0])
    scores = checked_scores(values, name)
    if scores.shape not in shapes:
        wanted = " or ".join(str(list(shape)) for shape in shapes)
        raise DecodelabError(f"'{name}' has shape {list(scores.shape)}, but the emissions call for {wanted}.")
    return scores
