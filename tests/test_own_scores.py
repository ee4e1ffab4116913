"""Schemes, spans, pins, samples, labelled arcs and the decoder check, on a user's own scores."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

import engine
from engine import ArcScores, Batch, ChainScores, DecodelabError
from engine.core.span_labels import allowed
from engine.inference.tree.shape import is_projective, is_tree
from engine.metrics.spans import spans_of

BIO = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
SCHEMES = {"iob2": BIO, "IOB1": BIO, "bioes": ["O", "B-PER", "I-PER", "E-PER", "S-PER"], None: BIO}


def chain_of(scheme, varying=False, scale=1.0):
    random = np.random.default_rng(3)
    shapes = [(4, 5), (3, 5, 5) if varying else (5, 5), 5, 5]
    tables = [scale * random.normal(size=shape) for shape in shapes]
    return ChainScores(*tables, labels=SCHEMES[scheme], scheme=scheme)


def distribution(chain):
    """The probability of every path, by enumeration."""
    paths = engine.decode(chain, "exhaustive", k=1000)
    total = np.logaddexp.reduce([score for _, score in paths])
    return {tuple(output): math.exp(score - total) for output, score in paths}


def test_with_no_names_labels_are_integers():
    emissions = np.eye(11)[[1, 10]]
    (best,) = engine.decode(ChainScores(emissions))
    assert best.output == [1, 10] and all(type(label) is int for label in best.output)
    assert engine.decode(ChainScores(emissions, labels=list(map(str, range(11)))))[0].output == ["1", "10"]
    assert engine.decode(ChainScores([[0, 1]], labels={1: "V", 0: "N"}))[0].output == ["V"]


@pytest.mark.parametrize("varying", [False, True])
@pytest.mark.parametrize("scheme", ["iob2", "IOB1", "bioes"])
def test_a_scheme_leaves_exactly_the_valid_paths(scheme, varying):
    valid = {
        path
        for path in itertools.product(SCHEMES[scheme], repeat=4)
        if all(allowed(scheme.upper(), *pair) for pair in itertools.pairwise(("O", *path, "O")))
    }
    assert set(distribution(chain_of(scheme, varying))) == valid


def test_pins_that_break_the_scheme_are_an_error_that_names_the_word():
    pinned = engine.constrain(chain_of("iob2"), pin={0: "O", 1: "I-PER"})
    for call in (engine.decode, engine.marginals, engine.sample):
        with pytest.raises(DecodelabError, match="at word 2"):
            call(pinned)


@pytest.mark.parametrize(("varying", "scale"), [(False, 1), (True, 1), (False, 400)])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_probability_of_a_span_equals_enumeration(scheme, varying, scale):
    chain = chain_of(scheme, varying, scale)
    paths = distribution(chain)
    for start, end in itertools.combinations(range(5), 2):
        expected = sum(p for path, p in paths.items() if (start, end, "PER") in spans_of(path))
        assert engine.span_probability(chain, start, end, "PER") == pytest.approx(expected, abs=1e-9)
        labels = max(paths, key=paths.get)[start:end]
        expected = sum(p for path, p in paths.items() if path[start:end] == labels)
        assert engine.span_probability(chain, start, end, labels) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("varying", [False, True])
def test_samples_follow_the_distribution(varying):
    chain, count = chain_of("iob2", varying), 20_000
    paths, drawn = distribution(chain), engine.sample(chain, count, seed=0)
    counts = Counter(tuple(output) for output, _ in drawn)
    assert set(counts) <= set(paths)
    for path, p in paths.items():
        assert abs(counts[path] - count * p) < 4.5 * math.sqrt(count * p) + 2
    assert all(score == pytest.approx(chain.score(chain.read_output(path))) for path, score in drawn[:50])
    assert engine.sample(chain, 20, seed=1) == engine.sample(chain, 20, seed=1) != engine.sample(chain, 20)


def test_a_mask_on_every_path_does_not_drown_spans_or_samples():
    emissions, masks = [[0, math.log(3)], [math.log(4), 0]], np.full((2, 2), -1e30)
    chain = ChainScores(emissions, masks, labels=["O", "B-X"])
    assert engine.span_probability(chain, 0, 2, ["B-X", "O"]) == pytest.approx(0.75 * 0.8)
    (drawn,) = engine.sample(Batch([emissions], masks), 2000, seed=0)
    assert np.mean([path for path, _ in drawn], axis=0) == pytest.approx([0.75, 0.2], abs=0.04)


def test_a_batch_is_sampled_input_by_input():
    batch = Batch(50 * np.eye(3)[[[0, 1, 2], [2, 0, 0]]], lengths=[3, 1])
    assert engine.sample(batch, 2) == [[([0, 1, 2], 150)] * 2, [([2], 50)] * 2]


def test_a_pin_to_a_set_keeps_the_paths_through_any_of_its_labels():
    chain = chain_of(None)
    kept = {path for path in distribution(chain) if path[1] in ("O", "B-LOC") and path[3] not in BIO[:3]}
    for labels in ({"O", "B-LOC"}, ["O", 3], ("B-LOC", "O")):
        assert set(distribution(engine.constrain(chain, pin={1: labels}, ban=[(3, BIO[:3])]))) == kept


@pytest.mark.parametrize("decoder", ["mst", "eisner"])
def test_labelled_arcs_equal_enumeration(decoder):
    arcs = np.random.default_rng(0).normal(size=(4, 4, 2))
    arcs[0, 1] = arcs[2, 1, 0] = -np.inf
    scored = {
        tuple(zip(heads, relations, strict=True)): arcs[heads, (1, 2, 3), relations].sum()
        for heads in itertools.product(range(4), repeat=3)
        if is_tree(heads) and (decoder == "mst" or is_projective(heads))
        for relations in itertools.product(range(2), repeat=3)
    }
    best, log_partition = max(scored, key=scored.get), np.logaddexp.reduce(list(scored.values()))
    expected = np.zeros_like(arcs)
    for tree, score in scored.items():
        for word, (head, relation) in enumerate(tree, 1):
            expected[head, word, relation] += math.exp(score - log_partition)

    assert engine.decode(ArcScores(arcs), decoder) == [(list(best), pytest.approx(scored[best]))]
    named = ArcScores(arcs, relations=["nsubj", "obj"])
    assert engine.decode(named, decoder)[0].output == [(head, named.relations[one]) for head, one in best]
    found = engine.marginals(named, decoder)
    assert found.log_partition == pytest.approx(log_partition)
    np.testing.assert_allclose(found.probabilities, expected, atol=1e-12)


def test_the_check_names_a_decoders_bug():
    random = np.random.default_rng(0)
    emissions, transitions, lengths = random.normal(size=(20, 8, 4)), random.normal(size=(4, 4)), [8, 5] * 10
    batch = Batch(emissions, transitions, lengths=lengths)

    def check(theirs):
        return engine.check_decoder(batch, [answers[0].output for answers in engine.decode(theirs)])

    assert check(batch) and check(batch).gaps == [0] * 20
    transposed = check(Batch(emissions, transitions.T, lengths=lengths))
    assert not transposed and transposed.faults == ["transposed transitions"]
    assert f"transposed transitions reproduces {len(transposed.wrong)} of those" in repr(transposed)
    assert transposed.wrong == np.flatnonzero(transposed.gaps).tolist()
    assert check(Batch(emissions, transitions)).faults == ["decoded padding"]


def test_the_check_of_trees_allows_what_the_settings_allow():
    tree = ArcScores([[0, 10, 9], [0, 0, 1], [0, 5, 0]])
    assert engine.check_decoder(tree, [2, 0]) and engine.check_decoder(tree, [0, 0], multi_root=True)
    check = engine.check_decoder(tree, [0, 0])
    assert check.gaps == [math.inf] and "several roots allowed" in check.faults


def test_reprs_say_what_the_scores_are():
    chain = ChainScores(np.zeros((2, 5)), labels=BIO, tokens=["Ada", "wrote"], scheme="bio")
    assert repr(chain) == "<ChainScores 'Ada wrote': 2 words, 5 labels, IOB2>"
    assert repr(ArcScores(np.zeros((2, 2, 3)))) == "<ArcScores 'w1': 1 word, 3 relations>"
    assert (
        repr(Batch(np.zeros((2, 9, 4)), lengths=[9, 3])) == "<Batch of 2 ChainScores: 3 to 9 words, 4 labels>"
    )


TABLE = [[0.0, 1.0], [1.0, 0.5]]
CHAIN = ChainScores(TABLE, labels=["O", "B-X"])
BATCH = Batch([TABLE, TABLE])
LINKS = engine.LinkScores(TABLE)
CALLS = [
    (
        ChainScores,
        {"emissions": TABLE, "transitions": TABLE, "start": [0, 0], "end": [0, 0], "tokens": ["a", "b"]},
    ),
    (ChainScores, {"emissions": TABLE, "labels": ["O", "B-X"], "scheme": "iob2"}),
    (ArcScores, {"arcs": [[[0], [1]]] * 2, "tokens": ["a"], "relations": ["root"]}),
    (engine.LinkScores, {"links": TABLE, "mentions": ["a", "b"]}),
    (engine.ClusterScores.over, {"pairs": LINKS, "sorts": [0, 1], "clashes": [[0, -1], [-1, 0]]}),
    (engine.FactorGraph, {"variables": {"x": 2, "y": 2}, "factors": [(("x", "y"), TABLE)]}),
    (lambda scope, table: engine.FactorGraph([2, 2], [(scope, table)]), {"scope": (0, 1), "table": TABLE}),
    (lambda states: engine.FactorGraph({"x": states}), {"states": 2}),
    (
        engine.FactorGraph.from_arrays,
        {"unary": TABLE, "groups": [], "names": ["x", "y"], "states": ["a", "b"]},
    ),
    (
        lambda **given: engine.FactorGraph([2, 2], [engine.Factors(**given)]),
        {"scopes": [[0, 1]], "tables": [TABLE]},
    ),
    (engine.FactorGraph({"x": 2}).given, {"evidence": {"x": 1}}),
    (Batch, {"emissions": [TABLE], "transitions": TABLE, "start": [0, 0], "lengths": [2], "mask": [[1, 1]]}),
    (Batch, {"emissions": [TABLE], "labels": ["O", "B-X"], "scheme": "iob2", "tokens": [["a", "b"]]}),
    (Batch, {"arcs": [[[[0], [1]]] * 2], "relations": ["root"], "mask": [[1]]}),
    (Batch, {"links": [TABLE], "mentions": [["a", "b"]]}),
    (lambda item: BATCH[item], {"item": 1}),
    (
        engine.decode,
        {"scores": CHAIN, "decoder": "beam", "k": 2, "beam": 2, "merge": True, "selection": "sort"},
    ),
    (engine.decode, {"scores": BATCH, "decoder": "viterbi", "k": 2}),
    (engine.marginals, {"scores": ArcScores(TABLE), "decoder": "mst", "multi_root": True}),
    (engine.constrain, {"scores": CHAIN, "pin": {0: "O"}, "ban": [(1, "O")]}),
    (engine.constrain, {"scores": BATCH, "pin": [{0: 1}, None], "ban": [None, [(1, 0)]]}),
    (lambda at, choice: engine.constrain(CHAIN, ban=[(at, choice)]), {"at": 0, "choice": "O"}),
    (lambda choice: engine.constrain(ArcScores(TABLE), pin={0: choice}), {"choice": 0}),
    (engine.sample, {"scores": CHAIN, "count": 2, "seed": 0}),
    (engine.span_probability, {"scores": CHAIN, "start": 0, "end": 1, "label": "X"}),
    (engine.check_decoder, {"scores": CHAIN, "predicted": ["O", "O"], "decoder": "viterbi"}),
    (engine.check_decoder, {"scores": BATCH, "predicted": [[0, 0], [1, 1]]}),
    (engine.best_tree, {"arcs": TABLE, "decoder": "mst", "multi_root": False}),
    (engine.best_heads, {"arcs": [TABLE], "lengths": [1], "decoder": "eisner", "multi_root": False}),
    (engine.read_scores, {"path": "samples/fruit-flies.json", "evidence": None}),
]
NONSENSE = [object(), "text", b"\xff", -7, 2.5, 1j, math.nan, {"a": object()}, [object()], [[1], [2, 3]], len]
ODD = [
    None,
    True,
    "",
    "²",
    10**30,
    [],
    {},
    set(),
    [None],
    [[]],
    ["a", 1],
    np.zeros(()),
    np.zeros((2, 0)),
    CHAIN,
]


@pytest.mark.parametrize(("call", "arguments"), CALLS)
def test_a_wrong_argument_raises_only_our_error(call, arguments):
    call(**arguments)
    escaped = []
    for name, wrong in itertools.product(arguments, NONSENSE + ODD):
        try:
            call(**{**arguments, name: wrong})
        except DecodelabError:
            continue
        except Exception as problem:
            escaped.append(f"{name}={wrong!r}: {problem!r}")
        else:
            if wrong is NONSENSE[0]:
                escaped.append(f"{name}={wrong!r} was accepted")
    assert not escaped, "\n".join(escaped)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: engine.decode(TABLE), r"Expected scores, such as engine\.ChainScores"),
        (lambda: ChainScores([TABLE]), r"engine\.Batch"),
        (lambda: ChainScores(TABLE, scheme="iob2"), "needs 'labels'"),
        (lambda: ChainScores(TABLE, labels=["B-X", "E-X"], scheme="iob2"), "ever be E-X. .*bioes"),
        (lambda: ChainScores(TABLE, labels=["O", "B-X"], scheme="iob3"), "Did you mean"),
        (lambda: engine.span_probability(CHAIN, 0, 1, "B-X"), "Unknown type of span 'B-X'.*: X"),
        (lambda: engine.span_probability(CHAIN, 1, 1, "X"), "The end is left out"),
        (lambda: engine.constrain(CHAIN, pin={0: []}), "at least one label"),
        (lambda: engine.constrain(ArcScores(np.zeros((3, 3, 2))), pin={0: (2, 1)}), "without its relation"),
        (lambda: engine.check_decoder(BATCH, [[0, 0], [0]]), "input 2 .* has 1 labels for 2 words"),
    ],
)
def test_an_error_says_what_was_expected(call, message):
    with pytest.raises(DecodelabError, match=message):
        call()


def test_an_answer_that_breaks_the_scheme_is_not_blamed_on_start_scores():
    id2label = {"0": "O", "1": "B-PER", "2": "I-PER"}
    batch = engine.Batch([[[0, 0, 1.0], [1, 0, 0]]], labels=id2label, scheme="iob2")
    check = engine.check_decoder(batch, [["I-PER", "O"]])
    assert not check and not check.faults and "I-PER, which is forbidden" in check.summary


def test_numbered_labels_can_be_named_by_a_list():
    rows = [{"tokens": ["Ana", "left"], "ner_tags": [1, 0]}]
    model = engine.train("tag", rows, label_names=["O", "B-PER"])
    assert model.predict("Ana left")[0]["output"] == ["B-PER", "O"]


def test_a_model_of_attributes_says_that_it_reads_no_text(tmp_path):
    engine.CRF().fit([[["a"]]], [["A"]]).save(tmp_path / "own.model")
    with pytest.raises(engine.DecodelabError, match=r"CRF\.load"):
        engine.Model("tag", tmp_path / "own.model").predict("Ana met Omar")


def test_a_typed_table_without_its_first_word_is_told_so(cli, tmp_path):
    (tmp_path / "table.txt").write_text("N V\ntime 3 1\n")
    assert "A typed table starts with" in cli("decode", tmp_path / "table.txt")[2]
