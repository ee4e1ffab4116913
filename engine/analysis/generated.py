"""What can be said of a generated text."""

from typing import Any

from engine.core.run import Result
from engine.core.scores import Output
from engine.core.text_scores import TextScores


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
