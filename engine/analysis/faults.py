"""Is a user's own decoder right, and if it is not, which of the usual bugs gives its answers?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.analysis.judging import beats, best_result, same_answer, search_score, why_forbidden
from engine.core.arc_scores import ArcScores
from engine.core.arrays import FORBIDDEN
from engine.core.case import Case
from engine.core.chain_scores import ChainScores
from engine.core.errors import DecodelabError
from engine.core.scores import Output, Scores
from engine.core.settings import Settings
from engine.data.score_file import Padded
from engine.inference.table import run_decoder

TRANSPOSED = "transposed transitions"
NO_START_OR_END = "dropped start and end scores"
PADDING = "decoded padding"


class Audit(NamedTuple):
    """The check of one answer from a user's own decoder."""

    is_best: bool
    gap: float
    """How far the prediction's score is below the best."""
    faults: tuple[str, ...]
    """The bugs that would give exactly this prediction, whether or not it is the best."""
    invalid: str = ""
    """Why the prediction is no allowed structure at all."""


def audit(case: Case, settings: Settings) -> Audit | None:
    """None if the case has no prediction, or its best structure cannot be found."""
    scores, predicted = case.scores, case.predicted
    if predicted is None or (best := best_result(scores, settings)) is None:
        return None
    score = search_score(scores, predicted, settings)
    faults = []
    for fault, faulty in _faulty_scores(case):
        with suppress(DecodelabError):
            found = best_result(faulty, settings)
            if found is None:
                continue
            # Their decoder may break ties another way.
            ties = len(found.output) == len(predicted) and not beats(
                found.score, search_score(faulty, predicted, settings)
            )
            if ties or found.output[: len(predicted)] == predicted:
                faults.append(fault)
    if isinstance(scores, ArcScores):
        faults += _tree_faults(scores, predicted, settings)
    is_best = same_answer(scores, predicted, best.output) or not beats(best.score, score)
    invalid = why_forbidden(scores, predicted, settings) if score == FORBIDDEN else ""
    return Audit(is_best, 0.0 if is_best else best.score - score, tuple(dict.fromkeys(faults)), invalid)


def likeliest_faults(audits: Sequence[Audit]) -> list[str]:
    """The bugs that reproduce the most predictions. One wrong answer can fit several by chance."""
    wrong = {fault for one in audits if not one.is_best for fault in one.faults}
    counts = Counter(fault for one in audits for fault in one.faults if fault in wrong)
    return [fault for fault, count in counts.items() if count == max(counts.values())]


def summary(audits: Sequence[Audit]) -> str:
    wrong = [one for one in audits if not one.is_best]
    if not wrong:
        return f"Every prediction ({len(audits):,}) has the best score."
    sentence = f"Predictions that are not the best: {len(wrong):,} of {len(audits):,}."
    faults = likeliest_faults(audits)
    if not faults and (invalid := [one.invalid for one in wrong if one.invalid]):
        return f"{sentence} Not allowed at all: {len(invalid):,}. {invalid[0]}"
    if not faults:
        return f"{sentence} None of the usual bugs reproduces them."
    explained = sum(faults[0] in one.faults for one in wrong)
    return f"{sentence} A decoder with {' or '.join(faults)} reproduces {explained:,} of those."


def _faulty_scores(case: Case) -> Iterator[tuple[str, Scores]]:
    scores = case.scores
    if isinstance(scores, ChainScores):
        transposed, bare = copy(scores), copy(scores)
        transposed.transitions = scores.transitions.swapaxes(-1, -2)
        # A scheme's bans on the first and last labels are no scores that the user gave, and could drop.
        bare.start, bare.end = (
            np.where(bool(scores.scheme) & (edge == FORBIDDEN), FORBIDDEN, 0.0)
            for edge in (scores.start, scores.end)
        )
        yield TRANSPOSED, transposed
        yield NO_START_OR_END, bare
    if isinstance(scores, ArcScores):
        # The scores of arcs into the root are not kept, so a root's own arc is taken as it stands.
        flipped = scores.arcs.copy()
        flipped[1:, 1:] = scores.arcs[1:, 1:].T
        yield "transposed arcs", ArcScores(flipped)
    # A decoder that runs on into the padding is harmless on an input that has none.
    yield PADDING, case.detail.scores if isinstance(case.detail, Padded) else scores


def _tree_faults(scores: ArcScores, predicted: Output, settings: Settings) -> Iterator[str]:
    for fault, decoder, own in (
        ("no check that the heads form a tree", "independent", settings),
        ("no crossing arcs", "eisner", settings),
        ("several roots allowed", "mst", replace(settings, multi_root=True, projective=False)),
    ):
        with suppress(DecodelabError):
            if run_decoder(scores, decoder, replace(own, k=1)).best.output == predicted:
                yield fault
