"""Surnames with their languages: a folder with a file for each language, or one file of both."""

import csv
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from engine.core import limits
from engine.data.delimited import column_named, is_excel_hint, plain_heading
from engine.data.records import JSON_SUFFIXES, opens_json, read_json_records
from engine.data.source import Source

# The likeliest to be a surname come first.
_HEADINGS = ("surname", "surnames", "lastname", "lastnames", "familyname", "last", "lname", "name", "names")
_OTHER_HEADINGS = {"id", "firstname", "givenname", "fullname", "email", "country", "index", "text"}
_LABEL_HEADINGS = {"language", "languages", "label", "origin", "nationality", "category"}
_ROWS_JUDGED = 100


class LabelledName(NamedTuple):
    """A surname and its language."""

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


def read_names(
    source: Source, labelled: bool = True, languages: Collection[str] = ()
) -> Iterator[LabelledName]:
    """A line is a name, a tab or comma, and a language. If `labelled`, a file may use spaces instead.

    `languages` are the model's. They help to tell a name and its language from two other columns.
    """
    if source.path.is_dir():
        for member in text_files(source):
            language = Path(member.path.name.removesuffix(".gz")).stem
            for number, line in member.lines():
                if text := clean_name(line, member.where(number)):
                    yield LabelledName(text, language)
        return
    rows = _rows(source, labelled)
    opening = list(islice(rows, 1 if source.is_pipe else _ROWS_JUDGED))
    if not opening:
        return
    columns, headed = _columns([fields for _, fields in opening], source, languages)
    for number, fields in chain(opening[1:] if headed else opening, rows):
        if columns:
            fields = [fields[at] if at < len(fields) else "" for at in columns]
        fields = fields[:1] + list(filter(None, fields[1:]))
        fewest = 2 if labelled else 1
        if not fewest <= len(fields) <= 2 or not fields[0]:
            raise source.error(
                "a line holds a name and its language, with a tab or a comma between. "
                "With more columns, head two of them `name` and `language`, or give the name's --field.",
                number,
            )
        where = source.where(number)
        yield LabelledName(clean_name(fields[0], where), clean_name(fields[1], where) if fields[1:] else "")


def _rows(source: Source, labelled: bool) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line that has any. The keys of JSON come first, as a header would."""
    source, sample = source.sampled(1 if source.is_pipe else _ROWS_JUDGED)
    if source.suffix in JSON_SUFFIXES or opens_json(sample):
        keys: list[str] = []
        for record in read_json_records(source):
            if not record.fields:
                continue
            if not keys:
                yield record.line, (keys := list(record.fields))
            yield record.line, [str(record.fields.get(key) or "").strip() for key in keys]
        return
    lines: Iterable[tuple[int, str]] = (
        (number, line.rstrip())
        for number, line in source.lines()
        if not line.startswith("#") and not is_excel_hint(line)
    )
    by_space = False
    if labelled:
        lines = list(lines)
        by_space = not any(_separator(line) for _, line in lines)
    separator = ""
    for number, line in lines:
        # A table's other columns may be long.
        if len(line) > csv.field_size_limit():
            limits.NAME_LENGTH.check(len(line), source.where(number))
        separator = separator if separator and separator in line else _separator(line)
        if any(
            fields := [
                one.strip() for one in (line.rsplit(None, 1) if by_space else _fields(line, separator))
            ]
        ):
            yield number, fields


def _columns(rows: list[list[str]], source: Source, languages: Collection[str]) -> tuple[list[int], bool]:
    """Where the name is and then the language, unless they come in that order; and if there is a header."""
    first = rows[0]
    headings = [plain_heading(field) for field in first]
    language = [at for at, heading in enumerate(headings) if heading in _LABEL_HEADINGS][:1]
    called = [headings.index(heading) for heading in _HEADINGS if heading in headings]
    headed = bool(called or language or _OTHER_HEADINGS.intersection(headings))
    if source.field:
        name = column_named("--field", source.field, first)
        return [name, *(at for at in language if at != name)], headed or not source.field.isdecimal()
    if called and (len(first) > 1 or len(rows) > 1):
        return [called[0], *language], True
    if len(first) == 1 and 3 * sum(row[0].isdecimal() for row in rows[1:]) < len(rows):
        return [], False
    if language and len(first) == 2:
        return [1 - language[0], *language], True
    are_ids = 3 * sum(any(map(str.isdigit, row[0])) for row in rows) >= len(rows)
    seconds = {row[1].lower() for row in rows if any(row[1:2])}
    are_strange = bool(languages and seconds) and seconds.isdisjoint(map(str.lower, languages))
    if headed or are_ids or are_strange:
        choices = " or ".join(f"--field {number} ({field})" for number, field in enumerate(first[:6], 1))
        raise source.error(f"it is not clear which column has the surnames. Give {choices}.")
    return [], False


def _separator(line: str) -> str:
    return next((mark for mark in "\t,;" if mark in line), "")


def _fields(line: str, separator: str) -> list[str]:
    if line.isalpha():
        return [line]
    return next(csv.reader([line], delimiter=separator or "\t", skipinitialspace=True), [])
