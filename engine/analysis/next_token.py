"""The next token's probabilities after each rule in turn, and so which rule removed which token."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN, Bools, Floats
from engine.core.sampling_rules import RULES
from engine.core.scores import Output
from engine.inference.text.problem import TextProblem
from engine.inference.text.ranking import TokenRanking
from engine.inference.text.sampling import find_cut

# Dropping the unknown word gets no column if it has less than the first, and lifts no token by the second.
_RARE, _NEGLIGIBLE = 0.05, 0.005
_EFFECTS = {
    "the model": "before any rule",
    "penalty": "lowers the tokens already used",
    "known words": "drops the unknown-word token",
    "banned": "drops what you banned",
    "no-repeat": "drops what would repeat",
    "min-tokens": "forbids the end token",
    "choices": "keeps what starts a choice",
    "regex": "keeps what fits the pattern",
    "schema": "keeps what fits the schema",
    "temperature": "< 1 sharpens, > 1 flattens",
}


class RuleStage(NamedTuple):
    """The next token's scores once a rule has acted."""

    name: str
    title: str
    """With its setting, as in "top-p 0.9"."""
    scores: Floats
    """[token]: minus infinity for those that are gone."""
    chances: Floats
    """[token]: the model's own probabilities in the first stage. After that they add up to 1."""
    cuts: bool = False
    """Whether it is one of a sampler's cuts, which come last."""

    @property
    def effect(self) -> str:
        """What the rule does, in a few words."""
        return next((rule.effect for rule in RULES if rule.name == self.name), _EFFECTS.get(self.name, ""))


def stages_after(problem: TextProblem, prefix: Output, row: Floats, samples: bool) -> list[RuleStage]:
    """From the model's own row: its stage, and one for each rule that changes something.

    Where the user has pinned a token, these are the stages that there would have been without the pin.
    """
    text, settings = problem.text, problem.settings
    never, row = list(text.model.never), text.with_edits(row, prefix)
    unknown = np.exp(row[never]).sum()
    shows = unknown >= _RARE or unknown * np.exp(row.max()) >= _NEGLIGIBLE
    matters = shows if samples else row.argmax() in never
    if not matters:
        row = _without(row, never)
    stages = [RuleStage("the model", "the model", row, np.exp(row, dtype=np.float64))]

    def add(name: str, title: str, scores: Floats, temperature: float = 1, cuts: bool = False) -> None:
        if name != "temperature" and np.array_equal(scores, stages[-1].scores):
            return
        chances: Floats = np.zeros(len(scores))
        left = np.flatnonzero(scores > FORBIDDEN)
        if len(left):
            weights = TokenRanking(scores[left], temperature).weights(scores[left])
            chances[left] = weights / weights.sum()
        stages.append(RuleStage(name, title, scores, chances, cuts))

    add("penalty", f"↺ penalty {settings.repetition_penalty:g}", problem.penalised(row, prefix))
    add("known words", "known words", _without(stages[-1].scores, never))
    if not text.pinned(len(prefix)):
        add("banned", "your bans", _without(stages[-1].scores, text.banned(len(prefix))))
    for mask in problem.masks:
        add(mask.name, mask.title, _without(stages[-1].scores, mask.forbids(prefix)))
    row, temperature = stages[-1].scores, settings.temperature
    if not samples or row.max() == FORBIDDEN:
        return stages

    ranking = TokenRanking(row, temperature)
    if temperature not in (0, 1):
        add("temperature", f"temperature {temperature:g}", row, temperature)
    cuts = [
        (one.rule.name, f"{one.rule.name} {one.rule.value_in(settings)}", one.ranks)
        for one in find_cut(ranking, settings).by_rule
    ]
    for name, title, ranks in cuts if temperature else [("temperature", "temperature 0", range(1))]:
        kept = np.full_like(row, FORBIDDEN)
        tokens = ranking.best(ranks.stop)[ranks.start :]
        kept[tokens] = row[tokens]
        add(name, title, kept, temperature, cuts=True)
    return stages


def remover_of(stages: list[RuleStage], token: int) -> RuleStage | None:
    return next((stage for stage in stages if stage.scores[token] == FORBIDDEN), None)


def _without(row: Floats, tokens: list[int] | Bools) -> Floats:
    left = row.copy()
    left[tokens] = FORBIDDEN
    return left
