"""What is said of two answers: the verdict, "why not this?", and the check of a user's decoder."""

import math
from collections.abc import Callable

from engine.analysis.faults import audit
from engine.analysis.judging import beats, best_result, same_answer, search_score
from engine.analysis.verdict import Blame, Verdict
from engine.core.arc_scores import ArcScores
from engine.core.case import Case
from engine.core.class_scores import ClassScores
from engine.core.errors import DecodelabError
from engine.core.factor_graph import FactorGraph
from engine.core.run import Run, first_difference
from engine.core.scores import Constraint, Output
from engine.core.settings import Settings
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.analysis.class_lanes import ClassLanes
from explorer.drawing.analysis.contrast import ContrastStory, Side
from explorer.drawing.analysis.explain import (
    answerer,
    shown_gap,
)
from explorer.drawing.analysis.figure_lanes import FigureLanes
from explorer.drawing.analysis.grounds import decision_text
from explorer.drawing.analysis.one_node import NodeAmongNeighbours, node_grounds
from explorer.drawing.graphs.answer_states import AnswerStates
from explorer.drawing.graphs.layout import MOST_CARDS, layout_of
from explorer.drawing.primitives.text import clip, gap_text, plural

_SPELT_OUT = {"bp": "belief propagation"}


def verdict_story(
    case: Case, run: Run, verdict: Verdict, decoder: str, main_view: str, probabilities: bool
) -> ContrastStory:
    is_searched, decoder = answerer(decoder) == decoder, _SPELT_OUT.get(decoder, answerer(decoder))
    found = Side(decoder, run.best.output, verdict.found_score)
    wanted = None if case.gold is None else Side("right", case.gold, verdict.gold_score)
    gap = abs(shown_gap(verdict.gold_score, verdict.found_score, probabilities))
    on_enter = (
        None if wanted is None or verdict.blame == Blame.NONE else {"view": main_view, "step": verdict.step}
    )
    if verdict.blame == Blame.NONE:
        headline, style, advice = (
            f"✓ Right: {decoder} found the right answer",
            "good",
            "Nothing: it is right.",
        )
        sentence = f"The model ranks the right answer high enough, and {decoder} found it."
        if not is_searched:
            sentence = "The model gives the right answer its highest score."
        if rival := _runner_up(case, found.output):
            lead = gap_text(shown_gap(found.score, rival.score, probabilities), probabilities)
            headline = f'✓ Right: the model chose "{clip(case.scores.output_text(found.output), 40)}"'
            sentence = f"It scores {lead} more than the next best, {case.scores.output_text(rival.output)}."
            return ContrastStory(
                case, headline, style, sentence, found, rival, probabilities, advice=advice, marks_wrong=False
            )
    elif verdict.blame == Blame.OUT_OF_REACH:
        headline, style = "∅ Out of reach: the right answer was never among the options", "pinned"
        wanted = wanted and wanted._replace(name="nearest" if case.unreachable else wanted.name)
        sentence = f"{verdict.reason} So no search here could find the right answer."
        advice = "Neither better weights nor a wider search can give this answer: the space must change."
    elif verdict.blame == Blame.MODEL:
        scored = f"scores {gap_text(gap, probabilities)} less than" if gap > 1e-9 else "ties with"
        advice = "Better weights or features; no search can mend this. Press t to take one learning step."
        sentence = f"The right answer {scored} what {decoder} found, so the search did its job."
        if not is_searched:
            sentence = f"The right answer {scored} the one that the model chose."
        fault = "prefer a wrong answer" if gap > 1e-9 else "cannot tell right from wrong"
        headline, style = f"✗ Model error: the scores {fault}", "bad"
        if isinstance(case.scores, ArcScores) and wanted and gap > 1e-9:
            headline = f"✗ Model error: {_misreading(case.scores, found.output, wanted.output)}"
    else:
        lead = (
            f"scores {gap_text(gap, probabilities)} more"
            if math.isfinite(gap)
            else "is valid and the one found is not"
        )
        sentence = (
            f"The right answer {lead}, but {decoder} lost it at {case.scores.place(verdict.position)}, "
            f"in step {verdict.step + 1} of its search."
        )
        if verdict.smallest_beam:
            advice = f"The smallest beam that keeps it is {verdict.smallest_beam}."
        else:
            advice = f"No beam up to {verdict.widest_tried} keeps it."
        if verdict.outscored:
            advice += " A third answer scores higher still, so the model is wrong too."
        headline, style = f"✗ Search error: the right answer scores more, but {decoder} missed it", "bad"
    return ContrastStory(case, headline, style, sentence, found, wanted, probabilities, on_enter, advice)


def _misreading(scores: ArcScores, found: Output, right: Output) -> str:
    """A wrong tree's main mistake."""
    names = [f'"{clip(name, 12)}"' for name in scores.names]
    if 0 in found and 0 in right and found.index(0) != right.index(0):
        return f"it takes {names[found.index(0) + 1]} as the main word, not {names[right.index(0) + 1]}"
    at = first_difference(found, right)
    return f"it hangs {names[at + 1]} from {names[found[at]]}, not from {names[right[at]]}"


def _runner_up(case: Case, found: Output) -> Side | None:
    """For one item that was classified rightly, the class that came closest."""
    scores = case.scores
    if not isinstance(scores, ClassScores) or len(scores) != 1:
        return None
    row = enumerate(scores.row(0).tolist())
    others = [Side("next best", (choice,), score) for choice, score in row if (choice,) != found]
    return max((one for one in others if math.isfinite(one.score)), key=lambda one: one.score, default=None)


def why_not_story(
    free: Case,
    bound: Case,
    unconstrained: Run,
    constrained: Run,
    probabilities: bool,
    figure_of: Callable[[], AnswerFigure | None],
) -> ContrastStory:
    """`bound` is the `free` case with the user's pins and bans. `figure_of` gives the lab's for both runs."""
    scores, settings = free.scores, constrained.settings
    one, other = unconstrained.best.output, constrained.best.output
    found = Side("the model", one, search_score(scores, one, settings))
    wanted = Side("yours", other, search_score(scores, other, settings))
    changed = plural(sum(a != b for a, b in zip(one, other, strict=False)), scores.position_noun)
    if not scores.has_fixed_length:
        changed = "how the text goes on"
    gap = gap_text(abs(shown_gap(found.score, wanted.score, probabilities)), probabilities)
    outcome, advice, keys = "scores the same", "", ""
    if beats(wanted.score, found.score):
        outcome = f"scores {gap} more"
    elif beats(found.score, wanted.score):
        outcome, keys = f"scores {gap} less", " Press w for the reasons, t to teach it, u to undo."
        advice = "Weights that favour yours. Press t to take one learning step, or u to undo."
    sentence = f"Obeying you changes {changed} and {outcome}"
    sentence += ": the search had missed it." if beats(wanted.score, found.score) else "."
    if same_answer(scores, one, other):
        sentence = "The decoder's own answer already obeys your pins and bans, so they cost nothing."
    pins = [wish.position for wish in bound.constraints if wish.pinned and wish.position < len(other)]
    bans = [at for at, choice, pinned in bound.constraints if not pinned and one[at : at + 1] == (choice,)]
    headline = f"With your pins and bans, the best answer {outcome}"
    if len(bound.constraints) == 1:
        position, choice, pinned = bound.constraints[0]
        wish = clip(decision_text(scores, position, choice), 40)
        headline = f"You {'forced' if pinned else 'banned'} {wish}: that {outcome}"
    story = ContrastStory(
        free,
        headline,
        "pinned",
        sentence,
        found,
        wanted,
        probabilities,
        advice=advice,
        pins=pins,
        bans=bans,
        keys=keys,
    )
    is_graph = isinstance(scores, FactorGraph) and not layout_of(scores).is_grid
    if is_graph and isinstance(figure := figure_of(), AnswerStates):
        _show_on_graph(story, figure, bound.constraints[0])
    return story


def _show_on_graph(story: ContrastStory, figure: AnswerStates, wish: Constraint) -> None:
    """A small graph is drawn whole, and a large one as what bears on the variable in question."""
    context, outputs, variable = figure.context, figure.outputs, wish.position
    story.sentence += f" {figure.setting}".rstrip()
    if len(context.graph) <= MOST_CARDS:
        story.shaped = FigureLanes(figure, variable)
    elif story.differing and math.isfinite(story.found.score + story.sides[-1].score):
        about, state = context.introduction, clip(context.state(variable, wish.choice), 12)
        told = f'the {about.state_noun} "{state}" for {f"{about.noun} {context.name(variable)}".strip()}'
        story.headline = story.headline.replace(decision_text(context.graph, variable, wish.choice), told)
        story.shaped = ClassLanes(story.case, context.graph, outputs)
        story.passage = NodeAmongNeighbours(context, outputs[0], outputs[1], variable)
        story.grounds = node_grounds(context, outputs[0], outputs[1], variable)


def predicted_story(case: Case, settings: Settings, probabilities: bool) -> ContrastStory:
    checked, best = audit(case, settings), best_result(case.scores, settings)
    if checked is None or best is None or case.predicted is None:
        raise DecodelabError(
            "The best answer to these scores is too costly to find, so yours cannot be checked."
        )
    found = Side("yours", case.predicted, search_score(case.scores, case.predicted, settings))
    if checked.is_best:
        headline, style = "✓ Your decoder found the best", "good"
        sentence = "No answer scores more than your decoder's."
    else:
        headline, style = "✗ Your decoder missed the best", "bad"
        if checked.invalid:
            sentence = f"Your decoder's answer is not allowed. {checked.invalid} "
        else:
            gap = gap_text(shown_gap(best.score, found.score, probabilities), probabilities)
            sentence = f"Your decoder's answer scores {gap} less than the best. "
        if checked.faults:
            sentence += f"A decoder with {' or '.join(checked.faults)} gives exactly this answer."
        else:
            sentence += "It was checked against the usual bugs, and matches none."
    advice = (
        ""
        if checked.is_best
        else "Compare your decoder's scores with these, at the first place where they part."
    )
    wanted = Side("the best", *best)
    return ContrastStory(
        case, headline, style, sentence, found, wanted, probabilities, advice=advice, is_audit=True
    )
