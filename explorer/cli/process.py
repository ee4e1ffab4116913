"""What a command needs of its process: streams that exist, and signals that stop it cleanly."""

import _thread
import gc
import io
import os
import signal
import sys
import threading
from types import FrameType

USER_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141

interrupted = threading.Event()
"""Set by any signal to stop. A library that is being imported can turn Ctrl-C into an error of its own."""

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_BEFORE_REPEATING = 0.01
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def stop_on_signals() -> None:
    """Make SIGTERM and SIGHUP act as Ctrl-C does. A signal that is ignored, as under nohup, stays so."""
    for number in (signal.SIGINT, *_ENDINGS):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    sys.unraisablehook = _repeat_lost_stop


def restore_signals() -> None:
    """The work is over, and a signal now could only interrupt Python's own shutdown."""
    for number in (signal.SIGINT, *_ENDINGS):
        if signal.getsignal(number) == _stop:
            signal.signal(number, signal.SIG_DFL)


def _stop(number: int, frame: FrameType | None) -> None:
    # A closing terminal and `timeout` both send their signal twice, and the second must not cut a save short.
    if number in _ENDINGS and interrupted.is_set():
        return
    interrupted.set()
    raise KeyboardInterrupt


def _repeat_lost_stop(lost: sys.UnraisableHookArgs) -> None:
    """Python drops an exception that is raised in a finaliser or a callback from C."""
    if not isinstance(lost.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(lost)
        return
    interrupted.clear()
    handled = next(one for one in (signal.SIGINT, *_ENDINGS) if signal.getsignal(one) == _stop)
    threading.Timer(_SECONDS_BEFORE_REPEATING, _thread.interrupt_main, [handled]).start()


def prepare_streams() -> None:
    # A closed stream's number is taken, lest a file get it. Opened the wrong way, it fails when it is used.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # A redirected stream would otherwise take the system's code page and line ends.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def tune_interpreter() -> None:
    # Imports and readers make many objects and no garbage, so collecting often only costs time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.callbacks.append(_skip_first_collection)


def _skip_first_collection(phase: str, info: dict[str, int]) -> None:
    """What is there by then is mostly modules, which stay to the end."""
    gc.freeze()
    gc.callbacks.remove(_skip_first_collection)


def prepare_exit() -> None:
    if "torch" in sys.modules:
        # Its extensions print a long report on any of their objects that was never collected.
        gc.unfreeze()
    else:
        # Python would otherwise search every object for garbage as it shuts down.
        gc.freeze()


def give_up_on(descriptor: int) -> None:
    """What a broken stream still buffers can never be written, and would fail again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def tell(line: str) -> None:
    """Write a line to standard error. If nobody is there to read it, the work goes on."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        give_up_on(sys.stderr.fileno())
