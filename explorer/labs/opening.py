"""Which lab a table of scores opens in."""

from typing import Any, NamedTuple

from explorer.labs.inputs import stored_cases
from explorer.labs.lab import Lab
from explorer.labs.state import LabState
from explorer.labs.table import lab_for_kind, lab_named


class Opening(NamedTuple):
    lab: Lab
    state: LabState
    browse: bool = False
    """Start at the list of inputs."""


def open_scores(**fields: Any) -> Opening:
    """`fields` of a `LabState`, with a score file or a table among them."""
    cases = list(stored_cases(LabState("", **fields), ""))
    name = lab_for_kind(cases[0].scores.kind)
    return Opening(lab_named(name), LabState(name, **fields), browse=len(cases) > 1)
