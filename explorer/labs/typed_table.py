"""A chain's scores as a table that can be typed on the screen or in a lesson."""

import json
import math
import shlex
from typing import Any

from engine.core.chain_scores import ChainScores
from engine.core.errors import DecodelabError
from engine.data.score_file import cases_from
from explorer.drawing.text import width_of

ADVICE = (
    "The first line names the labels. Then a row for each word, and for each label a row `from LABEL`. "
    "x forbids. Begin with `probabilities` in place of `scores` to give probabilities."
)
_FORBIDDEN = ("x", "null", "-inf", "-∞")


def written_table(chain: ChainScores, probabilities: bool) -> str:
    def numbers(scores: Any) -> list[str]:
        values = [math.exp(min(score, 700)) if probabilities else score for score in scores]
        return [
            "x" if value == -math.inf else f"{value:.10g}" if _is_short(value) else f"{value:.4g}"
            for value in values
        ]

    def word(text: str) -> str:
        plain = (
            text.split() == [text] and not set(text) & set('"\\') and text not in ("from", "<start>", "<end>")
        )
        return text if plain else json.dumps(text, ensure_ascii=False)

    if chain.transitions.ndim == 3:
        raise DecodelabError("These transitions differ from word to word, so they do not fit a typed table.")
    rows = [["probabilities" if probabilities else "scores", *map(word, chain.labels)]]
    rows += [[word(token), *numbers(row)] for token, row in zip(chain.tokens, chain.emissions, strict=True)]
    rows += [
        [f"from {word(label)}", *numbers(row)]
        for label, row in zip(chain.labels, chain.transitions, strict=True)
    ]
    rows += [
        [name, *numbers(row)] for name, row in (("<start>", chain.start), ("<end>", chain.end)) if row.any()
    ]
    widths = [max(map(width_of, column)) + 2 for column in zip(*rows, strict=True)]
    padded = (
        "".join(cell + " " * (w - width_of(cell)) for cell, w in zip(row, widths, strict=True))
        for row in rows
    )
    return "".join(line.rstrip() + "\n" for line in padded)


def read_table(text: str) -> dict[str, Any]:
    """The content of a score file. Errors name the line."""
    lines = [
        (number, _cells(line, number)) for number, line in enumerate(text.split("\n"), 1) if line.strip()
    ]
    if not lines or lines[0][1][0] not in ("scores", "probabilities") or len(lines[0][1]) < 2:
        raise DecodelabError("Line 1: begin with `scores` or `probabilities`, and then the labels.")
    (_, (scale, *labels)), *rows = lines
    neutral = [1.0 if scale == "probabilities" else 0.0] * len(labels)
    table: dict[str, Any] = {"kind": "chain", "probabilities": scale == "probabilities", "labels": labels}
    table.update(tokens=[], emissions=[], transitions=[neutral] * len(labels))
    for number, (name, *cells) in rows:
        if name == "from" and len(cells) == len(labels) + 1:
            if cells[0] not in labels:
                raise DecodelabError(f"Line {number}: '{cells[0]}' is not one of the labels.")
            table["transitions"][labels.index(cells[0])] = _numbers(cells[1:], number)
        elif len(cells) != len(labels):
            raise DecodelabError(f"Line {number}: give one number for each of the {len(labels)} labels.")
        elif name in ("<start>", "<end>"):
            table[name.strip("<>")] = _numbers(cells, number)
        else:
            table["tokens"].append(name)
            table["emissions"].append(_numbers(cells, number))
    if not table["tokens"]:
        raise DecodelabError("The table needs a row for at least one word.")
    cases_from(table)
    return table


def _cells(line: str, number: int) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"'
    try:
        return list(lexer) or [""]
    except ValueError:
        raise DecodelabError(f"Line {number}: a quotation mark is not closed.") from None


def _numbers(cells: list[str], number: int) -> list[float | None]:
    try:
        return [None if cell in _FORBIDDEN else float(cell) for cell in cells]
    except ValueError as problem:
        raise DecodelabError(f"Line {number}: {str(problem).rpartition(': ')[2]} is not a number.") from None


def _is_short(value: float) -> bool:
    return len(f"{value:.10g}") < 9
