"""Surnames with their languages: a folder with a file for each language, or one file of both."""

import csv
import unicodedata
from collections.abc import Iterator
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
    """A line is a name, a tab or comma, and a language. If `labelled`, the last space will do as well."""
    if source.path.is_dir():
        for member in text_files(source):
            language = Path(member.path.name.removesuffix(".gz")).stem
            for number, line in member.lines():
                if text := clean_name(line, member.where(number)):
                    yield Name(text, language)
        return
    is_first = True
    for number, line in source.lines():
        limits.NAME_LENGTH.check(len(line.strip()), source.where(number))
        fields = [clean_name(field) for field in _fields(line.rstrip(), labelled)]
        if not any(fields):
            continue
        if len(fields) > 2 or not fields[0] or (labelled and len(fields) < 2):
            raise source.error("a line holds a name and its language, with a tab or a comma between.", number)
        name = Name(fields[0], "".join(fields[1:]))
        if not (is_first and name.text.lower() in _HEADINGS and name.language.lower() in _LABEL_HEADINGS):
            yield name
        is_first = False


def _fields(line: str, labelled: bool) -> list[str]:
    if separator := next((mark for mark in "\t,;" if mark in line), ""):
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return fields[:1] + [field for field in fields[1:] if field.strip()]
    return line.rsplit(None, 1) if labelled else [line]
