"""The code pane: the source of the function that is running, with this step's lines lit.

A step's phase, such as "prune", lights the block from the comment `# Prune: ...` to the next blank line.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

from pygments.token import Comment, Keyword, Literal, Name, Operator
lazy from pygments.lexers.python import PythonLexer

from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of


class Listing(NamedTuple):
    """A function's source, and the lines of it that a phase marks."""

    title: str
    lines: list[str]
    lit: range
    helpers: tuple[Listing, ...] = ()
    """Later functions with the same marker, which do this phase's work for the first."""


class CodeRow(NamedTuple):
    """One row of the pane: a line of source, or a piece of a long one."""

    text: str
    is_lit: bool
    is_comment: bool
    indent: int = 0
    is_docstring: bool = False

    @property
    def is_prose(self) -> bool:
        return self.is_comment or self.is_docstring


@cache
def listing(functions: tuple[Callable[..., Any], ...], phase: str) -> Listing:
    """The first function that has the phase's marker; or, if none has, the first of all, unlit."""
    listings = [_listing_of(inspect.unwrap(function), phase) for function in functions]
    marked = [one for one in listings if one.lit]
    if not marked:
        return listings[0]
    return marked[0]._replace(helpers=tuple(marked[1:]))


def _listing_of(function: Callable[..., Any], phase: str) -> Listing:
    lines = textwrap.dedent(inspect.getsource(function)).splitlines()
    title = f"{function.__module__.replace('.', '/')}.py: {function.__name__}"
    for start, line in enumerate(lines):
        if line.strip().lower().startswith(f"# {phase.lower()}:"):
            blanks = (number for number in range(start, len(lines)) if not lines[number].strip())
            return Listing(title, lines, range(start, next(blanks, len(lines))))
    return Listing(title, lines, range(0))


def draw_code(canvas: Canvas, functions: Sequence[Callable[..., Any]], phase: str) -> str:
    """Draw the listing, and give its title."""
    if not functions:
        canvas.put(0, 0, "No algorithm is running in this picture.", "dim")
        return "source"
    main, width = listing(tuple(functions), phase), max(20, canvas.width - 2)
    rows = _rows(main, range(len(main.lines)), width)

    # The lit block comes first, then the helpers' blocks, and the lines around it take what room is left.
    room = max(0, canvas.height - sum(1 for row in rows if row.is_lit))
    below = [row for helper in main.helpers for row in _excerpt(helper, width)]
    if len(below) > room:
        below = [row for row in below if row.text and not row.is_comment][:room]
        while below and not below[-1].is_lit:
            below.pop()
    for y, row in enumerate(_around_lit(rows, canvas.height - len(below)) + below):
        canvas.put(0, y, "▌" if row.is_lit else " ", "current")
        canvas.put(1, y, f" {row.text}".ljust(canvas.width - 1), _style(row))
        for start, text, role in () if row.is_prose else _coloured(row.text):
            canvas.put(2 + start, y, text, f"{_style(row)} {role}")
    return main.title


def _rows(source: Listing, numbers: Iterable[int], width: int) -> list[CodeRow]:
    quoted = [number for number, line in enumerate(source.lines) for _ in range(line.count('"""'))]
    docstring = range(quoted[0], quoted[1] + 1) if quoted else range(0)
    rows = []
    for number in numbers:
        code = source.lines[number].lstrip()
        # Indents are halved, since the pane is often narrower than the code.
        indent = " " * ((len(source.lines[number]) - len(code)) // 2)
        pieces = textwrap.wrap(indent + code, width, subsequent_indent=indent + "    ") or [""]
        is_lit, is_docstring = number in source.lit, number in docstring
        rows += [CodeRow(piece, is_lit, code.startswith("#"), len(indent), is_docstring) for piece in pieces]
    return rows


def _excerpt(helper: Listing, width: int) -> list[CodeRow]:
    """A blank row, the function's name, and its lit block."""
    name = helper.title.rpartition(" ")[2]
    heading = [CodeRow(text, is_lit=False, is_comment=False) for text in ("", f"def {name}(…):")]
    return heading + _rows(helper, helper.lit, width)


def _around_lit(rows: list[CodeRow], height: int) -> list[CodeRow]:
    """As many rows as fit, with the lit ones in the middle."""
    lit = [number for number, row in enumerate(rows) if row.is_lit] or [0]
    if len(lit) > height:
        return _innermost([rows[number] for number in lit], height)
    margin = (height - len(lit)) // 2
    top = max(0, min(lit[0] - margin, len(rows) - height))
    return rows[top : top + height]


def _innermost(block: list[CodeRow], height: int) -> list[CodeRow]:
    """Of a block that is too tall, its marker and the rows that lead up to the last of its deepest lines."""
    marker = list(takewhile(lambda row: row.is_comment, block))
    code, room = block[len(marker) :], height - len(marker) - 1
    deepest = max(reversed(range(len(code))), key=lambda number: code[number].indent, default=0)
    if room < 2 or deepest <= room or code[deepest].indent == code[0].indent:
        return block[:height]
    gap = CodeRow(" " * code[0].indent + "…", is_lit=True, is_comment=False)
    return [*marker, gap, *code[deepest + 1 - room : deepest + 1]]


@cache
def _coloured(text: str) -> list[tuple[int, str, str]]:
    """The column, the text and the style of each token of a row that has a colour."""
    roles = {Keyword: "keyword", Operator.Word: "keyword", Literal: "literal", Comment: "dim"}
    found = []
    for start, token, piece in PythonLexer().get_tokens_unprocessed(text):
        role = next((role for kind, role in roles.items() if token in kind), "")
        if token in Name and text[start + len(piece) :].startswith("("):
            role = "function"
        if role:
            found.append((width_of(text[:start]), piece, role))
    return found


def _style(row: CodeRow) -> str:
    if not row.is_lit:
        return "dim"
    return "lit good" if row.is_comment else "lit"
