"""Contrastive search (Su et al., 2022): a likely token that is unlike what has been said."""

from typing import NamedTuple

import numpy as np

from engine.core import limits
from engine.core.arrays import Floats, Ints
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from engine.inference.search.greedy import Pick, WalkRun, walk
from engine.inference.text.problem import Text, TextProblem
from engine.inference.text.ranking import Ranking
from engine.inference.text.staged_run import StagedRun


class Contest(NamedTuple):
    """Each array has an entry for each candidate, likeliest first."""

    tokens: Ints
    probabilities: Floats
    similarities: Floats
    cosines: Floats
    """[candidate, earlier token], from the start of the prompt. A similarity is the largest in its row."""
    values: Floats


class ContrastiveRun(StagedRun):
    """Each pick's working is a `Contest`."""

    phases = ("score", "compare", "weigh")


class _Judge:
    def __init__(self, problem: TextProblem, settings: Settings) -> None:
        self.problem, self.alpha, self.candidates = problem, settings.alpha, settings.top_k or 1
        self.said: Floats | None = None

    def choose(self, states: list[Text], options: Floats) -> Pick:
        # Compare: read each of the k likeliest tokens, and find the earlier token that it is most like.
        tokens = Ranking(options).best(self.candidates)
        vectors = self.problem.try_tokens(states[0], tokens)
        cosines = self._cosines(states[0], tokens, vectors)
        similarities = cosines.max(axis=1) if cosines.size else np.zeros(len(tokens))

        # Weigh: probability counts for a token, and similarity against it.
        probabilities = np.exp(options[tokens], dtype=np.float64)
        values = (1 - self.alpha) * probabilities - self.alpha * similarities
        winner = int(values.argmax())

        if vectors is not None and self.said is not None:
            self.said = np.concatenate((self.said, _unit(vectors[winner : winner + 1])))
        return Pick(int(tokens[winner]), Contest(tokens, probabilities, similarities, cosines, values))

    def _cosines(self, state: Text, tokens: Ints, vectors: Floats | None) -> Floats:
        """[candidate, earlier token]. Without hidden vectors, a token resembles only itself."""
        prompt = self.problem.text.prompt_tokens
        if vectors is None:
            same: Floats = np.equal.outer(tokens, (*prompt, *state.prefix)).astype(np.float64)
            return same
        if self.said is None:
            self.said = _unit(self.problem.model.hidden_of_prompt(prompt)) if prompt else vectors[:0]
        # Not BLAS: its idle threads would spin against those of the model.
        cosines: Floats = np.einsum("cu,eu->ce", _unit(vectors), self.said)
        return cosines


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit


def contrastive(scores: TextScores, settings: Settings, record: bool) -> WalkRun:
    problem = TextProblem(scores, settings)
    limits.BEAM_CANDIDATES.check(
        min(settings.top_k or 1, problem.width) * problem.width, "Contrastive search", "Lower --top-k."
    )
    return walk(scores, settings, problem, _Judge(problem, settings).choose, record, ContrastiveRun)


ContrastiveRun.source = (walk, _Judge.choose)
