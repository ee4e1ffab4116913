"""Several decoders on the same scores."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from engine.analysis.judging import beats, best_result, same_answer, search_score
from engine.core import progress
from engine.core.errors import DecodelabError
from engine.core.run import Run, first_difference
from engine.core.scores import Scores
from engine.core.settings import Settings
from engine.inference.table import (
    DECODERS,
    STRUCTURES,
    baselines,
    check_decoder,
    exact_decoder,
    run_decoder,
    settings_of,
)


class Contender(NamedTuple):
    """A decoder to be compared, with its settings."""

    name: str
    """As the user wrote it: a decoder, or `beam:K`."""
    decoder: str
    settings: Settings


def contenders(names: Iterable[str], kind: str, settings: Settings) -> list[Contender]:
    found = []
    for name in dict.fromkeys(name.strip() for name in names):
        decoder, colon, number = name.partition(":")
        check_decoder(kind, decoder)
        row, own = DECODERS[decoder], settings
        if colon:
            if not (row.takes_number and number.isdecimal() and len(number) < 10):
                raise DecodelabError(f"'{name}' is no decoder. Only a beam takes a number, as in beam:2.")
            main_setting: dict[str, Any] = {row.settings[0]: int(number)}
            own = replace(settings, **main_setting)
        found.append(Contender(name, decoder, settings_of(decoder, own)))
    return found


def usual_rivals(scores: Scores, decoder: str, settings: Settings) -> tuple[str, ...]:
    """The baselines and the exact decoder, with the one in use among them."""
    exact = exact_decoder(scores, settings_of(decoder, settings))
    fallback = STRUCTURES[scores.kind].fallback
    if fallback and decoder == fallback.decoder and best_result(scores, settings) is None:
        exact = None
    return tuple(dict.fromkeys(name for name in (*baselines(scores.kind), exact, decoder) if name))


class ComparedRun(NamedTuple):
    """One decoder's part in a comparison."""

    name: str
    run: Run
    score: float
    """Its output's score, after any length penalty; minus infinity if that is no valid structure."""
    seconds: float


@dataclass(frozen=True)
class Comparison:
    """Several decoders' runs on the same scores, and the best score to measure them by."""

    entries: list[ComparedRun]
    best_score: float
    """Of the best structure if that can be found, and otherwise of the best that any entry found."""
    is_exact: bool
    """Whether that is the score of the best structure."""
    parting: int | None
    """The first position at which their outputs differ."""
    failures: list[str]
    """Why each decoder that has no entry gave up."""

    def search_error(self, entry: ComparedRun) -> bool:
        return beats(self.best_score, entry.score)

    def distinct_runs(self) -> list[Run]:
        """A run for each different output, the best first."""
        ranked = sorted(self.entries, key=lambda entry: -entry.score)
        return list({entry.run.best.output: entry.run for entry in ranked}.values())


def compare(scores: Scores, rivals: Sequence[Contender], record: bool = False) -> Comparison:
    """Run each decoder. With `record`, one that gives up is noted and left out; otherwise it raises."""
    entries, failures = [], []
    for name, decoder, settings in rivals:
        started = time.perf_counter()
        try:
            with progress.publishing_as(None):
                run = run_decoder(scores, decoder, settings, record)
        except DecodelabError as problem:
            failures.append(f"{name} gave up. {problem}")
            if not record or len(failures) == len(rivals):
                raise
            continue
        seconds = time.perf_counter() - started
        entries.append(ComparedRun(name, run, search_score(scores, run.best.output, settings), seconds))
    best = best_result(
        scores, replace(rivals[0].settings, projective=all(r.settings.projective for r in rivals))
    )
    first, *others = (entry.run.best.output for entry in entries)
    partings = [first_difference(first, other) for other in others if not same_answer(scores, first, other)]
    best_score = max([entry.score for entry in entries] + ([best.score] if best else []))
    return Comparison(entries, best_score, best is not None, min(partings, default=None), failures)
