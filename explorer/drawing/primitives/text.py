"""Text and numbers, measured and formatted for a grid of terminal cells."""

import math
import re
from functools import lru_cache

from rich.cells import cell_len, set_cell_size, split_graphemes

# Control codes, line separators, direction overrides and lone surrogates would all act, not show.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_CHARACTERS_A_CELL = 8
"""More than a cell takes, with any marks that combine in it."""
_RISES = " ▁▂▃▄▅▆▇"
_EIGHTHS = " ▏▎▍▌▋▊▉"


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match.group())
    if match.group() == "\n":
        return "↵"
    if code < 32:
        return chr(0x2400 + code)  # Unicode's pictures of the control codes.
    return "�"


def printable(text: str) -> str:
    """The text with a visible symbol for each character that a terminal would obey."""
    return _UNPRINTABLE.sub(_stand_in, text)


@lru_cache(maxsize=8192)
def cells_of(text: str) -> tuple[str, ...]:
    """One string for each terminal cell. A wide character is followed by an empty one."""
    text = printable(text)
    if text.isascii():
        return tuple(text)
    cells: list[str] = []
    for start, end, size in split_graphemes(text)[0]:
        cells += [text[start:end], *[""] * (size - 1)] if size else ["◌" + text[start:end]]
    return tuple(cells)


def width_of(text: str) -> int:
    return len(cells_of(text))


def clip(text: str, width: int) -> str:
    """The text in at most `width` cells, with an ellipsis if it was cut."""
    if len(text) > (most := _CHARACTERS_A_CELL * max(width, 4)):
        text = text[:most] + "…"  # Measuring a whole document would take longer than drawing its picture.
    return _clipped(text, width)


@lru_cache(maxsize=8192)
def _clipped(text: str, width: int) -> str:
    text = printable(text)
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1).rstrip() + "…" if width > 0 else ""


def clip_start(text: str, width: int) -> str:
    """Like `clip`, but keeping the end."""
    cells = cells_of(text)
    if len(cells) <= width:
        return "".join(cells)
    return "…" + "".join(cells[len(cells) - width + 1 :]) if width > 0 else ""


def wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width` cells, broken at spaces."""
    lines = [""]
    for word in text.split(" "):
        joined = f"{lines[-1]} {word}" if lines[-1] else word
        if width_of(joined) <= width or not lines[-1]:
            lines[-1] = joined
        else:
            lines.append(word)
    return [clip(line, width) for line in lines]


def number(value: float, places: int = 2) -> str:
    if value in (float("-inf"), float("inf")):
        return "-∞" if value < 0 else "∞"
    return f"{value:.{places}e}" if abs(value) >= 1e7 else f"{round(value, places) + 0.0:.{places}f}"


def score_text(score: float, as_probability: bool = False) -> str:
    """A log score, or the probability or weight that it is the log of."""
    if not as_probability:
        return number(score)
    if score == float("-inf") or abs(score) < 700:
        return f"{math.exp(score):.3g}".replace("e-0", "e-").replace("e+0", "e")
    return f"e^{score:.4g}"


def gap_text(gap: float, as_probability: bool = False) -> str:
    """A difference of log scores, which between probabilities is a ratio."""
    return f"{score_text(gap, True)} times" if as_probability else number(gap)


def without_keys(sentences: str) -> str:
    """The sentences, less those that name a key: for an export or a lesson, where the keys do nothing."""
    return re.sub(r" ?Press [^.]*\.", "", sentences)


def percent(fraction: float) -> str:
    if 0 < fraction < 0.001:
        return "<0.1%"
    return f"{fraction:.0%}" if fraction >= 0.0995 or not fraction else f"{fraction:.1%}"


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("is"):
        return f"{count:,} {noun[:-2]}es"
    return f"{count:,} {noun[:-1]}ies" if re.search("[^aeiou]y$", noun) else f"{count:,} {noun}s"


def bar(fraction: float, width: int) -> str:
    """A bar of up to `width` cells, to an eighth of a cell. Anything above zero shows."""
    if not fraction > 0 or width <= 0:
        return ""
    whole, rest = divmod(max(1, round(min(fraction, 1.0) * width * 8)), 8)
    return "█" * whole + _EIGHTHS[rest].strip()


def upright_bar(fraction: float, height: int) -> str:
    """A glyph for each row from the bottom up, to an eighth of a row. Even zero shows."""
    whole, rest = divmod(max(1, round(fraction * height * 8)), 8)
    return "█" * whole + _RISES[rest].strip()
