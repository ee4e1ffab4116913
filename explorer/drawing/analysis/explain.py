"""Inspector panels that serve any kind of scores."""

import math

from engine.analysis.difference import reasons
from engine.core.case import Case
from engine.core.scores import Cell, Choice, Feature, Output, TableScores
from explorer.drawing.analysis.aligned import choice_text, prefix_text
from explorer.drawing.primitives.canvas import Target
from explorer.drawing.primitives.panel import Panel, Part, cell_part, feature_parts
from explorer.drawing.primitives.text import clip_start


def last_move_part(case: Case, output: Output, score: float, label: str = "") -> Part:
    """A hypothesis's score: that of the one it extends, and the cells of its last move."""
    scores = case.scores
    parts = [cell_part(case, cell) for cell in scores.last_cells(output)]
    parts.sort(key=lambda part: bool(part.parts))
    if len(output) > 1:
        before = score - sum(part.value or 0.0 for part in parts)
        if not (scores.has_fixed_length and math.isfinite(before)):  # A text's score can hold penalties.
            before = sum(map(scores.value, scores.cells(output[:-1])))
        parts.insert(0, Part(f"so far: {clip_start(prefix_text(scores, output[:-1]), 18)}", before))
    return _summing(label or clip_start(prefix_text(scores, output), 28), score, parts)


def output_part(case: Case, output: Output, score: float, label: str) -> Part:
    """A whole output's score, cell by cell."""
    scores = case.scores
    cells = scores.cells(output)
    parts = [
        Part(scores.cell_name(cell), value, target=cell) for cell in cells if (value := scores.value(cell))
    ]
    return _summing(label, score, parts)


def reason_parts(case: Case, one: Output, other: Output) -> list[Part]:
    """What each feature gives one output over another, in words, the heaviest first."""
    found = reasons(case, one, other)
    surpluses: dict[str, list[float]] = {}
    for reason in found:
        surpluses.setdefault(reason.words or reason.name, []).append(reason.surplus)
    labelled = {reason.words for reason in found if " : " in reason.name}

    def worded(part: Part) -> Part:
        """A penalty on one output speaks for the other, which would be puzzling if it went unsaid."""
        is_penalty = all((part.value or 0.0) * surplus < 0 for surplus in surpluses[part.label])
        if part.label in labelled:
            side = "against" if is_penalty else "for"
            return part._replace(label=f"{side} {part.label}")
        return part._replace(label=f"a penalty: {part.label}") if is_penalty else part

    features = [Feature(reason.name, 1.0, reason.amount, reason.words) for reason in found]
    return list(map(worded, feature_parts(features)))


def shown_gap(high: float, low: float, probabilities: bool) -> float:
    """The difference of two scores as they are printed, so that a reader who subtracts them agrees."""
    if probabilities or round(high, 2) == round(low, 2):
        return high - low
    return round(high, 2) - round(low, 2)


def answerer(decoder: str) -> str:
    """Who gave an answer. A classifier has no search, so its answer is the model's own."""
    return "the model" if decoder == "argmax" else decoder


def gap_part(case: Case, label: str, one: Output, other: Output, printed: float) -> Part | None:
    """How much more one output scores than another, feature by feature. None if they do not differ.

    `printed` is that gap as the picture has it, which the total agrees with if only rounding parts them.
    """
    parts = reason_parts(case, one, other)
    gap = sum(part.value or 0.0 for part in parts)
    if not math.isfinite(gap):
        return next(part for part in parts if not math.isfinite(part.value or 0.0))
    total = printed if abs(printed - gap) <= 0.01 else gap
    return Part(label, total, parts) if parts else None


def selected_score(case: Case, selected: Target | None, probabilities: bool = False) -> Panel | None:
    """The panel for a selected cell, or for a choice in a table; None for anything else."""
    scores = case.scores
    try:
        if isinstance(selected, Choice) and isinstance(scores, TableScores):
            selected = scores.choice_cell(*selected)
        if not isinstance(selected, Cell):
            return None
        return Panel(
            scores.cell_name(selected),
            [cell_part(case, selected), Part("Press n to change this score.", style="dim")],
            probabilities,
        )
    except IndexError, AttributeError, TypeError:  # A selection can outlive its input.
        return None


def choice_title(case: Case, output: Output) -> str:
    position = len(output) - 1
    return f'{choice_text(case.scores, position, output[-1])} at "{case.scores.position_name(position)}"'


def _summing(label: str, score: float, parts: list[Part]) -> Part:
    rest = score - sum(part.value or 0.0 for part in parts)
    if math.isfinite(rest) and abs(rest) > 0.005:
        parts.append(Part("penalties", rest))
    return Part(label, score, parts)
