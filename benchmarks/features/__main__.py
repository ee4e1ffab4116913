"""Every feature that has no benchmark of its own, at its usual size and at ten times that.

python -m benchmarks.features DATA [WORD...]

Words choose the jobs whose names hold one of them. The text is GUM's, on which no speed was tuned. The large
models need their encoder, and the token classifier the `hf` extra. Linux and macOS only.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.features.inputs import Inputs
from benchmarks.features.jobs import calls, commands, screens
from benchmarks.measure import best_seconds, decodelab, duration, run_process
from benchmarks.terminal import SIZE, STEP, Terminal

STEPS_TIMED = 40


def time_call(call: Callable[[], object]) -> str:
    # The first of two turns loads the model and the compiled loops.
    return duration(best_seconds(call, repeats=2)[0])


def time_command(arguments: list[object]) -> str:
    done = run_process(decodelab(*arguments))
    return f"{duration(done.seconds)}, {done.peak_megabytes:.0f} MB"


def time_screen(arguments: list[object]) -> str:
    with Terminal(decodelab("explore", *arguments), SIZE, {}) as terminal:
        picture, steps = terminal.seconds_to(STEP), terminal.step_times(STEPS_TIMED)
    return f"{duration(picture)}, a step {duration(float(np.percentile(steps or [0], 95)))}"


def rows(usual: Inputs, large: Inputs, chosen: list[str]) -> Iterator[str]:
    for jobs, timer in ((calls, time_call), (commands, time_command), (screens, time_screen)):
        for (name, small_job), (_, large_job) in zip(jobs(usual), jobs(large), strict=True):
            title = f"{jobs.__name__}: {name}"
            if not chosen or any(word in title for word in chosen):
                yield f"{title:64}{timer(small_job):>26}{timer(large_job):>26}"


def main(data: Path, chosen: list[str]) -> None:
    print(f"{'job, and its usual size':64}{'usual':>26}{'ten times':>26}")
    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        for row in rows(Inputs(data, Path(usual), 1), Inputs(data, Path(large), 10), chosen):
            print(row, flush=True)


main(Path(sys.argv[1]), sys.argv[2:])
