"""What every picture of several decoders on one input shares: their names, and what made the gap."""

from collections.abc import Sequence
from functools import cached_property

from engine.analysis.compare import ComparedRun, Comparison
from engine.core.case import Case
from explorer.drawing.analysis.explain import gap_part, shown_gap
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.story import Story


def name_of(entry: ComparedRun) -> str:
    return f"beam {entry.run.settings.beam}" if entry.name.startswith("beam") else entry.name


def listed(names: Sequence[str]) -> str:
    """As in "greedy, beam 4 and bp"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


class ComparisonStory(Story):
    """A step for each position."""

    def __init__(self, case: Case, comparison: Comparison, probabilities: bool) -> None:
        self.probabilities = probabilities
        self.case, self.comparison, self.entries = case, comparison, comparison.entries
        self.winner = max(self.entries, key=lambda entry: entry.score)
        self.outputs = [entry.run.best.output for entry in self.entries]
        self.names = list(map(name_of, self.entries))
        self.losers = [name_of(one) for one in self.entries if comparison.search_error(one)]

    def __len__(self) -> int:
        return max(1, *map(len, self.outputs))

    def outcome(self) -> str:
        noun = self.case.scores.structure_noun
        if len(self.losers) == len(self.entries):
            return f"The best {noun} was not found"
        if self.losers:
            return f"{listed(self.losers)} missed the best {noun}"
        return f"Each found the best {noun}" if self.comparison.is_exact else "Each scores the same"

    def without_rivals(self) -> str:
        """The caption for a decoder that stands alone."""
        return self.comparison.failures[0] if self.comparison.failures else "Press d to add a decoder."

    def agreement(self) -> str:
        """The caption for decoders that all give one answer."""
        if self.losers:
            return "All the decoders find the same answer here, but another scores more."
        return "All the decoders find the same answer here. They differ only in how much work it took."

    def troubles(self) -> list[Part]:
        remarks = [remark for entry in self.entries for remark in entry.run.remarks()]
        return [Part(remark, style="bad") for remark in self.comparison.failures + remarks]

    def times(self) -> list[Part]:
        times = [
            Part(name_of(entry), entry.seconds, shown=f"{entry.seconds * 1000:,.1f} ms")
            for entry in self.entries
        ]
        return [*times, Part("Times include recording each step.", style="dim")]

    @cached_property
    def gap_panel(self) -> Panel | None:
        """What the worst answer gave away, if it fell short of another."""
        loser = min(self.entries, key=lambda entry: entry.score)
        gap = gap_part(
            self.case,
            f"lead of {name_of(self.winner)} over {name_of(loser)}",
            self.winner.run.best.output,
            loser.run.best.output,
            shown_gap(self.winner.score, loser.score, self.probabilities),
        )
        if gap is None or not self.comparison.search_error(loser):
            return None
        parts = [*self.troubles(), gap, Part("", details=self.times())]
        return Panel("what makes the gap in the end", parts, self.probabilities)
