"""What is said about a round of belief propagation: its headline and its caption."""

import numpy as np

from engine.core.arrays import softmax
from explorer.drawing.graphs.belief_rounds import VISIBLE, BeliefRounds
from explorer.drawing.primitives.plot import compact
from explorer.drawing.primitives.text import plural

_MOST_NAMED, _MOST_WEIGHED = 4, 40
_CAPTION_LENGTH = 145


def rounds_text(story: BeliefRounds, index: int) -> str:
    first = story.before(index) + 1
    return f"Rounds {first} to {index}" if first < index else f"Round {index}"


def headline(story: BeliefRounds, index: int) -> str:
    context = story.context
    if not index:
        return context.introduction.question
    if index == len(story) - 1:
        verdict = "have settled" if story.run.converged else "still swing"
        return f"After {plural(index, 'round')} the beliefs {verdict}"
    variable = story.focus(index)
    state = story.told_state(variable, index)
    before, now = (story.at(one).beliefs[variable, state] for one in (story.before(index), index))
    name, ending = context.full_name(variable), f"{now:.0%} {context.state(variable, state)}"
    if story.passes_over(index):
        return f"Round {index}: {name} stays near {ending}"
    return f"{rounds_text(story, index)}: messages take {name} from {before:.0%} to {ending}"


def caption(story: BeliefRounds, index: int) -> str:
    if not index:
        return _opening(story)
    if index == len(story) - 1:
        return _ending(story)
    if story.unclamped is not None and (reached := _reached(story, index)) > _reached(story, index - 1):
        return (
            f"Round {index}: news of the clamp travels one factor a round. It has moved the beliefs of "
            f"{plural(reached, 'variable')}, counting its own."
        )
    if story.passes_over(index):
        change = compact(float(f"{story.run.rounds[index - 1].residual:.2g}"))
        return f"Round {index}: the beliefs are settling. The largest change in a message is {change}."
    pulls = _pulls(story, story.focus(index), index)
    with_setting = f"{story.context.introduction.setting} {pulls}".strip()
    return with_setting if len(with_setting) <= _CAPTION_LENGTH else pulls


def _pulls(story: BeliefRounds, variable: int, index: int) -> str:
    """Whose messages favour the state that the step is about, and whose are against it."""
    context, state = story.context, story.told_state(variable, index)
    name, wanted = context.name(variable), context.state(variable, state)
    if (degree := context.incidence.degrees[variable]) > _MOST_WEIGHED:
        return f"{name}'s belief is its own evidence times {degree:,} messages."
    towards, away = [], []
    for link in context.incidence.edges(variable):
        says = softmax(story.at(index).messages.message(link))
        if (lead := says[state] - says.mean()) >= story.least_pull:
            towards.append(context.senders(link))
        elif lead <= -story.least_pull:
            away.append(context.senders(link))
    if towards:
        against = f", and {_who_pull(away)} away" if away else ""
        return f"{_who_pull(towards)} {name} towards {wanted}{against}."
    return f"{_who_pull(away)} {name} away from {wanted}." if away else f"No message moves {name} yet."


def _who_pull(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        return f"{len(names)} messages pull"
    return f"{', '.join(names[:-1])} and {names[-1]} pull" if len(names) > 1 else f"{names[0]} pulls"


def _opening(story: BeliefRounds) -> str:
    context, given = story.context, ""
    if fixed := sum(context.clamped):
        given = f" {fixed} in [brackets] {'is' if fixed == 1 else 'are'} {context.clamped_as}."
    if setting := context.introduction.setting:
        return f"{setting} No message has been sent yet.{given}"
    return f"No message has been sent yet, so each variable believes only its own evidence.{given}"


def _reached(story: BeliefRounds, index: int) -> int:
    return int((np.abs(story.effects(index)).max(axis=1) >= VISIBLE).sum())


def _ending(story: BeliefRounds) -> str:
    if not story.run.converged:
        return story.run.remarks()[0].replace("--", "")
    settled = f"Converged: after {plural(len(story.run.rounds), 'round')} no message changes."
    if story.accuracies:
        first, last = story.accuracies[0], story.accuracies[-1]
        return f"{settled} The messages took accuracy from {first:.1%} to {last:.1%}."
    if story.context.incidence.has_loop:
        return f"{settled} The graph has a loop, where evidence can count twice, so BP may be off."
    return f"{settled} The graph has no loop, so BP's answer is exact."
