"""Every task and decoder through Python, the command line and the screen.

python -m benchmarks.everything DATA [starts] [decoders] [streams]

starts    each lab's first frame with no compiled cache, beside an empty Textual app, and its steps
decoders  one input of the usual size and one ten times that, through all three interfaces
streams   `predict` on a tenth of a corpus and on all of it: time and peak memory

The text is GUM's, on which no speed was tuned. Linux and macOS only.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import engine
from benchmarks.measure import best_seconds, decodelab, duration, run_process
from benchmarks.terminal import EMPTY_APP, SIZE, STEP, Terminal
from engine.core.scores import Scores
from engine.data.conllu import read_conllu
from engine.data.source import Source
from engine.inference.table import decoders_for
from explorer.labs.table import LABS

STEPS_TIMED = 40


class Job(NamedTuple):
    name: str
    scores: Scores
    headless: list[object]
    explore: list[object]
    settings: dict[str, int]


def p95(times: list[float]) -> str:
    return duration(float(np.percentile(times, 95))) if times else "one step"


def starts(work: Path, texts: list[list[str]]) -> None:
    sixty = " ".join(next(words for words in texts if len(words) == 60))
    print(f"{'lab':16}{'first frame':>12}{'x empty app':>13}{'picture':>10}{'step, p95':>11}")
    for name, arguments in [*((name, [name]) for name in LABS), ("tag, 60 words", ["tag", sixty, "--split"])]:
        empty, first, picture = [], [], []
        for attempt in range(3):
            cold = {"NUMBA_CACHE_DIR": str(work / f"cache-{name}-{attempt}")}
            with Terminal(EMPTY_APP, SIZE, cold) as terminal:
                empty.append(terminal.seconds_to(STEP))
            with Terminal(decodelab("explore", *arguments), SIZE, cold) as terminal:
                first.append(terminal.seconds_to(rb"Loading|" + STEP))
                picture.append(terminal.seconds_to(STEP))
                if attempt == 2 or picture[-1] > 3:
                    steps = terminal.step_times(STEPS_TIMED * 2)
                    break
        ratios = f"{min(first) / min(empty):.1f}, {min(picture) / min(empty):.1f}"
        print(
            f"{name:16}{duration(min(first)):>12}{ratios:>13}{duration(min(picture)):>10}{p95(steps):>11}",
            flush=True,
        )


def jobs(work: Path, texts: list[list[str]]) -> Iterator[Job]:
    words = [word for sentence in texts[200:] for word in sentence]
    for task, usual in (("tag", 20), ("parse", 20), ("coref", 200)):
        for count in (usual, 10 * usual):
            text, path, split = " ".join(words[:count]), work / f"{task}-{count}.txt", task != "coref"
            path.write_text(text + "\n", "utf-8")
            flags = ["--split"] * split
            scores = engine.Model(task, **({"split": True} if split else {})).scores(text)
            yield Job(
                f"{task}, {count} words", scores, ["predict", task, path, *flags], [task, text, *flags], {}
            )
    for count in (20, 200):
        flags = ["The people", "--max-tokens", count]
        scores = engine.Model("lm").scores("The people")
        yield Job(f"lm, {count} tokens", scores, ["generate", *flags], ["lm", *flags], {"max_tokens": count})
    for columns in (5, 50):
        path = work / f"grid-{columns}.uai"
        path.write_text(grid_uai(5, columns))
        yield Job(
            f"graph, 5x{columns} grid", engine.read_scores(path), ["decode", path], ["scores", path], {}
        )


def grid_uai(rows: int, columns: int) -> str:
    count, random = rows * columns, np.random.default_rng(0)
    edges = [(n, n + 1) for n in range(count) if (n + 1) % rows] + [
        (n, n + rows) for n in range(count - rows)
    ]
    tables = (f"4 {' '.join(map(str, random.uniform(0.2, 2, 4)))}" for _ in edges)
    return "\n".join(
        ["MARKOV", str(count), "2 " * count, str(len(edges)), *(f"2 {a} {b}" for a, b in edges), *tables]
    )


def decoders(work: Path, texts: list[list[str]]) -> None:
    print(f"{'input':22}{'decoder':18}{'Python':>9}{'command':>9}{'peak':>8}{'picture':>9}{'step, p95':>11}")
    for job in jobs(work, texts):
        for decoder in decoders_for(job.scores.kind):
            row = f"{job.name:22}{decoder:18}"
            try:
                (seconds,) = best_seconds(
                    lambda job=job, name=decoder: engine.decode(job.scores, name, **job.settings), repeats=2
                )
                command = run_process(decodelab(*job.headless, "--decoder", decoder))
                with Terminal(decodelab("explore", *job.explore, "--decoder", decoder), SIZE, {}) as terminal:
                    picture, steps = terminal.seconds_to(STEP), terminal.step_times(STEPS_TIMED)
            except engine.DecodelabError:
                print(f"{row}past its limit, and refused", flush=True)
            except (OSError, CalledProcessError) as problem:
                print(f"{row}failed: {problem}", flush=True)
            else:
                times = (
                    f"{duration(seconds):>9}{duration(command.seconds):>9}{command.peak_megabytes:>5.0f} MB"
                )
                print(f"{row}{times}{duration(picture):>9}{p95(steps):>11}", flush=True)


def streams(work: Path, texts: list[list[str]]) -> None:
    print(f"{'predict':10}{'words':>9}{'time':>9}{'words/s':>10}{'peak':>8}")
    for task in ("tag", "parse", "coref", "link", "sense", "surname"):
        # Coreference reads a file as one document, so it gets a smaller one.
        for share in (100, 10) if task in ("coref", "link") else (10, 1):
            sentences, path = texts[: len(texts) // share], work / f"stream-{task}.txt"
            if task == "surname":
                sentences = [[word] for words in sentences for word in words if word.isalpha()]
            path.write_text("".join(" ".join(words) + "\n\n" for words in sentences), "utf-8")
            count = sum(map(len, sentences))
            try:
                done = run_process(decodelab("predict", task, path))
            except CalledProcessError:
                print(f"{task:10}{count:>9,}  refused")
                continue
            speed = f"{duration(done.seconds):>9}{count / done.seconds:>10,.0f}"
            print(f"{task:10}{count:>9,}{speed}{done.peak_megabytes:>5.0f} MB", flush=True)


def main(data: Path, parts: list[str]) -> None:
    files = [data / f"gum/en_gum-ud-{split}.conllu.gz" for split in ("dev", "test", "train")]
    texts = [sentence.words for path in files for sentence in read_conllu(Source(str(path)))]
    with TemporaryDirectory() as work:
        for part in (starts, decoders, streams):
            if part.__name__ in parts or not parts:
                part(Path(work), texts)
                print()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
