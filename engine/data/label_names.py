"""The names of labels that a file gives as numbers, as Hugging Face's data sets do."""

import json
from collections.abc import Iterator
from typing import Any

from engine.core.errors import DecodelabError
from engine.data.source import Source


def label_names(given: str, encoding: str, key: str | None = None) -> dict[str, str]:
    """From each number, in digits, to its name. `given` is a file, or the names between commas.

    `key` chooses among the lists of a `dataset_info.json`.
    """
    source = Source(given, encoding)
    if "," in given and not (len(given) < 255 and source.path.is_file()):
        return _numbered([name.strip() for name in given.split(",")])
    text = source.text()
    if not text.lstrip().startswith(("[", "{")):
        return _numbered([line.strip() for line in text.splitlines() if line.strip()])
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as problem:
        raise source.error(f"this is not JSON: {problem}.") from None
    if isinstance(value, list):
        return _numbered(value)
    if lists := dict(_class_labels(value.get("features"), "")):
        if key not in lists and len(lists) > 1:
            raise source.error(f"this names the labels of {' and '.join(lists)}. Choose one with --column.")
        return _numbered(lists.get(key or "") or next(iter(lists.values())))
    pairs = value["id2label"] if isinstance(value.get("id2label"), dict) else value
    if pairs and all(type(number) is int for number in pairs.values()):
        return {str(number): name for name, number in pairs.items()}
    if pairs and all(number.isdecimal() and isinstance(name, str) for number, name in pairs.items()):
        return dict(pairs)
    raise source.error("there are no names of labels here: neither a list, nor pairs of a name and a number.")


def _numbered(names: list[Any]) -> dict[str, str]:
    if not all(isinstance(name, str) and name for name in names) or len(set(names)) < len(names):
        raise DecodelabError("--label-names needs a name for each number from 0, and no name twice.")
    return {str(number): name for number, name in enumerate(names)}


def _class_labels(features: Any, key: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(features, list) and features:
        yield from _class_labels(features[0], key)
    elif isinstance(features, dict) and isinstance(features.get("names"), list):
        yield key, features["names"]
    elif isinstance(features, dict):
        for name, inner in features.items():
            yield from _class_labels(inner, key or name)
