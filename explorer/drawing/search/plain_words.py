"""A choice and a chance, as one would say them aloud."""

import math
from itertools import combinations

from engine.core.arc_scores import ArcScores
from engine.core.cluster_scores import NEVER, ClusterScores
from engine.core.scores import Output, Scores
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.primitives.text import clip, percent

_LEAST_PERCENTAGE, _LONGEST_NAME = math.log(0.001), 18
_THOUSANDS = ("", " thousand", " million", " billion", " trillion")


def _quoted(name: str) -> str:
    return f'"{clip(name, _LONGEST_NAME)}"'


def question_at(scores: Scores, position: int) -> str:
    name = _quoted(scores.position_name(position))
    if isinstance(scores, ClusterScores):
        return f"Who or what is {name}?"
    if isinstance(scores, ArcScores):
        return f"Which word does {name} hang from?"
    return f"Which {scores.choice_noun} for {name}?"


def answer_of(scores: Scores, output: Output) -> str:
    """An output's last choice, as the answer to that question."""
    position = len(output) - 1
    name = choice_text(scores, position, output[-1])
    if isinstance(scores, ClusterScores):
        first = scores.mentions[scores.first_mention(output, position)]
        return f"same as {_quoted(first)}" if output[-1] else "someone new"
    if isinstance(scores, ArcScores):
        word = scores.names[output[-1]]
        which = f" (word {output[-1]})" if scores.names.count(word) > 1 else ""
        return f"from {_quoted(word)}{which}" if output[-1] else f"from {name}"
    return clip(name, _LONGEST_NAME)


def factor_words(name: str) -> str:
    """Say "friends(Ben=yes, Cy=no)" as "friends: Ben is yes, Cy is no", for instance."""
    return name.replace("(", ": ", 1).removesuffix(")").replace("=", " is ")


def clash_in(scores: Scores, output: Output) -> str:
    """Two mentions that a clustering joins against a rule, if there are any."""
    if not isinstance(scores, ClusterScores):
        return ""
    entities = scores.write_output(output)
    for one, other in combinations(range(len(output)), 2):
        clashes = scores.clashes[scores.sorts[other], scores.sorts[one]] <= NEVER
        if entities[one] == entities[other] and (clashes or one in scores.apart.get(other, ())):
            return f"{_quoted(scores.mentions[one])} and {_quoted(scores.mentions[other])} cannot be the same"
    return ""


def chance_text(log_probability: float) -> str:
    """A percentage or, where that would be too small to tell from others, "1 in 40 million"."""
    if log_probability >= _LEAST_PERCENTAGE or not math.isfinite(log_probability):
        return percent(math.exp(log_probability))
    groups, rest = divmod(-log_probability / math.log(10), 3)
    if groups < 2:
        return f"1 in {float(f'{math.exp(-log_probability):.2g}'):,.0f}"
    if groups >= len(_THOUSANDS):
        return f"1 in 10^{3 * groups + rest:.0f}"
    return f"1 in {10**rest:.0f}{_THOUSANDS[int(groups)]}"
