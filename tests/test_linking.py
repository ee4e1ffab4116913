import json
from pathlib import Path

import pytest

import engine
from engine.data.knowledge_base import KnowledgeBaseEntry, read_entries, write_entries
from engine.data.source import Source
from engine.models.linker.index import KnowledgeBase
from engine.models.linker.names import names_in
from engine.models.linker.screening import screened
from engine.tasks.link import LinkTask
from tests.screens import open_lab

BASE = KnowledgeBase(
    [
        KnowledgeBaseEntry("vitamin", "Vitamin C", {}, "a nutrient", "substance"),
        KnowledgeBaseEntry("queen", "Queen Victoria", {"Victoria": 3}, "a monarch", "person"),
        KnowledgeBaseEntry("miller", "Arthur Miller", {"Miller": 3}, "a playwright", "person"),
        KnowledgeBaseEntry("george", "George Washington", {"Washington": 3}, "a president", "person"),
        KnowledgeBaseEntry("dc", "Washington, D.C.", {}, "the capital of the United States", "place"),
        KnowledgeBaseEntry("monument", "Washington Monument", {}, "an obelisk", "place"),
        KnowledgeBaseEntry("paris", "Paris", {}, "the capital of France"),
        KnowledgeBaseEntry("who", "World Health Organization", {}),
    ]
)


@pytest.mark.parametrize(
    ("mention", "types", "expected"),
    [
        ("Victoria Chen", {}, set()),
        ("Susan Miller", {}, set()),
        ("Senator Miller", {}, {"miller"}),
        ("Paris , France", {"person": 0.9, "place": 0.01}, {"paris"}),
        ("WHO", {}, {"who"}),
        ("Washington", {"person": 0.4, "place": 0.5}, {"george", "dc"}),
        ("Washington", {"person": 0.05, "place": 0.9}, {"dc"}),
        ("Washington", {"person": 0.9, "place": 0.05}, {"george"}),
    ],
)
def test_a_candidate_shares_a_name_and_fits_the_type(mention, types, expected):
    names = names_in(mention.split())
    numbers = screened(BASE, BASE.look_up(names), names, types)
    assert {BASE.entries[number].identifier for number in numbers} == expected


def test_types_and_keywords_survive_a_file(tmp_path):
    entries = [*BASE.entries, KnowledgeBaseEntry("x", "X", {"x": 2}, "", "place", "some words")]
    (tmp_path / "kb.tsv").write_text(write_entries(entries))
    assert read_entries(Source(str(tmp_path / "kb.tsv"))) == entries


def test_keywords_from_a_corpus_are_not_passed_off_as_descriptions(cli, tmp_path):
    flags = ("-o", tmp_path / "m", "--save-kb", tmp_path / "kb.tsv")
    assert cli("train", "link", "samples/coref.conllu", *flags)[0] == 0
    entries = read_entries(Source(str(tmp_path / "kb.tsv")))
    assert all(entry.keywords and not entry.description for entry in entries)


def test_a_stored_linker_is_not_screened():
    assert not LinkTask().load(str(Path(__file__).parent / "stored/1/link.model")).screens


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Shakespeare wrote Hamlet.", "William Shakespeare"),
        ("They moved to Washington last spring.", "Washington, D.C."),
        ("Washington was the first president of the United States.", "George Washington"),
        ("Lincoln is the capital of Nebraska.", "Lincoln, Nebraska"),
    ],
)
def test_the_ready_linker_knows_famous_names(text, title):
    (document,) = engine.Model("link").predict(text)
    assert title in [link["title"] for link in document["links"] if link]


@pytest.mark.parametrize("text", ["Mary bought a cake.", "Peter smiled.", "Victoria Chen resigned."])
def test_an_ordinary_person_is_in_no_knowledge_base(cli, tmp_path, text):
    (tmp_path / "text.txt").write_text(text)
    (document,) = json.loads(cli("predict", "link", tmp_path / "text.txt", "--json")[1])["predictions"]
    assert not any(document["links"])


async def test_the_lab_shows_real_descriptions_and_no_president_for_a_place():
    async with open_lab("link", text="They moved to Washington.", size=(160, 48)) as user:
        await user.press("end")
        assert "the capital of the United States" in user.reads()
        assert "George Washington " not in user.sees().replace("George Washington commissioned", "")


def test_a_corpus_may_name_an_entry_by_its_title(cli, tmp_path):
    kb = tmp_path / "kb.tsv"
    kb.write_text("q1\tMarie Curie\nq2\tLisbon\nq3\tTexas\nq4\tTexas\nq5\tParis, France\tParis\n")
    figures = json.loads(cli("eval", "link", "samples/coref.conllu", "--kb", kb, "--json")[1])
    # Three mentions each of Marie Curie and Lisbon. Two entries called Texas leave that one in doubt.
    assert figures["in_kb"] == pytest.approx(6 / 12)
