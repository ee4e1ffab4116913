"""How a trellis shares out its canvas. More room makes larger nodes, never more of them."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.core.chain_scores import ChainScores
from engine.core.hmm_scores import HMMScores
from explorer.drawing.chains.tables import fits_on_paper
from explorer.drawing.chains.trellis_content import Fan, TrellisContent
from explorer.drawing.primitives.text import clip, width_of

SHARE_WIDTH = len("100%")
_LONGEST_NAME, _LONGEST_WORD, _NARROWEST_WITH_BOXES = 11, 14, 90
_NARROWEST_GAP, _USUAL_GAP, _WIDEST_GAP = 3, 6, 26
_SHORTEST_BAR, _USUAL_BAR, _LONGEST_BAR = 8, 16, 36
_MOST_WORDS_OPENED = 5
_AROUND_NOTE, _NARROWEST_WITH_CAPTIONS = 6, 74


def box_height(content: TrellisContent) -> int:
    """Its borders, a line for each gauge and, under several, a line for their result."""
    return 3 if content.gauge_count == 1 else content.gauge_count + 3


class TrellisRows:
    """The row at which each part starts. A part that has no room gets None."""

    def __init__(
        self, width: int, height: int, chain: ChainScores, content: TrellisContent, lines: int, sheet: int
    ) -> None:
        """The working under the nodes wants `lines` rows, and `sheet` more if there is room."""
        wanted = len(content.labels(0))
        self.is_boxed = width >= _NARROWEST_WITH_BOXES and height >= 8 + wanted * box_height(content)
        self.tall = box_height(content) if self.is_boxed else content.gauge_count
        self.is_textbook = isinstance(chain, HMMScores) and height >= 6 + wanted * (content.gauge_count + 2)
        """An HMM as books draw it: a box for each state, named on its edge, over what was observed."""
        self.inset = 0
        """The blank rows above and below the numbers in such a box."""
        if self.is_textbook:
            self.inset = 1 if height >= 24 + wanted * (content.gauge_count + 4) else 0
            self.tall = content.gauge_count + 2 + 2 * self.inset
        self.slots = max(1, min(wanted, (height - 1) // self.tall))
        self._spare = height - 1 - self.slots * self.tall

        # The parts take their rows in the order of their importance.
        line = min(1, lines)
        self.working_height = self._take(line)
        headline = self._take(1)
        observed = self._take(2 + 3 * self.inset) if self.is_textbook else 0
        footer = self._take(1) if content.note else 0
        answer = self._take(1) if content.answer else 0
        between = self._take_between(1)
        if content.answer is not None:
            answer = answer or self._take(1)
        self.working_height += self._take(lines - line)
        footer = footer or self._take(1)
        self.working_height += self._take(sheet)
        over_working = 0 if self.is_textbook else self._take(line)
        under_headline = self._take(1)
        under_words = self._take(1) if self.is_boxed else 0
        between += self._take_between(3 if self.is_boxed else 1)
        over_working += self._take(2 * self.inset)

        top = self._spare // 2
        self.headline = top if headline else None
        self.words = top + headline + under_headline
        self.answer = self.words + 1 if answer else None
        self.nodes, self.spacing = self.words + 1 + answer + under_words, self.tall + between
        self.bottom = self.nodes + (self.slots - 1) * self.spacing + self.tall
        self.observed = range(self.bottom, self.bottom + observed)
        self.footer = self.observed.stop if footer else None
        self.end = self.observed.stop + footer
        self.working = self.end + over_working

    def _take(self, rows: int) -> int:
        """All of these rows, or none."""
        taken = rows if rows <= self._spare else 0
        self._spare -= taken
        return taken

    def _take_between(self, most: int) -> int:
        """The same number of rows between each two nodes."""
        gaps = self.slots - 1
        each = max(0, min(most, self._spare // gaps)) if gaps else 0
        self._spare -= each * gaps
        return each


def observation(chain: HMMScores, position: int) -> str:
    token = chain.tokens[position]
    return f"{clip(chain.observed, _LONGEST_WORD)}: {token}" if chain.observed else f"saw {token}"


def note_in(notes: Sequence[str], brevity: int) -> str:
    return notes[min(brevity, len(notes) - 1)] if notes else ""


def stretch_for(notes: Sequence[str], captions: Sequence[str], brevity: int) -> int:
    """The length of line that a note needs. Its caption may wrap, but for the longest form."""
    return max(width_of(note_in(notes, brevity)), 0 if brevity else width_of(note_in(captions, 0)))


def _fan_width(fan: Fan, brevity: int) -> int:
    on_spokes = max((stretch_for(spoke.notes, spoke.captions, brevity) for spoke in fan.spokes), default=0)
    at_hub = stretch_for(fan.notes, fan.hub_captions, brevity)
    return on_spokes + _AROUND_NOTE + (at_hub + 3 if at_hub else 0) - (0 if on_spokes else 3)


class Plan(NamedTuple):
    """One way to use the width."""

    brevity: int
    """Which form of the fans' notes is written."""
    gap: int = _NARROWEST_GAP
    bar: int = _SHORTEST_BAR
    opens_all: bool = False
    after_glyph: int = 0
    """The space between a node's glyph and its name."""


class TrellisColumns:
    """The width of each word's nodes and of each gap. The words that a step uses get the most."""

    def __init__(self, width: int, chain: ChainScores, content: TrellisContent, rows: TrellisRows) -> None:
        self.content, self.words = content, len(chain)
        self.name_width = min(_LONGEST_NAME, max(map(width_of, chain.labels)))
        if content.gauge_count > 1:
            self.name_width = max(self.name_width, SHARE_WIDTH)
        self.padding = 3 if rows.is_boxed else 0
        """On each side of a node's text."""
        self._closed = 1 + self.name_width + 2 * self.padding
        self._numbers = 1 + content.symbol_width + content.figure_width
        self._last_word = min(width_of(chain.tokens[-1]), _LONGEST_WORD)
        self._word_pitch = 1 + min(_LONGEST_WORD, max(map(width_of, chain.tokens)))
        if isinstance(chain, HMMScores) and rows.is_textbook:
            self.padding, least = (3, _USUAL_BAR) if rows.is_boxed else (2, 0)
            self._closed = 2 * self.padding + max(least, self.name_width + 5, self._numbers - 1)
            self._numbers = 0
            self._last_word += width_of(observation(chain, -1)) - width_of(chain.tokens[-1])
            self._word_pitch += width_of(observation(chain, -1)) - width_of(chain.tokens[-1])
        elif isinstance(chain, HMMScores) and fits_on_paper(chain):
            self._last_word += len("t1: saw ")
        forms = [len(one.notes) for fan in content.fans for one in fan.spokes] + [
            len(fan.notes) for fan in content.fans
        ]
        self.plan = Plan(brevity=max([1, *forms]) - 1)
        self._improve(width - 2, can_open_all=fits_on_paper(chain) or self._are_numbers_few())
        self.total = self._total(self.plan)
        self.margin = max(1, (width - self.total) // 2)

    def _are_numbers_few(self) -> bool:
        return self.content.gauge_count == 1 and self.words <= _MOST_WORDS_OPENED

    def _improve(self, room: int, can_open_all: bool) -> None:
        """Take each comfort in turn, if the whole sentence still fits with it."""

        def wish(**change: Any) -> None:
            if self._total(plan := self.plan._replace(**change)) <= room:
                self.plan = plan

        briefest = self.plan.brevity
        if self._total(self.plan) > room:
            # It has to scroll anyway, so the comforts need only leave room for a few words.
            is_wide = room >= _NARROWEST_WITH_BOXES
            roomy = Plan(min(1, briefest), 2 * _USUAL_GAP, _USUAL_BAR, after_glyph=1)
            if any(fan.hub_captions for fan in self.content.fans) and room >= _NARROWEST_WITH_CAPTIONS:
                self.plan = self.plan._replace(brevity=roomy.brevity)
            self.plan = roomy if is_wide else self.plan._replace(gap=_NARROWEST_GAP + 1)
            return
        wish(brevity=max(0, briefest - 1))
        wish(brevity=max(0, briefest - 2))
        wish(gap=max(self.plan.gap, self.content.wanted_gap))
        wish(bar=_USUAL_BAR - 4)
        wish(opens_all=can_open_all and self.content.opens_all)
        wish(gap=max(self.plan.gap, _USUAL_GAP - 1))
        wish(after_glyph=1 if self._numbers else 0)
        wish(bar=_USUAL_BAR)
        for brevity in reversed(range(self.plan.brevity)):
            wish(brevity=brevity)
        for gap in range(self.plan.gap, _WIDEST_GAP + 1):
            wish(gap=gap)
            wish(bar=max(self.plan.bar, min(_LONGEST_BAR, 2 * gap)))

    def _width(self, plan: Plan, position: int) -> int:
        is_open = plan.opens_all or position in self.content.opened
        has_bar = self.content.has_bars and position == self.content.focus.position
        return (
            self._closed
            + plan.after_glyph
            + (self._numbers if is_open else 0)
            + (plan.bar + 1 if has_bar else 0)
        )

    def _x(self, plan: Plan, position: int) -> int:
        """Only a few words and gaps differ from the rest, so a long sentence costs no more than a short."""
        usual = self._width(plan, -1)
        gap = max(plan.gap, self._word_pitch - usual)
        special = {*self.content.opened, self.content.focus.position}
        wider = sum(self._width(plan, one) - usual for one in special if 0 <= one < position)
        fans = [fan for fan in self.content.fans if fan.gap <= position]
        return (
            position * (usual + gap)
            + wider
            + sum(max(0, _fan_width(fan, plan.brevity) - gap) for fan in fans)
        )

    def _total(self, plan: Plan) -> int:
        return self._x(plan, self.words - 1) + max(self._width(plan, self.words - 1), self._last_word)

    def is_open(self, position: int) -> bool:
        return self.plan.opens_all or position in self.content.opened

    def x_of(self, position: int) -> int:
        return self.margin + self._x(self.plan, position)

    def width_at(self, position: int) -> int:
        return self._width(self.plan, position)

    def end_of(self, position: int) -> int:
        return self.x_of(position) + self.width_at(position)

    def first_from(self, x: int) -> int:
        """The first word that starts at or after a column."""
        return min(self.words - 1, bisect_left(range(self.words), x, key=self.x_of))
