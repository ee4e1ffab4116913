"""CRFsuite's data format and model dump, and `engine.CRF` beside python-crfsuite."""

import itertools
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

from engine.core.errors import DecodelabError
from engine.data.attributes import Attributed
from engine.data.conllu import UPOS, read_conllu
from engine.data.crfsuite import read_crfsuite
from engine.data.feature_dicts import from_feature_dicts
from engine.data.source import Source
from engine.models.tagger.named import NamedFeatures
from engine.models.tagger.training import Shape, Trainer, TrainingSentence
from engine.tasks.estimator import CRF

pycrfsuite = pytest.importorskip("pycrfsuite")


def labelled(name):
    sentences = list(read_conllu(Source(f"samples/tagged-{name}.conllu")))
    features = [
        [
            {
                "bias": 1.0,
                "word": word.lower(),
                "title": word.istitle(),
                "length": (len(word) - 4) / 3,
                "ends": [word[-2:], word[-3:]],
                "near": {"before": before, "first": before == ""},
            }
            for before, word in itertools.pairwise(["", *sentence.words])
        ]
        for sentence in sentences
    ]
    return features, [sentence.column(UPOS) for sentence in sentences]


X, Y = labelled("train")
X_DEV, Y_DEV = labelled("dev")


@pytest.fixture(scope="module")
def crf():
    return CRF(c2=0.1).fit(X, Y)


def peer(folder, features=X, labels=Y, **parameters):
    trainer = pycrfsuite.Trainer(params=parameters, verbose=False)
    for sentence in zip(features, labels, strict=True):
        trainer.append(*sentence)
    trainer.train(str(folder / "peer.crfsuite"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(folder / "peer.crfsuite"))
    return tagger, trainer.logparser.last_iteration["loss"]


def read(folder, text):
    (folder / "data.txt").write_bytes(text.encode())
    return list(read_crfsuite(Source(str(folder / "data.txt"))))


def test_escapes_values_and_a_colon_as_label(tmp_path):
    (items,) = read(tmp_path, "\ufeff@weight:2\r\n:\tw=9\\:45\tlen:2.5 \r\nA\t\tback\\\\:3\tc\\d\tw=:\r\n")
    assert (items.labels, items.weight) == ([":", "A"], 2)
    assert list(items.attributes.names) == ["w=9:45", "len", "back\\", "c\\d", "w="]
    assert items.attributes.values == [1, 2.5, 3, 1, 1]
    (again,) = read(tmp_path, items.written(["B", "x:\\"]))
    assert (again.labels, again.attributes) == (["B", "x:\\"], items.attributes)


@pytest.mark.parametrize("line", ["A\turl=http://x", "A\tsize:nan", "A w=1 x=2", "@weight:-1"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(DecodelabError, match="line 3"):
        read(tmp_path, f"A\tx\n\n{line}\n")


def test_feature_dicts_mean_what_they_mean_to_crfsuite():
    words = [*X[0], ["a", "b"], {"set": {"x"}, "deep": {"er": {"n": 2}}, b"raw": b"y"}, {}]
    ours = from_feature_dicts(words)
    pairs = iter(zip(ours.names, ours.values, strict=True))
    assert [dict(itertools.islice(pairs, count)) for count in ours.counts] == pycrfsuite.ItemSequence(
        words
    ).items()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"c2": 0.05, "all_possible_transitions": True}, {"c2": 0.05, "feature.possible_transitions": True}),
        ({"c1": 0.1, "c2": 0.1}, {"c1": 0.1, "c2": 0.1}),
        ({"c1": 0.5, "c2": 0.001}, {"c1": 0.5, "c2": 0.001}),
        ({"min_freq": 2}, {"feature.minfreq": 2}),
        ({"all_possible_states": True}, {"feature.possible_states": True}),
    ],
)
def test_objective_and_tags_match_crfsuite(tmp_path, ours, theirs):
    tagger, objective = peer(tmp_path, **theirs)
    crf = CRF(**ours).fit(X, Y)
    assert crf.objective_ == pytest.approx(objective, rel=0.001)
    pairs = zip(crf.predict(X + X_DEV), map(tagger.tag, X + X_DEV), strict=True)
    agree = [a == b for pair in pairs for a, b in zip(*pair, strict=True)]
    assert sum(agree) / len(agree) >= 0.998
    assert crf.classes_ == tagger.labels()
    if not ours:
        assert crf.transition_features_ == pytest.approx(tagger.info().transitions, abs=0.05)
        assert crf.state_features_ == pytest.approx(tagger.info().state_features, abs=0.05)


def test_flat_dicts_train_as_their_spelt_out_form():
    flat = [
        [{key: word[key] for key in ("bias", "word", "title", "length")} for word in words] for words in X
    ]
    mixed = [
        words if number % 2 else [{**word, "none": []} for word in words] for number, words in enumerate(flat)
    ]
    one, other = (CRF(max_iterations=10).fit(features, Y) for features in (flat, mixed))
    assert one.state_features_ == pytest.approx(other.state_features_, abs=1e-4)
    assert one.predict(flat) == [one.predict_nbest(words, 1)[0][0] for words in mixed]


def test_a_dump_gives_identical_tags(tmp_path, cli):
    odd = [[{"w": "a --> B: 1.0"}, {"w": "two\nlines"}, {"w": " "}]]
    tagger, _ = peer(tmp_path, X + odd, [*Y, [":", "B", "x --> y"]], max_iterations=30)
    tagger.dump(str(tmp_path / "dump.txt"))
    assert cli("import", tmp_path / "dump.txt", "-o", tmp_path / "m.model")[0] == 0
    crf = CRF.load(tmp_path / "m.model")
    assert crf.predict(X_DEV + odd) == [tagger.tag(sentence) for sentence in X_DEV + odd]
    assert ("w:two\nlines", "B") in crf.state_features_
    tagger.set(X_DEV[0])
    assert crf.predict_marginals(X_DEV)[0][1]["NOUN"] == pytest.approx(tagger.marginal("NOUN", 1), abs=1e-4)

    (tmp_path / "cut.txt").write_text((tmp_path / "dump.txt").read_text()[:-200])
    for name, cause in (("cut.txt", "cut short"), ("peer.crfsuite", "binary"), ("m.model", "text")):
        status, _, error = cli("import", tmp_path / name, "-o", tmp_path / "other.model")
        assert status == 2 and cause in error


def test_nbest_pins_and_spans_equal_enumeration(crf):
    words = X_DEV[1][:3]
    chain = crf.case(words).scores
    odds = {
        tuple(chain.write_output(path)): math.exp(chain.score(path))
        for path in itertools.product(range(len(crf.classes_)), repeat=3)
    }
    total, ranked = sum(odds.values()), sorted(odds, key=odds.get, reverse=True)
    assert crf.predict_nbest(words, 4) == [
        (list(one), pytest.approx(odds[one] / total)) for one in ranked[:4]
    ]
    assert crf.predict_single(words, {1: "ADJ"}) == list(next(one for one in ranked if one[1] == "ADJ"))
    span = sum(odds[one] for one in odds if one[1:] == ("NOUN", "PRON")) / total
    assert crf.span_probability(words, 1, ["NOUN", "PRON"]) == pytest.approx(span)
    with pytest.raises(DecodelabError, match="no position 3"):
        crf.span_probability(words, 2, ["NOUN", "PRON"])


def test_marginals_in_bulk_equal_those_of_one_sentence(crf):
    sentences = [X_DEV[0], [], X_DEV[1][:1], X_DEV[2] * 30]
    for bulk, sentence in zip(crf.predict_marginals(sentences), sentences, strict=True):
        assert bulk == [pytest.approx(word, abs=1e-5) for word in crf.predict_marginals_single(sentence)]
    assert crf.predict_marginals([[]]) == [[]]


def test_it_works_with_scikit_learn_and_pickles(crf):
    selection = pytest.importorskip("sklearn.model_selection")
    from sklearn.base import clone

    assert clone(CRF(c2=0.3, epsilon=1e-3)).get_params() == CRF(c2=0.3, epsilon=1e-3).get_params()
    search = selection.GridSearchCV(CRF(max_iterations=15), {"c2": [100, 0.1]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"c2": 0.1}
    assert search.score(X_DEV, Y_DEV) > 0.85
    copy = pickle.loads(pickle.dumps(crf))
    assert (copy.predict(X_DEV), copy.get_params()) == (crf.predict(X_DEV), crf.get_params())


def test_a_sentence_weight_counts_as_copies():
    weighed = CRF().fit(X[:20], Y[:20], sample_weight=[3] + [1] * 19)
    assert weighed.objective_ == pytest.approx(
        CRF().fit(X[:1] * 2 + X[:20], Y[:1] * 2 + Y[:20]).objective_, 1e-4
    )


def test_training_continues_with_a_new_label(crf):
    more = pickle.loads(pickle.dumps(crf)).set_params(warm_start=True)
    more.fit([*X[:40], [{"word": "etc"}]], [*Y[:40], ["X"]])
    assert more.classes_ == [*crf.classes_, "X"]
    assert more.predict([[{"word": "etc"}], []]) == [["X"], []]
    assert more.score(X_DEV, Y_DEV) > CRF(c2=0.1).fit(X[:40], Y[:40]).score(X_DEV, Y_DEV)


def test_item_sequences_and_bytes_labels_train_as_dicts_and_text(crf):
    sequences = list(map(pycrfsuite.ItemSequence, X))
    same = CRF("LBFGS", c2=0.1).fit(sequences, [[label.encode() for label in labels] for labels in Y])
    dicts = [sequence.items() for sequence in sequences]
    assert same.classes_ == crf.classes_ and same.objective_ == CRF(c2=0.1).fit(dicts, Y).objective_
    assert crf.predict(sequences) == crf.predict(dicts) and crf.score(sequences, Y) == crf.score(dicts, Y)
    assert crf.predict_nbest(sequences[0], 2) == crf.predict_nbest(dicts[0], 2)
    assert crf.predict_marginals(sequences[:1]) == crf.predict_marginals(dicts[:1])


def test_a_random_search_over_penalties_gives_a_model_with_a_size(tmp_path):
    from scipy.stats import expon
    from sklearn.model_selection import RandomizedSearchCV

    penalties = {"c1": expon(scale=0.3), "c2": expon(scale=0.1)}
    search = RandomizedSearchCV(CRF(max_iterations=5), penalties, n_iter=2, cv=2, random_state=0).fit(X, Y)
    best = search.best_estimator_
    best.save(tmp_path / "best.model")
    assert (size := best.size_) == (tmp_path / "best.model").stat().st_size
    assert best.fit(X[:5], Y[:5]).size_ < size and not hasattr(CRF(), "size_")


def test_the_heaviest_weights_are_listed_for_each_label(crf):
    tables = crf.heaviest_weights(top=4, labels=["NOUN", "DET"], pattern="^word:")
    own = [
        one for (name, label), one in crf.state_features_.items() if label == "DET" and name[:5] == "word:"
    ]
    assert [weight for _, weight in tables.states["DET"]] == sorted(sorted(own, key=abs)[-4:], reverse=True)
    assert tables.transitions["DET"]["NOUN"] == crf.transition_features_["DET", "NOUN"]
    assert list(tables.states) == ["NOUN", "DET"] and "word:the" in str(tables)


def test_names_in_the_table_of_weights_stay_text():
    tables = CRF(c2=0.1).fit([[["<b>\x1b"], ["x"]]], [["<i>", "O"]]).heaviest_weights()
    page = tables._repr_html_()
    assert (
        "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page and "\x1b" not in page + str(tables)
    )


def test_stochastic_algorithms_learn():
    assert CRF("l2sgd", c2=0.1).fit(X, Y).score(X_DEV, Y_DEV) > 0.88
    with pytest.warns(UserWarning, match="no 'ap'"):
        assert CRF("ap").fit(X, Y).score(X_DEV, Y_DEV) > 0.88
    for name in ("averaged-perceptron", "passive-aggressive"):
        with pytest.warns(UserWarning, match=f"no '{name}'"):
            assert CRF(name, max_iterations=1).fit(X[:5], Y[:5]).classes_


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: CRF().fit(X[:2], Y[:1]), "Sentence 2 lacks"),
        (lambda: CRF().fit([[{"a": None}]], [["A"]]), "'a' is None"),
        (lambda: CRF().fit([[{"a": math.nan}]], [["A"]]), "NaN"),
        (lambda: CRF().fit([["word"]], [["A"]]), "and not 'word'"),
        (lambda: CRF().fit([[{}]], [[1]]), "strings"),
        (lambda: CRF().fit([], []), "no labelled"),
        (lambda: CRF(c2=-1).fit(X, Y), "c2"),
        (lambda: CRF(c1="big").fit(X, Y), "c1 must be at least 0"),
        (lambda: CRF().fit(None, Y), "X must be a list"),
        (lambda: CRF().fit([{"a": 1}], [["A"]]), "this is a dict"),
        (lambda: CRF().fit(X[:1], Y[:1]).predict_single(X[0], [0]), "pinned must be a dict"),
        (lambda: CRF().fit(X[:1], Y[:1]).heaviest_weights(pattern="("), "regular expression"),
        (lambda: CRF(c3=1), "Unknown parameter"),
        (lambda: CRF().predict(X), "fit first"),
    ],
)
def test_mistakes_are_named(attempt, cause):
    with pytest.raises(DecodelabError, match=cause):
        attempt()


@pytest.mark.parametrize("mode", ["auto", "compile"])
def test_names_looked_up_in_bulk_get_the_numbers_that_they_get_one_by_one(tmp_path, monkeypatch, mode):
    draw = np.random.default_rng(0)
    pool = ["a", "ab", "b", "é", "日本", "a b", "c\\:d", "n:2.5", ":3", "", *map(str, range(60))]
    lines = ["\t".join(["X", *draw.choice(pool, draw.integers(6))]) for _ in range(300)]
    path = tmp_path / "many.crfsuite"
    path.write_text("".join(line + "\n" * (1 + (at % 5 == 4)) for at, line in enumerate(lines)), "utf-8")
    joined = [one.attributes for one in read_crfsuite(Source(str(path)))]
    listed = [replace(one, names=list(one.names)) for one in joined]
    expected = NamedFeatures().learn(listed)
    monkeypatch.setattr("engine.models.tagger.distinct._NAMES_AT_ONCE", 200)
    monkeypatch.setattr("engine.core.kernel.mode", mode)
    for items in (joined, [*joined[:25], *listed[25:28], *joined[28:]]):
        features, seen, _ = NamedFeatures().learn(items)
        assert features.names == expected[0].names
        assert [one.tolist() for one in seen.states] == [one.tolist() for one in expected[1].states]


def test_filling_long_rows_changes_no_loss_and_no_gradient(both_kernel_modes):
    draw = np.random.default_rng(0)
    examples = [
        TrainingSentence(
            Attributed.from_pairs([("bias", 1.0), (f"w{draw.integers(20)}", 0.5)] for _ in range(4)),
            draw.choice(list("ABCDEFGH"), 4).tolist(),
        )
        for _ in range(12)
    ]
    objective = Trainer(examples, NamedFeatures(), Shape.crfsuite()).objective
    assert objective.layout.states.filled()[0].size > objective.layout.states.size
    weights = draw.normal(size=objective.size).astype("f")
    loss, gradient = objective.loss(weights)
    objective.fills_rows = False
    plain_loss, plain_gradient = objective.loss(weights)
    assert loss == pytest.approx(plain_loss)
    assert gradient == pytest.approx(plain_gradient, abs=1e-5)
