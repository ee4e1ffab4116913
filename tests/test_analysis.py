import itertools
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.analysis.compare import compare, contenders
from engine.analysis.difference import LEARNING_STEP, learning_step, reasons
from engine.analysis.verdict import Blame, judge, smallest_beam
from engine.core.case import Case
from engine.core.settings import Settings
from engine.inference.table import run_decoder
from engine.tasks.table import task_named


def random_case(seed):
    random = np.random.default_rng(seed)
    chain = engine.ChainScores(random.normal(size=(4, 3)), 2 * random.normal(size=(3, 3)))
    ranked = sorted(itertools.product(range(3), repeat=4), key=chain.score, reverse=True)
    return Case("", chain, gold=ranked[random.integers(4)]), ranked


def lost_at(chain, gold, width):
    """The position at which a beam, written out plainly, drops the right answer."""
    beam = [()]
    for position in range(len(chain)):
        extended = [(*prefix, label) for prefix in beam for label in range(3)]
        beam = sorted(extended, key=chain.score, reverse=True)[:width]
        if gold[: position + 1] not in beam:
            return position
    return None


@pytest.mark.parametrize(("decoder", "width"), [("greedy", 1), ("beam", 2), ("viterbi", 0)])
def test_the_verdict_agrees_with_brute_force(decoder, width):
    seen = set()
    for seed in range(80):
        case, ranked = random_case(seed)
        run = run_decoder(case.scores, decoder, Settings(beam=width or 1), record=True)
        verdict, ahead = judge(case, run), ranked.index(run.best.output) - ranked.index(case.gold)
        assert verdict.blame == (Blame.SEARCH if ahead > 0 else Blame.MODEL if ahead else Blame.NONE)
        if verdict.blame == Blame.SEARCH:
            assert verdict.position == lost_at(case.scores, case.gold, width)
            assert verdict.smallest_beam == next(
                k for k in range(1, 82) if lost_at(case.scores, case.gold, k) is None
            )
            assert verdict.outscored == (case.gold != ranked[0])
        seen.add(verdict.blame)
    assert seen == {Blame.NONE, Blame.MODEL} | ({Blame.SEARCH} if width else set())


def test_a_wider_beam_can_lose_what_a_narrower_one_kept():
    emissions = [[5, 4, 0, 0], [0] * 4, [0] * 4]
    chain = engine.ChainScores(emissions, [[1, 0, 0, 0], [0, 0, 3, 3], [-5] * 4, [-5] * 4])
    assert [engine.decode(chain, "beam", beam=width)[0].score for width in (1, 2, 3)] == [7, 2, 7]
    assert smallest_beam(chain, (0, 0, 0), Settings())[0] == 1


def test_a_crossing_tree_is_out_of_eisners_reach():
    arcs = engine.ArcScores(np.random.default_rng(0).normal(size=(5, 5)))
    case = Case("", arcs, gold=(3, 0, 2, 2))
    verdict = judge(case, run_decoder(arcs, "eisner", Settings(), record=True))
    assert verdict.blame == Blame.OUT_OF_REACH and "cross" in verdict.reason
    assert judge(case, run_decoder(arcs, "mst", Settings(), record=True)).blame == Blame.MODEL


def test_a_comparison_marks_where_decoders_part_and_who_missed():
    chain = engine.read_scores("samples/fruit-flies.json")
    comparison = compare(chain, contenders(["greedy", "beam:2", "viterbi"], "chain", Settings()))
    assert comparison.parting == 1
    assert [comparison.search_error(entry) for entry in comparison.entries] == [True, False, False]


def tagged_case():
    task = task_named("tag")
    case = task.case(task.load(), "Fruit flies like flies", task.options())
    best, second = (result.output for result in run_decoder(case.scores, "viterbi", Settings(k=2)).results)
    return case, best, second


def test_the_reasons_add_up_to_the_gap():
    case, best, second = tagged_case()
    found = reasons(case, best, second)
    assert len(found) > 5
    assert sum(one.amount for one in found) == pytest.approx(
        case.scores.score(best) - case.scores.score(second), abs=1e-3
    )


def test_a_learning_step_closes_the_gap_and_moves_shared_weights():
    case, best, second = tagged_case()
    moved = learning_step(case, second, best)
    after = replace(case, scores=case.scores.edited(moved))

    def gap(scores):
        return scores.score(best) - scores.score(second)

    assert gap(case.scores) - gap(after.scores) == pytest.approx(LEARNING_STEP)
    assert len({cell.at[0] for cell in moved if cell.table == "emissions"}) == 4
