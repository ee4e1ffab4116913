"""The loops of Chu-Liu-Edmonds (Chu and Liu, 1965; Edmonds, 1967), in O(words²).

A *node* is the root (0), a word (1 to n) or a contracted cycle (from n + 1). An arc always leaves a real
word, so a contraction merges rows and never columns. One root is enforced as Gabow and Tarjan (1984) do.
"""

import math

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.kernel import helper, kernel

# The rows of the table of nodes.
HEAD = 0  # The word, or the root, that the node has chosen.
RIVAL = 1  # Its best head other than the root; 0 if it has none.
INSIDE = 2  # The cycle that it was contracted into, or 0.
GROUP = 3  # For a word, the outermost node that holds it.
FINAL = 4  # Its head once the cycles around it are expanded.
EVENTS = 5  # In order: each cycle that was made, and, negated, each node that gave up the root.


@helper(forceinline=True)
def choose_head(incoming: Floats, nodes: Ints, node: int, length: int) -> bool:
    """False if no arc enters the node. Of equal heads the lower wins."""
    # Heads: a word, or a contracted cycle, takes the best arc that enters it.
    rival, top = 0, FORBIDDEN
    for head in range(1, length + 1):
        if incoming[node, head] > top:
            rival, top = head, incoming[node, head]
    nodes[RIVAL, node] = rival
    nodes[HEAD, node] = 0 if incoming[node, 0] >= top else rival

    return bool(rival or incoming[node, 0] > FORBIDDEN)


@helper(forceinline=True)
def on_cycle(nodes: Ints, node: int, length: int) -> bool:
    # Cycle: follow the heads upwards, and see if they lead back here and not to the root.
    above = node
    for _ in range(length):
        above = nodes[GROUP, nodes[HEAD, above]]
        if above == node or not above:
            break

    return above == node


@helper(forceinline=True)
def contract(incoming: Floats, through: Ints, nodes: Ints, member: int, cycle: int, length: int) -> None:
    # Contract: an arc into the cycle is worth its score less that of the cycle's arc that it replaces.
    for head in range(length + 1):
        incoming[cycle, head] = FORBIDDEN
    while not nodes[INSIDE, member]:
        nodes[INSIDE, member] = cycle
        replaced = incoming[member, nodes[HEAD, member]]
        for head in range(length + 1):
            adjusted = incoming[member, head] - replaced
            better = adjusted > incoming[cycle, head]
            incoming[cycle, head] = adjusted if better else incoming[cycle, head]
            through[cycle, head] = member if better else through[cycle, head]
        member = nodes[GROUP, nodes[HEAD, member]]
    for word in range(1, length + 1):
        if nodes[INSIDE, nodes[GROUP, word]]:
            nodes[GROUP, word], incoming[cycle, word] = cycle, FORBIDDEN


@helper(forceinline=True)
def surplus_root(incoming: Floats, nodes: Ints, count: int) -> int:
    """The node that must give up the root: 0 if only one has it, and -1 if none can."""
    # Root: of the nodes on the root, the one that loses least moves to its best other head.
    roots, mover, least = 0, -1, math.inf
    for node in range(1, count):
        if not nodes[INSIDE, node] and not nodes[HEAD, node]:
            roots += 1
            loss = incoming[node, 0] - incoming[node, nodes[RIVAL, node]]
            if nodes[RIVAL, node] and loss <= least:
                mover, least = node, loss

    return mover if roots > 1 else 0


@helper(forceinline=True)
def expand(through: Ints, nodes: Ints, count: int) -> None:
    # Expand: the arc that enters a cycle replaces one member's head. The others keep theirs.
    for node in range(count - 1, 0, -1):
        cycle = nodes[INSIDE, node]
        entered_here = cycle and through[cycle, nodes[FINAL, cycle]] == node
        nodes[FINAL, node] = nodes[FINAL, cycle] if entered_here else nodes[HEAD, node]


@helper()
def find_tree(
    arcs: Floats, length: int, multi_root: bool, incoming: Floats, through: Ints, nodes: Ints
) -> bool:
    """Leave the heads in `nodes[FINAL]`. False if there is no tree."""
    for word in range(1, length + 1):
        for head in range(length + 1):
            incoming[word, head] = arcs[head, word]
        incoming[word, word], nodes[GROUP, word] = FORBIDDEN, word
        if not choose_head(incoming, nodes, word, length):
            return False
    count, checked, events = length + 1, 0, 0
    while True:
        if checked + 1 < count:
            node = checked = checked + 1
        else:
            node = 0 if multi_root else surplus_root(incoming, nodes, count)
            if node <= 0:
                break
            nodes[HEAD, node], nodes[EVENTS, events] = nodes[RIVAL, node], -node
            events += 1
        if not nodes[INSIDE, node] and on_cycle(nodes, node, length):
            contract(incoming, through, nodes, node, count, length)
            if not choose_head(incoming, nodes, count, length):
                return False
            nodes[EVENTS, events] = count
            count, events = count + 1, events + 1
    expand(through, nodes, count)
    return node == 0


@kernel(lambda arcs, lengths, *_: 5.0 * (lengths @ lengths))
def best_spanning(arcs: Floats, lengths: Ints, multi_root: bool) -> tuple[Ints, Floats, Ints, Ints]:
    """[sentence, word] heads, starting with -1 where there is no tree; and the last sentence's working.

    `incoming[node, head]` is the score of the best arc from a word into a node, `through[cycle, head]` is
    the member that this arc enters, and `nodes` has the rows named above.
    """
    size = arcs.shape[1]
    heads = np.zeros((len(arcs), size - 1), dtype=np.int64)
    incoming, through = np.empty((2 * size, size)), np.empty((2 * size, size), dtype=np.int32)
    nodes = np.zeros((EVENTS + 1, 0), dtype=np.int64)
    for sentence in range(len(arcs)):
        length = lengths[sentence]
        nodes = np.zeros((EVENTS + 1, 3 * length + 1), dtype=np.int64)
        if find_tree(arcs[sentence], length, multi_root, incoming, through, nodes):
            for word in range(length):
                heads[sentence, word] = nodes[FINAL, word + 1]
        else:
            heads[sentence, 0] = -1
    return heads, incoming, through, nodes
