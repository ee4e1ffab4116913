"""Surnames with their languages: a folder with a file for each language, or one file of both."""

import csv
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine.core import limits
from engine.data.source import Source

_HEADINGS = {"name", "names", "surname", "surnames"}
_LABEL_HEADINGS = {"language", "languages", "label", "origin", "nationality", "category"}


class Name(NamedTuple):
    text: str
    language: str
    """Empty if the file does not say."""


def clean_name(text: str, subject: str = "The name") -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    limits.NAME_LENGTH.check(len(name), subject)
    return name


def text_files(folder: Source) -> list[Source]:
    members = [Source(str(path), folder.encoding) for path in sorted(folder.path.glob("[!.]*"))]
    if not (found := [member for member in members if member.suffix == ".txt"]):
        raise folder.error("this folder holds no .txt files.")
    return found


def read_names(source: Source, labelled: bool = True) -> Iterator[Name]:
    """A line is a name, a tab or comma, and a language. If `labelled`, a file may use spaces instead."""
    if source.path.is_dir():
        for member in text_files(source):
            language = Path(member.path.name.removesuffix(".gz")).stem
            for number, line in member.lines():
                if text := clean_name(line, member.where(number)):
                    yield Name(text, language)
        return
    lines: Iterable[tuple[int, str]] = (
        (number, line.rstrip()) for number, line in source.lines() if not line.startswith("#")
    )
    by_space = False
    if labelled:
        lines = list(lines)
        by_space = not any(_separator(line) for _, line in lines)
    is_first, is_swapped = True, False
    for number, line in lines:
        limits.NAME_LENGTH.check(len(line), source.where(number))
        fields = [clean_name(field) for field in (line.rsplit(None, 1) if by_space else _fields(line))]
        if not any(fields):
            continue
        if len(fields) > 2 or not fields[0] or (labelled and len(fields) < 2):
            raise source.error("a line holds a name and its language, with a tab or a comma between.", number)
        headings = [field.lower() for field in fields]
        if is_first and _HEADINGS.intersection(headings) and _LABEL_HEADINGS.intersection(headings):
            is_swapped = headings[0] in _LABEL_HEADINGS
        else:
            name, *rest = fields[::-1] if is_swapped else fields
            yield Name(name, "".join(rest))
        is_first = False


def _separator(line: str) -> str:
    return next((mark for mark in "\t,;" if mark in line), "")


def _fields(line: str) -> list[str]:
    fields = next(csv.reader([line], delimiter=_separator(line) or "\t", skipinitialspace=True), [])
    return fields[:1] + [field for field in fields[1:] if field.strip()]
