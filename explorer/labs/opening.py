"""Which lab a table of scores opens in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from engine.core.case import Case
from engine.core.scores import Scores, TableScores
from engine.data.score_file import with_answers
from explorer.labs.decoding import DecodingLab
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


def open_in_memory(scores: Any, tables: dict[str, Any], decoder: str | None) -> Opening:
    if isinstance(scores, TableScores) and scores.kind in ("chain", "tree", "links"):
        names = {
            name: getattr(scores, name) for name in ("tokens", "labels", "mentions") if hasattr(scores, name)
        }
        scores = {"kind": scores.kind, **names, **{name: getattr(scores, name) for name in scores.tables}}
    elif isinstance(scores, Scores):
        scores = with_answers(scores, tables)
    cases = [scores] if isinstance(scores, Case) else scores
    if isinstance(cases, list) and cases and isinstance(cases[0], Case):
        lab = lab_named(lab_for_kind(cases[0].scores.kind))
        assert isinstance(lab, DecodingLab)
        lab.given = cases
        return Opening(lab, LabState(lab.name, decoder=decoder), browse=len(cases) > 1)
    table = {**(scores if isinstance(scores, Mapping) else {"emissions": scores}), **tables}
    # Tensors of any framework become arrays; integer ones, such as `gold`, become lists.
    arrays = {name: np.asarray(one) for name, one in table.items() if hasattr(one, "__array__")}
    table.update({name: one if one.dtype.kind == "f" else one.tolist() for name, one in arrays.items()})
    if table.get("emissions") is not None and table.get("transitions") is None:
        table["transitions"] = np.zeros(np.shape(table["emissions"])[-1:] * 2)
    return open_scores(table={name: one for name, one in table.items() if one is not None}, decoder=decoder)
