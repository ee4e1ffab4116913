"""Every tree algorithm against a plain enumeration of all lists of heads."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

from engine.core import kernel
from engine.core.arc_scores import ArcScores
from engine.core.arrays import FORBIDDEN
from engine.core.errors import DecodelabError, InfeasibleError, LimitError
from engine.core.scores import Cell, Constraint
from engine.core.settings import Settings
from engine.inference.table import find_marginals, problem_for, run_decoder
from engine.inference.tree.batch import best_heads, best_tree
from engine.inference.tree.marginals import by_elimination
from engine.inference.tree.shape import is_projective, is_tree

KINDS = [(decoder, multi_root) for decoder in ("mst", "eisner") for multi_root in (False, True)]
every_kind = pytest.mark.parametrize(("decoder", "multi_root"), KINDS)


@cache
def all_trees(length, decoder, multi_root):
    trees = []
    for heads in product(range(length + 1), repeat=length):
        above = list(range(length + 1))
        for _ in range(length):
            above = [(0, *heads)[word] for word in above]
        arcs = sorted(sorted(arc) for arc in enumerate(heads, 1))
        crosses = any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))
        valid = not any(above) and (multi_root or heads.count(0) == 1)
        assert is_tree(heads, multi_root) == valid
        if valid and not (crosses and decoder == "eisner"):
            assert is_projective(heads) != crosses
            trees.append(heads)
    return np.array(trees)


def random_scores(count, longest=5):
    """Ties, banned arcs, huge scores, greedy roots and one-word sentences."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        size = seed % longest + 2
        arcs = rng.normal(size=(size, size)) * rng.choice([1, 3, 1000])
        if rng.random() < 0.4:
            arcs = arcs.round()
        arcs[0] += rng.choice([-3, 0, 3])
        arcs[rng.random(arcs.shape) < rng.choice([0, 0.2, 0.55])] = FORBIDDEN
        yield ArcScores(arcs)


def enumerated(scores, decoder, multi_root):
    trees = all_trees(len(scores), decoder, multi_root)
    totals = scores.arcs[trees, np.arange(1, len(scores) + 1)].sum(axis=1)
    return {
        tuple(tree): total for tree, total in zip(trees.tolist(), totals, strict=True) if total > FORBIDDEN
    }


def check_ranking(results, truth, k):
    assert [score for _, score in results] == pytest.approx(sorted(truth.values(), reverse=True)[:k])
    assert [truth[heads] for heads, _ in results] == pytest.approx([score for _, score in results])
    assert len(dict(results)) == len(results)


@every_kind
def test_best_k_best_and_marginals_equal_enumeration(both_kernel_modes, decoder, multi_root):
    infeasible = 0
    for number, scores in enumerate(random_scores(120)):
        truth = enumerated(scores, decoder, multi_root)
        settings = Settings(k=(1, 7, 70)[number % 3], multi_root=multi_root)
        if not truth:
            infeasible += 1
            for function in (run_decoder, find_marginals):
                with pytest.raises(InfeasibleError):
                    function(scores, decoder, settings)
            continue
        run = run_decoder(scores, decoder, settings)
        check_ranking(run.results, truth, settings.k)
        assert truth[tuple(best_tree(scores.arcs, decoder, multi_root))] == pytest.approx(run.best.score)

        log_partition = np.logaddexp.reduce(list(truth.values()))
        expected = np.zeros_like(scores.arcs)
        for heads, total in truth.items():
            expected[heads, range(1, len(heads) + 1)] += math.exp(total - log_partition)
        found = find_marginals(scores, decoder, settings)
        assert found.log_partition == pytest.approx(log_partition)
        np.testing.assert_allclose(found.probabilities, expected, atol=1e-9)
        if decoder == "mst":
            np.testing.assert_allclose(by_elimination(scores.arcs, multi_root)[1], expected, atol=1e-9)
    assert 0 < infeasible < 60


@every_kind
def test_general_searches_keep_to_trees_and_never_strand(decoder, multi_root):
    for scores in random_scores(40):
        truth = enumerated(scores, decoder, multi_root)
        space = {"multi_root": multi_root, "projective": decoder == "eisner"}
        if not truth:
            with pytest.raises(InfeasibleError):
                run_decoder(scores, "greedy", Settings(**space))
            continue
        assert problem_for(scores, Settings(**space)).count() == len(
            all_trees(len(scores), decoder, multi_root)
        )
        exhaustive = run_decoder(scores, "exhaustive", Settings(k=9, **space))
        assert len(exhaustive.totals) == len(truth)
        check_ranking(exhaustive.results, truth, 9)
        for estimate in ("cheap", "exact"):
            check_ranking(
                run_decoder(scores, "astar", Settings(k=3, estimate=estimate, **space)).results, truth, 3
            )
        for search in ("greedy", "beam"):
            heads, score = run_decoder(scores, search, Settings(beam=2, **space)).best
            assert truth[heads] == pytest.approx(score)
        if len(scores) < 5:
            wide = Settings(k=2, beam=200, merge=True, **space)
            check_ranking(run_decoder(scores, "beam", wide).results, truth, 2)


@every_kind
def test_longer_sentences_agree_with_a_star(decoder, multi_root):
    for seed in range(6):
        arcs = np.random.default_rng(seed).normal(size=(9, 9)) * 3
        arcs[0] += seed
        settings = Settings(k=12, multi_root=multi_root, projective=decoder == "eisner")
        exact, searched = (run_decoder(ArcScores(arcs), name, settings) for name in (decoder, "astar"))
        assert [heads for heads, _ in exact.results] == [heads for heads, _ in searched.results]


@pytest.mark.parametrize("decoder", ["mst", "eisner", "independent"])
def test_a_padded_batch_equals_its_sentences(decoder, monkeypatch):
    monkeypatch.setattr(kernel, "mode", "interpret")  # Another dtype would be compiled afresh.
    arcs = np.random.default_rng(0).normal(size=(4, 8, 8)).astype(np.float32)
    lengths = [7, 1, 4, 6]
    for table, length, heads in zip(arcs, lengths, best_heads(arcs, lengths, decoder), strict=True):
        alone = run_decoder(ArcScores(table[: length + 1, : length + 1]), decoder, Settings())
        assert tuple(heads) == alone.best.output + (0,) * (7 - length)


@pytest.mark.parametrize("decoder", ["mst", "eisner", "exhaustive", "astar"])
def test_one_root_unless_asked(decoder):
    scores = ArcScores([[0, 10, 9], [0, 0, 1], [0, 5, 0]])
    assert run_decoder(scores, decoder, Settings()).best == ((2, 0), 14)
    assert run_decoder(scores, decoder, Settings(multi_root=True)).best == ((0, 0), 19)


@pytest.mark.parametrize("heavy", [20, 30, 40, 4000, 4e7])
def test_log_z_survives_a_heavy_cycle(heavy):
    arcs = np.zeros((4, 4))
    arcs[2, 3] = arcs[3, 2] = heavy
    found = find_marginals(ArcScores(arcs), "mst", Settings())
    assert found.log_partition - heavy == pytest.approx(1.791759, abs=1e-6)
    assert found.probabilities[2, 3] == pytest.approx(0.5)


def test_greedy_heads_say_why_they_are_no_tree():
    arcs = np.zeros((5, 5))
    arcs[0, 1] = arcs[0, 4] = arcs[2, 3] = arcs[3, 2] = 1
    run = run_decoder(ArcScores(arcs, list("abcd")), "independent", Settings())
    assert run.best == ((0, 3, 2, 0), 4)
    cycle, roots = run.remarks()
    assert '"b" → "c" → "b"' in cycle
    assert '2 roots, "a", "d"' in roots


@pytest.mark.parametrize(
    ("pins", "decoder", "message"),
    [
        ([(0, 1)], "mst", r'Every head is forbidden at word 1 \("a"\)'),
        ([(1, 3), (2, 2)], "beam", r'from the root to word 2 \("b"\)'),
        ([(0, 0), (2, 0)], "mst", "--multi-root"),
        ([(0, 3), (1, 0)], "eisner", "crossing arcs"),
    ],
)
def test_impossible_pins_are_explained(pins, decoder, message):
    scores = ArcScores(np.zeros((4, 4)), list("abc")).constrained(Constraint(*pin, True) for pin in pins)
    with pytest.raises(InfeasibleError, match=message):
        run_decoder(scores, decoder, Settings())


def test_bad_scores_are_refused():
    with pytest.raises(DecodelabError, match="must be square"):
        ArcScores(np.zeros((2, 3)))
    with pytest.raises(DecodelabError, match="choose --decoder eisner"):
        run_decoder(ArcScores(np.zeros((3, 3))), "mst", Settings(projective=True))
    with pytest.raises(LimitError):
        ArcScores(np.zeros((1002, 1002)))
    with pytest.raises(DecodelabError, match="to itself"):
        ArcScores(np.zeros((3, 3))).edited({Cell("arcs", (1, 1)): 5})


def test_steps_replay_the_working():
    for seed in range(20):
        scores = ArcScores(np.random.default_rng(seed).normal(size=(7, 7)) + np.eye(7)[:, :1] * (seed % 3))
        run = run_decoder(scores, "eisner", Settings(), record=True)
        for index in range(run.filling_steps):
            item = run.step(index).item
            assert run.step_filling(item) == index
            assert all(run.step_filling(part) < index for part in run.parts(item))
        run = run_decoder(scores, "mst", Settings(), record=True)
        assert run.stage(len(run) - 1).heads == dict(enumerate(run.best.output, 1))
