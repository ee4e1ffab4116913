"""The base class of labs. A lab turns a `LabState` into stories, and one screen shows any lab."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from engine.core.case import Case
from engine.core.options import Checked
from engine.core.run import Run
from explorer.drawing.scene import Notice
from explorer.drawing.story import Story
from explorer.labs.state import LabState

Views = dict[str, Callable[[], Story]]
"""The pictures on offer, by name. The first is the default, and only the one shown is built."""


@dataclass(frozen=True, eq=False)
class Session:
    """What a lab computes from a state: the views on offer, and the case and the run behind them.

    Long work can show an unfinished session with `progress.publish`.
    """

    views: Views
    subject: str
    """The input, for the header."""
    model: str = ""
    decoder: str = ""
    case: Case | None = None
    """With the user's pins, bans and edits applied."""
    run: Run | None = None
    unconstrained: Case | None = None
    """With the edits but not the pins and bans."""
    compared: tuple[str, ...] = ()
    """The decoders in the "compare" view."""
    takes_options: bool = True
    """False where the lab's own options mean nothing, as for a score file."""
    notice: Notice | None = None
    """What the pins and bans did."""
    finished: bool = True


class LabExample(NamedTuple):
    """An input that illustrates a point. It is shown only if `holds` finds the point true of its session."""

    point: str
    changes: dict[str, Any]
    """Fields of the `LabState`, on top of a fresh one."""
    holds: Callable[[Session], bool]


class TypedQuestion(NamedTuple):
    """Something that a lab asks the user to type."""

    title: str
    suggestion: str
    changes: Callable[[str], dict[str, Any]]
    """From the answer to new values for fields of the `LabState`."""


class Lab(ABC):
    """One topic of the explorer, such as tagging or parsing."""

    name: ClassVar[str]
    """Its key in the table of labs."""
    task: ClassVar[str] = ""
    """The task whose models it takes, if any."""
    opening: ClassVar[dict[str, Any]] = {}
    """The fields of the `LabState` that a fresh lab starts with."""
    prompt: ClassVar[str] = ""
    """What `e` asks for; empty if the lab takes no text."""
    shows_probabilities: ClassVar[bool] = False
    """Whether its stories follow `state.probabilities`."""
    browses: ClassVar[bool] = True
    """False if a file is one input, so that there is no list of them to browse."""
    unused_in: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For some views, the options that make no difference to them."""
    examples: ClassVar[Sequence[LabExample]] = ()

    def options(self) -> type[Checked]:
        """The dataclass behind `state.options`. Its fields for "explore" are dials on the screen."""
        return Checked

    def glossary(self, session: Session) -> list[str]:
        """Lines for the help, on the names that the picture uses."""
        return []

    def offers(self, option: str, session: Session) -> bool:
        """Whether one of its options makes a difference here, and so deserves a dial."""
        return True

    def why_question(self, session: Session, state: LabState) -> TypedQuestion | None:
        """What `w` asks when there is no pin or right answer to explain; by default, the right answer."""
        return None

    def keeping_subject(self, session: Session, state: LabState) -> dict[str, Any]:
        """Changes to the state that make another model look at what this one picked by itself."""
        return {}

    def warm_up(self, state: LabState) -> None:  # noqa: B027
        """Do ahead of time what `open` is sure to need, if that is quick. Errors are left for `open`."""

    def stop(self) -> None:  # noqa: B027
        """The user has pressed Esc to stop the work, which matters if it goes on outside `open`."""

    @abstractmethod
    def open(self, state: LabState) -> Session:
        """Do the work. It runs off the screen's thread, and raises `DecodelabError` for bad input."""
