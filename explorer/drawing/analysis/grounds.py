"""What parts two answers, told in the terms that suit their structure. Each list adds up to their gap."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import batched
from typing import NamedTuple

import numpy as np

from engine.analysis.difference import reasons
from engine.core.arc_scores import ArcScores
from engine.core.case import Case
from engine.core.chain_scores import ChainScores
from engine.core.factor_graph import FactorGraph
from engine.core.link_scores import AntecedentScores
from engine.core.run import first_difference
from engine.core.scores import Output, Scores
from engine.core.text_scores import TextScores
from engine.models.features.phrasing import THEME_END
from engine.models.sense.use_case import WordUse
from engine.models.surname.name_case import ReadName
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.analysis.explain import reason_parts
from explorer.drawing.generation.prose import quoted
from explorer.drawing.graphs.layout import layout_of
from explorer.drawing.primitives.panel import Part, largest_first
from explorer.drawing.primitives.text import clip

_MOST_DECISIONS, _MOST_FACTORS, _PIECES_OF_A_NAME, _LONGEST = 12, 5, 4, 20
_MOVES = {"transitions": "the step", "start": "starting in", "end": "ending in"}
_THEMES = {
    "agreement": "gender, number and kind",
    "grammar": "roles in the sentence",
    "distance": "how near they are",
    "name": "how well the name matches",
    "how well known": "how famous it is",
    "type": "what kind of thing it is",
    "context": "clues in the text",
}
"""The themes of coreference and of linking whose names alone would say too little."""


class Grounds(NamedTuple):
    caption: str
    parts: list[Part]
    """A value is positive if it speaks for the first answer."""
    choices: Mapping[str, tuple[str, str]] = {}
    """For a label that ends "a or b", those two: what the first answer has, and what the second."""


def grounds_of(case: Case, one: Output, other: Output) -> Grounds:
    scores, features = case.scores, reason_parts(case, one, other)
    by_feature = Grounds("why, feature by feature", features)
    if isinstance(scores, ChainScores) or not features:
        return by_feature
    if not all(math.isfinite(part.value or 0.0) for part in features):
        return by_feature
    if isinstance(case.detail, ReadName):
        return Grounds("why, as it reads the name", _by_letters(case.detail, one[0], other[0]))
    if isinstance(scores, TextScores):
        return Grounds("why", _by_stretch(scores, one, other))
    if isinstance(scores, FactorGraph):
        parts = (
            _by_factor(scores, one, other)
            if len(features) <= _MOST_FACTORS
            else _by_template(scores, one, other)
        )
        return Grounds("why, factor by factor", parts)
    differing = [at for at, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1]]
    if len(differing) == 1 and case.explain:
        if isinstance(case.detail, WordUse):
            return by_feature._replace(caption="the words around it")
        return Grounds(
            f'why, for "{clip(scores.position_name(differing[0]), 14)}"', _by_theme(case, one, other)
        )
    return _by_decision(scores, one, other, differing[:_MOST_DECISIONS])


def by_move(chain: ChainScores, one: Output, other: Output) -> Grounds:
    """Each label and each transition in which two paths differ."""
    amounts, choices = defaultdict[str, float](float), {}
    for cells in zip(chain.cells(one), chain.cells(other), strict=True):
        if cells[0] == cells[1] or not (amount := chain.value(cells[0]) - chain.value(cells[1])):
            continue
        table = cells[0].table
        a, b = (
            " → ".join(chain.labels[at] for at in cell.at[-2 if table == "transitions" else -1 :])
            for cell in cells
        )
        what = (
            f'"{clip(chain.tokens[cells[0].at[0]], _LONGEST)}" as' if table == "emissions" else _MOVES[table]
        )
        amounts[label := f"{what} {a} or {b}"] += amount
        choices[label] = (a, b)
    return Grounds("why", largest_first([Part(label, amount) for label, amount in amounts.items()]), choices)


def decision_text(scores: Scores, position: int, choice: int) -> str:
    """One choice, in words that need no heading."""
    name, chosen = f'"{clip(scores.position_name(position), _LONGEST)}"', _chosen(scores, position, choice)
    if isinstance(scores, ArcScores):
        return f"{chosen} as the head of {name}" if choice else f"{name} as the root"
    if isinstance(scores, AntecedentScores):
        return f"{name} as {chosen}"
    if isinstance(scores, TextScores):
        return f"{quoted(scores, choice)} as token {position + 1}"
    return f"{chosen} {'at' if isinstance(scores, ChainScores) else 'for'} {name}"


def _chosen(scores: Scores, position: int, choice: int) -> str:
    text = clip(choice_text(scores, position, choice), _LONGEST)
    if isinstance(scores, AntecedentScores):
        return "new" if scores.antecedents[position, choice] == position else f'"{text}"'
    return f'"{text}"' if isinstance(scores, ArcScores) and choice else text


def _gain(scores: Scores, output: Output, position: int) -> float:
    """What one choice adds to an output's score."""
    before, after = (sum(map(scores.value, scores.cells(output[:end]))) for end in (position, position + 1))
    return after - before


def _by_decision(scores: Scores, one: Output, other: Output, positions: list[int]) -> Grounds:
    parts, choices, noun = [], {}, scores.position_noun
    for at in positions:
        name = f'"{clip(scores.position_name(at), _LONGEST)}"'
        a, b = (_chosen(scores, at, output[at]).strip('"') for output in (one, other))
        label = f"{name} {'hangs from' if isinstance(scores, ArcScores) else 'as'} {a} or {b}"
        parts.append(Part(label, _gain(scores, one, at) - _gain(scores, other, at)))
        choices[label] = (a, b)
    rest = scores.score(one) - scores.score(other) - sum(part.value or 0.0 for part in parts)
    others = [Part(f"the other {noun}s", rest)] if abs(rest) > 0.005 else []
    return Grounds(f"why, {noun} by {noun}", largest_first(parts + others), choices)


def _by_theme(case: Case, one: Output, other: Output) -> list[Part]:
    """Dozens of small features, gathered under their few themes."""
    amounts = defaultdict[str, float](float)
    for reason in reasons(case, one, other):
        amounts[reason.name.partition(THEME_END)[0]] += reason.amount
    return largest_first([Part(_THEMES.get(theme, theme), amount) for theme, amount in amounts.items()])


def _by_stretch(scores: TextScores, one: Output, other: Output) -> list[Part]:
    """The token at which two texts part, and all that comes after it."""
    at, gap = first_difference(one, other), scores.score(one) - scores.score(other)
    if at >= min(len(one), len(other)):
        return [Part("the tokens that only one has", gap)]
    first = _gain(scores, one, at) - _gain(scores, other, at)
    parts = [Part(f"{quoted(scores, one[at])} or {quoted(scores, other[at])}", first)]
    return parts + ([Part("the rest of each text", gap - first)] if abs(gap - first) > 0.005 else [])


def _by_factor(graph: FactorGraph, one: Output, other: Output) -> list[Part]:
    amounts = {
        f"{graph.position_name(at)}'s own evidence": graph.unary[at, a] - graph.unary[at, b]
        for at, (a, b) in enumerate(zip(one, other, strict=True))
        if a != b
    }
    for number, group in enumerate(graph.groups):
        leads = group.values(np.array(one)) - group.values(np.array(other))
        amounts |= {
            graph.factor_name(number, factor): leads[factor] for factor in np.flatnonzero(leads).tolist()
        }
    return largest_first([Part(label, float(amount)) for label, amount in amounts.items() if amount])


def _by_template(graph: FactorGraph, one: Output, other: Output) -> list[Part]:
    counts, amounts = Counter(graph.cells(one)), defaultdict[str, float](float)
    counts.subtract(graph.cells(other))
    noun = "pixel" if layout_of(graph).is_grid else graph.position_noun
    for cell, times in counts.items():
        label = f"each {noun}'s own evidence"
        if cell.table != "unary":
            label = f'"{graph.groups[cell.at[0]].template}": how neighbours fit'
        if times:
            amounts[label] += times * graph.value(cell)
    return largest_first([Part(label, amount) for label, amount in amounts.items()])


def _by_letters(read: ReadName, one: int, other: int) -> list[Part]:
    """In the order of reading. The end of the name counts with its last letters."""
    leads = (read.letters.scores[:, one] - read.letters.scores[:, other]).tolist()
    parts, done, name = [Part(read.vote_name(0), leads[0])], 0, read.name
    for letters in batched(name, math.ceil(len(name) / _PIECES_OF_A_NAME), strict=False):
        end, text = done + len(letters), clip("".join(letters), _LONGEST)
        if end == len(name):
            parts.append(Part(f'ending in "{text}"', leads[-1] - leads[done]))
        else:
            parts.append(Part(f'{"then" if done else "starting with"} "{text}"', leads[end] - leads[done]))
        done = end
    return parts
