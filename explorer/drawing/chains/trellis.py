"""The trellis: under each word a node for each of its few likely labels, and straight links between them."""

from dataclasses import replace

from engine.core.arrays import FORBIDDEN
from engine.core.case import Case
from engine.core.chain_scores import ChainScores
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Choice
from explorer.drawing.chains.recurrence import RANKING_HEIGHT, WORKSHEET_HEIGHT, Working, draw_working
from explorer.drawing.chains.rules import breaks_rule, chain_of
from explorer.drawing.chains.tables import draw_tables, fits_on_paper, tables_height, tables_width
from explorer.drawing.chains.trellis_content import LabelNode, TrellisContent
from explorer.drawing.chains.trellis_layout import TrellisColumns, TrellisRows, observation
from explorer.drawing.chains.trellis_links import Gap
from explorer.drawing.chains.trellis_nodes import NodePainter
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.text import clip, plural, width_of

_WORKSHEET_WIDTH, _TALL, _TALL_TABLES = 76, 36, 12
_NEAR = 3


def cell_of(chain: ChainScores, target: Target | None) -> Choice | None:
    """The target, if it is one of this chain's cells."""
    if isinstance(target, Choice) and target.position < len(chain) and target.choice < len(chain.labels):
        return target
    return None


class Trellis:
    """One step on one canvas."""

    def __init__(
        self,
        canvas: Canvas,
        case: Case,
        content: TrellisContent,
        working: Working | None,
        probabilities: bool,
    ) -> None:
        self.probabilities = probabilities
        self.canvas, self.case, self.working = canvas, case, working
        self.chain = chain = chain_of(case)
        self.focus = cell_of(chain, canvas.selected) or content.focus
        self.rows = TrellisRows(canvas.width, canvas.height, chain, content, *self._heights_wanted())
        fans = content.fans if self.rows.is_textbook else [fan.without_captions() for fan in content.fans]
        self.content = content = replace(content, opened={*content.opened, self.focus.position}, fans=fans)
        self.columns = TrellisColumns(canvas.width, chain, content, self.rows)
        self.body = canvas.child(canvas.width, self.rows.end, scrolls=True)

    def _heights_wanted(self) -> tuple[int, int]:
        """By the working's lines, and by what may go under them."""
        if self.working is None:
            return 0, 0
        if self.working.is_ranking:
            return 2, (2 * RANKING_HEIGHT if self.canvas.height >= _TALL else RANKING_HEIGHT) - 2
        if self._tables_width() and isinstance(self.chain, HMMScores) and self.canvas.height >= _TALL:
            return 2, _TALL_TABLES - 2
        return 2, WORKSHEET_HEIGHT - 2 if self.working.ways or self._tables_width() else 0

    def _tables_width(self) -> int:
        """The room for the scores of a table that can be checked on paper, or 0 if they are not shown."""
        is_small = fits_on_paper(self.chain) and tables_height(self.chain) <= WORKSHEET_HEIGHT
        if not is_small or (self.working and self.working.ways):
            return 0
        width = tables_width(self.chain, self.probabilities)
        return width if self.canvas.width - width >= _WORKSHEET_WIDTH else 0

    def draw(self) -> None:
        painter = NodePainter(self.body, self.rows, self.columns, self.content)
        positions = self._scroll()
        places = {position: self._places(position) for position in positions}
        for position in positions:
            if position - 1 in places:
                self._draw_gap(position, places[position - 1], places[position])
            if self.columns.end_of(position) <= self.body.left:
                continue
            self._draw_word(position)
            self._draw_answer(position)
            self._draw_observation(position)
            for label, y in places[position].items():
                cell = Choice(position, label)
                node = self.content.node(cell)
                if self.chain.emissions[cell] == FORBIDDEN and node.style != "current":
                    node = LabelNode("✗", "pinned")
                painter.draw(y, cell, self.chain.labels[label], self._with_few_numbers(position, node))
        self._offer_folded()
        self.canvas.paste(self.body, 0, 0, scrolls=True)
        self._draw_captions()
        if self.working is not None:
            self._draw_working(self.working)

    def _with_few_numbers(self, position: int, node: LabelNode) -> LabelNode:
        """In a long sentence, a node far from the focus has a shade or a bar in place of its numbers."""
        distance = 0 if fits_on_paper(self.chain) else abs(position - self.focus.position)
        if self.rows.is_textbook and distance > 1:
            node = node._replace(gauges=())
        if node.result and node.result.figure and distance > _NEAR:
            return node._replace(weight=node.result.length, result=None)
        return node

    def _draw_working(self, working: Working) -> None:
        """Beside the worksheet, if there is room, go the scores of a table that can be checked on paper."""
        canvas, rows, width = self.canvas, self.rows, self.canvas.width
        beside = self._tables_width()
        if beside and rows.working_height >= tables_height(self.chain):
            width -= beside
            tables = canvas.child(beside, rows.working_height)
            uses_ways_in = any(fan.hub == self.focus and fan.captions[0] for fan in self.content.fans)
            draw_tables(tables, self.chain, self.focus, self.probabilities, marks_ways_in=uses_ways_in)
            canvas.paste(tables, width, rows.working)
        lower = canvas.child(width, rows.working_height)
        draw_working(lower, working)
        is_centred = beside and rows.working_height >= _TALL_TABLES
        canvas.paste(lower, 0, rows.working + (rows.working_height // 2 - 1 if is_centred else 0))

    def _scroll(self) -> range:
        """Bring the words in use into view, with one more if it fits. Gives the positions that show."""
        columns, width, last = self.columns, self.canvas.width, len(self.chain) - 1
        used = [self.focus.position]
        if self.focus.position == self.content.focus.position:
            used += [fan.position for fan in self.content.fans]
        ahead = columns.first_from(columns.end_of(min(last, max(used) + 1)) - width + 2)
        first = max(min(ahead, *used), columns.first_from(columns.end_of(self.focus.position) - width + 1))
        left = columns.x_of(min(first, self.focus.position)) - columns.margin
        self.body.look_at(left + width // 2, 0, max(columns.total + 2, left + width if left else 0), 0)
        start = columns.first_from(self.body.left)
        return range(max(0, start - 1), min(last, columns.first_from(self.body.left + width)) + 1)

    def _places(self, position: int) -> dict[int, int]:
        """The first row of each label that a word shows. A folded label in focus takes the last place."""
        labels = list(self.content.labels(position)[: self.rows.slots])
        if position == self.focus.position and self.focus.choice not in (-1, *labels):
            labels[-1] = self.focus.choice
        return {label: self.rows.nodes + slot * self.rows.spacing for slot, label in enumerate(labels)}

    def _put_over(self, position: int, y: int, text: str, style: str) -> int:
        """Write over a column of nodes, in the middle if it fits there."""
        x = self.columns.x_of(position) + max(0, self.columns.width_at(position) - width_of(text)) // 2
        return self.body.put(x, y, text, style)

    def _room_over(self, position: int) -> int:
        is_last = position == len(self.chain) - 1
        end = self.columns.total + 2 * self.columns.margin if is_last else self.columns.x_of(position + 1) - 1
        return end - self.columns.x_of(position)

    def _draw_word(self, position: int) -> None:
        wishes = [one.pinned for one in self.case.constraints if one.position == position]
        room, note = self._room_over(position), ""
        if wishes:
            note = " ⚑pinned" if any(wishes) else " ⊘ban"
        word = self.chain.tokens[position]
        if isinstance(self.chain, HMMScores):
            time = position + 1
            forms = [f"time {time}"] if self.rows.observed else [f"t{time}: saw {word}", f"saw {word}", word]
            word = next((form for form in forms if width_of(form + note) <= room), forms[-1])
        word = clip(word, room - len(note[:2]))
        style = "current underline" if position == self.focus.position else "bold"
        end = self._put_over(position, self.rows.words, word, style)
        fits = end + len(note) <= self.columns.x_of(position) + room
        self.body.put(end, self.rows.words, note if fits else note[:2], "pinned")

    def _draw_observation(self, position: int) -> None:
        """What a hidden state gave, at the end of an arrow from its column."""
        if not isinstance(self.chain, HMMScores) or not self.rows.observed:
            return
        *shaft, head, y = self.rows.observed[:4]
        is_used = position == self.focus.position
        for row in shaft:
            self._put_over(position, row, "│", "current" if is_used else "dim")
        self._put_over(position, head, "▼", "current" if is_used else "dim")
        text = clip(observation(self.chain, position), self._room_over(position))
        self._put_over(position, y, text, "current" if is_used else "bold")

    def _draw_answer(self, position: int) -> None:
        answer, gold, labels = self.content.answer or {}, self.case.gold, self.chain.labels
        label, previous, room = answer.get(position), answer.get(position - 1), self._room_over(position)
        if label is None or self.rows.answer is None:
            return
        text, style = labels[label], self.content.answer_style
        if (previous is not None or not position) and breaks_rule(self.case, position, previous, label):
            text, style = f"{text} ✗rule", "bad bold"
        elif gold and gold[position] != label and len(answer) == len(gold) and style == "best":
            forms = (f"{text} (right: {labels[gold[position]]})", f"✗{text} ✓{labels[gold[position]]}")
            text, style = next((form for form in forms if width_of(form) <= room), f"✗{text}"), "bad bold"
        self._put_over(position, self.rows.answer, clip(text, room), style)

    def _draw_gap(self, position: int, before: dict[int, int], after: dict[int, int]) -> None:
        middle, columns = (self.rows.tall - 1) // 2, self.columns
        before, after = ({label: y + middle for label, y in side.items()} for side in (before, after))
        left, right = columns.end_of(position - 1), columns.x_of(position) - 1
        gap = Gap(self.body, left, right, before, after, self.rows.bottom)
        fan = next((one for one in self.content.fans if one.gap == position), None)
        if fan:
            gap.draw_fan(fan, columns.plan.brevity)
            return
        links = []
        for link in self.content.links(position):
            is_broken = link.heavy and breaks_rule(self.case, position, link.previous, link.label)
            links.append(link._replace(style="bad") if is_broken else link)
        gap.draw_links(links)

    def _offer_folded(self) -> None:
        """Selecting downwards from the last node unfolds the next label."""
        position, current = self.focus
        hosts = self.content.labels(position)[: self.rows.slots]
        hidden = [label for label in range(len(self.chain.labels)) if label not in hosts]
        later = [label for label in hidden if label > current and current not in hosts]
        if hidden:
            target = Choice(position, (later or hidden)[0])
            self.canvas.put(self.columns.x_of(position) - self.body.left, self.rows.bottom, "", target=target)

    def _draw_captions(self) -> None:
        canvas, rows, count = self.canvas, self.rows, len(self.chain.labels)
        left, right = self.columns.margin, canvas.width - self.columns.margin
        if right - left < 60:
            left, right = 1, canvas.width - 1
        headline, is_folded, noun = self.content.headline, rows.slots < count, self.chain.choice_noun
        brief = f"{rows.slots} of {count} {noun}s" if is_folded else ""
        if rows.footer is not None:
            end = canvas.put_right(right, rows.footer, self.content.note, self.content.note_style)
            forms = (f"{plural(count - rows.slots, f'more {noun}')} in each column, folded", brief)
            if is_folded:
                canvas.put(left, rows.footer, next((f for f in forms if left + len(f) < end - 1), ""), "dim")
        if rows.headline is None:
            return
        if rows.footer is None and brief and width_of(headline + brief) + 4 <= canvas.width:
            canvas.put(1, rows.headline, headline, "bold")
            canvas.put_right(canvas.width - 1, rows.headline, brief, "dim")
        else:
            canvas.put_centred(0, canvas.width, rows.headline, headline, "bold")
