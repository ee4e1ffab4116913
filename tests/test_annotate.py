"""One call from text to annotations. Little here hangs on the answers of one ready model."""

import json
import pickle
import random

import numpy as np
import pytest

import engine
from engine.data.conllu import HEAD, UPOS
from engine.data.corefud import read_corefud
from engine.data.source import Source

STORY = "Barack Obama visited London in May.\r\nHe didn't stay, but he liked the city.  Obama's aides left."
PIECES = [
    *("don't", "can’t", "cannot", "gonna", "Ana's", "dogs'", "I'd've", "U.S.", "Mr.", "e-mail", "3.5km", "…"),
    *(
        "👩🏽‍🔬",
        "🇫🇷",
        "😀😀",
        "❤️",
        "e\u0301",
        "東京",
        "İ",
        "ß",
        "ǅ",
        "مرحبا",
        "\ufeff",
        "\u200b",
        "\0",
        "\ud83d",
    ),
    *("the", "London", "a", ".", "!", "?", '"', "'", "(", ")", ":)", "http://a.org/x", "_", "#", "|", "\x1b"),
]
GAPS = ["", "", " ", " ", " ", "  ", "\t", "\n", "\r\n", "\r\n\r\n", "\r", "\u00a0", "\u2028", "\x85", "\x0c"]


def random_text(rng):
    def piece():
        return rng.choice(PIECES) if rng.random() < 0.85 else chr(rng.randrange(0x110000))

    return "".join(piece() + rng.choice(GAPS) for _ in range(rng.randrange(40)))


def check_offsets(doc, text):
    assert doc.text == text
    spans = [*doc.sentences, *doc.entities, *(mention for cluster in doc.clusters for mention in cluster)]
    for part in (*doc.tokens, *spans):
        assert text[part.start : part.end] == part.text != ""
    assert all(one.end <= other.start for one, other in zip(doc.tokens, doc.tokens[1:], strict=False))
    assert "".join(token.text for token in doc.tokens) == "".join(text.removeprefix("\ufeff").split())
    assert [token for sentence in doc.sentences for token in sentence.tokens] == doc.tokens


def test_offsets_slice_out_every_token_of_random_unicode_text():
    rng = random.Random(0)
    texts = [random_text(rng) for _ in range(2000)]
    for doc, text in zip(engine.annotate(texts, tasks=[]), texts, strict=True):
        check_offsets(doc, text)


def test_every_stage_takes_random_unicode_text():
    rng = random.Random(1)
    texts = [random_text(rng) for _ in range(40)]
    for doc, text in zip(engine.annotate(texts), texts, strict=True):
        check_offsets(doc, text)
        json.dumps(doc.to_dict(), allow_nan=False)


def test_a_story_gets_every_kind_of_annotation():
    doc = engine.annotate(STORY)
    check_offsets(doc, STORY)
    assert [len(sentence.tokens) for sentence in doc.sentences] == [7, 11, 5]
    assert ("London", "LOC", "London") in [(name.text, name.label, name.link) for name in doc.entities]
    assert any({"Barack Obama", "He"} <= {mention.text for mention in cluster} for cluster in doc.clusters)
    for sentence in doc.sentences:
        assert [token.relation for token in sentence.tokens if token.head == 0] == ["root"]
    sure = [token.confidence for token in doc.tokens] + [token.head_confidence for token in doc.tokens]
    sure += [name.confidence for name in doc.entities] + [name.link_confidence for name in doc.entities]
    sure += [mention.confidence for cluster in doc.clusters for mention in cluster]
    assert all(0 < one <= 1 for one in sure)


def test_the_answers_are_those_of_each_model_alone():
    doc = engine.annotate(STORY)
    tags, trees = engine.Model("tag").predict(STORY), engine.Model("parse").predict(STORY)
    assert [token.upos for token in doc.tokens] == [tag for one in tags for tag in one["output"]]
    assert [token.head for token in doc.tokens] == [h for one in trees for h in one["results"][0]["output"]]
    (resolved,) = engine.Model("coref").predict(STORY)
    assert [[mention.positions for mention in cluster] for cluster in doc.clusters] == [
        [(one["start"], one["end"]) for one in cluster]
        for cluster in resolved["clusters"]
        if len(cluster) > 1
    ]


def plain(value):
    """Without the probabilities, which round differently in batches of other sizes."""
    return json.loads(json.dumps(value), parse_float=lambda _: None)


def test_a_list_gives_what_each_text_gives_alone():
    texts = ["She saw Paris. It was big.", "", STORY, " \n", "Thanks"]
    together = engine.annotate(text for text in texts)
    assert plain([doc.to_dict() for doc in together]) == plain([engine.annotate(t).to_dict() for t in texts])
    assert engine.annotate([]) == []


def test_each_stage_runs_once_on_a_batch(monkeypatch):
    from engine.models.parser.biaffine import BiaffineParser

    batches, score = [], BiaffineParser.score
    monkeypatch.setattr(BiaffineParser, "score", lambda self, some: batches.append(some) or score(self, some))
    engine.annotate([STORY, "She saw Paris. It was big."])
    assert [len(batch) for batch in batches] == [5]


def test_words_are_kept_as_they_are_given():
    one, two = engine.annotate([["Hà Nội", "isn't", "small"], [["Ana", "left"], [], ["She", "ran"]]])
    assert [token.text for token in one.tokens] == ["Hà Nội", "isn't", "small"]
    assert [sentence.text for sentence in two.sentences] == ["Ana left", "She ran"]
    assert [two.text[token.start : token.end] for token in two.tokens] == ["Ana", "left", "She", "ran"]
    assert engine.annotate(np.array([["Dogs", "bark"]]))[0].text == "Dogs bark"


def test_a_flat_list_of_words_is_taken_as_texts_with_a_warning():
    with pytest.warns(UserWarning, match=r"give \[words\]"):
        assert len(engine.annotate(["Dogs", "bark"], tasks=[])) == 2


def test_fewer_tasks_leave_the_rest_empty_and_bring_what_they_need():
    tagged, resolved = engine.annotate(STORY, tasks=["tag"]), engine.annotate(STORY, tasks=["coref"])
    assert (
        tagged.tokens[0].upos and tagged.tokens[0].head is None and not (tagged.entities or tagged.clusters)
    )
    assert resolved.clusters and resolved.tokens[0].relation and resolved.tokens[0].upos is None


def test_a_model_of_your_own_takes_a_stage(tmp_path):
    (tmp_path / "kb.tsv").write_text("Q84\tLondon\n", "utf-8")
    doc = engine.annotate(STORY, models={"link": engine.Model("link", kb=str(tmp_path / "kb.tsv"))})
    assert {name.link for name in doc.entities} == {"Q84", None}


def test_a_document_survives_conllu_json_and_pickle():
    doc = engine.annotate(STORY)
    (read,) = read_corefud(Source("doc.conllu", content=doc.to_conllu()))
    rows = [row for sentence in read.sentences for row in sentence.rows]
    assert [(row[UPOS], int(row[HEAD])) for row in rows] == [(one.upos, one.head) for one in doc.tokens]
    assert [[one.span for one in entity] for entity in read.entities()] == [
        [mention.positions for mention in cluster] for cluster in doc.clusters
    ]
    assert "Link=London|NER=B-LOC|TokenRange=21:27" in doc.to_conllu()
    assert json.loads(json.dumps(doc.to_dict())) == doc.to_dict()
    assert pickle.loads(pickle.dumps(doc)) == doc


@pytest.mark.parametrize(
    ("text", "keywords", "message"),
    [
        (None, {}, "Give a text, a list of texts.*is None"),
        (b"bytes", {}, "Give a text"),
        ({"text": "Hi"}, {}, "Give a text"),
        (type("Frame", (list,), {"columns": ["text"]})(["text"]), {}, "Give a text"),
        (["Fine.", float("nan")], {}, "input 2 is nan"),
        ([["Dogs", 3]], {}, "Word 2 of input 1 is 3"),
        ([["Dogs", ""]], {}, "not blank"),
        ([[["Dogs"], "bark"]], {}, "Sentence 2 of input 1 must be a list of words"),
        ("Hi", {"tasks": "tag"}, "tasks must be a list"),
        ("Hi", {"tasks": ["pars"]}, "Did you mean 'parse'"),
        ("Hi", {"large": "yes"}, "True or False"),
        ("Hi", {"models": "en-ner"}, "must be a dict"),
        ("Hi", {"models": {"names": "en-ner"}}, "Unknown task in models"),
        ("Hi", {"models": {"ner": "en-upos"}}, "labels that mark spans"),
        ("Hi", {"models": {"parse": "en-upos"}}, "for 'tag', not for 'parse'"),
        (["Hi.", "so " * 1001], {}, "Text 2: the sentence at character 0 has 1,001 words"),
    ],
)
def test_a_wrong_argument_says_what_was_expected(text, keywords, message):
    with pytest.raises(engine.DecodelabError, match=message):
        engine.annotate(text, **keywords)


def printed(cli, *arguments):
    status, out, err = cli("annotate", *arguments)
    assert status == 0, err
    return [json.loads(line) for line in out.splitlines()]


def test_the_command_prints_the_document_of_a_file(cli, tmp_path):
    (path := tmp_path / "story.txt").write_bytes(("\ufeff" + STORY + "\r\n").encode())
    assert printed(cli, path) == [engine.annotate(path.read_text("utf-8-sig")).to_dict()]


@pytest.mark.parametrize(
    ("name", "content", "flags", "texts"),
    [
        ("a.txt", "One.\n\nTwo\nlines.\n", ("--each", "line"), ["One.", "", "Two", "lines."]),
        ("a.txt", "One.\n \n\nTwo\nlines.\n", ("--each", "paragraph"), ["One.", "Two\nlines."]),
        ("a.jsonl", '{"text": "A\\r\\nb"}\n{"text": null}\n{"text": "c"}\n', (), ["A\r\nb", "", "c"]),
        ("a.jsonl", '{"tokens": ["do", "n\'t"]}\n', (), ["do n't"]),
        ("a.csv", 'id,note\n1,"Yes, sir"\n', ("--field", "note"), ["Yes, sir"]),
        ("a.conllu", "# newdoc\n1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n\n" * 2, (), ["Hi", "Hi"]),
    ],
)
def test_the_command_gives_a_line_for_each_document(cli, tmp_path, name, content, flags, texts):
    (tmp_path / name).write_text(content, "utf-8")
    assert [one["text"] for one in printed(cli, tmp_path / name, "--tasks", "tag", *flags)] == texts


def test_the_command_writes_conllu_whose_ids_are_unique(cli, tmp_path):
    (path := tmp_path / "two.txt").write_text("Barack Obama said that he left.\n" * 2, "utf-8")
    assert cli("annotate", path, "--each", "line", "--write", "conllu", "-o", tmp_path / "out.conllu")[0] == 0
    documents = list(read_corefud(Source(str(tmp_path / "out.conllu"))))
    assert [one.sentences[0].comment("sent_id") for one in documents] == ["d1-1", "d2-1"]
    assert [one.mentions[0].entity for one in documents] == ["d1.1", "d2.1"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--model", "en-ner"), "as in ner=my.model"),
        (("--each", "page"), "Unknown --each"),
        (("--tasks", "tag,tree"), "Unknown task 'tree'"),
        (("-o", "FILE"), "also an input"),
    ],
)
def test_the_command_refuses_a_mistake(cli, tmp_path, flags, message):
    (path := tmp_path / "story.txt").write_text("Hello.", "utf-8")
    status, _, err = cli("annotate", path, *(path if flag == "FILE" else flag for flag in flags))
    assert status == 2 and message in err and path.read_text("utf-8") == "Hello."


def test_the_large_models_share_one_pass_of_the_encoder(real_encoder, monkeypatch):
    from engine.models.encoder.model import Encoder

    passes, encode = [], Encoder._encode
    monkeypatch.setattr(Encoder, "_encode", lambda *given: passes.append(len(given[1])) or encode(*given))
    first, _ = engine.annotate(["Zoe Quill flew to Lisbon. She slept.", "Nobody else flew."], large=True)
    assert passes == [3] and [name.text for name in first.entities] == ["Zoe Quill", "Lisbon"]


@pytest.mark.parametrize(("label", "link"), [("LOC", "river"), ("ORG", "firm")])
def test_a_names_label_settles_a_close_call_between_links(tmp_path, monkeypatch, label, link):
    def tied(linking, entity):
        return np.array([-9.0 if entry is None else 0.0 for entry in linking.options(entity)])

    monkeypatch.setattr("engine.models.linker.model.Linking.scores", tied)
    monkeypatch.setattr("engine.models.linker.screening._RULED_OUT", np.inf)
    kb = tmp_path / "kb.tsv"
    kb.write_text("river\tZorva\t\t\t\tplace\nfirm\tZorva\t\t\t\torganization\n")
    names = engine.train("tag", [(["Zorva", "."], [f"B-{label}", "O"])] * 5)
    models = {"ner": names, "link": engine.Model("link", kb=str(kb))}
    assert [(one.label, one.link) for one in engine.annotate("Zorva.", models=models).entities] == [
        (label, link)
    ]
