"""Baum-Welch's picture: the states believed at each observation, and the tables as bars."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.core.hmm_scores import HMM, HMMScores
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, percent, upright_bar, width_of

_MOST_STATES, _MOST_FIGURES, _HEADING_WIDTH = 4, 12, 54


class Distribution(NamedTuple):
    """One row of a table. Its name is its target."""

    name: str
    outcomes: Sequence[str]
    probabilities: Floats
    first_colour: int
    """Symbols take the colours after those of the states."""


def distributions(model: HMM, states: Sequence[str], symbols: Sequence[str]) -> list[Distribution]:
    onward, outcomes = model.transitions, list(states)
    if model.end is not None:
        onward, outcomes = np.column_stack([onward, model.end]), [*states, "stop"]
    rows = [Distribution("start in", states, model.start, 0)]
    rows += [
        Distribution(f"after {state}", outcomes, row, 0) for state, row in zip(states, onward, strict=True)
    ]
    emissions = zip(states, model.emissions, strict=True)
    return rows + [Distribution(f"{state} gives", symbols, row, len(outcomes)) for state, row in emissions]


class Recount(NamedTuple):
    """The emission that an M step raised most."""

    row: int
    state: int
    symbol: int
    before: float
    with_symbol: float
    total: float
    """With `with_symbol`, the expected times in the state: in all, and when it gave the symbol."""


class BaumWelchFrame(NamedTuple):
    scores: HMMScores
    posteriors: Floats | None
    """[observation, state]; None before the first E step."""
    rows: list[Distribution]
    focus: Recount | None
    """None unless this is an M step."""
    log_likelihoods: Sequence[float]
    iterations_done: int


def draw_frame(canvas: Canvas, frame: BaumWelchFrame) -> None:
    is_roomy = canvas.height >= 30
    is_maximising = frame.focus is not None
    is_expecting = frame.posteriors is not None and not is_maximising
    left, top = min(18, max(width_of(row.name) for row in frame.rows)) + 4, 0
    if canvas.height > 11:
        canvas.put_centred(0, canvas.width, 0, _headline(frame), "bold")
        top = 2 if canvas.height > 16 else 1
    _heading(canvas, 0, top, "1  Guess the hidden state behind each observation (E step)", is_expecting)
    top = _draw_posteriors(
        canvas, frame, left, top + (2 if is_roomy else 1), max(4, canvas.height * (3 if is_roomy else 2) // 8)
    )
    top += 1 if canvas.height > 14 else 0

    _heading(canvas, 0, top, "2  Recount the tables from those guesses (M step)", is_maximising)
    _draw_fit(canvas, frame, top)
    top += 2 if canvas.height > 16 else 1
    tables = canvas.child(canvas.width - 2, canvas.height - top, scrolls=True)
    _draw_tables(tables, frame, left, thickness=5 if is_roomy else 1)
    canvas.paste(tables, 0, top)


def _draw_fit(canvas: Canvas, frame: BaumWelchFrame, y: int) -> None:
    done = frame.iterations_done
    now = f"{frame.log_likelihoods[done]:.1f}"
    change = f"{frame.log_likelihoods[done - 1]:.1f} → {now}" if frame.focus else now
    forms = (f"how well the tables fit (log-likelihood): {change}", f"fit {change}")
    fitting = (form for form in forms if len(form) + _HEADING_WIDTH <= canvas.width)
    canvas.put_right(canvas.width - 2, y, next(fitting, ""), "dim")


def _headline(frame: BaumWelchFrame) -> str:
    if frame.focus:
        state, symbol = frame.scores.labels[frame.focus.state], frame.scores.symbols[frame.focus.symbol]
        return f"Learning: when the hidden state is {state}, how often do we see {symbol}?"
    if frame.posteriors is None:
        return "Learning without labels: which tables explain these observations?"
    return "Learning without labels: which state lay behind each observation?"


def _heading(canvas: Canvas, x: int, y: int, text: str, is_current: bool) -> None:
    canvas.put(x, y, f"▶ {text}" if is_current else f"  {text}", "current" if is_current else "dim")


def _draw_posteriors(canvas: Canvas, frame: BaumWelchFrame, left: int, top: int, room: int) -> int:
    """A row of upright bars for each state, under the observations. Gives the row after them."""
    tokens, states, focus = frame.scores.tokens, frame.scores.labels[:_MOST_STATES], frame.focus
    narrowest = min(8, max(map(width_of, tokens))) + 1
    pitch = max(narrowest, min(12, (canvas.width - left) // len(tokens)))
    columns = range(left, canvas.width, pitch)[: len(tokens)]
    height = max(1, (room if canvas.height > 11 else 0) // len(states))
    lit = [at for at in range(len(columns)) if focus and frame.scores.observations[at] == focus.symbol]
    canvas.put(2, top, "observed", "bold")
    for place, x in enumerate(columns):
        canvas.put_centred(x, pitch - 1, top, tokens[place], "current" if place in lit else "")
    if len(columns) < len(tokens):
        canvas.put(canvas.width - 1, top, "…", "dim")
    has_figures = canvas.height > 11 and pitch > 4 and len(columns) <= _MOST_FIGURES
    counted, bottom = min(focus.state, len(states) - 1) if focus else len(states) - 1, top
    for number, state in enumerate(states):
        bottom += height
        canvas.put(2, bottom, clip(f"{state}?", left - 3), "bold")
        for place, x in enumerate(columns):
            if frame.posteriors is None:
                canvas.put_centred(x, pitch - 1, bottom, "?", "dim")
                continue
            belief, style = float(frame.posteriors[place, number]), _bar_style(focus, number, place in lit)
            for rise, glyph in enumerate(upright_bar(belief, height)):
                canvas.put(x, bottom - rise, glyph * (pitch - 1), style)
            if has_figures and number == counted:
                canvas.put_centred(x, pitch - 1, bottom + 1, f"{belief:.2f}", style)
        if has_figures and number == counted:
            bottom += 1
    return bottom + 1


def _bar_style(focus: Recount | None, state: int, is_lit: bool) -> str:
    if focus is None:
        return palette.series(state)
    if focus.state != state:
        return "faint"
    return "current" if is_lit else "dim"


def _draw_tables(canvas: Canvas, frame: BaumWelchFrame, left: int, thickness: int) -> None:
    """The emissions come first. The other tables come into view as the selection goes down."""
    rows, focus = frame.rows, frame.focus
    first_emission = len(rows) - len(frame.scores.labels)
    order = [*range(first_emission, len(rows)), *range(first_emission)]
    if focus:
        # The row that the step is about comes first, next to the bars that it is counted from.
        order.sort(key=lambda number: number != focus.row)
    # Each bar has a free row over it.
    pitch = thickness + 1
    in_view = max(1, canvas.height // pitch)
    chosen = next((at for at, number in enumerate(order) if rows[number].name == canvas.selected), 0)
    first = max(0, chosen - in_view + 1)
    for place, number in enumerate(order):
        y, style = (place - first) * pitch + 1, "current" if focus and focus.row == number else ""
        canvas.put(2, y + thickness // 2, clip(rows[number].name, left - 3), style, rows[number].name)
        if first <= place < first + in_view:
            _draw_distribution(canvas, frame, number, left, y, thickness)
    if first + in_view < len(rows):
        if in_view * pitch + 1 < canvas.height:
            canvas.put(left, in_view * pitch + 1, "↓ the other tables are recounted in the same way", "dim")
        else:
            canvas.put(0, in_view * pitch - 1, "▾", "accent")


def _draw_distribution(
    canvas: Canvas, frame: BaumWelchFrame, number: int, left: int, y: int, thickness: int
) -> None:
    """One bar, cut into a piece for each outcome."""
    row, focus = frame.rows[number], frame.focus
    shares = np.cumsum([0, *row.probabilities]).clip(max=1)
    edges = np.rint(shares * (canvas.width - left)).astype(int).tolist()
    for place, outcome in enumerate(row.outcomes):
        x, width = left + edges[place], edges[place + 1] - edges[place]
        style, share = palette.tint(row.first_colour + place), percent(float(row.probabilities[place]))
        labels = [f"{outcome} {share}", outcome]
        if focus:
            # As grey as the bars that it is counted from.
            style = "dim selected" if focus.row == number else "strip"
        if focus and (focus.row, focus.symbol) == (number, place):
            labels.insert(0, f"{outcome} {percent(focus.before)} → {share}")
            style = "marker"
            state = clip(frame.scores.labels[focus.state], 8)
            lit = f"{state} bars under {clip(outcome, 8)} {focus.with_symbol:.1f}"
            working = f"{lit} ÷ all {state} bars {focus.total:.1f} = {share}"
            _point_at(canvas, x + width // 2, y - 1, working)
        for line in range(thickness if width else 0):
            # The edge tells a piece from the next without colour.
            canvas.put(x, y + line, "▏".ljust(width), style)
        if label := next((text for text in labels if width_of(text) < width), ""):
            canvas.put_centred(x + 1, width - 1, y + thickness // 2, label, style)


def _point_at(canvas: Canvas, x: int, y: int, text: str) -> None:
    """An arrow down, with a text on whichever side of it has more room."""
    if x > canvas.width // 2:
        canvas.put(max(0, x - 1 - width_of(text)), y, f"{text} ▼", "current")
    else:
        canvas.put(min(x, canvas.width - 2 - width_of(text)), y, f"▼ {text}", "current")
