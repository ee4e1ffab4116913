import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from engine.core.chain_scores import ChainScores
from engine.core.errors import DecodelabError
from engine.core.settings import Settings
from engine.data.source import Source, locate
from engine.data.tagged import Hints, read_tagged
from engine.models.tagger.scorer import TagScorer
from engine.tasks.tag import TagOptions, TagTask

CHUNKS = "samples/chunks.txt"
CONLLU = """# sent_id = 1
1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tdo\tdo\tAUX\tVBP\t_\t3\taux\t_\t_
2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\t_
3\tHà Nội\tx\tX\tFW\t_\t0\troot\t_\tA=b
3.1\tgo\t_\t_\t_\t_\t_\t_\t_\t_

"""


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


@pytest.fixture
def train(cli, tmp_path):
    def run(data, *flags, name="model"):
        status, _, error = cli("train", "tag", data, "-o", tmp_path / name, "--max-iterations", 15, *flags)
        assert status == 0, error
        return tmp_path / name

    return run


def figures(cli, *arguments):
    status, out, error = cli("eval", "tag", *arguments, "--json")
    assert status == 0, error
    return json.loads(out)


def read_columns(source):
    return (one.sentence for one in read_tagged(source, Hints(format="columns")))


def words(path):
    return [sentence.words for sentence in read_columns(Source(str(path)))]


def test_hashes_are_words_and_document_marks_are_not(write):
    text = "-DOCSTART- O\n\n#\tO\n#rain\tB-X\n\t\n_\tO\n5\xa0000\tO\na\u2028b\tO\n\n-DOCSTART-\tO\n\n"
    path = write("a.conll", text)
    assert words(path) == [["#", "#rain"], ["_", "5\xa0000", "a\u2028b"]]
    assert "".join(one.written() for one in read_columns(Source(str(path)))) == text.replace("\n\t\n", "\n\n")


def test_comments_are_told_from_words(write):
    assert words(write("a.iob2", "# text = a b\n# free\n1\ta\tO\t-\t-\n2\t#\tO\t-\t-\n")) == [["a", "#"]]
    assert words(write("a.txt", "# id = 1\n# # I-NP\na DT O\n")) == [["#", "a"]]


def test_a_file_as_people_save_it_reads_the_same(write):
    messy = "\ufeffa  DT   O \r\nb\tNN O\r\n\r\n \r\nc NN O"
    rows = [one.rows for one in read_columns(Source(str(write("a.txt", messy))))]
    assert rows == [[["a", "DT", "O"], ["b", "NN", "O"]], [["c", "NN", "O"]]]


def test_predict_keeps_every_other_row_and_column(cli, write):
    path = write("a.conllu", CONLLU)
    _, out, _ = cli("predict", "tag", path)
    assert (
        out.replace("\tx\tPROPN", "\tx\tX").replace("\tx\tVERB", "\tx\tX").replace("\tx\tNOUN", "\tx\tX")
        == CONLLU
    )
    assert figures(cli, path)["words"] == 3


def test_k_best_are_ranked_and_can_be_read_back(cli, write):
    path = write("a.txt", "Dogs bark. Cats don't.")
    predictions = json.loads(cli("predict", "tag", path, "--k", 3, "--json")[1])["predictions"]
    assert [one["words"] for one in predictions] == [["Dogs", "bark", "."], ["Cats", "do", "n't", "."]]
    scores = [result["score"] for result in predictions[0]["results"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)
    best = json.loads(cli("predict", "tag", path, "--json")[1])["predictions"][0]
    assert (best["output"], best["score"]) == (predictions[0]["output"], pytest.approx(scores[0], abs=1e-3))
    out = cli("predict", "tag", path, "--k", 3)[1]
    assert out.count("# rank = 3") == 2
    assert figures(cli, write("b.conllu", out))["sentences"] == 6


def test_split_text_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbfdon't stop.\r\nGo")))
    predictions = json.loads(cli("predict", "tag", "--split", "--json")[1])["predictions"]
    assert [one["words"] for one in predictions] == [["don't", "stop."], ["Go"]]


@pytest.mark.parametrize("flags", [(), ("--templates", "samples/chunk-templates.txt"), ("--keep", 300)])
def test_a_chunker_reads_the_column_of_parts_of_speech(cli, train, write, flags):
    model = train(CHUNKS, *flags)
    scores = figures(cli, CHUNKS, "--model", model)
    assert (scores["f1"], scores["invalid_transitions"], scores["scheme"]) == (1, 0, "IOB2")
    text = locate(CHUNKS).read_text()
    unlabelled = write("new.txt", re.sub(r" \S+$", "", text, flags=re.MULTILINE))
    assert cli("predict", "tag", unlabelled, "--model", model)[1] == text
    task = TagTask()
    assert task.case(task.load(str(model)), "a/DT 1/2/NN", TagOptions()).scores.tokens == ("a", "1/2")
    with pytest.raises(DecodelabError, match="word/TAG"):
        task.case(task.load(str(model)), "a dog", TagOptions())


def test_a_model_remembers_its_column(cli, train, write):
    assert "DT" in figures(cli, CHUNKS, "--model", train(CHUNKS, "--column", 2))["labels"]
    path = write("a.conllu", CONLLU)
    assert cli("predict", "tag", path, "--model", train(path, "--column", "xpos"))[1] == CONLLU


def test_the_columns_after_the_label_are_no_features(train, write):
    path = write("a.iob2", "1\tto\tO\t-\t-\n2\tAna\tB-PER\t-\tannotator\n")
    assert TagTask().load(str(train(path))).tag([["to", "Ana"]]) == [["O", "B-PER"]]


def test_rare_spans_get_a_recall_bias_that_is_explained(train, write):
    task, path = TagTask(), write("a.tsv", "we\tO\nall\tO\nmet\tO\nAna\tB-PER\n")
    biased, plain = (
        task.case(task.load(str(train(path, *flags))), "met", TagOptions())
        for flags in ((), ("--recall-bias", 0))
    )
    assert (biased.scores.emissions - plain.scores.emissions)[0] == pytest.approx([-1, 0], abs=1e-5)
    cell = biased.scores.choice_cell(0, 0)
    assert sum(one.weight for one in biased.explain(cell)) == pytest.approx(
        biased.scores.value(cell), abs=1e-5
    )


@pytest.mark.parametrize("name", ["a.crfsuite", "a.txt"])
def test_crfsuite_files_train_predict_and_open(cli, train, write, name):
    text = "\\:\tw=9\\:45\tlen:2.5\nB\tw=b\n\n"
    path = write(name, text)
    model = train(path)
    assert cli("predict", "tag", path, "--model", model)[1] == text
    task = TagTask()
    case = next(task.cases(task.load(str(model)), Source(str(path)), TagOptions()))
    reasons = case.explain(case.scores.choice_cell(0, case.gold[0]))
    assert [(one.name, one.value) for one in reasons] == [("w=9:45 : :", 1), ("len : :", 2.5)]


def test_weights_and_continuing_from_the_command_line(cli, train, write):
    first = train(write("a.tsv", "x\tA\n\nx\tA\n\n# weight = 5\nx\tB\n"))
    assert TagTask().load(str(first)).tag([["x"]]) == [["B"]]
    second = train(write("b.tsv", "y\tC\n\nz\tA\n\nw\tB\n"), "--init", first, name="second")
    assert TagTask().load(str(second)).tag([["x"], ["y"]]) == [["B"], ["C"]]


def test_the_same_seed_gives_the_same_model(train):
    one, same, other = (
        TagTask()
        .load(str(train(CHUNKS, "--optimizer", "stochastic", "--max-iterations", 2, "--seed", seed)))
        .weights
        for seed in (1, 1, 2)
    )
    assert one.tolist() == same.tolist() != other.tolist()


def test_another_systems_answers(cli, write):
    text = locate(CHUNKS).read_text()
    scores = figures(cli, CHUNKS, "--predicted", write("b.txt", text.replace("dog NN I-NP", "dog NN B-NP")))
    assert scores["confusions"] == [{"gold": "I-NP", "predicted": "B-NP", "count": 1}]
    for wrong, message in (
        (text.replace("letter", "note"), "line 10: the words differ"),
        (text * 2, "more sentences"),
    ):
        status, _, error = cli("eval", "tag", CHUNKS, "--predicted", write("b.txt", wrong))
        assert status == 2 and message in error


@pytest.mark.parametrize(
    ("name", "text", "flags", "message"),
    [
        ("a.tsv", "\n", (), "no sentences"),
        ("a.tsv", "a\tX\nb\n", (), "line 2: this line has 1 column"),
        ("a.tsv", "a\nb\n", (), "no label"),
        ("a.tsv", "a\tX\n", ("--column", 7), "--column 7"),
        ("a.tsv", "a\tX\n", ("--column", "upos"), "--column"),
        ("a.tsv", "# weight = -1\na\tX\n", (), "weight"),
        ("a.tsv", "a\tX\n", ("--templates", "samples/chunk-templates.txt"), "holds the labels"),
        ("a.tsv", "a\tX\n", ("--format", "text"), "no labels"),
        ("a.conllu", CONLLU, ("--column", "feats"), "no labels"),
        ("a.tsv", "".join(f"a\t{n}\n" for n in range(2001)), (), "limit is 2,000"),
    ],
)
def test_bad_data_is_named_and_costs_no_model(cli, write, name, text, flags, message):
    model = write("model", "as it was")
    status, _, error = cli("train", "tag", write(name, text), "-o", model, *flags)
    assert status == 2 and message in error
    assert model.read_text() == "as it was"


def test_cases_say_when_the_answer_is_out_of_reach(write):
    task = TagTask()
    known, strange = task.cases(
        task.load(), Source(str(write("a.tsv", "dogs\tNOUN\n\ndogs\tNNS\n"))), TagOptions()
    )
    assert known.scores.write_output(known.gold) == ["NOUN"]
    assert strange.gold is None and "NNS" in strange.unreachable


def test_the_ready_models_on_typed_sentences():
    task = TagTask()
    tags = task.load().tag([["The", "quick", "dog", "does", "n’t", "bark", "at", "London", "buses", "."]])
    assert " ".join(tags[0]) == "DET ADJ NOUN AUX PART VERB ADP PROPN NOUN PUNCT"
    names = task.load("en-ner")
    words = ["Angela", "Merkel", "visited", "Microsoft", "in", "New", "York", "."]
    assert " ".join(names.tag([words])[0]) == "B-PER I-PER O B-ORG O B-LOC I-LOC O"
    obeyed, free = (task.case(names, "a b", TagOptions(unconstrained=flag)).scores for flag in (False, True))
    assert obeyed.transitions.min() == float("-inf") < free.transitions.min()


def test_one_sentence_needs_neither_numba_nor_scipy():
    code = (
        "import sys; from engine.tasks.tag import TagTask; TagTask().load().tag([['word'] * 60]);"
        "assert not {'numba', 'scipy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


class CapitalsScorer(TagScorer):
    """All that a new kind of tagger has to write."""

    scheme = "IOB2"
    labels = ("O", "B-X", "I-X")

    def chains(self, items, obey=True):
        frame = np.where(self.permitted | (not obey), 0.0, -np.inf)
        for words in items:
            emissions = [[0, 1, 2] if word.istitle() else [1, 0, 0] for word in words]
            yield ChainScores(emissions, frame[:-2], frame[-2], frame[-1], self.labels, words)


@pytest.mark.parametrize("decoder", [None, "greedy", "beam", "astar", "exhaustive"])
def test_any_scorer_is_decoded_evaluated_and_browsed(tmp_path, decoder):
    path = tmp_path / "names.tsv"
    path.write_text("see\tO\nAda\tB-X\nLovelace\tI-X\n")
    task, model, source = TagTask(), CapitalsScorer(), Source(str(path))
    assert task.evaluate(model, source, TagOptions(), decoder, Settings()).figures["f1"] == 1
    (free,) = task.predict(model, source, TagOptions(unconstrained=True), decoder, Settings())
    assert free.record()["output"] == ["O", "I-X", "I-X"]
    assert [case.gold for case in task.cases(model, source, TagOptions())] == [(0, 1, 2)]
    assert task.case(model, "see Ada", TagOptions()).scores.tokens == ("see", "Ada")
