"""One use's scores, taken apart by context word and by dimension. The parts add up to the model's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats
from engine.data.senses import SenseInstance, SensePassage
from engine.models.sense.collocations import TEMPLATES, distances_of, features_of
from engine.models.sense.context import DISTANCES, REACH, Windows, lengths
from engine.models.sense.model import SenseModel, context_vectors
from engine.models.sense.scorer import candidates_of
from engine.models.sense.steps import ContextSteps

EXACT_WORDS = "phrases seen in training"


class Collocation(NamedTuple):
    step: int
    sense: int
    name: str
    score: float


class SenseBreakdown(ContextSteps):
    def __init__(self, model: SenseModel, words: Sequence[str], use: SenseInstance) -> None:
        super().__init__(model, words, use)
        self.model, lemma = model, self.lemma
        windows = Windows.around([SensePassage(list(words), [use])])
        nearest_first = np.argsort(abs(DISTANCES), kind="stable").tolist()
        columns = [column for column in nearest_first if windows.numbers[0, column]]
        self.places = [int(DISTANCES[at] + (use.end - 1 if at > REACH else use.start)) for at in columns]
        self.senses = model.sense_vectors.rows(candidates_of(model.inventory, [lemma])[0])
        """[sense, dimension]"""

        # Weigh: a word's vector counts for less the farther and the commoner the word is.
        vectors = model.lexicon.vectors.lookup([words[place] for place in self.places])
        added = model.lexicon.shares(windows)[0].T[columns, :, None] * vectors[:, None]
        self.contexts = context_vectors(added.cumsum(axis=0) / lengths(added.sum(axis=0)), model.has_glosses)
        """[step, dimension]: the context vector so far."""

        # Score: over all dimensions, add up weight times sense vector times context vector.
        self.scores = (self.contexts * model.weights).astype(np.float64) @ self.senses.T
        self.collocations = self._collocations(
            windows, lemma, {at - REACH: step for step, at in enumerate(columns)}
        )
        for collocation in self.collocations:
            self.scores[collocation.step :, collocation.sense] += collocation.score

        self.has_vector = [bool(vector.any()) for vector in vectors]

    def reasons(self, step: int, sense: int, rival: int) -> dict[str, float]:
        amounts: dict[str, float] = {}
        for found in self.collocations:
            if found.step == step and found.sense in (sense, rival):
                score = found.score if found.sense == sense else -found.score
                amounts[found.name] = amounts.get(found.name, 0) + score
        products = self.products(step, sense, rival)
        if step:
            products = products - self.products(step - 1, sense, rival)
        for name, columns in self.model.blocks().items():
            amounts[name] = float(products[columns].sum())
        return amounts

    def products(self, step: int, sense: int, rival: int) -> Floats:
        """[dimension]: its part in one sense's lead over another."""
        found: Floats = self.model.weights * (self.senses[sense] - self.senses[rival]) * self.contexts[step]
        return found

    def _collocations(self, windows: Windows, lemma: str, steps: dict[int, int]) -> list[Collocation]:
        model, collocations = self.model, []
        features = features_of(windows, [lemma], model.lexicon)
        for feature, weight in zip(*model.collocations.matches(features), strict=True):
            template = int(features.templates[feature])
            distances = distances_of(template)
            span = (
                range(min(0, *distances), max(0, *distances) + 1) if template < len(TEMPLATES) else distances
            )
            words = {at: windows.words[windows.numbers[0, REACH + at]] or "(edge)" for at in (0, *distances)}
            shown = [words.get(at, "…") for at in span]
            name = f'"{" ".join(shown)}"'
            if template >= len(TEMPLATES):
                name += " nearby"
            collocations.append(
                Collocation(
                    max(steps.get(at, 0) for at in distances),
                    int(model.collocations.slots[weight]),
                    name,
                    float(features.values[feature] * model.collocation_weights[weight]),
                )
            )
        return collocations
