"""`engine.Model` and `engine.train`: lists of inputs, examples in memory, pickles and wrong arguments."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.data.conllu import DEPREL, HEAD, UPOS, read_conllu
from engine.data.corefud import read_corefud
from engine.data.source import Source
from engine.library import training

TEXTS = ["Ana saw Paris. She didn't stay.", "", "Thanks", "\ufeffWe met\r\n\r\nOmar Silva 😀 there."]
TAGGED = [(one.words, one.column(UPOS)) for one in read_conllu(Source("samples/tagged-train.conllu"))]
TREES = [
    (one.words, list(map(int, one.column(HEAD))), one.column(DEPREL), one.column(UPOS))
    for one in read_conllu(Source("samples/trees.conllu"))
]
DOCUMENTS = list(read_corefud(Source("samples/coref.conllu")))
NAMES = [("Suzuki", "Japanese"), ("Tanaka", "Japanese"), ('O"Neill, Jr', "Irish"), ("#Murphy", "Irish")]
SENSES = [(["a", "bass", "<swam>"], 1, "bass", "fish"), (["play", "the", "bass"], 2, "bass", "music")] * 3
EXAMPLES = {
    "tag": (TAGGED[:20], {}),
    "parse": (TREES, {"scorer": "linear"}),
    "coref": (
        [
            ([one.words for one in doc.sentences], [[one.span for one in some] for some in doc.entities()])
            for doc in DOCUMENTS
        ],
        {},
    ),
    "link": ([([["Paris", "is", "big"], ["Ana", "left", "Paris"]], {"Paris": [(0, 1), (5, 6)]})] * 2, {}),
    "sense": (SENSES, {}),
    "surname": (NAMES, {"hidden": 4}),
    "lm": (["the cat sat", "the dog\nsat"] * 3, {"hidden": 4, "width": 4}),
}


def answers(records):
    """Without the scores, which round differently in batches of other sizes."""
    return json.loads(json.dumps(records), parse_float=lambda _: None)


@pytest.mark.parametrize("task", ["tag", "parse", "coref"])
def test_a_list_gives_the_answers_to_each_text(task):
    model = engine.Model(task)
    assert answers(model.predict(iter(TEXTS))) == answers([model.predict(text) for text in TEXTS])
    assert model.predict([]) == []


@pytest.mark.parametrize(("task", "key"), [("tag", "words"), ("parse", "tokens"), ("coref", "tokens")])
def test_lists_of_words_are_not_tokenised_again(task, key):
    words = ["#1", "don't", "Hà Nội", "_"]
    (given,), (typed,), empty = engine.Model(task).predict([words, "don't go", []])
    assert given[key] == words and typed[key] == ["do", "n't", "go"] and empty == []


@pytest.mark.parametrize("task", ["tag", "parse"])
def test_many_texts_are_scored_together(task, monkeypatch):
    model, calls = engine.Model(task), []
    method = "best" if task == "tag" else "score"
    original = getattr(type(model._model), method)
    monkeypatch.setattr(
        type(model._model), method, lambda *given, **named: calls.append(1) or original(*given, **named)
    )
    model.predict(["Dogs bark."] * 50)
    assert len(calls) == 1


def test_scores_take_a_text_words_or_a_list_of_either():
    tagger = engine.Model("tag")
    typed, split = tagger.scores("Dogs bark"), tagger.scores(["Dogs", "bark"])
    assert np.array_equal(typed.emissions, split.emissions)
    assert [one.tokens for one in tagger.scores(["We ran", ["can't"]])] == [("We", "ran"), ("can't",)]
    assert engine.Model("parse").scores(("can't", "go")).arcs.shape == (3, 3)


def test_a_setting_chooses_its_decoder_or_is_refused():
    tagger = engine.Model("tag")
    assert len(tagger.predict("Dogs bark", beam=2, k=5)[0]["results"]) == 2
    with pytest.raises(engine.DecodelabError, match="does not use"):
        tagger.predict("Dogs bark", "viterbi", beam=2)


@pytest.mark.parametrize("task", EXAMPLES)
def test_each_task_trains_on_examples_and_its_model_saves_and_pickles(task, tmp_path):
    examples, options = EXAMPLES[task]
    model = engine.train(task, iter(examples), dev=examples, max_iterations=2, **options)
    model.save(tmp_path / "mine.model")
    opened = engine.Model(task, tmp_path / "mine.model")
    pickled = pickle.dumps(opened)
    (tmp_path / "mine.model").unlink()
    text = "Ana saw the bass in Paris"
    assert model.predict(text) == opened.predict(text) == pickle.loads(pickled).predict(text) != []


def test_examples_train_what_their_file_trains():
    from_file = engine.train("tag", Path("samples/tagged-train.conllu"), l2=0.1, max_iterations=5)
    records = [{"tokens": words, "tags": np.array(tags)} for words, tags in TAGGED]
    for examples in (TAGGED, records):
        trained = engine.train("tag", examples, l2=0.1, max_iterations=5)
        found, wanted = (model.scores("Dogs bark.").emissions for model in (trained, from_file))
        assert found == pytest.approx(wanted, abs=1e-3)


def test_annotated_documents_are_examples():
    doc = engine.annotate("The dog saw a cat.", tasks=["tag"])
    (record,) = engine.train("tag", [doc], l2=0.01).predict(doc.text)
    assert record["output"] == [token.upos for token in doc.tokens]


def test_a_network_trains_on_its_files_and_keeps_its_edges():
    files = {"edges": Path("samples/papers-cites.csv"), "known": "samples/papers-known.txt"}
    model = engine.train("network", "samples/papers.csv", hops=1, agreement=1, em_rounds=0, **files)
    assert pickle.loads(pickle.dumps(model)).predict(Source("samples/papers.csv").text())


def test_ctrl_c_keeps_the_best_model_so_far(monkeypatch):
    def interrupted(*given, **keywords):
        raise engine.Interrupted(engine.fit(*given, **keywords))

    monkeypatch.setattr(training, "fit", interrupted)
    with pytest.raises(engine.Interrupted) as stop:
        engine.train("tag", TAGGED[:5], max_iterations=2)
    assert stop.value.model.predict("Dogs bark")


def test_joblib_spreads_a_corpus_over_processes():
    joblib = pytest.importorskip("joblib")
    ready, mine = engine.Model("tag", split=True), engine.train("tag", TAGGED[:20], max_iterations=5)
    assert len(pickle.dumps(ready)) < 2000, "a ready model travels as its name"
    jobs = [(work, texts) for work in (ready.predict, mine.predict) for texts in (TEXTS[:2], TEXTS[2:])]
    jobs.append((engine.annotate, TEXTS[0]))
    spread = joblib.Parallel(n_jobs=2)(joblib.delayed(work)(texts) for work, texts in jobs)
    assert answers(spread[:-1]) == answers([work(texts) for work, texts in jobs[:-1]])
    assert answers(spread[-1].to_dict()) == answers(engine.annotate(TEXTS[0]).to_dict())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: engine.Model(None), "must be a name, such as 'tag'"),
        (lambda: engine.Model("tag", 3), "a name, a path or a model"),
        (lambda: engine.Model("tag", "en-upos", tokenizer=object()), "goes with a loaded model"),
        (lambda: engine.Model("tag", device="cuda"), "for Hugging Face models"),
        (lambda: engine.Model("tag", splt=True), "Did you mean 'split'"),
        (lambda: engine.Model("tag").predict(None), "Give a text"),
        (lambda: engine.Model("tag").predict([["a\tb"]]), "no tab"),
        (lambda: engine.Model("tag").predict("Hi", 3), "decoder must be a name"),
        (lambda: engine.Model("tag").scores(3), "Give a text"),
        (lambda: engine.Model("tag").scores([[]]), "no words"),
        (lambda: engine.Model("tag").scores([[["a"], ["b"]]]), "of one sentence"),
        (lambda: engine.Model("tag").save(None), "a string or a Path"),
        (lambda: engine.train("tagg", TAGGED), "Did you mean 'tag'"),
        (lambda: engine.train("tag", None), "a path or a list of examples"),
        (lambda: engine.train("tag", []), "no examples"),
        (lambda: engine.train("tag", "gone.conllu"), "cannot be read"),
        (lambda: engine.train("tag", TAGGED, l_2=1), "Did you mean 'l2'"),
        (lambda: engine.train("tag", TAGGED, l2="much"), "must be a number"),
        (lambda: engine.train("tag", ["Dogs bark"]), r"Example 1 of data should be \(words, labels\)"),
        (lambda: engine.train("tag", TAGGED, dev=[(["a"], [])]), "Example 1 of dev.*as many labels, not 0"),
        (lambda: engine.train("tag", [{"tokens": object()}]), "besides text"),
        (lambda: engine.train("parse", [(["a"], [5], ["root"])]), "data, line 1"),
        (lambda: engine.train("coref", [([["a"]], [[(0, 2)]])]), "does not slice"),
        (lambda: engine.train("sense", [(["a"], 1, "a", "x")]), "no position 1"),
        (lambda: engine.train("surname", [("Ito", None)]), "language is None"),
        (lambda: engine.train("network", [1]), "must be a path"),
    ],
)
def test_a_wrong_argument_says_what_was_expected(attempt, message):
    with pytest.raises(engine.DecodelabError, match=message):
        attempt()
