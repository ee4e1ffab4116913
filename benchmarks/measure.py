"""Timing and memory measurement for all the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def best_seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each work's fastest time. They take turns, so that a noisy moment hurts all of them alike."""
    times = [float("inf")] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            started = time.perf_counter()
            work()
            times[index] = min(times[index], time.perf_counter() - started)
    return times


class Process(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def run_process(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Process:
    """Run a command to its end (on Linux or macOS), and fail if it does."""
    started = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env={**os.environ, **(environment or {})}) as child:
        assert child.stdout is not None
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, words)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Process(time.perf_counter() - started, megabytes, output)


def decodelab(*arguments: object) -> list[object]:
    """The command line for `run_process`."""
    return [sys.executable, "-m", "explorer", *arguments]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def print_race(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job}: decodelab {duration(ours)}, {peer} {duration(theirs)}: {theirs / ours:.1f}x", flush=True)
