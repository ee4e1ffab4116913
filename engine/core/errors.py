"""The errors that a user's input can cause. Any other exception is a bug."""

from collections.abc import Iterable
from difflib import get_close_matches


class DecodelabError(ValueError):
    """A mistake in the input or the settings. The message names the cause."""


class LimitError(DecodelabError):
    """The input is past a limit in `engine.core.limits`."""


class InfeasibleError(DecodelabError):
    """The scores and constraints forbid every structure."""


class UnknownNameError(DecodelabError):
    """A name is not one of those on offer."""


def unknown(what: str, name: str, known: Iterable[str]) -> UnknownNameError:
    """The error for a name that is not one of a few."""
    names = list(known)
    close = get_close_matches(name, names, n=1)
    hint = f" Did you mean '{close[0]}'?" if close else ""
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return UnknownNameError(f"Unknown {what} '{name}'.{hint} Choose from: {listed}.")
