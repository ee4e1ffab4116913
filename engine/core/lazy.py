"""Rows of the task, decoder and lab tables name their code, so that listing them imports nothing."""

from functools import cache
from pkgutil import resolve_name
from typing import Any


@cache
def load(reference: str) -> Any:
    """The object that "package.module:name" refers to."""
    return resolve_name(reference)
