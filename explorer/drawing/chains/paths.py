"""Whole paths on the trellis: one beside its rivals, or all of them at once."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from engine.core.arrays import FORBIDDEN
from engine.core.chain_scores import ChainScores
from engine.core.run import Result, Run
from engine.core.scores import Choice, Output
from explorer.drawing.chains.chain_story import ChainStory
from explorer.drawing.chains.trellis_content import Gauge, LabelNode, TrellisContent, TrellisLink, path_link

TRAIL_STYLES = ("", "dim", "dim")


def every_link(chain: ChainScores, columns: Sequence[Sequence[int]], position: int) -> list[TrellisLink]:
    """All the allowed moves into a word, between the labels that show."""
    moves, pairs = chain.transitions_into(position), product(columns[position - 1], columns[position])
    return [
        TrellisLink(before, label, "faint") for before, label in pairs if moves[before, label] > FORBIDDEN
    ]


def paths_content[SomeRun: Run](
    story: ChainStory[SomeRun],
    headline: str,
    focus: int,
    path: Output,
    best: Output,
    earlier: Sequence[Result] = (),
) -> TrellisContent:
    """A path with its running score, over the best one and the fading trails of `earlier`, newest first."""
    style = "best" if path == best else "current"

    trails = list(zip(earlier, TRAIL_STYLES, strict=False))

    def labels(position: int) -> list[int]:
        needed = [one[position] for one in (path, best, *(tried.output for tried in earlier))]
        return story.kept_labels(position, needed, story.chain.emissions[position])

    running = np.cumsum([story.chain.value(cell) for cell in story.chain.cells(path)])
    totals, best_score = np.append(running[1:-2:2], running[-1]), story.chain.score(best)

    def node(at: Choice) -> LabelNode:
        if path[at.position] == at.choice:
            gauge = Gauge(story.shown(totals[at.position]))
            return LabelNode("●" if path == best else "◆", style, [gauge])
        is_last = at.position == len(best) - 1
        if best[at.position] == at.choice:
            return LabelNode("●", "best", [Gauge(story.shown(best_score))] if is_last else [])
        for tried, look in trails:
            if tried.output[at.position] == at.choice:
                return LabelNode("✗", look, [Gauge(story.shown(tried.score))] if is_last else [])
        return LabelNode(" ", "faint" if earlier else "dim")

    def links(position: int) -> list[TrellisLink]:
        is_shared = path[position - 1 : position + 1] == best[position - 1 : position + 1]
        under = [] if is_shared else path_link(best, position, "best", heavy=False)
        faded = [
            link
            for tried, look in reversed(trails)
            for link in path_link(tried.output, position, look, heavy=False)
        ]
        return [link._replace(solid=True) for link in faded + under] + path_link(path, position, style)

    return TrellisContent(
        headline,
        Choice(focus, path[focus]),
        labels,
        node,
        links,
        story.scale.widest(np.append(totals, [best_score, *(tried.score for tried in earlier)])),
        answer=dict(enumerate(path)),
        answer_style=style,
    )
