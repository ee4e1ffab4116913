"""Timing and memory measurement for all the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

# A child's peak memory starts at its parent's, so commands are started from this small process.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - started, usage.ru_maxrss, sep="\\n", end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""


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
    words = [str(word) for word in command]
    variables = {**os.environ, **(environment or {})}
    done = subprocess.run([sys.executable, "-Sc", _LAUNCHER, *words], stdout=subprocess.PIPE, env=variables)
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, words)
    output, seconds, peak = done.stdout.decode().rsplit("\n", 2)
    return Process(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), output)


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
