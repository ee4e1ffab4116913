"""What each style name looks like. A style is one or more of these names, between spaces."""

from functools import cache

from rich.style import Style

# name: (on a dark background, on a light one)
_ROLES = {
    "plain": ("#d8dee9 on #14171f", "#1c2028 on #fbfbf8"),
    "dim": ("#8b94a7", "#5f6775"),
    "faint": ("#525b6e", "#9aa1ad"),
    "accent": ("#6cb6ff", "#0b5cad"),
    "current": ("bold #ffd166", "bold #a84b00"),
    "best": ("bold #5fd7a0", "bold #0a7040"),
    "good": ("#5fd7a0", "#0a7040"),
    "bad": ("#ff7b86", "#bd1f33"),
    "pinned": ("bold #d9a5ff", "bold #7a2fc0"),
    "lit": ("on #2c3447", "on #fdeeb8"),
    "strip": ("on #222838", "on #e6e8ee"),
    "heat1": ("#d8dee9 on #1b2f4a", "#1c2028 on #e2eefb"),
    "heat2": ("#f0f4fa on #224c7d", "#1c2028 on #b4d3f5"),
    "heat3": ("#ffffff on #2f6fb8", "#10141a on #79b0ec"),
    "heat4": ("bold #0b1220 on #7cc0ff", "bold #ffffff on #1763b8"),
    "against1": ("#f0f4fa on #4a2229", "#1c2028 on #fbe0e0"),
    "against2": ("#ffffff on #8f2f3b", "#10141a on #f2a5a9"),
    "against3": ("bold #1a0b0e on #ff8f98", "bold #ffffff on #bd1f33"),
    "series0": ("#6cb6ff", "#0b5cad"),
    "series1": ("#ffa657", "#b35300"),
    "series2": ("#5fd7a0", "#0a7040"),
    "series3": ("#f78fd0", "#b0217c"),
    "series4": ("#e3d55c", "#756400"),
    "series5": ("#b9a0ff", "#5f3dc4"),
    "series6": ("#5fd7e0", "#00707d"),
    "series7": ("#ff8f80", "#bd2f1f"),
    "tint0": ("on #1f3a5c", "on #d3e6fb"),
    "tint1": ("on #4f3419", "on #fde0c2"),
    "tint2": ("on #1a4534", "on #ccf0dc"),
    "tint3": ("on #4f2743", "on #fbd7ec"),
    "tint4": ("on #434019", "on #f0ebb5"),
    "tint5": ("on #382f5e", "on #e3dbfc"),
    "tint6": ("on #18444a", "on #c8eef2"),
    "tint7": ("on #542a26", "on #fcd8d2"),
    # A heat map from far below zero to far above. Its glyphs show only where there is no colour.
    "signed0": ("#a9683a on #a9683a", "#e59a5c on #e59a5c"),
    "signed1": ("#5a3f2e on #5a3f2e", "#f5c9a0 on #f5c9a0"),
    "signed2": ("#262b38 on #262b38", "#eceef2 on #eceef2"),
    "signed3": ("#274468 on #274468", "#a9cdf3 on #a9cdf3"),
    "signed4": ("#4480c0 on #4480c0", "#5c9ade on #5c9ade"),
    # A pixel that is less and less in doubt.
    "ink1": ("#1f3550 on #1f3550", "#d3e3f5 on #d3e3f5"),
    "ink2": ("#35608f on #35608f", "#93b9e3 on #93b9e3"),
    "ink3": ("#4f8bca on #4f8bca", "#4f8bca on #4f8bca"),
    "marker": ("bold #14171f on #ffd166", "bold #1c2028 on #ffcf4d"),
    "keyword": ("#c9a2ff", "#7a2fc0"),
    "function": ("#6cb6ff", "#0b5cad"),
    "literal": ("#ffa657", "#a04a00"),
    "bold": ("bold", "bold"),
    "italic": ("italic", "italic"),
    "underline": ("underline", "underline"),
    "strike": ("strike", "strike"),
    "selected": ("bold reverse", "bold reverse"),
}
_HEAT_THRESHOLDS = (0.02, 0.15, 0.4, 0.75)
SHADES = "·░▒▓█"


@cache
def resolve(style: str, dark: bool) -> Style:
    looks = (_ROLES[name] for name in ("plain", *style.split()))
    return Style.combine(Style.parse(on_dark if dark else on_light) for on_dark, on_light in looks)


def series(number: int) -> str:
    """A colour of its own for the n-th entity, curve or class."""
    return f"series{number % 8}"


def tint(number: int) -> str:
    """A pale background in the colour of `series(number)`."""
    return f"tint{number % 8}"


def heat(fraction: float) -> str:
    """A background that deepens from 0 to 1."""
    level = level_of(fraction, _HEAT_THRESHOLDS)
    return f"heat{level}" if level else "faint"


def shade(fraction: float) -> str:
    """The glyph that says what `heat` says, for a screen without colour."""
    return SHADES[level_of(fraction, _HEAT_THRESHOLDS)]


def level_of(value: float, thresholds: tuple[float, ...]) -> int:
    """How many of the thresholds a value reaches."""
    return len([threshold for threshold in thresholds if value >= threshold])
