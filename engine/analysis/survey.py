"""What is worth knowing about each input of a corpus, in order to find the ones to look at."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from engine.analysis.faults import Audit, audit
from engine.analysis.judging import same_answer
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.run import Result, first_difference
from engine.core.scores import Output, Scores
from engine.core.settings import Settings
from engine.inference.table import STRUCTURES, baselines, find_marginals, opening_decoder, run_decoder


@dataclass(frozen=True)
class Finding:
    """How one input of a corpus was decoded."""

    number: int
    case: Case
    decoder: str
    rival: str
    """A second decoder, to disagree with the first."""
    output: Output = ()
    mistakes: tuple[int, ...] = ()
    """The positions at which the output is not the right answer."""
    confidence: float | None = None
    """The output's probability."""
    parting: int | None = None
    """The first position at which the two decoders differ."""
    rivals_output: Output = ()
    audit: Audit | None = None
    problem: str = ""
    """Why it could not be decoded."""

    @property
    def is_right(self) -> bool:
        return self.case.gold is not None and not (self.mistakes or self.case.unreachable or self.problem)

    def confusions(self) -> list[tuple[str, str]]:
        """(right, found) for each mistake."""
        gold, name = self.case.gold or (), self.case.scores.choice_name
        shared = [at for at in self.mistakes if at < min(len(gold), len(self.output))]
        return [(name(at, gold[at]), name(at, self.output[at])) for at in shared]


def survey(number: int, case: Case, decoder: str | None, settings: Settings) -> Finding:
    scores = case.scores
    decoder = decoder or case.decoder or opening_decoder(scores)
    rival = next(iter(baselines(scores.kind)), decoder)
    if rival == decoder:
        rival = case.decoder or opening_decoder(scores)
    finding = Finding(number, case, decoder, rival)
    try:
        best, other = (run_decoder(scores, name, replace(settings, k=1)).best for name in (decoder, rival))
    except DecodelabError as problem:
        return replace(finding, problem=str(problem))
    agree = same_answer(scores, best.output, other.output)
    return replace(
        finding,
        output=best.output,
        mistakes=() if case.gold is None else _differences(scores, best.output, case.gold),
        confidence=_confidence(scores, decoder, settings, best),
        parting=None if agree else first_difference(best.output, other.output),
        rivals_output=other.output,
        audit=audit(case, settings),
    )


def _differences(scores: Scores, output: Output, gold: Output) -> tuple[int, ...]:
    if same_answer(scores, output, gold):
        return ()
    return tuple(at for at in range(max(len(output), len(gold))) if output[at : at + 1] != gold[at : at + 1])


def _confidence(scores: Scores, decoder: str, settings: Settings, best: Result) -> float | None:
    if STRUCTURES[scores.kind].marginals:
        with suppress(DecodelabError):
            return math.exp(min(0.0, best.score - find_marginals(scores, decoder, settings).log_partition))
    return None
