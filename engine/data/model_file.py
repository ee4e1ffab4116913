"""The model file: an `.npz` archive of arrays with a JSON header. It holds no pickle."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.typing import NDArray

from engine.core.errors import DecodelabError
from engine.data.archive import read_arrays
from engine.data.output import check_is_no_data, replacing
from engine.data.source import Source

FORMAT_VERSION = 2
"""The newest that can be read. Version 2 adds encoders and lexicons."""
_STRINGS_AT_ONCE = 10_000


@dataclass(frozen=True)
class ModelFile:
    """The content of a model file: its task, a header and named arrays."""

    task: str
    header: dict[str, Any]
    """Anything that JSON can hold."""
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    version: int = 1
    """The oldest format that holds it. A release that would misread it then refuses it."""

    def including(self, name: str, part: ModelFile) -> ModelFile:
        """This model with another inside it, such as a parser with its tagger."""
        header = {**self.header, name: {"task": part.task, "header": part.header}}
        inner = {f"{name}/{key}": array for key, array in part.arrays.items()}
        return ModelFile(self.task, header, {**self.arrays, **inner}, max(self.version, part.version))

    def part(self, name: str) -> ModelFile:
        prefix = f"{name}/"
        inner = {key.removeprefix(prefix): one for key, one in self.arrays.items() if key.startswith(prefix)}
        return ModelFile(self.header[name]["task"], self.header[name]["header"], inner)

    def save(self, path: str | Path) -> None:
        check_is_no_data(path)
        cover = {"format": "decodelab", "version": self.version, "task": self.task, "header": self.header}
        members: dict[str, Any] = {"cover": _pack(cover)}
        members |= {name: np.asarray(array) for name, array in self.arrays.items()}
        # Many weights in full precision hardly pack, so such a model is packed quickly rather than well.
        bulky = any(
            one.dtype.kind == "f" and one.itemsize > 2 and one.nbytes > 2**20 for one in members.values()
        )
        level = 1 if bulky else 6
        with replacing(path) as stream, ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=level) as archive:
            for name, array in members.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def read_model[Model](path: str | Path, task: str, build: Callable[[ModelFile], Model]) -> Model:
    """Open a model file for a task. `build` may trust it: whatever goes wrong there means damage."""
    source = Source(str(path))
    arrays = read_arrays(source, "a decodelab model")
    try:
        cover = json.loads(arrays.pop("cover").tobytes())
        if cover["version"] > FORMAT_VERSION:
            raise source.error(
                f"this model has format version {cover['version']}. Upgrade decodelab to open it."
            )
        if cover["task"] != task:
            raise source.error(f"this is a model for '{cover['task']}', not for '{task}'.")
        for name, array in arrays.items():
            if array.dtype.kind == "f" and np.isnan(array).any():
                raise ValueError(f"NaN in {name}")
        return build(ModelFile(task, cover["header"], arrays))
    except DecodelabError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, RecursionError) as problem:
        raise source.error(f"this is not a decodelab model, or it is damaged ({problem!r}).") from None


def pack_strings(strings: Sequence[str]) -> NDArray[np.uint8]:
    """A long list of strings as an array, so that it is parsed only when it is needed."""
    # All at once, the text and its encoding would take several times the array's memory.
    pieces = (_pack(batch)[1:-1].tobytes() for batch in batched(strings, _STRINGS_AT_ONCE, strict=False))
    return np.frombuffer(b"[%b]" % b",".join(pieces), dtype=np.uint8)


def unpack_strings(packed: NDArray[Any]) -> list[str]:
    strings: list[str] = json.loads(packed.tobytes())
    return strings


def _pack(value: Any) -> NDArray[np.uint8]:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode(errors="surrogatepass"), dtype=np.uint8)
