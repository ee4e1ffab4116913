"""A corpus's inputs, sorted and filtered, and the state that shows where one went wrong."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from engine.analysis.faults import summary
from engine.analysis.survey import Finding
from engine.analysis.verdict import judge
from engine.inference.table import run_decoder
from explorer.drawing.analysis.explain import answerer
from explorer.drawing.primitives.text import plural
from explorer.labs.lab import Lab
from explorer.labs.lab_view import show
from explorer.labs.state import LabState

Filter = Callable[[Finding], bool]

LOST_BY_GREEDY, DISAGREEING, NOT_BEST = (
    "greedy wrong, {decoder} right",
    "{decoder} and {rival} differ",
    "your decoder missed the best",
)
FILTERS: dict[str, Filter] = {
    "all": lambda finding: True,
    LOST_BY_GREEDY: lambda finding: (
        finding.is_right and finding.rival == "greedy" and finding.parting is not None
    ),
    "wrong": lambda finding: bool(finding.mistakes or finding.case.unreachable or finding.problem),
    DISAGREEING: lambda finding: finding.parting is not None,
    NOT_BEST: lambda finding: finding.audit is not None and not finding.audit.is_best,
}
ORDERS: dict[str, Callable[[Finding], float]] = {
    "most errors": lambda finding: -(finding.audit.gap if finding.audit else len(finding.mistakes)),
    "least confident": lambda finding: 2.0 if finding.confidence is None else finding.confidence,
    "most confident": lambda finding: -(finding.confidence or 0.0),
    "shortest": lambda finding: len(finding.output),
    "file order": lambda finding: finding.number,
}


def _can_be_wrong(finding: Finding) -> bool:
    return finding.case.gold is not None or bool(finding.case.unreachable or finding.audit)


@dataclass
class Corpus:
    """The decoded inputs of a corpus. `listed` holds those that pass the filter, in the chosen order."""

    findings: list[Finding] = field(default_factory=list)
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)
    filter: str | tuple[str, str] = "all"
    """A name in `FILTERS`, or a (right, found) cell of the confusion matrix."""
    order: str = "most errors"
    listed: list[Finding] = field(default_factory=list)

    def add(self, findings: list[Finding]) -> None:
        if findings and not self.findings and not any(map(_can_be_wrong, findings)):
            self.order = "file order"
        self.findings += findings
        self.confusions.update(pair for finding in findings for pair in finding.confusions())
        self.listed = sorted(self.listed + list(filter(self._passes, findings)), key=ORDERS[self.order])

    def relist(self) -> None:
        self.listed = sorted(filter(self._passes, self.findings), key=ORDERS[self.order])

    def _passes(self, finding: Finding) -> bool:
        return (
            FILTERS[self.filter](finding)
            if isinstance(self.filter, str)
            else self.filter in finding.confusions()
        )

    def filters(self) -> list[str]:
        """The names of the filters that apply to this corpus."""
        first = self.findings[:50]
        has_gold = any(one.case.gold is not None or one.case.unreachable for one in first) or not first
        useless = {
            NOT_BEST: not any(one.audit for one in first),
            "wrong": not has_gold,
            LOST_BY_GREEDY: not has_gold,
        }
        return sorted(
            (name for name in FILTERS if not useless.get(name)),
            key=lambda name: name not in ("all", NOT_BEST),
        )

    def filter_name(self) -> str:
        if not isinstance(self.filter, str):
            return f"{self.filter[0]} taken for {self.filter[1]}"
        first = self.findings[0] if self.findings else None
        return self.filter.format(
            decoder=first.decoder if first else "the default", rival=first.rival if first else "greedy"
        )

    def headline(self) -> str:
        if audits := [finding.audit for finding in self.findings if finding.audit]:
            return summary(audits)
        judged = [one for one in self.findings if one.case.gold is not None]
        if not judged and self.findings and self.findings[0].case.scores.kind == "lm":
            prompts, decoder = plural(len(self.findings), "prompt"), self.findings[0].decoder
            return f"The model continues {prompts}, and the decoder {decoder} picks each token."
        if not judged:
            return f"{plural(len(self.findings), 'input')}, with no right answers to check them by."
        noun, total = judged[0].case.scores.position_noun, sum(len(one.case.gold or ()) for one in judged)
        lost = sum(one.case.gold is None and bool(one.case.unreachable) for one in self.findings)
        wrong = sum(len(one.mistakes) for one in judged)
        if judged[0].case.scores.kind == "classes" and total == len(judged):
            have = "has an answer" if lost == 1 else "have answers"
            unknown = f" {lost:,} more {have} it cannot give (∅)." if lost else ""
            return f"The model gets {total - wrong:,} of {plural(total, noun)} right.{unknown}"
        unreachable = f" {lost:,} more cannot be right (∅)." if lost else ""
        return (
            f"{answerer(judged[0].decoder)} gets {sum(one.is_right for one in judged):,} of "
            f"{plural(len(judged), 'input')} wholly right, and {wrong:,} of {plural(total, noun)} wrong."
            + unreachable
        )

    @property
    def lists_partings(self) -> bool:
        """Whether the filter is about two decoders that differ."""
        return self.filter in (LOST_BY_GREEDY, DISAGREEING)

    def focus(self, finding: Finding) -> int | None:
        """The position in an input to point at: where the decoders part, or the mistake being listed."""
        if self.lists_partings:
            return finding.parting
        pairs = zip(finding.mistakes, finding.confusions(), strict=False)
        return next(
            (at for at, pair in pairs if pair == self.filter),
            finding.mistakes[0] if finding.mistakes else None,
        )


def state_at_fault(lab: Lab, state: LabState, corpus: Corpus, finding: Finding) -> LabState:
    """An input of the corpus, at the step that went wrong."""
    state, position = (
        replace(state, item=finding.number, decoder=finding.decoder, step=-1),
        corpus.focus(finding),
    )
    if finding.audit and not finding.audit.is_best:
        return replace(state, view="your decoder")
    if position is None:
        return state
    if corpus.lists_partings:
        return replace(state, view="compare", compared=(finding.rival, finding.decoder), step=position)
    run = run_decoder(finding.case.scores, finding.decoder, state.settings, record=True)
    step = (
        judge(finding.case, run, find_beam=False).step
        if isinstance(corpus.filter, str)
        else run.step_deciding(position)
    )
    return replace(state, step=show(lab, state).story.step_of(step))
