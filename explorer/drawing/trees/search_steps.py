"""What one step of greedy, beam, A* or exhaustive search means for a tree."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.core.arrays import FORBIDDEN
from engine.core.run import Run
from engine.core.scores import Output
from engine.inference.search.astar import AStarRun, SearchNode
from engine.inference.search.beam_run import BeamRun, Status
from engine.inference.search.exhaustive import ExhaustiveRun
from engine.inference.search.greedy import WalkRun
from engine.inference.tree.shape import find_cycles
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import plural
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.ranking import Rival, RivalBars
from explorer.drawing.trees.sentence import ParsedSentence, arcs_of

MOST_RIVALS = 3
_LISTED = 6
_CYCLE, _SECOND_ROOT = "would close a cycle", "would make a second root"
_IN_BRIEF = {_CYCLE: "cycle", _SECOND_ROOT: "2nd root"}


class PartialTree(NamedTuple):
    """What one step of a search shows and says."""

    headline: str
    sentence: str
    heads: Output
    word: int
    """The one that is being decided, or 0."""
    ranking: RivalBars | None = None
    rivals: Sequence[Arc] = ()


class _Entry(NamedTuple):
    """A hypothesis in a ranking."""

    heads: Output
    score: float
    note: str = ""
    style: str = "dim"


def partial_tree(parse: ParsedSentence, run: Run, index: int, arcs_named: int = 2) -> PartialTree:
    """A row of its ranking names a hypothesis by up to `arcs_named` of its arcs."""
    if isinstance(run, WalkRun):
        return _of_greedy(parse, run, index)
    if isinstance(run, BeamRun):
        return _of_beam(parse, run, index, arcs_named)
    if isinstance(run, AStarRun):
        return _of_astar(parse, run, index, arcs_named)
    assert isinstance(run, ExhaustiveRun)
    return _of_exhaustive(parse, run, index, arcs_named)


def objection(parse: ParsedSentence, heads: Output) -> str:
    """Why the last of some heads is not allowed."""
    if find_cycles([*heads, *[0] * (len(parse.scores) - len(heads))]):
        return _CYCLE
    if not heads[-1] and heads.count(0) > 1 and not parse.settings.multi_root:
        return _SECOND_ROOT
    return "would leave no way to finish the tree"


def _rows(parse: ParsedSentence, entries: Sequence[_Entry], arcs_named: int) -> list[Rival]:
    """Each hypothesis is named by its newest arc, after those on which the hypotheses disagree."""
    longest = max(len(entry.heads) for entry in entries)
    disputed = [
        at for at in range(longest) if len({one.heads[at] for one in entries if at < len(one.heads)}) > 1
    ]
    rows, shares = [], parse.shares([entry.score for entry in entries])
    for rank, ((heads, score, note, style), share) in enumerate(zip(entries, shares, strict=True), 1):
        newest = len(heads) - 1
        earlier = [at for at in disputed if at < newest]
        # Where there is not room for all, those that set it apart from the leader tell most.
        earlier.sort(key=lambda at: heads[at : at + 1] == entries[0].heads[at : at + 1])
        named = [*sorted(earlier[: arcs_named - 1]), newest]
        arrows = ", ".join(parse.arrow(heads[at], at + 1) for at in named)
        label = f"{rank}. {arrows}{', …' if len(named) < len(heads) else ''}"
        rows.append(Rival(label, share, parse.figure(score), note, style, HypothesisAt(heads)))
    return rows


def _of_greedy(parse: ParsedSentence, run: WalkRun, index: int) -> PartialTree:
    step = run.step(index)
    word, taken, has_chosen = step.position + 1, step.pick.action, step.phase == "choose"
    name, wanted = parse.quoted(word), parse.rivals(word, 1)[0]
    heads = list(dict.fromkeys([*parse.rivals(word, MOST_RIVALS), taken]))
    rows, rivals = [], []
    for head, row in zip(heads, parse.head_rows(word, heads), strict=True):
        if step.options[head] == FORBIDDEN:
            why = objection(parse, (*step.prefix, head))
            rows.append(row._replace(note=f"✗ {why}", style="bad"))
            barred = parse.scored(head, word, "bad", "✗ ")
            reasons = [f"{barred.labels[0]} {reason}" for reason in (why, _IN_BRIEF.get(why, "no tree"))]
            rivals.append(barred._replace(labels=[*reasons, *barred.labels]))
        elif has_chosen and head == taken:
            rows.append(row._replace(note="✓ taken", style="current"))
        else:
            rows.append(row._replace(style="dim" if has_chosen else "accent"))
            rivals.append(parse.scored(head, word, rows[-1].style))
    ranking = RivalBars(f"the best heads for {name}", rows)
    if has_chosen:
        sentence = (
            f"{name} takes {parse.quoted(taken)} ({parse.figure(parse.score(taken, word))}), its best head "
            "that still allows a tree. Greedy search never goes back on a choice."
        )
        if step.options[wanted] == FORBIDDEN:
            sentence = (
                f"{parse.quoted(wanted)} {objection(parse, (*step.prefix, wanted))}, "
                f"so {name} takes its best "
                f"head that is allowed, {parse.quoted(taken)}. Greedy search never goes back on a choice."
            )
        headline = f"Left to right, the best head allowed: {name} takes {parse.quoted(taken)}"
        return PartialTree(headline, sentence, (*step.prefix, taken), word, ranking, rivals)
    sentence = f"The heads that {name} could take are under the words. Only those that allow a tree count."
    if step.options[wanted] == FORBIDDEN:
        sentence = (
            f"{name} would like {parse.quoted(wanted)} as its head, "
            f"but after the earlier choices that {objection(parse, (*step.prefix, wanted))}."
        )
    return PartialTree(
        f"Left to right: which head can {name} take?", sentence, step.prefix, word, ranking, rivals
    )


_FATES = {
    Status.KEPT: ("✓ kept", "good"),
    Status.FINISHED: ("✓ finished", "good"),
    Status.PRUNED: ("✗ dropped", "dim"),
    Status.MERGED: ("✗ merged", "dim"),
}


def _of_beam(parse: ParsedSentence, run: BeamRun, index: int, arcs_named: int) -> PartialTree:
    step = run.step(index)
    if step.phase == "finish":
        sentence = (
            "Every word has a head, and the best tree left in the beam wins. "
            f"{parse.total_sentence(run.best.score)}"
        )
        return PartialTree("The best tree left in the beam", sentence, run.best.output, 0)
    this_round, word = run.rounds[step.round], step.position + 1
    name, kept = parse.quoted(word), len(this_round.survivors())
    ranked = sorted(this_round.candidates, key=lambda one: -one.score)[: max(_LISTED, kept + 1)]
    candidates = plural(this_round.size, "partial tree")
    if step.phase == "prune":
        entries = [_Entry(one.output, one.score, *_FATES[one.status]) for one in ranked]
        headline = f"The beam keeps the best {kept} of {candidates}, up to {name}"
        sentence = f"Only the best {kept} go on. A partial tree that is dropped never comes back."
    else:
        entries = [_Entry(one.output, one.score, style="accent") for one in ranked]
        headline = f"Each partial tree in the beam tries every head for {name}"
        sentence = (
            f"Giving {name} each head that is allowed makes {candidates}. "
            "They are ranked by their arcs so far."
        )
        if step.phase == "merge":
            headline = "Of partial trees with the same future, only the best goes on"
            sentence = f"Merging removes {this_round.merged:,} of the {candidates}."
    cut = kept if step.phase == "prune" and kept < len(entries) else 0
    title = "the partial trees, best first"
    ranking = RivalBars(
        title, _rows(parse, entries, arcs_named), cut, is_essential=True, total=this_round.size, cut=cut
    )
    return PartialTree(headline, sentence, ranked[0].output, word, ranking)


def _promise(parse: ParsedSentence, node: SearchNode) -> str:
    rest = parse.figure(node.priority - node.score)
    return f"{parse.figure(node.score)} so far {parse.operator} at most {rest} to come"


def promise_panel(parse: ParsedSentence, node: SearchNode) -> Panel:
    """The two terms of a partial tree's place in the queue."""
    arcs = [parse.score(*arc) for arc in arcs_of(node.output)]
    total = parse.figure(node.score)
    so_far = f"{parse.sum_text(arcs)} {parse.equals} {total}" if 1 < len(arcs) <= _LISTED else total
    rest = parse.figure(node.priority - node.score)
    lines = [
        f"so far: its arcs, {so_far}",
        f"to come: at most {rest}, a hopeful estimate for the words with no head yet",
    ]
    return Panel(f"why the first tree could reach {parse.figure(node.priority)}", list(map(Part, lines)))


def _of_astar(parse: ParsedSentence, run: AStarRun, index: int, arcs_named: int) -> PartialTree:
    step = run.step(index)
    nodes, waiting = run.frontier(max(0, index - 1), _LISTED)
    if node := step.node:
        nodes = [node, *(one for one in nodes if one.output != node.output)][:_LISTED]
    entries = [_Entry(one.output, one.priority, "waits in the queue", "accent") for one in nodes]
    if node:
        entries[0] = entries[0]._replace(note="taken from the queue", style="current")
    title = "the queue, by the most that each could reach"
    rows = [
        row._replace(working=_promise(parse, one))
        for row, one in zip(_rows(parse, entries, arcs_named), nodes, strict=True)
    ]
    ranking = RivalBars(title, rows, is_essential=True, total=waiting)
    if node is None:
        sentence = (
            f"A* starts a queue with each head that {parse.quoted(1)} could take, the most promising first."
        )
        return PartialTree(
            "Which tree is best? A* always extends the most promising", sentence, (), 1, ranking
        )
    word = len(node.output)
    headline = "A* takes the most promising partial tree from its queue"
    if step.phase == "finish":
        headline = "The most promising in the queue is a whole tree"
        sentence = f"{parse.total_sentence(node.score)} Nothing that still waits could reach more."
    elif step.phase == "merge":
        sentence = "A better partial tree with the same future was taken before, so this one is dropped."
    else:
        sentence = (
            f"It could reach {parse.figure(node.priority)}, and nothing in the queue could reach more. "
            f"Next it grows by each head for {parse.quoted(word + 1)}, and those trees join the queue."
        )
    return PartialTree(headline, sentence, node.output, word, ranking)


def _of_exhaustive(parse: ParsedSentence, run: ExhaustiveRun, index: int, arcs_named: int) -> PartialTree:
    count = len(run) - 1
    if index == count:
        sentence = (
            "Every tree has been scored, so this one is surely the best. "
            f"{parse.total_sentence(run.best.score)}"
        )
        return PartialTree(f"The best of all {plural(count, 'tree')}", sentence, run.best.output, 0)
    step = run.step(index)
    tried = _Entry(*step.tried, "◀ this tree", "current")
    entries, verdict = [tried], "As the first, it is the best so far."
    if index:
        entries = sorted([_Entry(*step.leader, "best before", "good"), tried], key=lambda one: -one.score)
        verdict = "It is the new best." if entries[0] is tried else "The best so far stays ahead."
    ranking = RivalBars("against the best so far", _rows(parse, entries, arcs_named), is_essential=True)
    headline = f"Score every tree in turn: number {index + 1:,} of {count:,}"
    return PartialTree(headline, f"{parse.total_sentence(tried.score)} {verdict}", tried.heads, 0, ranking)
