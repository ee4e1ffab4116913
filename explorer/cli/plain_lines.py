"""Command lines in which every value is text, so that there is nothing for Typer to check.

To check any value Typer loads pydantic, which takes a third of a short command's time.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, get_args

from typer.models import ArgumentInfo


def plain_values(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """What Typer would pass to the command. None for any other line, and for one with a mistake in it."""
    parameters = inspect.signature(command).parameters.values()
    arguments: list[str] = []
    flags: dict[str, str] = {}
    for parameter in parameters:
        kind, about = get_args(parameter.annotation)
        if isinstance(about, ArgumentInfo):
            arguments.append(parameter.name)
        elif kind in (str, str | None):
            # Within `Annotated`, an option's first name is where its default would be.
            flags |= dict.fromkeys((about.default, *about.param_decls), parameter.name)

    values, remaining = {one.name: one.default for one in parameters}, iter(words)
    for word in remaining:
        if word in flags:
            values[flags[word]] = next(remaining, inspect.Parameter.empty)
        elif arguments and not word.startswith("-"):
            values[arguments.pop(0)] = word
        else:
            return None
    return None if inspect.Parameter.empty in values.values() else values
