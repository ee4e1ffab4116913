"""What can be said of a generated text."""

from dataclasses import replace
from typing import Any, NamedTuple

from engine.analysis.compare import Contender
from engine.core import progress
from engine.core.run import Result
from engine.core.scores import Output
from engine.core.text_scores import TextScores
from engine.inference.table import DECODERS, run_decoder

_SHOWN = {"beam": "width", "top_k": "k", "top_p": "p", "alpha": "α"}


class Attempt(NamedTuple):
    """What one strategy made of a prompt."""

    decoder: str
    name: str
    """The decoder with its main setting."""
    output: Output
    gains: list[float]
    """Each token's log-probability, before any temperature or penalty."""


def attempt(text: TextScores, rival: Contender) -> Attempt:
    """Run a strategy as it is named: a k meant for top-k does not also cut for top-p."""
    row = DECODERS[rival.decoder]
    unasked: dict[str, Any] = {name: None for name in ("top_k", "top_p") if name not in dict(row.defaults)}
    settings = replace(rival.settings, k=1, **unasked)
    progress.report(f"Trying {rival.name}")
    with progress.publishing_as(None):
        output = run_decoder(text, rival.decoder, settings).best.output
    main = next((name for name in row.settings[:1] if name in _SHOWN), None)
    name = f"{rival.decoder}, {_SHOWN[main]} {getattr(settings, main):g}" if main else rival.decoder
    return Attempt(rival.decoder, name, output, [text.value(cell) for cell in text.cells(output)])


def repeats(tokens: Output, size: int = 4) -> list[int]:
    """Where each run of `size` tokens starts that has occurred before."""
    first: dict[Output, int] = {}
    starts = range(len(tokens) - size + 1)
    return [start for start in starts if first.setdefault(tokens[start : start + size], start) != start]


def repetition(tokens: Output, size: int = 4) -> float:
    """The share of a text's 4-grams that repeat an earlier one."""
    return len(repeats(tokens, size)) / max(1, len(tokens) - size + 1)


def text_record(scores: TextScores, result: Result) -> dict[str, Any]:
    """A result as `--json` gives it."""
    return {
        "output": scores.write_output(result.output),
        "score": result.score,
        "text": scores.prompt + scores.continuation(result.output),
        "continuation": scores.continuation(result.output),
        "token_ids": list(result.output),
        "ended": scores.has_ended(result.output),
        "repetition": repetition(result.output),
    }
