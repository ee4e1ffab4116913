import json
import random
from pathlib import Path

import pytest

import engine
from benchmarks.everyday.__main__ import judge_coref
from engine.core.scores import Cell
from engine.data.conllu import DEPREL, HEAD, UPOS, from_words
from engine.data.corefud import read_corefud
from engine.data.source import Source
from engine.models.coref.words import Words
from engine.tasks.coref import CorefOptions, CorefTask

SAMPLE, PASSAGE, BASE = "samples/coref.conllu", "samples/coref-passage.txt", "samples/knowledge-base.tsv"


@pytest.fixture(scope="module")
def model():
    return CorefTask().load()


def figures(cli, *arguments):
    status, out, err = cli(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_the_ready_model_resolves_the_opening_passage():
    passage = "[Victoria Chen]1, the CEO of [Megabucks]2, said that [she]1 would step down. "
    assert judge_coref(engine.Model("coref"), passage + "[The company]2 thanked [her]1.")[0]


def test_the_ready_model_resolves_most_unseen_passages():
    passages = Path(__file__).with_name("coref_passages.txt").read_text("utf-8").strip().split("\n\n")
    assert len(passages) == 20
    model = engine.Model("coref")
    assert sum(judge_coref(model, passage)[0] for passage in passages) >= 16


def test_a_links_reasons_add_up_to_its_score(model):
    case = CorefTask().case(model, "Anna lost her keys. She found them.", CorefOptions())
    for cell in (Cell("links", (3, 0)), Cell("links", (3, 2))):
        assert sum(one.weight for one in case.explain(cell)) == pytest.approx(
            case.scores.value(cell), abs=1e-4
        )


def test_any_tree_gives_mentions_inside_their_sentence(model):
    draw = random.Random(0)
    for _ in range(60):
        sentences = [
            from_words(draw.choices(['"', "(", ")", "of", "she", "Ann", ",", "'s"], k=7)) for _ in "ab"
        ]
        for sentence in sentences:
            order = draw.sample(range(1, 8), 7)
            for place, word in enumerate(order):
                row = sentence.rows[word - 1]
                row[HEAD] = str(draw.choice(order[:place] or [0]))
                row[UPOS] = draw.choice(["PROPN", "PROPN", "NOUN", "PRON", "ADP", "PUNCT"])
                row[DEPREL] = draw.choice(["flat", "conj", "case", "det", "punct", "appos", "advmod"])
        for span in model.analyse(Words(sentences)).pairs.mentions.spans:
            assert span.start <= span.head < span.end and span.start // 7 == (span.end - 1) // 7


@pytest.mark.parametrize("task", ["coref", "link"])
@pytest.mark.parametrize("text", ["", "Run!\n", "...\n"])
def test_text_with_no_mentions_is_no_error(cli, tmp_path, task, text):
    (tmp_path / "a.txt").write_text(text)
    status, out, _ = cli("predict", task, tmp_path / "a.txt")
    assert status == 0 and "Entity=" not in out


@pytest.mark.parametrize("suffix", ["conllu", "conll"])
def test_predictions_score_as_the_model_does(cli, tmp_path, suffix):
    write = "conllu" if suffix == "conllu" else "columns"
    answers = tmp_path / f"answers.{suffix}"
    answers.write_text(cli("predict", "coref", SAMPLE, "--write", write)[1], "utf-8")
    own = figures(cli, "eval", "coref", SAMPLE)["conll_f1"]
    assert figures(cli, "eval", "coref", SAMPLE, "--predicted", answers)["conll_f1"] == own > 0.6
    assert figures(cli, "eval", "coref", answers)["conll_f1"] == 1


def test_coreference_learns_its_training_data(cli, tmp_path):
    path = tmp_path / "coref.model"
    figures(cli, "train", "coref", SAMPLE, "--dev", SAMPLE, "--l2", "0.05", "-o", path)
    assert figures(cli, "eval", "coref", SAMPLE, "--model", path)["conll_f1"] > 0.8


def test_a_linker_trains_and_saves_its_knowledge_base(cli, tmp_path):
    path, base = tmp_path / "link.model", tmp_path / "kb.tsv"
    figures(cli, "train", "link", SAMPLE, "-o", path, "--save-kb", base)
    assert "Marie_Curie\tMarie Curie\tMarie Curie|Curie" in base.read_text()
    predicted = cli("predict", "link", SAMPLE, "--model", path)[1]
    assert (predicted.count("-Marie_Curie"), predicted.count("-Lisbon")) == (3, 3)
    assert figures(cli, "eval", "link", SAMPLE, "--kb", base)["accuracy"] > 0.6


def test_one_decision_links_every_mention_of_an_entity(cli, tmp_path):
    (tmp_path / "out.conllu").write_text(cli("predict", "link", PASSAGE, "--kb", BASE)[1], "utf-8")
    (document,) = read_corefud(Source(str(tmp_path / "out.conllu")))
    links = {document.text(one.span): one.identity for one in document.mentions}
    assert (links["her"], links["The company"]) == ("victoria-chen", "megabucks")


def test_the_ready_models_keep_their_quality(cli, corpora, tmp_path):
    documents = list(read_corefud(Source(str(corpora / "gum" / "en_gum-ud-dev.conllu.gz"))))
    dev = tmp_path / "dev.conllu"
    kept = (one for one in documents if one.name.split("_")[1] in ("bio", "news", "speech", "voyage"))
    dev.write_text("".join(sentence.written() for one in kept for sentence in one.sentences), "utf-8")
    linked = figures(cli, "eval", "link", dev)
    assert linked["accuracy"] > 0.05 + max(linked["exact_title"], linked["most_frequent_link"])
    assert figures(cli, "eval", "coref", dev)["conll_f1"] > 0.5


@pytest.mark.parametrize("command", [("predict", "coref"), ("predict", "link"), ("annotate",)])
def test_too_long_a_document_is_refused_before_it_is_parsed(cli, tmp_path, monkeypatch, command):
    from engine.core import limits
    from engine.models.parser.parser import Parser

    monkeypatch.setattr(limits, "DOCUMENT_LENGTH", limits.Limit(5, "words"))
    monkeypatch.delattr(Parser, "in_batches")
    (tmp_path / "book.txt").write_text("Ann left. She wept. Bob smiled.")
    status, _, message = cli(*command, tmp_path / "book.txt")
    assert status == 2 and "9 words; the limit is 5" in message


def test_scoring_a_few_mentions_at_a_time_changes_no_score(monkeypatch):
    from engine.models.coref import mentions
    from engine.tasks.coref import CorefOptions, CorefTask

    task = CorefTask()
    model = task.load()
    text = 'Ann Lee met Bill in Paris. "I like the city," she said. He sold his company to her. ' * 8
    whole = task.case(model, text, CorefOptions()).scores.links
    monkeypatch.setattr(mentions, "_MENTIONS_AT_ONCE", 7)
    assert len(whole) > 50
    assert task.case(model, text, CorefOptions()).scores.links.tolist() == whole.tolist()


@pytest.mark.parametrize("task", ["coref", "link"])
def test_texts_that_are_parsed_together_get_the_answers_that_they_get_alone(task):
    model = engine.Model(task)
    texts = ["Ann Lee met Bill in Paris. She liked him.", "Rain fell.", "Obama spoke. He left Chicago."]
    assert model.predict(texts) == [model.predict(text) for text in texts]
