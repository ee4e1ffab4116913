"""Features as python-crfsuite takes them: for each word, a dict or a list of names."""

from collections.abc import Iterable, Mapping
from typing import Any

from engine.core.errors import DecodelabError
from engine.data.attributes import Attributed


def from_feature_dicts(words: Iterable[Any]) -> Attributed:
    """`{"word": "a", "length": 1, "tags": ["x"]}` gives `word:a`, `length` with its value, and `tags:x`."""
    names: list[str] = []
    counts: list[int] = []
    others: dict[int, float] = {}
    for word in words:
        before = len(names)
        if isinstance(word, str):
            raise DecodelabError(
                f"A word's features are a dict or a list of names, and not the text {word!r}."
            )
        _add(word, "", names, others)
        counts.append(len(names) - before)
    return mostly_ones(names, counts, others)


def mostly_ones(names: list[str], counts: list[int], others: dict[int, float]) -> Attributed:
    """Attributes whose values are 1, but for those at the places in `others`."""
    values = [1.0] * len(names) if others else []
    for place, value in others.items():
        values[place] = value
    return Attributed(names, counts, values or None)


def _add(features: Any, prefix: str, names: list[str], others: dict[int, float]) -> None:
    if not isinstance(features, dict | Mapping):
        if not isinstance(features, Iterable):
            raise DecodelabError(f"A word's features are a dict or a list of names, and not {features!r}.")
        names += [prefix + (name if type(name) is str else _text(name)) for name in features]
        return
    for key, value in features.items():
        name = prefix + (key if type(key) is str else _text(key))
        kind = type(value)
        if kind is str:
            names.append(f"{name}:{value}")
        elif kind is bool or kind is float or kind is int or not isinstance(value, Iterable):
            if value != 1:
                try:
                    others[len(names)] = float(value)
                except (TypeError, OverflowError):
                    raise DecodelabError(
                        f"The feature '{name}' is {value!r}: give text or a number."
                    ) from None
            names.append(name)
        elif isinstance(value, str | bytes):
            names.append(f"{name}:{_text(value)}")
        else:
            _add(value, f"{name}:", names, others)


def _text(name: Any) -> str:
    if isinstance(name, bytes):
        return name.decode(errors="surrogateescape")
    if not isinstance(name, str):
        raise DecodelabError(f"A feature's name must be text, and not {name!r}.")
    return str(name)
