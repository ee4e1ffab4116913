"""Ever wider beams on one prompt: how long each one's text is, and what a length penalty changes."""

from dataclasses import replace
from typing import Any

from engine.analysis.beam_widths import WidthOutcome
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from explorer.drawing.generation.prose import token_name
from explorer.drawing.generation.tiles import is_roomy
from explorer.drawing.generation.widths_picture import CostedText, Scoreboard, draw_contest, power_of
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip_start, number, plural, score_text
from explorer.drawing.story import Story

_COSTS = "Each token has a cost: the less likely it is, the taller its column."


def _beam(one: WidthOutcome) -> str:
    return f"beam of {one.widths[0]}"


def _widths(one: WidthOutcome) -> str:
    first, last = one.widths[0], one.widths[-1]
    return f"width {first}" if first == last else f"width {first}–{last}"


class WidthsStory(Story):
    """A step for each different text, first on raw scores and then with the penalty."""

    legend = "cost: -log probability · the cheaper text wins"
    has_brief_inspector = True
    least_inspector_rows = 0

    def __init__(self, text: TextScores, settings: Settings, outcomes: list[WidthOutcome]) -> None:
        self.text, self.settings, self.outcomes = text, settings, outcomes
        self.raw = [one for one in outcomes if not one.penalty]

    def __len__(self) -> int:
        return len(self.outcomes)

    def draw(self, canvas: Canvas, index: int) -> None:
        one, penalty = self.outcomes[index], self.outcomes[-1].penalty
        prompt = clip_start(self.text.prompt, canvas.width - 50)
        headline = f'Does a wider beam write a better text after "{prompt}"?'
        if one.penalty:
            headline = f'What does a length penalty change after "{prompt}"?'
        canvas.put_centred(0, canvas.width, 0, headline, "bold")
        canvas.put_centred(0, canvas.width, 1, _COSTS, "dim")
        waiting = "" if one.penalty else "This comes later."
        division = "per token" if penalty == 1 else f"÷ tokens{power_of(penalty)}"
        boards = [
            Scoreboard("No penalty: total cost", 0, not one.penalty),
            Scoreboard(f"Length penalty: cost {division}", penalty, bool(one.penalty), waiting),
        ]
        draw_contest(canvas, self.text, self._contenders(one), boards, 3 if is_roomy(canvas) else 2)

    def _contenders(self, one: WidthOutcome) -> list[CostedText]:
        """The narrowest beam's text against a wider one's; then one with the penalty against one without."""
        outcomes = [self.raw[0], one]
        if one.penalty:
            rivals = (
                other for other in (self._without_penalty(one), *self.raw) if other.output != one.output
            )
            outcomes = [one, next(rivals, one)]
        first, second = (len(each.output) for each in outcomes)
        names = ["long", "short"] if first > second else ["short", "long"]
        if first == second:
            names = ["one", "other"]
        if outcomes[0] is outcomes[1]:
            outcomes, names = [one], ["its"]
        return [
            CostedText(each, name, plural(len(each.output), "token") if one.penalty else _beam(each))
            for each, name in zip(outcomes, names, strict=True)
        ]

    def _without_penalty(self, one: WidthOutcome) -> WidthOutcome:
        return next(other for other in self.raw if one.widths[-1] in other.widths)

    def _rival(self, one: WidthOutcome) -> WidthOutcome:
        """The text that this beam wrote without the penalty, scored with it."""
        before = self._without_penalty(one)
        return before._replace(penalty=one.penalty, score=before.score / len(before.output) ** one.penalty)

    def narrate(self, index: int) -> str:
        one, length = self.outcomes[index], len(self.outcomes[index].output)
        cost = number(-one.score)
        if not index:
            question = "Will a wider beam do better?" if len(self.raw) > 1 else "No wider beam changes it."
            return f"A beam of 1 writes {plural(length, 'token')}, at a cost of {cost}. {question}"
        if one.penalty:
            beam, rival = f"a beam of {one.widths[-1]}", self._rival(one)
            if length > len(rival.output):
                return (
                    f"By total cost, {beam} chose the short text, as fewer tokens cost less. "
                    f"Divided by length, the long text wins: {cost} against {number(-rival.score)}."
                )
            return (
                f"With the penalty, {beam} gives {plural(length, 'token')}. "
                "Costs are now divided by length, so that long and short texts can compete."
            )
        first = self.raw[0]
        likelihood = "a likelier" if one.score > first.score else "a no likelier"
        start = (
            f"Width {one.widths[0]} finds {likelihood} text, costing {cost} against {number(-first.score)}"
        )
        if length >= len(first.output):
            return f"{start}, and no shorter."
        lost = plural(len(first.output) - length, "token")
        return f"{start}, but {lost} shorter. Every token has a cost, so saying less wins."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        one = self.outcomes[index]
        if isinstance(selected, WidthOutcome) and selected in self.outcomes:
            one = selected
        length, total = len(one.output), sum(one.log_probabilities)
        pairs = zip(one.output, one.log_probabilities, strict=True)
        tokens = [Part(token_name(self.text, token), -value) for token, value in pairs]
        chance = score_text(total, as_probability=True)
        cost = f"Its {plural(length, 'token')} cost {number(-total)}, a probability of {chance}."
        parts = [
            Part(cost, details=tokens),
            Part("Enter on a text shows the beam that wrote it.", style="dim"),
        ]
        return Panel(f"the text of {_widths(one)}, length penalty {one.penalty:g}", parts)

    def activate(self, target: Target) -> dict[str, Any] | None:
        if not isinstance(target, WidthOutcome):
            return None
        settings = replace(self.settings, beam=target.widths[0], length_penalty=target.penalty)
        return {"settings": settings, "view": "beam", "step": -1}
