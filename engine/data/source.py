"""The one place where a user's file becomes lines of text."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import IO, cast

from engine.core.errors import DecodelabError, unknown
from engine.data import opened

STANDARD_INPUT = "-"
_CHARACTERS_AT_ONCE = 16_384
# Text holds no NUL, so one search finds both those and the bytes that could not be decoded.
_BAD_BYTES_AS_NUL = "decodelab-nul"
codecs.register_error(_BAD_BYTES_AS_NUL, lambda problem: ("\0", cast(UnicodeDecodeError, problem).end))


def sample_path(name: str = "") -> Path:
    # A clone calls the folder `samples`. Among other projects' packages it needs a name of its own.
    root = Path(__file__).parents[2]
    installed = root / "decodelab_samples"
    return (installed if installed.is_dir() else root / "samples") / name


def locate(name: str | Path) -> Path:
    """A path, where `samples/...` also finds the samples of an installed copy."""
    path = Path(name)
    if path.parts[:1] == ("samples",) and not path.exists():
        return sample_path().joinpath(*path.parts[1:])
    return path


@dataclass(frozen=True)
class Source:
    """A file, a gzipped file or standard input."""

    name: str
    encoding: str = "utf-8"
    content: str | None = None
    """Text from a program, which is read in place of a file."""
    format_named: bool = False
    """The user has said what format it is, so it is not refused for looking like another."""
    like: str = ""
    """The extension to go by, for a file whose own tells no format."""
    field: str | None = None
    """Which key of JSON, or column of CSV, holds the text."""
    resumed: Iterator[list[str]] | None = None
    """The lines of a pipe that has been sampled."""

    def __str__(self) -> str:
        return "standard input" if self.name == STANDARD_INPUT else self.name

    @property
    def path(self) -> Path:
        return locate(self.name)

    @property
    def suffix(self) -> str:
        """The extension that tells the format: in lower case, and without `.gz`."""
        return self.like or Path(self.name.lower().removesuffix(".gz")).suffix

    def format(self, asked: str | None, by_suffix: Mapping[str, str], otherwise: str) -> str:
        """The format that was asked for, or else the one that the name tells."""
        known = dict.fromkeys([*by_suffix.values(), otherwise])
        if asked is not None and asked not in known:
            raise unknown("--format", asked, known)
        return asked or by_suffix.get(self.suffix, otherwise)

    def error(self, message: str, line: int | None = None) -> DecodelabError:
        return DecodelabError(f"{self.where(line)}: {message}")

    def where(self, line: int | None = None) -> str:
        return f"{self}, line {line}" if line else str(self)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            if self.content is not None:
                yield io.BytesIO(self.content.encode(self.encoding, errors="replace"))
            elif self.name == STANDARD_INPUT:
                opened.reading(opened.STANDARD_INPUT_NUMBER, str(self))
                yield sys.stdin.buffer
            else:
                opened.reading(self.path, self.name)
                with (
                    gzip.open(self.path)
                    if self.name.lower().endswith(".gz")
                    else self.path.open("rb") as stream
                ):
                    yield cast(IO[bytes], stream)
        except (OSError, EOFError, zlib.error) as problem:
            raise self.error(f"cannot be read: {getattr(problem, 'strerror', None) or problem}.") from None

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read only once, and may keep its reader waiting."""
        return self.content is None and (self.name == STANDARD_INPUT or not self.path.is_file())

    def sampled(self, count: int) -> tuple[Source, list[str]]:
        """The source to go on with, which still starts at the first line, and up to `count` lines of it."""
        batches = self._batches()
        sample: list[str] = []
        while len(sample) < count and (batch := next(batches, None)) is not None:
            sample += batch
        return (replace(self, resumed=chain([sample], batches)) if self.is_pipe else self), sample[:count]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, less its line ending and any byte-order mark."""
        return enumerate(chain.from_iterable(self._batches()), 1)

    def exact_text(self) -> str:
        """Unlike `text`, it ends with a line break only if the input does."""
        return "".join(self._pieces())

    def _batches(self) -> Iterator[list[str]]:
        return self.resumed or (piece.removesuffix("\n").split("\n") for piece in self._pieces())

    def _pieces(self) -> Iterator[str]:
        """Many whole lines at a time, which is faster; but from a pipe, each as soon as it comes."""
        try:
            codecs.lookup(self.encoding)
            "".encode(self.encoding)
        except LookupError, UnicodeError:
            raise DecodelabError(f"--encoding '{self.encoding}' is not a known encoding.") from None
        advice = f"this is not {self.encoding} text. If it is text at all, name its encoding with --encoding."
        size, done = 0 if self.is_pipe else _CHARACTERS_AT_ONCE, 0
        with self.binary() as stream:
            # Bad bytes are let through and found below, because only then is their line known.
            text = io.TextIOWrapper(stream, self.encoding, errors=_BAD_BYTES_AS_NUL)
            try:
                while piece := text.read(size) + text.readline():
                    if (bad := piece.find("\0")) >= 0:
                        raise self.error(advice, done + piece.count("\n", 0, bad) + 1)
                    done += piece.count("\n")
                    # Files that were joined together have a mark where each began.
                    if "\ufeff" in piece:
                        piece = piece.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                    yield piece
            except UnicodeError:
                raise self.error(advice) from None
            finally:
                if not text.closed:
                    text.detach()

    def text(self) -> str:
        return "".join(f"{line}\n" for _, line in self.lines())

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines between blank lines, less trailing spaces, each with the number of its first."""
        number = 1
        stripped = map(str.rstrip, chain.from_iterable(self._batches()), repeat(" \t"))
        for has_text, run in groupby(stripped, bool):
            block = list(run)
            if has_text:
                yield number, block
            number += len(block)
