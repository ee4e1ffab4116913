"""Chu-Liu-Edmonds as a decoder: the best trees of any shape."""

import heapq
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from engine.core import limits, progress
from engine.core.arc_scores import ArcScores
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.run import Run, Step
from engine.core.scores import Output
from engine.core.settings import Settings
from engine.inference.tree import contraction
from engine.inference.tree.batch import ranked_results, tree_scores, with_prefix
from engine.inference.tree.contraction import EVENTS, FINAL, HEAD, INSIDE, RIVAL
from engine.inference.tree.shape import no_tree


class Working(NamedTuple):
    """What `best_spanning` leaves behind for one sentence."""

    heads: Ints
    incoming: Floats
    through: Ints
    nodes: Ints

    @classmethod
    def of(cls, arcs: Floats, multi_root: bool) -> "Working | None":
        found = contraction.best_spanning(arcs[None], np.array([len(arcs) - 1]), multi_root)
        heads, incoming, through, nodes = found
        return cls(heads[0], incoming, through, nodes) if heads[0, 0] >= 0 else None

    def events(self) -> list[int]:
        return [event for event in self.nodes[EVENTS].tolist() if event]

    def root_loss(self, node: int) -> float:
        """What a node loses by leaving the root for its best other head."""
        rival = self.nodes[RIVAL, node]
        return float(self.incoming[node, 0] - self.incoming[node, rival]) if rival else -FORBIDDEN

    def least_losses(self) -> Floats:
        """[position]: any tree that gives this word another head trails by at least this much.

        It is the least reduced cost of the word's other arcs, in the linear program that the algorithm
        solves. There, holding to one root amounts to a toll on each arc from the root.
        """
        events, length = self.events(), len(self.heads)
        size = max([length, *events]) + 1
        incoming = self.incoming[1:size].copy()
        incoming[:, 0] -= max((self.root_loss(-event) for event in events if event < 0), default=0.0)
        paid = np.where(
            incoming > FORBIDDEN, incoming[np.arange(size - 1), self.nodes[HEAD, 1:size], None], 0
        )
        for node, cycle in reversed(list(enumerate(self.nodes[INSIDE, 1:size].tolist()))):
            if cycle:
                paid[node] += paid[cycle - 1]
        costs = paid[:length] - incoming[:length]
        costs[np.arange(length), self.heads] = -FORBIDDEN
        least: Floats = costs.min(axis=1)
        return least


def ranked_spanning(arcs: Floats, best: Working, multi_root: bool, k: int) -> Ints:
    """The heads of up to k trees, best first, by Lawler's (1972) partition.

    Any other tree follows a found one up to some word and then differs. Each such set of trees waits
    under a bound on its score, and is searched only if that bound comes to the top.
    """
    found: list[Output] = []
    order = count()
    # Negated score or bound, a tie-breaker, heads, the word at which the set forks, the heads banned
    # there, and, once the set has been searched, the least losses of its best tree.
    waiting: list[tuple[float, int, Output, int, Output, Floats | None]] = []

    def add(working: Working | None, fork: int, banned: Output) -> None:
        if working is not None:
            score, heads = float(tree_scores(arcs, working.heads)), tuple(working.heads.tolist())
            heapq.heappush(waiting, (-score, -next(order), heads, fork, banned, working.least_losses()))

    add(best, 0, ())
    while waiting and len(found) < k:
        cost, _, heads, fork, banned, losses = heapq.heappop(waiting)
        if losses is None:
            narrowed = with_prefix(arcs, heads[:fork])
            narrowed[banned, fork + 1] = FORBIDDEN
            add(Working.of(narrowed, multi_root), fork, banned)
            continue
        found.append(heads)
        progress.report("Finding the k best trees", len(found), k)
        for position, loss in enumerate(losses[fork:].tolist(), fork):
            if loss < -FORBIDDEN:
                bans = (*banned, heads[position]) if position == fork else (heads[position],)
                heapq.heappush(waiting, (cost + max(loss, 0.0), next(order), heads, position, bans, None))
    return np.array(found)


@dataclass(frozen=True)
class NodeStep(Step):
    node: int
    """The word or cycle that the step is about."""


class Stage(NamedTuple):
    """The graph after a step."""

    heads: dict[int, int]
    """The head that each outermost node has chosen, if it has."""
    groups: list[int]
    """[word]: the outermost node that holds it."""


@dataclass(eq=False)
class MstRun(Run):
    """Steps: "heads" for each word; "cycle", "contract" and "heads" for each cycle, and "root" for each
    root too many; "expand" for each cycle, last first; and "done" at the end.
    """

    scores: ArcScores
    working: Working

    @cached_property
    def steps(self) -> list[NodeStep]:
        length, events = len(self.scores), self.working.events()
        phases = [("heads", word) for word in range(1, length + 1)]
        for event in events:
            names = ("cycle", "contract", "heads") if event > 0 else ("root",)
            phases += [(name, abs(event)) for name in names]
        phases += [("expand", event) for event in reversed(events) if event > 0]
        steps = [NodeStep(phase, self.words_in(node)[0] - 1, node) for phase, node in phases]
        return [*steps, NodeStep("done", length - 1, 0)]

    def __len__(self) -> int:
        return len(self.steps)

    def step(self, index: int) -> NodeStep:
        return self.steps[index]

    def members(self, cycle: int) -> list[int]:
        return [int(node) for node in np.flatnonzero(self.working.nodes[INSIDE] == cycle)]

    @cached_property
    def _words(self) -> list[list[int]]:
        words = [[word] for word in range(len(self.scores) + 1)]
        for cycle in (event for event in self.working.events() if event > 0):
            words.append(sorted(word for member in self.members(cycle) for word in words[member]))
        return words

    def words_in(self, node: int) -> list[int]:
        return self._words[node]

    def word_entered(self, node: int, head: int) -> int:
        """The word at which the best arc from a head enters a node."""
        while node > len(self.scores):
            node = int(self.working.through[node, head])
        return node

    def stage(self, index: int) -> Stage:
        nodes, incoming = self.working.nodes, self.working.incoming
        heads: dict[int, int] = {}
        outermost = set(range(1, len(self.scores) + 1))
        for step in self.steps[: index + 1]:
            node = step.node
            if step.phase == "heads":
                heads[node] = int(incoming[node].argmax())
            elif step.phase == "root":
                heads[node] = int(nodes[RIVAL, node])
            elif step.phase in ("contract", "expand"):
                outermost ^= {node, *self.members(node)}
                if step.phase == "expand":
                    heads.update((member, int(nodes[FINAL, member])) for member in self.members(node))
        groups = [0] * (len(self.scores) + 1)
        for node in outermost:
            for word in self.words_in(node):
                groups[word] = node
        return Stage({node: head for node, head in heads.items() if node in outermost}, groups)

    def step_reaching(self, position: int) -> int:
        return min(position, len(self) - 1)

    def step_deciding(self, position: int) -> int:
        about = (
            index
            for index in range(len(self) - 2, -1, -1)
            if position + 1 in self.words_in(self.steps[index].node)
        )
        return next(about, len(self) - 1)

    def figures(self) -> dict[str, Any]:
        return {"contractions": sum(event > 0 for event in self.working.events())}


def mst(scores: ArcScores, settings: Settings, record: bool) -> MstRun:
    if settings.projective:
        raise DecodelabError("The decoder mst lets arcs cross. With --projective, choose --decoder eisner.")
    working = Working.of(scores.arcs, settings.multi_root)
    if working is None:
        raise no_tree(scores, settings.multi_root)
    heads = working.heads[None]
    if settings.k > 1:
        limits.TREE_DETOURS.check(len(scores) * settings.k, "The search for the k best trees", "Lower --k.")
        heads = ranked_spanning(scores.arcs, working, settings.multi_root, settings.k)
    work = len(scores) * (len(scores) + int(np.count_nonzero(working.nodes[INSIDE])))
    return MstRun(scores, settings, ranked_results(scores.arcs, heads), work, working)


MstRun.source = (
    contraction.choose_head,
    contraction.on_cycle,
    contraction.contract,
    contraction.surplus_root,
    contraction.expand,
)
