import itertools
import json
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from engine.analysis.generated import repetition
from engine.core.errors import DecodelabError, InfeasibleError, LimitError
from engine.core.language_model import LanguageModel
from engine.core.scores import Cell, Constraint
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from engine.data.lm_table import read_lm_table
from engine.inference.search import beam, candidates
from engine.inference.search.galloping import find_sorted
from engine.inference.table import decoders_for, problem_for, run_decoder
from engine.inference.text.problem import penalise_repeats
from engine.inference.text.ranking import TokenRanking
from engine.inference.text.sampling import draw_token, find_cut

SAMPLES = Path(__file__).parents[1] / "samples"


def table(rows):
    return read_lm_table({"kind": "lm", "end": "</s>", "next": rows})


def one_step(probabilities):
    names = [f"t{number}" for number in range(len(probabilities))]
    return table({"": dict(zip(names, probabilities, strict=True))} | {name: {"</s>": 1} for name in names})


def random_table(seed):
    rng, rows, waiting = random.Random(seed), {}, [()]
    for prefix in waiting:
        names = rng.sample(["a", "bb", "cccc", "</s>"], rng.randint(1, 4)) if len(prefix) < 4 else ["</s>"]
        weights = [rng.choice([1, 1, 2]) if seed % 2 else rng.random() ** 3 for _ in names]
        rows[" ".join(prefix)] = {name: one / sum(weights) for name, one in zip(names, weights, strict=True)}
        waiting += [(*prefix, name) for name in names if name != "</s>"]
    return rows


def by_hand(rows, penalty, most, prefix=(), total=0.0):
    for name, probability in rows[" ".join(prefix)].items():
        if name == "</s>" or len(prefix) + 1 == most:
            yield (total + math.log(probability)) / (len(prefix) + 1) ** penalty
        else:
            yield from by_hand(rows, penalty, most, (*prefix, name), total + math.log(probability))


class Bigram(LanguageModel):
    """Token 0 ends a text. It counts the texts that it is fed."""

    ends = (0,)

    def __init__(self, size, seed=0):
        rng = np.random.default_rng(seed)
        self.vocabulary = ["$", *(chr(0x100 + token) * (1 + token % 3) for token in range(1, size))]
        weights = rng.random((size, size)) ** 8
        weights[:, 0] += rng.random(size)
        self.table = np.log(weights / weights.sum(axis=1, keepdims=True))
        self.vectors, self.fed = rng.normal(size=(size, 8)), []

    def encode(self, text):
        return tuple(1 for _ in text)

    def read(self, prompt):
        return np.array(prompt[-1:] or [0])

    def take(self, memory, rows):
        return memory[rows]

    def feed(self, memory, tokens):
        self.fed.append(len(tokens))
        return tokens

    def log_probabilities(self, memory):
        return self.table[memory]

    def hidden(self, memory):
        return self.vectors[memory]


def decoded(scores, decoder, record=False, **settings):
    return run_decoder(scores, decoder, Settings(**settings), record).results


@pytest.mark.parametrize("penalty", [0, 0.6, 1, 2, -1])
def test_an_unpruned_beam_and_astar_equal_enumeration(penalty):
    for seed, most, k in itertools.product(range(12), [None, 3], [1, 4]):
        rows = random_table(seed)
        scores, wanted = table(rows), sorted(by_hand(rows, penalty, most), reverse=True)[:k]
        for decoder, organise in [
            ("exhaustive", "step"),
            ("astar", "step"),
            ("beam", "step"),
            ("beam", "length"),
        ]:
            found = decoded(
                scores, decoder, beam=500, k=k, length_penalty=penalty, max_tokens=most, organise=organise
            )
            assert [one.score for one in found] == pytest.approx(wanted), (seed, decoder, organise)
            assert [scores.score(one.output) / len(one.output) ** penalty for one in found] == pytest.approx(
                wanted
            )
            assert len({one.output for one in found}) == len(found)


@pytest.mark.parametrize("organise", ["step", "length"])
@pytest.mark.parametrize("penalty", [0, 1])
def test_neither_the_shortlist_nor_stopping_early_changes_a_narrow_beam(organise, penalty, monkeypatch):
    def searches():
        settings = {"beam": 3, "k": 2, "max_tokens": 6, "length_penalty": penalty, "organise": organise}
        return [decoded(TextScores(Bigram(100, seed)), "beam", seed % 2, **settings) for seed in range(6)]

    quick = searches()
    monkeypatch.setattr(candidates, "RUNNERS_UP", 10**6)
    monkeypatch.setattr(beam.BeamSearch, "can_improve", lambda *_: True)
    assert quick == searches()


def test_hypotheses_in_a_beam_by_length_have_equal_characters():
    model = Bigram(40)
    run = run_decoder(
        TextScores(model), "beam", Settings(organise="length", max_tokens=5, length_penalty=1), True
    )
    for one in run.rounds:
        assert {len(model.decode(candidate.output)) for candidate in one.candidates} == {one.level}
    assert any(len({len(candidate.output) for candidate in one.candidates}) > 1 for one in run.rounds)


def test_the_prompt_is_not_counted_in_the_length():
    prompt = ["p"] * 20
    rows = {" ".join(prompt[:n]): {"p": 1} for n in range(20)}
    ahead = {"": {"a": math.exp(-2), "b": math.exp(-3)}, "a": {"</s>": 1}, "b": {"b": 1}, "b b": {"b": 1}}
    rows |= {" ".join([*prompt, key]): row for key, row in (ahead | {"b b b": {"</s>": 1}}).items()}
    scores = TextScores(table(rows).model, " ".join(prompt))
    for decoder in ("beam", "astar", "exhaustive"):
        (best,) = decoded(scores, decoder, length_penalty=1)
        assert (scores.write_output(best.output), best.score) == (["b", "b", "b"], pytest.approx(-0.75))


def test_a_score_file_is_decoded_in_full():
    scores = table({" ".join("a" * n): {"a" if n < 70 else "</s>": 1} for n in range(71)})
    for decoder in decoders_for("lm"):
        assert scores.write_output(decoded(scores, decoder)[0].output) == ["a"] * 70


@pytest.mark.parametrize(
    ("name", "decoder", "penalty", "text"),
    [
        ("greedy-loses", "greedy", 0, "the cat"),
        ("greedy-loses", "beam", 0, "it rains"),
        ("short-or-long", "beam", 0, "yes"),
        ("short-or-long", "beam", 1, "we think so"),
    ],
)
def test_the_samples_make_their_points(name, decoder, penalty, text):
    scores = read_lm_table(json.loads((SAMPLES / f"lm-{name}.json").read_text()))
    assert scores.output_text(decoded(scores, decoder, length_penalty=penalty)[0].output) == text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"": {"a": 0.01, "</s>": 0.99}}, 'no entry for the prefix "a"'),
        ({"a": {"</s>": 1}}, 'no entry for the prefix ""'),
        ({"": {"</s>": -0.5}}, "from 0 to 1"),
        ({"": {"</s>": "1"}}, "from 0 to 1"),
        ({"": {"</s>": math.nan}}, "from 0 to 1"),
        ({"": {"a": 0.9, "</s>": 0.9}}, "add up to 1.8"),
        ({"": {"a b": 1}}, "no space"),
        ({"": [1]}, "must map tokens"),
        ([], "must map each prefix"),
    ],
)
def test_a_faulty_table_is_refused(rows, message):
    with pytest.raises(DecodelabError, match=message):
        table(rows)


def test_a_forbidden_token_needs_no_row():
    scores = table({"": {"a": None, "b": 0, "</s>": 1}})
    assert [scores.write_output(one.output) for one in decoded(scores, "beam", k=5)] == [[]]


@pytest.mark.parametrize(
    ("p", "kept"), [(0.75, 2), (0.6, 2), (1e-20, 1), (0, 1), (1, 4), (0.5, 1), (0.875, 3)]
)
def test_top_p_keeps_the_fewest_tokens_that_hold_p(p, kept):
    assert find_cut(TokenRanking(np.log([0.5, 0.25, 0.125, 0.125])), Settings(top_p=p)).kept == kept


@pytest.mark.parametrize("settings", [{"top_k": 1}, {"temperature": 0}, {"top_k": 1, "temperature": 1e300}])
def test_a_tie_falls_as_it_does_for_greedy(settings):
    logits = np.array([1.0, 3, 3, 0])
    assert {draw_token(logits, Settings(**settings), number).action for number in (0, 0.4, 0.999)} == {1}


def test_a_ranking_equals_a_full_sort_and_sorts_less():
    scores = np.random.default_rng(0).normal(size=20_000).round(1) * 4
    scores[::7] = -np.inf
    order = np.argsort(-scores, kind="stable")
    running = np.cumsum(np.exp((scores[order] - scores.max()) / 0.8))
    ranking = TokenRanking(scores, 0.8)
    kept = find_cut(ranking, Settings(top_p=0.95)).kept
    assert kept == np.searchsorted(running, 0.95 * running[-1]) + 1
    assert len(ranking._cumulative) < len(scores) / 10
    for rank in (0, 1, 255, 256, 3000, ranking.allowed - 1):
        assert (ranking.token(rank), ranking.rank(order[rank])) == (order[rank], rank)
    assert ranking.best(5000).tolist() == order[:5000].tolist()


@pytest.mark.parametrize(
    ("decoder", "settings", "kept"),
    [
        ("sample", {}, 5),
        ("sample", {"temperature": 2}, 5),
        ("top-k", {"top_k": 3, "temperature": 0.5}, 3),
        ("top-p", {"top_p": 0.6}, 2),
        ("top-p", {"top_p": 0.6, "temperature": 3}, 3),
    ],
)
def test_sampling_frequencies_match_the_truncated_distribution(decoder, settings, kept):
    probabilities, draws = np.array([0.1, 0.4, 0.05, 0.25, 0.2]), 3000
    counts = Counter(
        one.output[0] for one in decoded(one_step(probabilities.tolist()), decoder, k=draws, **settings)
    )
    tokens = np.argsort(-probabilities)[:kept]
    weights = probabilities[tokens] ** (1 / settings.get("temperature", 1))
    expected = draws * weights / weights.sum()
    assert set(counts) == set(tokens)
    chi_square = sum((counts[token] - mean) ** 2 / mean for token, mean in zip(tokens, expected, strict=True))
    assert chi_square < {2: 10.8, 3: 13.8, 5: 18.5}[kept]  # p = 0.001


def test_samples_depend_on_the_seed_and_not_on_batching():
    scores = TextScores(Bigram(30))
    together = decoded(scores, "top-p", k=6, seed=3)
    assert together == decoded(scores, "top-p", True, k=6, seed=3) != decoded(scores, "top-p", k=6, seed=4)
    assert decoded(scores, "top-p", seed=3)[0] in together
    run = run_decoder(scores, "top-p", Settings(k=6, seed=3), True)
    assert tuple(pick.action for pick in run.picks) == run.best.output


def test_the_repetition_penalty_ignores_a_shift_of_the_logits():
    odds = []
    for shift in (0, 11):
        row = np.array([-1, -1.2]) + shift
        row -= np.logaddexp(*row)
        penalise_repeats(row, [0], 2.0)
        assert np.exp(row).sum() == pytest.approx(1)
        odds.append(math.exp(row[0] - row[1]))
    assert odds == pytest.approx([math.exp(0.2) / 2] * 2)


def test_contrastive_search_follows_its_formula_and_reads_each_candidate_once():
    model = Bigram(30)
    model.table[:, 0] = -np.inf
    units = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    said = [1]
    for _ in range(20):
        row = model.table[said[-1]]
        candidates = np.argsort(-row)[:5]
        values = 0.4 * np.exp(row[candidates]) - 0.6 * (units[candidates] @ units[said].T).max(axis=1)
        said.append(candidates[values.argmax()])
    scores = TextScores(model, "x")
    (found,) = decoded(scores, "contrastive", max_tokens=20)
    assert list(found.output) == said[1:]
    assert sum(model.fed) == 20 * 5 + len(scores.prompt_tokens)
    (greedy,) = decoded(scores, "greedy", max_tokens=20)
    assert repetition(found.output) < repetition(greedy.output)
    assert repetition(decoded(scores, "greedy", max_tokens=20, repetition_penalty=50)[0].output) == 0
    assert decoded(scores, "contrastive", max_tokens=20, alpha=0) == [greedy]


@pytest.mark.parametrize("decoder", decoders_for("lm"))
def test_pins_bans_and_edits_hold_for_every_decoder(decoder):
    scores = TextScores(Bigram(5))
    (pinned,) = decoded(
        scores.constrained([Constraint(2, 3, True), Constraint(0, 1, False)]), decoder, max_tokens=4
    )
    assert pinned.output[2] == 3 and pinned.output[0] != 1
    assert pinned.score == pytest.approx(scores.score(pinned.output))
    edited = scores.edited({Cell("next", (token,)): -np.inf if token != 2 else -0.5 for token in range(5)})
    assert decoded(edited, decoder, max_tokens=1) == [((2,), -0.5)]
    with pytest.raises(InfeasibleError, match="position 1"):
        decoded(scores.constrained(Constraint(0, token, False) for token in range(5)), decoder, max_tokens=3)


@pytest.mark.parametrize("most", [None, 1, 3])
def test_a_table_counts_its_texts(most):
    for rows in map(random_table, range(6)):
        assert problem_for(table(rows), Settings(max_tokens=most)).count() == len([*by_hand(rows, 0, most)])


def test_an_answer_is_read_back_and_replayed():
    scores = table(random_table(2))
    for result in decoded(scores, "exhaustive", k=5):
        assert scores.read_output(scores.write_output(result.output)) == result.output
        assert problem_for(scores, Settings()).replay(result.output) == pytest.approx(result.score)
    with pytest.raises(DecodelabError, match="Unknown token 'zz'"):
        scores.read_output(["zz"])


def test_the_context_bounds_the_prompt_and_the_output():
    model = Bigram(5)
    model.context, model.table[:, 0] = 6, -np.inf
    assert len(decoded(TextScores(model, "abcd"), "greedy")[0].output) == 2
    with pytest.raises(LimitError, match="The prompt has 6 tokens"):
        TextScores(model, "abcdef")


def test_a_space_too_large_is_refused_before_the_model_runs():
    model = Bigram(100)
    with pytest.raises(LimitError, match="Exhaustive search would try"):
        decoded(TextScores(model), "exhaustive")
    assert not model.fed
    small, settings = TextScores(Bigram(4)), Settings(max_tokens=3)
    assert (
        problem_for(small, settings).count() == len(run_decoder(small, "exhaustive", settings).totals) == 40
    )


def test_galloping_finds_every_position_in_logarithmic_reads():
    values = [0, 2, 2, 2, 5, 7, 7, 11, 12, 20]
    for length, value in itertools.product(range(len(values) + 1), range(-1, 23)):
        assert find_sorted(values[:length].__getitem__, value).position == np.searchsorted(
            values[:length], value
        )
    for position in (0, 1, 2, 100, 10**15):
        found = find_sorted(lambda n: n * n, position * position)
        assert found.position == position
        assert len(found.probes) <= 2 * position.bit_length() + 1


def test_a_whole_vocabulary_is_ranked_with_ties_in_the_order_of_their_tokens():
    scores = np.random.default_rng(0).normal(size=5000).round(1).astype(np.float32)
    assert (TokenRanking(scores).best(5000) == np.argsort(-scores, kind="stable")).all()
