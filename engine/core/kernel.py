"""Hot loops in plain Python: interpreted while the work is small, compiled by Numba when it is large."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from engine.core import progress

# About this many inner-loop turns can be interpreted in the time that Numba takes to load.
WORTH_COMPILING = 1_500_000
# With Numba loaded, one more kernel comes from its cache in a small part of that time.
WORTH_ANOTHER = 100_000

# "auto", or "interpret" or "compile" to force one way.
mode = os.environ.get("DECODELAB_KERNELS", "auto") if find_spec("numba") else "interpret"

_compiling = threading.RLock()
_has_compiled = threading.Event()
_unregistered_helpers: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, Any]]] = []
"""Each function, what is compiled for it, and Numba's options."""
_repeats = ContextVar("repeats", default=1)


@contextmanager
def repeated(times: int) -> Iterator[None]:
    """Expect each kernel call in here about `times` times, so that large work is compiled from the start."""
    token = _repeats.set(times)
    try:
        yield
    finally:
        _repeats.reset(token)


class Kernel[**Arguments, Returned]:
    """A function that is interpreted until compiling it would pay."""

    def __init__(
        self, function: Callable[Arguments, Returned], work: Callable[..., float], options: dict[str, Any]
    ) -> None:
        update_wrapper(self, function)
        self._function, self._work, self._options = function, work, options
        self._compiled: Callable[Arguments, Returned] | None = None
        self._work_so_far = 0.0

    @property
    def runs_compiled(self) -> bool:
        """Whether even a small call would. Until then, array operations may be the quicker way."""
        return mode == "compile" or (mode != "interpret" and self._compiled is not None)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        if mode != "interpret":
            if self._compiled is not None:
                return self._compiled(*args, **kwargs)
            # Many small calls add up, so a stream of short sentences is compiled too.
            work = self._work(*args, **kwargs)
            self._work_so_far += work
            # Fast maths changes the last digits, and a small job should give the same ones each time.
            is_cheap = _has_compiled.is_set() and "fastmath" not in self._options
            worth = WORTH_ANOTHER if is_cheap else WORTH_COMPILING
            if mode == "compile" or self._work_so_far > worth or work * _repeats.get() > WORTH_COMPILING:
                progress.report("Loading compiled loops (the first time takes some seconds)")
                return self._compile()(*args, **kwargs)
        with np.errstate(all="ignore"):
            return self._function(*args, **kwargs)

    def _compile(self) -> Callable[Arguments, Returned]:
        with _compiling:
            if self._compiled is None:
                import numba
                from numba.extending import overload

                shared = {"nogil": True, "error_model": "numpy"}
                while _unregistered_helpers:
                    function, body, options = _unregistered_helpers.pop()
                    inline, options = options.pop("inline", "never"), shared | options
                    overload(function, options, strict=False, inline=inline)(
                        lambda *_, _body=body, **__: _body
                    )
                # Numba reads the folder when it is given the function. The program's own setting is put back.
                users_own, folder = numba.config.CACHE_DIR, _cache_folder()
                numba.config.CACHE_DIR = folder
                try:
                    self._compiled = numba.njit(cache=bool(folder), **shared, **self._options)(self._function)
                finally:
                    numba.config.CACHE_DIR = users_own
                _has_compiled.set()
            return self._compiled


def _cache_folder() -> str:
    """Where compiled code is kept, or "" if nothing can be written there.

    Numba's own choice is beside the source, where the files would outlive an uninstall. Within this folder
    it keeps each copy of the source apart.
    """
    from importlib.metadata import distributions
    from tempfile import TemporaryFile

    from platformdirs import user_cache_path

    version = next((one.version for one in distributions(name="decodelab")), "uninstalled")
    home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("decodelab", appauthor=False)
    folder = Path(home, f"kernels-{version}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return ""
    return str(folder)


def kernel[**Arguments, Returned](
    work: Callable[..., float], **options: Any
) -> Callable[[Callable[Arguments, Returned]], Kernel[Arguments, Returned]]:
    """Mark a hot loop. `work` takes the same arguments and estimates the turns of the inner loop."""
    return lambda function: Kernel(function, work, options)


def helper[Function: Callable[..., Any]](
    compiled_as: Callable[..., Any] | None = None, **options: Any
) -> Callable[[Function], Function]:
    """Mark a function that kernels call. Keep it in their file: Numba's cache watches no other.

    `compiled_as` does for one number what the function does for an array.
    """

    def mark(function: Function) -> Function:
        _unregistered_helpers.append((function, compiled_as or function, options))
        return function

    return mark
