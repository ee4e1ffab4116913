"""A lab opened on a state, with one of its stories built."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

from engine.core.errors import unknown
from engine.core.options import Option, describe, from_mapping
from engine.core.settings import Settings
from engine.inference.table import settings_of, settings_read
from explorer.drawing.scene import Dial, Scene
from explorer.drawing.story import Story
from explorer.labs.lab import Lab, Session
from explorer.labs.state import LabState
from explorer.labs.table import LABS

INPUTS = ("text", "file", "table")

# What the top line calls a setting whose flag would not be plain to a newcomer.
_DIAL_NAMES = {
    "k": "results",
    "beam": "beam width",
    "selection": "top K by",
    "merge": "merging",
    "organise": "compete by",
    "weight": "estimate's weight",
    "multi_root": "several roots",
    "split": "text already split",
    "alpha": "similarity penalty",
    "product": "messages by",
    "iterations": "most rounds",
    "max_tokens": "most tokens",
    "l2": "L2 penalty",
    "optimizer": "optimiser",
    "top_k": "top-k",
    "top_p": "top-p",
    "min_p": "min-p",
    "typical_p": "typical-p",
    "no_repeat_ngram": "no repeats of",
    "min_tokens": "fewest tokens",
}
# These wait behind a key until they are turned, except in the view named here. So does a setting that is off.
_SELDOM_TURNED = dict.fromkeys(
    (
        *("k", "merge", "organise", "multi_root", "projective", "split", "seed", "iterations", "hops"),
        *("max_tokens", "min_tokens", "length_penalty", "repetition_penalty", "no_repeat_ngram"),
    ),
    "",
) | {"selection": "top K"}


class Setting(NamedTuple):
    """A dial: one of the decoder's settings, or one of the lab's own options."""

    name: str
    value: Any
    about: Option
    of_decoder: bool
    default: Any = None

    @property
    def optional(self) -> bool:
        return self.default is None

    @property
    def is_minor(self) -> bool:
        return self.optional or self.name in _SELDOM_TURNED

    @property
    def notches(self) -> tuple[Any, ...]:
        return (False, True) if isinstance(self.value, bool) else self.about.choices or self.about.notches

    def turned(self, by: int) -> Any:
        """The value one notch up (`by` is 1) or down (-1)."""
        notches = self.notches
        if not notches:  # Its value is typed, and turning switches it off.
            return None
        if self.value is None:
            return notches[-1 if by < 0 else 0]
        if isinstance(self.value, bool | str):
            return notches[(notches.index(self.value) + by) % len(notches)]
        beyond = [notch for notch in notches[::by] if (notch - self.value) * by > 0]
        if beyond:
            return beyond[0]
        # Past its last notch an optional setting is off again.
        return None if self.optional and self.of_decoder else self.value

    def dial(self, view: str = "") -> Dial:
        if self.value is None:
            shown = "auto" if self.notches else "none"
        elif isinstance(self.value, bool):
            shown = "on" if self.value else "off"
        elif isinstance(self.value, str):
            shown = self.value
        elif isinstance(self.value, tuple):
            shown = ",".join(self.value)
        else:
            shown = f"{self.value:g}"
        waits = self.is_minor and self.value == self.default and _SELDOM_TURNED.get(self.name) != view
        return Dial(_DIAL_NAMES.get(self.name, self.name.replace("_", " ")), shown, waits)

    def set(self, state: LabState, value: Any) -> dict[str, Any]:
        """The change to a state that gives this setting a value."""
        if self.of_decoder:
            return {"settings": replace(state.settings, **{self.name: value})}
        return {"options": {**state.options, self.name: value}}


@dataclass(frozen=True, eq=False)
class LabView:
    """One view of a lab: the state, the session computed from it, and that view's story."""

    lab: Lab
    state: LabState
    session: Session
    view: str
    story: Story

    @property
    def index(self) -> int:
        """The step that the state asks for."""
        step = self.state.step
        return max(0, min(step if step >= 0 else len(self.story) + step, len(self.story) - 1))

    def settings(self) -> list[Setting]:
        """The settings that affect this view, each of which gets a dial."""
        return list(self._settings)

    @cached_property
    def _settings(self) -> list[Setting]:
        found = []
        if self.session.case is not None and self.session.decoder:
            decoders = [name.partition(":")[0] for name in self.session.compared if self.view == "compare"]
            values = self.state.settings
            declared = {field.name: describe(field) for field in fields(Settings)}
            names = []
            for decoder in decoders or [self.session.decoder]:
                values = settings_of(decoder, values)
                names += settings_read(self.session.case.scores.kind, decoder)
            unset = settings_of(self.session.decoder, Settings())
            found = [
                Setting(name, getattr(values, name), declared[name], True, getattr(unset, name))
                for name in dict.fromkeys(names)
            ]
        if self.session.takes_options:
            options = from_mapping(self.lab.options(), self.state.options)
            own = [
                Setting(f.name, getattr(options, f.name), describe(f), False, f.default)
                for f in fields(options)
            ]
            found += [setting for setting in own if "explore" in setting.about.commands and setting.notches]
        return sorted(filter(self._matters, found), key=lambda setting: setting.is_minor)

    def _matters(self, setting: Setting) -> bool:
        if setting.name == "beam" and self.view == "compare":
            return "beam" in self.session.compared
        if setting.of_decoder:
            return setting.name != "weight" or self.state.settings.estimate == "weighted"
        if setting.name in self.lab.unused_in.get(self.view, ()):
            return False
        return self.lab.offers(setting.name, self.session)

    def _dial(self, setting: Setting) -> Dial:
        """What the lab itself opens with counts as not turned."""
        if setting.name in _SELDOM_TURNED:
            opening = fresh_state(self.lab)
            values = vars(opening.settings) if setting.of_decoder else opening.options
            if values.get(setting.name) == setting.value:
                setting = setting._replace(default=setting.value)
        return setting.dial(self.view)

    def scene(self, index: int) -> Scene:
        session = self.session
        return Scene(
            LABS[self.state.lab].title,
            self.story,
            index,
            session.subject,
            session.model,
            session.decoder if self.story.shows_decoder and self.view != "compare" else "",
            list(session.views),
            self.view,
            [self._dial(setting) for setting in self.settings()],
        )


def fresh_state(lab: Lab, **changes: Any) -> LabState:
    """The state that a lab opens with. A new input takes the place of its own."""
    opening = dict(lab.opening)
    if any(changes.get(name) is not None for name in INPUTS):
        opening = {name: value for name, value in opening.items() if name not in INPUTS}
    return LabState(
        lab.name, **{**opening, **{name: one for name, one in changes.items() if one is not None}}
    )


def show(lab: Lab, state: LabState, session: Session | None = None, strict: bool = False) -> LabView:
    """Open a lab. A view that is not on offer gives way to the first, unless `strict`."""
    session = session or lab.open(state)
    if strict and state.view is not None and state.view not in session.views:
        raise unknown("view", state.view, session.views)
    view = state.view if state.view in session.views else next(iter(session.views))
    return LabView(lab, state, session, view, session.views[view]())
