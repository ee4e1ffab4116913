"""Scores for coreference: each mention chooses an antecedent, or starts a new entity."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core import limits, progress
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.scores import Cell, Output, TableScores, checked_names, checked_scores


def closure(antecedents: Iterable[int]) -> list[int]:
    """Each mention's entity, counted from 0 by first mention. A mention that links to itself starts one."""
    entities: list[int] = []
    count = 0
    for mention, antecedent in enumerate(antecedents):
        # Close: links point back, so the antecedent's entity is already known, and the mention joins it.
        if antecedent == mention:
            entities.append(count)
            count += 1
        else:
            entities.append(entities[antecedent])

    return entities


class AntecedentScores(TableScores):
    """`links[mention, choice]` scores the link to `antecedents[mention, choice]`, which is -1 if none."""

    position_noun = "mention"
    choice_noun = "antecedent"
    links: Floats
    antecedents: Ints
    mentions: tuple[str, ...]

    @property
    def choices(self) -> Floats:
        return self.links

    def position_name(self, position: int) -> str:
        return self.mentions[position]

    def choice_name(self, position: int, choice: int) -> str:
        antecedent = int(self.antecedents[position, choice])
        if antecedent == position:
            return "new"
        return self.mentions[antecedent] if antecedent >= 0 else "-"

    def cell_name(self, cell: Cell) -> str:
        mention, choice = cell.at
        if self.antecedents[mention, choice] == mention:
            return f'"{self.mentions[mention]}" is new'
        return f'link "{self.mentions[mention]}" → "{self.choice_name(mention, choice)}"'

    def edited(self, values: Mapping[Cell, float]) -> Self:
        changed = super().edited(values)
        if (changed.links[self.antecedents < 0] > FORBIDDEN).any():
            raise DecodelabError("A mention can link only to one of the candidates before it.")
        return changed

    def all_cells(self) -> Iterator[Cell]:
        return (Cell("links", (int(row), int(column))) for row, column in np.argwhere(self.antecedents >= 0))

    def linked(self, output: Output) -> list[int]:
        """The antecedent that each choice names."""
        chosen: list[int] = self.antecedents[np.arange(len(output)), list(output)].tolist()
        return chosen

    def write_output(self, output: Output) -> list[Any]:
        return closure(self.linked(output))

    def read_output(self, written: Sequence[Any]) -> Output:
        """From a name or number for each mention's entity."""
        if len(written) != len(self):
            raise DecodelabError(f"The answer has {len(written)} entity numbers for {len(self)} mentions.")
        return self.output_for([str(one) for one in written])

    def output_for(self, entities: Sequence[Hashable]) -> Output:
        output, seen = [], set()
        for mention, (entity, row) in enumerate(zip(entities, self.antecedents.tolist(), strict=False)):
            if entity not in seen:
                output.append(row.index(mention))
            elif mates := [
                at for at, one in enumerate(row) if 0 <= one < mention and entities[one] == entity
            ]:
                output.append(self._choice_among(mention, mates))
            else:
                raise DecodelabError(
                    f"No earlier mention of its entity is in reach of {self.place(mention)}."
                )
            seen.add(entity)
        return tuple(output)

    @abstractmethod
    def _choice_among(self, mention: int, choices: list[int]) -> int:
        """The one that stands for several choices that all lead to the same entity."""

    def best_among(self, mention: int, choices: list[int]) -> int:
        return choices[int(self.links[mention, choices].argmax())]


class LinkScores(AntecedentScores):
    """`links[mention, antecedent]`, with "starts a new entity" on the diagonal.

    An output is each mention's antecedent, so several outputs can give the same entities.
    """

    kind = "links"
    tables = ("links",)
    structure_noun = "linking"

    def __init__(self, links: ArrayLike, mentions: Sequence[str] | None = None) -> None:
        given = checked_scores(links, "links")
        if given.ndim != 2 or not given.size or given.shape[0] != given.shape[1]:
            advice = " Give several inputs to engine.Batch." if given.ndim == 3 else ""
            raise DecodelabError(f"'links' must be square, with a row and a column for each mention.{advice}")
        limits.MENTIONS.check(len(given), "The table of links")
        backwards = np.tri(len(given), dtype=bool)
        if (given[~backwards] > FORBIDDEN).any():
            progress.note(
                "An antecedent comes before its mention, so scores above the diagonal are not read."
            )
        self.links = np.where(backwards, given, FORBIDDEN)
        self.antecedents = np.where(backwards, np.arange(len(given), dtype=np.int32), -1)
        self.mentions = checked_names(mentions, len(given), "mentions", "m")

    def cells(self, output: Output) -> list[Cell]:
        return [self.choice_cell(mention, antecedent) for mention, antecedent in enumerate(output)]

    def choice_in_context(self, position: int, name: str) -> str:
        return f"{self.mentions[position]}→{name}"

    def file_content(self) -> dict[str, Any]:
        return self._content_with(mentions=self.mentions)

    def _choice_among(self, mention: int, choices: list[int]) -> int:
        return self.best_among(mention, choices)
