"""How long work reports on itself, and how it is stopped, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class Cancelled(BaseException):
    """Raised by a watcher, inside the work that it no longer wants."""


class Watcher:
    """Ignores everything. The command line and the screen each override what they show."""

    def report(self, activity: str, done: int, total: int | None) -> None:
        """Work has reached `done` of `total`. May raise `Cancelled`."""

    def publish(self, snapshot: Callable[[], object]) -> None:
        """Unfinished work can be looked at, by calling `snapshot` now."""

    def note(self, message: str) -> None:
        """Something that the user should know, and that is no error."""


_UNWATCHED = Watcher()
_watcher = ContextVar("watcher", default=_UNWATCHED)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(activity: str, done: int = 0, total: int | None = None) -> None:
    _watcher.get().report(activity, done, total)


def publish(snapshot: Callable[[], object]) -> None:
    _watcher.get().publish(snapshot)


def note(message: str) -> None:
    _watcher.get().note(message)


@contextmanager
def publishing_as(convert: Callable[[Any], object] | None) -> Iterator[None]:
    """Pass what the work inside publishes through `convert`, or with None keep it back."""
    outer = _watcher.get()

    class Relay(Watcher):
        def report(self, activity: str, done: int, total: int | None) -> None:
            outer.report(activity, done, total)

        def note(self, message: str) -> None:
            outer.note(message)

        def publish(self, snapshot: Callable[[], object]) -> None:
            if convert is not None:
                outer.publish(lambda: convert(snapshot()))

    with watched_by(Relay()):
        yield
