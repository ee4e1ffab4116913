"""Writing a file so that a failure never costs the one that was there."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from zipfile import is_zipfile

from engine.core.errors import DecodelabError
from engine.data import opened
from engine.data.source import STANDARD_INPUT, Source, locate

_DESCRIPTOR_FOLDER = "/dev/fd"
_DATA_SUFFIXES = (
    *(".txt", ".conllu", ".conll", ".iob2", ".iob", ".bio", ".bmes", ".crfsuite", ".csv", ".tsv", ".xml"),
    *(".json", ".jsonl", ".content", ".cites", ".key", ".uai", ".bif", ".yaml", ".vec"),
)


def check_writable(target: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse now, before any long work, an output that cannot be written or that is an input.

    `inputs` are those that the command has yet to open. `opened` knows the others.
    """
    with _explained(target):
        _try_writing(target)
    opened.writing(target)
    opened.check_unreserved(target)
    if any(_is_or_holds(name, Path(target)) for name in inputs if name):
        raise opened.also_an_input(target)


def reserve_output(target: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """`check_writable`, and from now on the command may neither read the file nor send more to it."""
    check_writable(target, inputs)
    opened.reserve(target)


def reserve_model(target: str, inputs: Iterable[str | Path | None]) -> None:
    """`reserve_output` for a model, which never takes the place of data."""
    reserve_output(target, inputs)
    if target == STANDARD_INPUT or _descriptor_of(target) is not None:
        raise DecodelabError(f"{target}: a model is saved to a file of its own, not to an open stream.")
    check_is_no_data(target)


def check_is_no_data(target: str | Path) -> None:
    """A model may take the place of another, which is a zip archive, whatever that is called."""
    if Source(str(target)).suffix in _DATA_SUFFIXES and Path(target).exists() and not is_zipfile(target):
        raise DecodelabError(f"{target}: this looks like data, not a model, so it is not replaced.")


def _descriptor_of(target: str | Path) -> int | None:
    """The open stream that a path stands for, as /dev/stdout and /dev/fd/3 do."""
    path = Path(target)
    if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath(_DESCRIPTOR_FOLDER):
        return int(path.name)
    for number in (opened.STANDARD_OUTPUT_NUMBER, opened.STANDARD_ERROR_NUMBER):
        with suppress(OSError, ValueError):
            # The null device is left out, since a stream that goes there is no reason to share it.
            if os.path.samestat(path.stat(), os.fstat(number)) and not path.samefile(os.devnull):
                return number
    return None


@contextmanager
def replacing(target: str | Path) -> Iterator[IO[bytes]]:
    """A stream that takes the target's place only once it is written whole."""
    opened.writing(target)
    with _explained(target):
        descriptor = _descriptor_of(target)
        if descriptor is not None:
            # Opening it again by name would empty a file that the shell is appending to.
            with os.fdopen(descriptor, "wb", closefd=False) as stream:
                yield stream
        elif _exists(target) and not Path(target).is_file():
            # A device or a pipe must be written to, not replaced.
            with Path(target).open("wb") as stream:
                yield stream
        else:
            path = Path(target).resolve()
            with _draft_beside(path) as draft:
                with draft.open("xb") as stream:
                    if path.exists():
                        shutil.copymode(path, draft)
                    yield stream
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(path)


def write_text(target: str | Path, text: str) -> None:
    with replacing(target) as stream:
        stream.write(text.encode(errors="backslashreplace"))


def _try_writing(target: str | Path) -> None:
    """Do what `replacing` will do, since permissions alone do not say whether it will work."""
    descriptor = _descriptor_of(target)
    if descriptor is not None:
        os.write(descriptor, b"")
        return
    path, exists = Path(target), _exists(target)
    if path.is_dir() or str(target).endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "it is a folder")
    if exists and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "permission denied")
    if exists and not path.is_file():
        return
    if not path.resolve().parent.is_dir():
        folder = path.resolve().parent if path.is_symlink() else path.parent
        raise OSError(errno.ENOENT, f"there is no folder {folder}")
    with _draft_beside(path.resolve()) as draft:
        draft.write_bytes(b"\n")


def _exists(target: str | Path) -> bool:
    """Unlike `Path.exists`, this raises on a loop of links."""
    try:
        Path(target).stat()
    except FileNotFoundError:
        return False
    return True


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    # The name is random, for threads that save one file, and short, for a target whose own is long.
    draft = path.with_name(f".decodelab-{os.urandom(8).hex()}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(target: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise DecodelabError(f"{target}: cannot be written: {problem.strerror}.") from None


def _is_or_holds(name: str | Path, path: Path) -> bool:
    """Whether an input is this file, or is the folder that holds it. The name need not be a path at all."""
    try:
        if not path.is_file():
            return False
        if name == STANDARD_INPUT:
            return opened.identity(opened.STANDARD_INPUT_NUMBER) == opened.identity(path)
        return locate(name).samefile(path) or (path.suffix != ".model" and locate(name).samefile(path.parent))
    except OSError, ValueError:
        return False
