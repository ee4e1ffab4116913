"""Score files: JSON or `.npz` tables of one input or of a padded batch, and graphs in UAI or BIF."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import FORBIDDEN
from engine.core.batch import Batch, naming_input
from engine.core.case import Case, Detail
from engine.core.errors import DecodelabError, unknown
from engine.core.lazy import load
from engine.core.scores import Output, Scores
from engine.core.tensors import as_lists
from engine.data.archive import read_arrays
from engine.data.source import Source
from engine.data.typed_table import SCALES, read_table

GRAPH_READERS = {".uai": "engine.data.uai:read_uai", ".bif": "engine.data.bif:read_bif"}
SUFFIXES = (".json", ".npz", *GRAPH_READERS)
_COMMON_KEYS = ("kind", "about", "probabilities", "lengths", "mask", "gold", "predicted")


class _Kind(NamedTuple):
    code: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    names: str = "tokens"


_KINDS = {
    "chain": _Kind("engine.core.chain_scores:ChainScores", ("emissions", "transitions"), ("start", "end")),
    "tree": _Kind("engine.core.arc_scores:ArcScores", ("arcs",)),
    "links": _Kind("engine.core.link_scores:LinkScores", ("links",), names="mentions"),
    "hmm": _Kind(
        "engine.core.hmm_scores:HMMScores",
        ("symbols", "states", "tokens", "start", "transitions", "emissions"),
        ("end", "observed"),
    ),
    "lm": _Kind("engine.data.lm_table:read_lm_table", ("next",)),
}


@dataclass(frozen=True, eq=False)
class Padded(Detail):
    """The `detail` of a case from a padded batch: its scores with the padding left on."""

    scores: Scores


class ScoreFile(NamedTuple):
    cases: list[Case]
    in_probabilities: bool = False
    """Whether its tables were written as probabilities."""

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> ScoreFile:
        return cls(cases_from(content), "symbols" in content or _holds_probabilities(content))


def read_score_file(source: Source, evidence: Source | None = None) -> list[Case]:
    return open_score_file(source, evidence).cases


def open_score_file(source: Source, evidence: Source | None) -> ScoreFile:
    if source.suffix in GRAPH_READERS:
        return ScoreFile([Case(source.path.name, load(GRAPH_READERS[source.suffix])(source, evidence))])
    if evidence is not None:
        raise DecodelabError("--evidence goes with a .uai or .bif file.")
    content = read_content(source)
    try:
        return ScoreFile.of(content)
    except DecodelabError as problem:
        raise type(problem)(f"{source}: {problem}") from None


def read_content(source: Source) -> dict[str, Any]:
    if source.suffix == ".npz":
        arrays = read_arrays(source, "an .npz archive of plain arrays (pad any that are ragged)")
        return {name: from_array(one) for name, one in arrays.items()}
    text = source.text()
    if not text.strip():
        raise source.error("the file is empty.")
    if text.split(maxsplit=1)[0].lower() in SCALES:
        try:
            return read_table(text)
        except DecodelabError as problem:
            raise source.error(str(problem)) from None
    try:
        content = json.loads(text, object_pairs_hook=lambda pairs: _with_distinct_keys(pairs, source))
    except DecodelabError:
        raise
    except json.JSONDecodeError as problem:
        advice = "" if text.lstrip()[0] in "{[" else f" A typed table starts with: {', '.join(SCALES)}."
        raise source.error(
            f"this is not JSON: {problem.msg} at column {problem.colno}.{advice}", problem.lineno
        ) from None
    except RecursionError, ValueError:
        raise source.error("this JSON is nested too deeply, or holds too long a number.") from None
    if not isinstance(content, dict):
        raise source.error('a score file is one JSON object, such as {"kind": "chain", ...}.')
    return content


def _with_distinct_keys(pairs: list[tuple[str, Any]], source: Source) -> dict[str, Any]:
    content = dict(pairs)
    if len(content) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise source.error(f"the key '{repeated}' is given twice.")
    return content


def _holds_probabilities(content: Mapping[str, Any]) -> bool:
    """Whatever says yes in JSON or in an array. If it were missed, probabilities would be read as scores."""
    for key, value in content.items():
        misspelt = key != "probabilities" and str(key).lower().startswith("prob")
        if misspelt and str(value).lower() in ("true", "yes"):
            raise unknown("key", str(key), ["probabilities"])
    given = False if content.get("probabilities") is None else content["probabilities"]
    word = str(given).strip("[]")
    if word.lower() in ("true", "yes", "1", "1.", "1.0"):
        return True
    if word.lower() in ("false", "no", "0", "0.", "0.0"):
        return False
    raise DecodelabError("'probabilities' must be true or false. It says how to read the tables.")


def from_array(array: NDArray[Any]) -> Any:
    """An array as a score file's value: scores stay an array, and names and whole numbers become lists."""
    if array.dtype.kind == "S":
        array = np.char.decode(array, "utf-8", "replace")
    return array if array.dtype.kind == "f" else array.tolist()


def cases_from(content: Mapping[str, Any]) -> list[Case]:
    """The inputs in the content of a score file, whose tables may be lists or arrays."""
    content = {key: value for key, value in content.items() if value is not None}
    if _holds_probabilities(content):
        content["probabilities"] = True
    else:
        content.pop("probabilities", None)
    if "symbols" in content:
        content.setdefault("kind", "hmm")
    name = content.get("kind") or next((n for n, kind in _KINDS.items() if kind.required[0] in content), None)
    if "state" in content and "format" in content:
        raise DecodelabError("this is a saved state. Open it with `decodelab explore saved`.")
    if not isinstance(name, str) or name not in _KINDS:
        raise unknown("'kind'", str(name or ""), _KINDS)
    kind = _KINDS[name]
    for key in kind.required:
        if key not in content:
            raise DecodelabError(f"'{key}' is missing, and {name} scores need it.")
    if name == "lm":
        return [with_answers(load(kind.code)(content), content)]
    if name == "hmm":
        return _hmm_cases(kind, content)
    shared = {key: content[key] for key in ("labels", "scheme") if name == "chain" and key in content}
    _check_keys(content, (*_COMMON_KEYS, *kind.required, *kind.optional, kind.names, *shared))
    tables = {key: _table(content, key) for key in kind.required + kind.optional if key in content}
    if tables[kind.required[0]].ndim == 3:
        own = {key: content.get(key) for key in ("lengths", "mask", kind.names)}
        return batch_cases(Batch(**tables, **shared, **own), content)
    if content.keys() & {"lengths", "mask"}:
        raise DecodelabError(
            f"'lengths' or 'mask' goes with a batch, whose '{kind.required[0]}' has three axes."
        )
    return [
        with_answers(load(kind.code)(**tables, **shared, **{kind.names: content.get(kind.names)}), content)
    ]


def _hmm_cases(kind: _Kind, content: Mapping[str, Any]) -> list[Case]:
    """`tokens` is one sequence, or a list of them. Baum-Welch writes `log_likelihoods` beside them."""
    own = (*kind.required, *kind.optional)
    _check_keys(content, ("kind", "about", "probabilities", "gold", "predicted", "log_likelihoods", *own))
    arguments = {key: content[key] for key in own if key in content}
    tokens = as_lists(content["tokens"], "tokens")
    if not (isinstance(tokens, list) and tokens and all(isinstance(one, list) for one in tokens)):
        return [with_answers(load(kind.code)(**arguments), content)]
    answers = {key: as_lists(content[key], key) for key in ("gold", "predicted") if key in content}
    for key, rows in answers.items():
        if not isinstance(rows, list) or len(rows) != len(tokens):
            raise DecodelabError(f"'{key}' must have an answer for each of the {len(tokens)} sequences.")
    cases = []
    for item, sequence in enumerate(tokens):
        with naming_input(item):
            scores = load(kind.code)(**{**arguments, "tokens": sequence})
            cases.append(with_answers(scores, {key: rows[item] for key, rows in answers.items()}))
    return cases


def _check_keys(content: Mapping[str, Any], known: tuple[str, ...]) -> None:
    """Refuse unknown keys, since a misspelt table would be left out silently. Text is allowed, as a note."""
    for key, value in content.items():
        if key not in known and not isinstance(value, str):
            raise unknown("key", str(key), dict.fromkeys((*known, "labels")))


def _table(content: Mapping[str, Any], key: str) -> Any:
    as_probabilities = content.get("probabilities") is True
    try:
        table = np.asarray(_without_nulls(content[key], 0.0 if as_probabilities else FORBIDDEN), dtype=float)
    except TypeError, ValueError, OverflowError, RecursionError:
        raise DecodelabError(f"'{key}' must hold only numbers, in rows of equal length.") from None
    if as_probabilities:
        if (table < 0).any():
            raise DecodelabError(f"'{key}' holds a negative number, but the table is of probabilities.")
        with np.errstate(divide="ignore"):
            table = np.log(table)
    return table


def _without_nulls(value: Any, forbidden: float) -> Any:
    if isinstance(value, list):
        return [_without_nulls(one, forbidden) for one in value]
    return forbidden if value is None else value


def batch_cases(batch: Batch, content: Mapping[str, Any]) -> list[Case]:
    """A case for each input, with the `gold` and `predicted` answers that the content gives."""
    answers = {key: batch.rows(content[key], key) for key in ("gold", "predicted") if key in content}
    cases = []
    for item, scores in enumerate(batch):
        own = {key: rows[item] for key, rows in answers.items() if rows[item] is not None}
        padded = batch.with_padding(item)
        with naming_input(item):
            cases.append(with_answers(scores, own, None if padded is None else Padded(padded)))
    return cases


def with_answers(scores: Scores, content: Mapping[str, Any], detail: Padded | None = None) -> Case:
    """A case of these scores, with the `gold` and `predicted` answers that the content gives."""

    def answer(key: str) -> Output | None:
        if key not in content:
            return None
        given = as_lists(content[key], key)
        if not isinstance(given, list):
            raise DecodelabError(f"'{key}' must be a list.")
        written = [int(one) if isinstance(one, float) and one.is_integer() else one for one in given]
        try:
            return scores.read_output(written)
        except DecodelabError as problem:
            raise DecodelabError(f"'{key}': {problem}") from None

    words = map(scores.position_name, range(len(scores))) if hasattr(scores, "__len__") else ["score table"]
    return Case(" ".join(words), scores, gold=answer("gold"), predicted=answer("predicted"), detail=detail)
