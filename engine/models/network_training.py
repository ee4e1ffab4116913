"""Training a network model from a few known nodes.

The word weights are fitted by EM: BP's beliefs about the other nodes serve as faint extra labels (Qu et
al., 2019). Few edges join two known nodes, so the weight on agreement is chosen on held-out nodes instead.
"""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Floats
from engine.inference.graph.messages import Messages
from engine.learning.fit import fit
from engine.learning.graph_likelihood import Labelled, PseudoLikelihood
from engine.learning.settings import TrainSettings
from engine.models.network import Evidence, Laid, NetworkModel, as_arrays

DEFAULTS = TrainSettings(l2=0.03, max_iterations=200, tolerance=1e-3, rate=0.1, patience=0)
# The first of each is the default, which the held-out nodes have to speak clearly against.
HOPS = (6, 0)
AGREEMENTS = (4.0, 6.0, 8.0, 2.0, 0.0, -2.0, -4.0)
EM_ROUNDS = 3
# What a belief counts for, where a known label counts for 1.
GUESS_WEIGHT = 0.1


class NetworkTrainer:
    """It is handed the labels of the known and the dev nodes, and never looks at the network's own."""

    def __init__(self, laid: Laid, untrained: NetworkModel, known: Evidence, settings: TrainSettings) -> None:
        self.laid, self.model, self.known = laid, untrained, known
        self.settings = replace(settings, optimizer=None, max_iterations=None).over(DEFAULTS)

    def choose(self, dev: Evidence, hops: int | None, agreement: float | None) -> None:
        """Settle what the user left open. Without dev nodes, every third known node stands in for them."""
        if hops is not None and agreement is not None:
            self.model = replace(self.model, hops=hops, agreement=agreement)
            return
        known = self.known
        if not dev:
            dev = dict(sorted(known.items(), key=lambda pair: pair[::-1])[2::3])
            known = {node: label for node, label in known.items() if node not in dev}
        rivals = []
        for reach in HOPS if hops is None else [hops]:
            model = self._fitted(replace(self.model, hops=reach), known, None)
            rivals += [
                replace(model, agreement=one) for one in (AGREEMENTS if agreement is None else [agreement])
            ]
        nodes, labels = as_arrays(dev)
        right = np.array([self.beliefs(model, known)[nodes].argmax(axis=1) == labels for model in rivals])
        gains, disputes = right.sum(axis=1) - right[0].sum(), (right != right[0]).sum(axis=1)
        # A sign test: by chance alone, the gain's standard deviation is the root of the disputes.
        self.model = rivals[np.where(gains > 1.5 * np.sqrt(disputes), gains, 0).argmax()]

    def last_objective(self, rounds: int) -> PseudoLikelihood:
        """Run EM up to its last fit, which is left to the caller."""
        guesses = None
        for _ in range(rounds):
            self.model = self._fitted(self.model, self.known, guesses)
            guesses = self.beliefs(self.model, self.known)
        return self._objective(self.model, self.known, guesses)

    def with_weights(self, weights: Floats) -> NetworkModel:
        return replace(self.model, weights=weights.reshape(self.model.weights.shape))

    def accuracy(self, weights: Floats, asked: Evidence) -> float:
        """On some nodes, with the other known ones as evidence."""
        nodes, labels = as_arrays(asked)
        evidence = {node: label for node, label in self.known.items() if node not in asked}
        return float(
            (self.beliefs(self.with_weights(weights), evidence)[nodes].argmax(axis=1) == labels).mean()
        )

    def beliefs(self, model: NetworkModel, evidence: Evidence) -> Floats:
        messages = Messages(self.laid.graph(model, evidence), maximise=False)
        list(messages.rounds(30, damping=0.3, tolerance=0.01))
        return messages.probabilities()

    def _fitted(self, model: NetworkModel, known: Evidence, guesses: Floats | None) -> NetworkModel:
        found = fit(self._objective(model, known, guesses), self.settings, start=model.weights.ravel())
        return replace(model, weights=found.weights.reshape(model.weights.shape))

    def _objective(self, model: NetworkModel, known: Evidence, guesses: Floats | None) -> PseudoLikelihood:
        unrolled = self.laid.unrolled(model.hops, with_edges=False)
        targets = (
            np.zeros((unrolled.variables, unrolled.labels)) if guesses is None else GUESS_WEIGHT * guesses
        )
        nodes, labels = as_arrays(known)
        targets[nodes] = np.eye(unrolled.labels)[labels]
        return PseudoLikelihood([Labelled(unrolled, targets.argmax(axis=1), targets)])
