"""The border between models and decoders.

Every structure is one choice at each position: a label for a word, a head for a word, an antecedent for a
mention, a state for a variable, a token for a step. Comparing, blaming, pinning and editing need no more.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from string import ascii_uppercase
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from engine.core.arrays import FORBIDDEN, Bools, Floats
from engine.core.errors import DecodelabError, InfeasibleError, unknown
from engine.core.tensors import as_floats, as_lists

Output = tuple[int, ...]
"""The choice made at each position, which is also the sequence of actions that builds it."""

# Sums of scores this large still fit a float.
LARGEST_SCORE = 1e100
_NAMES_IN_REPR = 8


class Choice(NamedTuple):
    """One decision, such as a label for a word."""

    position: int
    choice: int


class Constraint(NamedTuple):
    """A user's pin or ban."""

    position: int
    choice: int
    pinned: bool
    """True to demand the choice, False to ban it."""


class Cell(NamedTuple):
    """The address of one number, such as `Cell("transitions", (0, 2))`."""

    table: str
    at: tuple[int, ...]


class Feature(NamedTuple):
    """One reason for a cell's score. Features of the same name share their weight."""

    name: str
    value: float
    weight: float
    words: str = ""
    """What it says, to one who does not know the templates. Features that say the same are shown as one."""


def letter_for(number: int) -> str:
    """A, B, … Z, A2, …: a name for the n-th of some things, where a digit would read as a score."""
    rounds, letter = divmod(number, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(rounds + 1) if rounds else "")


class Scores(ABC):
    """Log scores: higher is better, and minus infinity forbids. Treat an instance as immutable."""

    kind: ClassVar[str]
    """Its key in the tables of structures, labs and score files. Behaviour belongs in methods."""
    position_noun: ClassVar[str] = "word"
    choice_noun: ClassVar[str] = "label"
    structure_noun: ClassVar[str] = "path"
    is_sentence: ClassVar[bool] = False
    """Whether the positions are the words of one sentence."""
    has_fixed_length: ClassVar[bool] = True
    """Whether every output has the same number of positions. A generated text does not."""
    is_normalised: ClassVar[bool] = False
    """Whether scores are log-probabilities, so that none is above 0 and log Z is not needed."""

    @abstractmethod
    def position_name(self, position: int) -> str: ...

    @abstractmethod
    def choice_name(self, position: int, choice: int) -> str: ...

    @abstractmethod
    def cells(self, output: Output) -> list[Cell]:
        """The cells that add up to the score of an output, or of a prefix of one."""

    @abstractmethod
    def cell_name(self, cell: Cell) -> str: ...

    @abstractmethod
    def value(self, cell: Cell) -> float: ...

    @abstractmethod
    def edited(self, values: Mapping[Cell, float]) -> Self: ...

    @abstractmethod
    def constrained(self, constraints: Iterable[Constraint]) -> Self: ...

    @abstractmethod
    def read_output(self, written: Sequence[Any]) -> Output:
        """The inverse of `write_output`, for answers that are typed or come from a file."""

    def write_output(self, output: Output) -> list[Any]:
        """An output as JSON gives it."""
        return [self.choice_name(position, choice) for position, choice in enumerate(output)]

    def output_text(self, output: Output) -> str:
        return " ".join(map(str, self.write_output(output)))

    def choice_number(self, position: int, name: Any) -> int:
        """The choice that a user names, in order to pin, ban or ask about it."""
        if not str(name).isdecimal():
            raise DecodelabError(f"Give the {self.choice_noun} by its number, not as '{name}'.")
        return int(name)

    def constraints_named(self, position: int, name: Any, pinned: bool) -> list[Constraint]:
        """What it means to pin or ban the choice that a user names."""
        return [Constraint(position, self.choice_number(position, name), pinned)]

    def last_cells(self, output: Output) -> list[Cell]:
        """The cells that an output's last choice adds."""
        earlier = self.cells(output[:-1]) if len(output) > 1 else []
        return list((Counter(self.cells(output)) - Counter(earlier)).elements())

    def name_along(self, output: Output, position: int) -> str:
        """A choice's name as it reads beside the choices before it."""
        return self.choice_name(position, output[position])

    def names_key(self) -> str:
        """How to read the names that `name_along` gives, if they need a key."""
        return ""

    def choice_in_context(self, position: int, name: str) -> str:
        """A choice's name as it is written in a list of choices that has no headings."""
        return name

    def marginals_by_position(self, probabilities: Floats | list[Floats]) -> Floats | list[Floats]:
        """`Marginals.probabilities`, indexed by [position][choice]."""
        return probabilities

    def bans_leaving(self, position: int, kept: Collection[int]) -> list[Constraint]:
        """The bans that demand any one of several choices."""
        raise DecodelabError(f"A pin on {self.kind} scores names one {self.choice_noun}.")

    def label_count(self) -> int | None:
        """How many labels there are, if every position chooses freely among the same ones."""
        return None

    def file_content(self) -> dict[str, Any] | None:
        """The entries of a score file that holds these scores, if they can be written as one."""
        return None

    def all_cells(self) -> Iterator[Cell]:
        """Every cell, where they can be listed."""
        return iter(())

    def score(self, output: Output) -> float:
        return float(sum(self.value(cell) for cell in self.cells(output)))

    def place(self, position: int) -> str:
        """A position as messages name it: word 2 ("flies")."""
        return f'{self.position_noun} {position + 1} ("{self.position_name(position)}")'

    def dead_end(self, position: int) -> InfeasibleError:
        return InfeasibleError(f"Every {self.choice_noun} is forbidden at {self.place(position)}.")


class TableScores(Scores):
    """Scores held in arrays. A cell's table is the name of the attribute that holds it."""

    tables: ClassVar[tuple[str, ...]]

    @property
    @abstractmethod
    def choices(self) -> Floats:
        """A [position, choice] view into the first of `tables`."""

    def choice_cell(self, position: int, choice: int) -> Cell:
        """The cell behind `choices[position, choice]`."""
        return Cell(self.tables[0], (position, choice))

    def __len__(self) -> int:
        return len(self.choices)

    def __repr__(self) -> str:
        names = [self.position_name(position) for position in range(min(len(self), _NAMES_IN_REPR))]
        text = " ".join(names) + (" ..." if len(self) > len(names) else "")
        noun = self.position_noun if len(self) == 1 else f"{self.position_noun}s"
        return f"<{type(self).__name__} {text!r}: {', '.join((f'{len(self):,} {noun}', *self.facts()))}>"

    def facts(self) -> list[str]:
        """What a repr says besides the length, such as the number of labels."""
        return []

    def value(self, cell: Cell) -> float:
        return float(getattr(self, cell.table)[cell.at])

    def all_cells(self) -> Iterator[Cell]:
        return (Cell(table, at) for table in self.tables for at in np.ndindex(getattr(self, table).shape))

    def edited(self, values: Mapping[Cell, float]) -> Self:
        changed = self._with_copies({cell.table for cell in values} & set(self.tables))
        for cell, value in values.items():
            shape = getattr(self, cell.table).shape if cell.table in self.tables else ()
            if len(shape) != len(cell.at) or not all(0 <= i < n for i, n in zip(cell.at, shape, strict=True)):
                raise DecodelabError(f"There is no score at {cell.table}{list(cell.at)}.")
            getattr(changed, cell.table)[cell.at] = checked_scores(value, cell.table)
        return changed

    def constrained(self, constraints: Iterable[Constraint]) -> Self:
        changed = self._with_copies(self.tables[:1])
        mask_choices(changed.choices, constraints)
        return changed

    def bans_leaving(self, position: int, kept: Collection[int]) -> list[Constraint]:
        return [Constraint(position, one, False) for one in range(self.choices.shape[1]) if one not in kept]

    def read_output(self, written: Sequence[Any]) -> Output:
        if len(written) != len(self):
            raise DecodelabError(
                f"The answer has {len(written)} {self.choice_noun}s for {len(self)} {self.position_noun}s."
            )
        return tuple(self.read_choice(position, one) for position, one in enumerate(written))

    def choice_number(self, position: int, name: Any) -> int:
        if not 0 <= position < len(self):
            raise DecodelabError(f"There is no {self.position_noun} {position + 1}: there are {len(self)}.")
        return self.read_choice(position, name)

    def read_choice(self, position: int, written: Any) -> int:
        """A choice given by its number or by its name."""
        count = self.choices.shape[1]
        if str(written).isdecimal() and int(written) < count:
            return int(written)
        names = [self.choice_name(position, choice) for choice in range(count)]
        if written not in names:
            alike = [
                choice for choice, name in enumerate(names) if name.casefold() == str(written).casefold()
            ]
            if len(alike) == 1:
                return alike[0]
            raise unknown(self.choice_noun, str(written), names)
        return names.index(written)

    def _content_with(self, **names: Sequence[str] | None) -> dict[str, Any]:
        given = {key: value for key, value in names.items() if value is not None}
        return {"kind": self.kind, **given, **{table: getattr(self, table) for table in self.tables}}

    def _with_copies(self, tables: Iterable[str]) -> Self:
        changed = copy(self)
        for table in tables:
            setattr(changed, table, getattr(self, table).astype(np.float64))
        return changed


def numeral_among(names: Sequence[str], written: Any, what: str) -> int | None:
    """Where some names are numerals, a number is one of those names, and never a place in the list."""
    values, wanted = [_numeral(name) for name in names], _numeral(str(written))
    if wanted is None or all(value is None for value in values):
        return None
    if str(written) in names:
        return names.index(str(written))
    if wanted not in values:
        raise unknown(what, str(written), names)
    return values.index(wanted)


def _numeral(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d+)?", text) else None


def mask_choices(choices: Floats, constraints: Iterable[Constraint]) -> None:
    """Forbid, in place, what the constraints rule out of a [position, choice] table."""
    for position, choice, pinned in constraints:
        if not (0 <= position < len(choices) and 0 <= choice < choices.shape[1]):
            raise DecodelabError(f"There is no choice {choice} at position {position} to pin or ban.")
        if pinned:
            choices[position, :choice] = choices[position, choice + 1 :] = FORBIDDEN
        else:
            choices[position, choice] = FORBIDDEN


def usable_scores(scores: Floats) -> Bools:
    usable: Bools = (np.abs(scores) <= LARGEST_SCORE) | (scores == FORBIDDEN)
    return usable


def are_usable(scores: Floats) -> bool:
    # Most tables forbid nothing, and then their extremes tell.
    are_moderate = scores.min(initial=0) >= -LARGEST_SCORE and scores.max(initial=0) <= LARGEST_SCORE
    return bool(are_moderate or usable_scores(scores).all())


def checked_scores(values: Any, name: str) -> Floats:
    """A user's numbers as an array of scores."""
    scores = as_floats(values, name)
    if not are_usable(scores):
        at = tuple(np.argwhere(~usable_scores(scores))[0]) if scores.ndim else ()
        found = "NaN" if np.isnan(scores[at]) else scores[at]
        raise DecodelabError(
            f"{name}{''.join(f'[{i}]' for i in at)} is {found}. A score is a number within "
            f"±{LARGEST_SCORE:g}, or null (minus infinity) to forbid a move."
        )
    return scores


def checked_names(names: Any, count: int, name: str, stem: str) -> tuple[str, ...]:
    """A user's names for `count` things, or numbered ones. A mapping goes from number to name."""
    if names is None:
        return tuple(f"{stem}{number + 1}" for number in range(count))
    if isinstance(names, Mapping):
        # JSON, and so a config.json's id2label, has its numbers as strings.
        names = {str(number): one for number, one in names.items()}
        if names.keys() != set(map(str, range(len(names)))):
            raise DecodelabError(f"'{name}' must be a list, or map each number from 0 to its name.")
        names = [names[str(number)] for number in range(len(names))]
    if hasattr(names, "__array__"):
        names = as_lists(names, name)
    if isinstance(names, str | bytes) or not isinstance(names, Sequence):
        raise DecodelabError(f"'{name}' must be a list.")
    if len(names) != count:
        raise DecodelabError(f"'{name}' has {len(names)} entries, but the scores are for {count}.")
    return tuple(map(str, names))
