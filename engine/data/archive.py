"""Reading a user's `.npz` archive, which can hold no code and cannot unpack without bound."""

import io
import zipfile
import zlib
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core import limits
from engine.core.errors import DecodelabError
from engine.data.source import Source

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ValueError,
    EOFError,
    OSError,
    RuntimeError,
    MemoryError,
    TokenError,
)


def read_arrays(source: Source, what: str) -> dict[str, NDArray[Any]]:
    with source.binary() as stream:
        try:
            with zipfile.ZipFile(stream if stream.seekable() else io.BytesIO(stream.read())) as archive:
                members = archive.infolist()
                limits.UNPACKED_BYTES.check(sum(member.file_size for member in members), str(source))
                return {
                    member.filename.removesuffix(".npy"): np.lib.format.read_array(
                        io.BytesIO(archive.read(member)), allow_pickle=False
                    )
                    for member in members
                }
        except DecodelabError:
            raise
        except _DAMAGE as problem:
            raise source.error(f"this is not {what}, or it is damaged ({problem}).") from None
