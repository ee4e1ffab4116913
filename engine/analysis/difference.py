"""Why one output outscores another, and the learning step that would change that."""

import math
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.run import first_difference
from engine.core.scores import Cell, Feature, Output

# How much of the gap between the two outputs one learning step closes.
LEARNING_STEP = 2.0


class Contribution(NamedTuple):
    """One feature's or cell's share of the gap between two outputs."""

    name: str
    amount: float
    """How much it adds to the first output's score, less what it adds to the second's."""
    words: str = ""
    """The feature in plain words, with the label that it speaks for."""
    surplus: float = 0.0
    """How much more of the feature the first output has. Its sign is not the amount's for a penalty."""


def reasons(case: Case, one: Output, other: Output) -> list[Contribution]:
    """The features that two outputs do not share, heaviest first. They add up to the gap between them."""
    amounts: dict[str, float] = defaultdict(float)
    surpluses: dict[str, float] = defaultdict(float)
    words: dict[str, str] = {}
    counts, scores = _cell_counts(case, one, other), case.scores
    # A cell with no features is paired with the other output's cell, as only their difference matters.
    for mine, theirs in zip(scores.cells(one), scores.cells(other), strict=False):
        opposed = counts.get(mine, 0) > 0 > counts.get(theirs, 0) and mine.table == theirs.table
        if opposed and not (case.explain and (case.explain(mine) or case.explain(theirs))):
            name = _versus(scores.cell_name(mine), scores.cell_name(theirs))
            amounts[name] += scores.value(mine) - scores.value(theirs)
            counts[mine] -= 1
            counts[theirs] += 1
    for cell, times in counts.items():
        if times == 0:
            continue
        features = _features(case, cell)
        words |= {one.name: _with_label(one) for one in features if one.words}
        for feature in features:
            surpluses[feature.name] += times * feature.value
        parts = [(feature.name, feature.value * feature.weight) for feature in features]
        rest = case.scores.value(cell) - sum(amount for _, amount in parts if math.isfinite(amount))
        if math.isfinite(parts[0][1]) and abs(rest) > 1e-4:
            parts.append((f"your change to {case.scores.cell_name(cell)}", rest))
        for name, amount in parts:
            amounts[name] += times * amount
    found = [
        Contribution(name, amount, words.get(name, ""), surpluses[name])
        for name, amount in amounts.items()
        if abs(amount) > 1e-9
    ]
    return sorted(found, key=lambda reason: -abs(reason.amount))


def learning_step(case: Case, wanted: Output, found: Output) -> dict[Cell, float]:
    """The new scores after a perceptron update: features of `wanted` go up, and those of `found` down.

    A weight is shared, so every cell that has one of those features moves.
    """
    counts = _cell_counts(case, wanted, found)
    gradient: dict[object, float] = defaultdict(float)
    for cell, times in counts.items():
        for key, value in _shared_weights(case, cell):
            gradient[key] += times * value
    length = sum(value * value for value in gradient.values())
    if length < 1e-12:
        raise DecodelabError("The two answers have the same features, so no change of weights can part them.")
    moved = {}
    for cell in {*counts, *(case.scores.all_cells() if case.explain else ())}:
        change = sum(gradient.get(key, 0.0) * value for key, value in _shared_weights(case, cell))
        if change and math.isfinite(score := case.scores.value(cell)):
            # A token's score is a log-probability, so it cannot rise above zero.
            ceiling = 0.0 if case.scores.is_normalised else math.inf
            moved[cell] = min(score + LEARNING_STEP * change / length, ceiling)
    return moved


def _with_label(feature: Feature) -> str:
    _, has_label, label = feature.name.rpartition(" : ")
    return f"{label}: {feature.words}" if has_label else feature.words


def _versus(one: str, other: str) -> str:
    """Two names with their shared words written once: `emission V / N at "flies"`."""
    a, b = (re.findall(r"[^ (),=]+|.", name) for name in (one, other))
    start = first_difference(a, b)
    end = first_difference(a[start:][::-1], b[start:][::-1])
    mine, theirs = ("".join(name[start : len(name) - end]) for name in (a, b))
    if any(part.count("(") != part.count(")") for part in (mine, theirs)):
        return f"{one} / {other}"
    return f"{''.join(a[:start])}{mine} / {theirs}{''.join(a[len(a) - end :])}"


def _cell_counts(case: Case, one: Output, other: Output) -> dict[Cell, int]:
    counts = Counter(case.scores.cells(one))
    counts.subtract(case.scores.cells(other))
    return {cell: times for cell, times in counts.items() if times}


def _features(case: Case, cell: Cell) -> list[Feature]:
    value = case.scores.value(cell)
    features = case.explain(cell) if case.explain and math.isfinite(value) else []
    return features or [Feature(case.scores.cell_name(cell), 1.0, value)]


def _shared_weights(case: Case, cell: Cell) -> list[tuple[object, float]]:
    """A cell with no features is its own weight."""
    features = case.explain(cell) if case.explain else []
    return [(feature.name, feature.value) for feature in features] or [(cell, 1.0)]
