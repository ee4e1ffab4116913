"""The geometry of one variable's neighbourhood: a card for each neighbour, whose arrows meet in its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Floats, softmax
from engine.core.scores import Choice
from engine.inference.graph.incidence import FactorEdge
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import FactorAt, VariableAt
from explorer.drawing.graphs.nodes import filled
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Area, Canvas, Target, window
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, plural, width_of, wrap

_NARROWEST_CARD, _WIDEST_CARD, _MOST_CARDS = 15, 38, 7
_MOST_STATES, _TALL = 6, 30


@dataclass
class NeighbourhoodPicture:
    canvas: Canvas
    story: BeliefStory
    centre: int
    index: int

    def __post_init__(self) -> None:
        self.context, height = self.story.context, self.canvas.height
        self.state = self.story.told_state(self.centre, self.index)
        self.size = int(self.story.graph.sizes[self.centre])
        self.is_tall = height >= _TALL
        self.has_captions = height >= 13 and any(self.context.captions[self.centre : self.centre + 1])
        self.thickness = 3 if self.is_tall else 1

    def draw(self) -> None:
        canvas, middle = self.canvas, self.canvas.width // 2
        states = min(self.size, _MOST_STATES if self.is_tall else max(3, canvas.height - 14))
        title_rows = 1 if self.has_captions else 0
        box_height = 2 * states + 3 + 2 * title_rows if self.is_tall else states + 2 + title_rows
        card_height = 3 if canvas.height >= 12 else 1
        if self.has_captions:
            card_height = 5 if self.is_tall else 4
        # From a card down come a stem, the message's words, its bar, another stem, the bus and an arrowhead.
        spare = canvas.height - box_height - card_height - self.thickness - 3
        top = 1 if spare >= 2 else 0
        stem = max(0, min(3, (spare - top + 2) // 3))
        below = max(0, min(3, (spare - top - stem) // 2))
        message_y = top + card_height + stem
        bus_y = message_y + 1 + self.thickness + below
        width = max(30, min(64, canvas.width * 9 // 20))
        box_y = bus_y + (1 if spare < 0 else 2 + below)
        box = Area(middle - width // 2, box_y, width, box_height)
        self._draw_neighbours(Area(0, top, canvas.width, card_height), message_y, bus_y)
        if self.context.incidence.degrees[self.centre]:
            canvas.line([(middle, bus_y), (middle, box.y - 1)], "current", heavy=True)
            canvas.put(middle, box.y - 1, "▼", "current")
            if below > 1:
                canvas.put_centred(0, 2 * middle + 1, bus_y + 1 + below // 2, " × multiply ", "marker")
        self._draw_belief(box, states)
        self._draw_own_evidence(box)
        self._draw_rule(box)

    def _listed(self) -> tuple[list[FactorEdge], int]:
        """The messages that fit, with the selected neighbour's among them, and how many do not."""
        incidence, selected = self.context.incidence, self.canvas.selected
        links = incidence.edges(self.centre)
        room = max(2, min(_MOST_CARDS, (self.canvas.width + 1) // _NARROWEST_CARD))
        if len(links) <= room:
            return links, 0
        targets = ((_factor(one), *map(VariableAt, self._senders(one))) for one in links)
        wanted = next((at for at, some in enumerate(targets) if selected in some), 0) if selected else 0
        first = window(wanted, len(links), room - 1)  # The last card says how many are left out.
        return links[first : first + room - 1], len(links) - room + 1

    def _senders(self, link: FactorEdge) -> list[int]:
        return [one for one in self.context.incidence.scope(link) if one != self.centre]

    def _draw_neighbours(self, row: Area, message_y: int, bus_y: int) -> None:
        canvas, (links, unlisted) = self.canvas, self._listed()
        count = len(links) + (1 if unlisted else 0)
        pitch = min(_WIDEST_CARD, (row.width + 1) // max(1, count))
        width = (pitch - 2) | 1 if pitch < 24 else (pitch - 4) | 1
        for place in range(count):
            x = row.width // 2 + (2 * place + 1 - count) * pitch // 2
            card = Area(x - width // 2, row.y, width, row.height)
            way = [(x, card.y + card.height - 1), (x, bus_y), (row.width // 2, bus_y)]
            canvas.line(way, "current", heavy=True)
            if place == len(links):
                self._draw_card(card, [(f"{unlisted:,} more", None)], "", "dim")
                continue
            self._draw_sender(card, links[place])
            if card.height > 1 and message_y > card.y + card.height:
                canvas.put(x, card.y + card.height - 1, "┰", "current")
            says = softmax(self.story.at(self.index).messages.message(links[place]))
            self._draw_message(says, card.x, message_y, width, _factor(links[place]))

    def _draw_sender(self, card: Area, link: FactorEdge) -> None:
        context, senders = self.context, self._senders(link)
        if len(senders) != 1:
            self._draw_card(card, [(context.name(one), VariableAt(one)) for one in senders], "", "bold")
            return
        (sender,) = senders
        name, caption = context.full_name(sender), context.captions[sender] if self.has_captions else ""
        if context.clamped[sender]:
            name = f"[{name}]"
        self._draw_card(card, [(name, VariableAt(sender))], caption, "bold")

    def _draw_card(self, card: Area, names: Sequence[tuple[str, Target]], caption: str, style: str) -> None:
        """The names are on its upper border if it has a caption, and otherwise inside."""
        canvas, inner = self.canvas, card.width - 2
        if card.height > 1:
            for y, glyphs in enumerate(["╭─╮", *["│ │"] * (card.height - 2), "╰─╯"], card.y):
                canvas.put(card.x, y, glyphs[0] + glyphs[1] * inner + glyphs[2], "dim")
        shown = [f" {clip(name, inner // len(names) - 2)} " for name, _ in names]
        x = card.x + (card.width - width_of("".join(shown))) // 2
        for text, (_, target) in zip(shown, names, strict=True):
            x = canvas.put(x, card.y if caption else card.y + (card.height - 1) // 2, text, style, target)
        lines = wrap(caption, inner) if caption else []
        if len(lines) > 2:
            lines[1:] = [" ".join(lines[1:])]
        for y, line in enumerate(lines, card.y + (card.height - len(lines)) // 2):
            canvas.put_centred(card.x + 1, inner, y, line, "italic")

    def _draw_message(self, says: Floats, x: int, y: int, width: int, target: Target = None) -> None:
        """What it says of the state in question, over one bar that the states share."""
        canvas, share = self.canvas, float(says[self.state])
        words = f"{share:.0%} {self.context.state(self.centre, self.state)}"
        if abs(share - 1 / self.size) < self.story.least_pull and width >= width_of(words) + 12:
            words += ": no opinion"
        canvas.put_centred(x, width, y, words, f"{series(self.state)} bold", target)
        start, total = x, 0.0
        for state in sorted(range(self.size), key=lambda one: one != self.state):
            total += float(says[state])
            if (cells := x + round(total * width) - start) <= 0:
                continue
            style = filled(series(state)) if state == self.state else f"{series(state)} tint{state % 8}"
            name = self.context.listed_state(self.centre, state)
            label = clip(name, cells - 1) if cells > 4 and self.is_tall else self.context.initials[state]
            if name.isdecimal():
                label = name if state == self.state else ""
            for line in range(self.thickness):
                canvas.put(start, y + 1 + line, " " * cells, style)
            canvas.put_centred(start, cells, y + 1 + self.thickness // 2, label, style)
            start += cells

    def _draw_own_evidence(self, box: Area) -> None:
        canvas, y = self.canvas, box.y + box.height // 2
        width = min(_WIDEST_CARD - 5, box.x - 5)
        x = box.x - width - (12 if self.is_tall and box.x > width + 12 else 5)
        top = y - 1 - self.thickness // 2
        canvas.put_centred(x, width, top - 1, "its own text" if self.has_captions else "own evidence", "bold")
        self._draw_message(self.story.at(0).beliefs[self.centre], x, top, width)
        canvas.put(x + width, y, "▶".rjust(box.x - x - width, "━"), "current")

    def _draw_rule(self, box: Area) -> None:
        x, noun = box.x + box.width + (4 if self.is_tall else 2), self.context.introduction.state_noun
        width = min(30, self.canvas.width - x)
        even = f"{1 / self.size:.0%} means no opinion."
        if self.size > 2:
            even = f"With {plural(self.size, noun)}, {even}"
        rule = "The messages are multiplied."
        if self.is_tall:
            rule = f"Each {noun}'s shares are multiplied, and then rescaled to add up to 100%."
        lines = [*wrap(rule, width), "", *wrap(even, width)]
        for y, line in enumerate(lines, box.y + max(0, (box.height - len(lines) + 1) // 2)):
            self.canvas.put(x, y, line, "dim")

    def _draw_belief(self, box: Area, most: int) -> None:
        canvas, context, centre = self.canvas, self.context, self.centre
        beliefs, pitch = self.story.at(self.index).beliefs[centre, : self.size], 2 if self.is_tall else 1
        canvas.box(*box, "current")
        x, width, y = box.x + 2, box.width - 4, box.y + pitch
        canvas.put_centred(x, width, box.y, f" {context.full_name(centre)} ", "marker", VariableAt(centre))
        if self.has_captions:
            canvas.put_centred(x, width, y, context.captions[centre], "italic")
            y += pitch
        selected = canvas.selected
        picked = selected.choice if isinstance(selected, Choice) and selected.position == centre else -1
        ranked = np.argsort(-beliefs, kind="stable").tolist()
        states = sorted(ranked, key=lambda one: one not in (self.state, picked))[:most]
        if self.size <= most:
            states.sort(key=lambda one: (one != self.state, one))
        names = [context.listed_state(centre, state) for state in states]
        labels = min(width // 2, max(map(width_of, names)))
        left = x + 2  # A question puts the numbers of its options before the names.
        chart = BarChart(left + labels + 1, width - labels - 7, "after", left, labels, is_dense=pitch == 1)
        for state, name in zip(states, names, strict=True):
            style = f"{series(state)} bold" if state == self.state else series(state)
            share, target = float(beliefs[state]), Choice(centre, state)
            chart.draw_row(canvas, y, Bar(share, style, f"{share:.0%}", None, name, style, target))
            y += pitch
        if self.index:
            before = self.story.at(self.story.before(self.index)).beliefs[centre, self.state]
            words = f" was {before:.0%} {context.state(centre, self.state)} "
            canvas.put_centred(x, width, box.y + box.height - 1, words)


def _factor(link: FactorEdge) -> FactorAt:
    return FactorAt(link.group, link.factor)
