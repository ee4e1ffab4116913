"""A corpus, one sentence and a lab's chain go different ways for speed, and must get the same answers."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from engine.core.errors import DecodelabError
from engine.core.settings import Settings
from engine.data.conllu import UPOS, from_words, read_conllu
from engine.data.source import Source
from engine.inference.chain import abreast
from engine.inference.chain.viterbi import decode_batch
from engine.inference.table import run_decoder
from engine.models.tagger import digits, lookup, rows
from engine.models.tagger.lookup import AttributeFinder, KeyTable, Reading
from engine.models.tagger.templated import TemplateFeatures
from engine.models.tagger.templates import default_templates, parse_templates
from engine.models.tagger.training import Shape, Trainer, TrainingSentence

WORDS = ["The", "the", "dog", "Dogs", "barks", "U.S.", "3.5", "naïve", "“", "‹end›", "."]


def sentences(seed, count, words=WORDS):
    random = np.random.default_rng(seed)
    return [random.choice(words, random.integers(1, 9)).tolist() for _ in range(count)]


def random_tagger(templates=None):
    random = np.random.default_rng(0)
    examples = [
        TrainingSentence(words, random.choice(["O", "B-X"], len(words)).tolist())
        for words in sentences(0, 20, WORDS[:8])
    ]
    examples.append(TrainingSentence(["the", "dog"], ["B-X", "I-X"]))
    trainer = Trainer(examples, TemplateFeatures(templates or default_templates()), Shape())
    model = trainer.tagger(random.normal(size=trainer.objective.size).astype("f"))
    return replace(model, recall_bias=0.7)


@pytest.mark.parametrize("labels", [1, 3, 11, 255])
def test_sentences_abreast_get_what_they_get_in_turn(both_kernel_modes, labels, monkeypatch):
    monkeypatch.setattr(abreast, "_WAYS_AT_ONCE", 12 * labels**2)
    random = np.random.default_rng(labels)
    offsets = np.cumsum([0, *random.integers(0, 9, 40)])
    # Small whole numbers make many ties.
    shapes = [(offsets[-1], labels), (labels, labels), labels, labels]
    tables = [random.integers(-2, 3, shape).astype("f") for shape in shapes]
    tables[1][0, 1:] = -np.inf
    for found, wanted in zip(
        abreast.decode_abreast(*tables, offsets), decode_batch(*tables, offsets), strict=True
    ):
        assert found.tolist() == wanted.tolist()


@pytest.mark.parametrize("obey", [True, False])
@pytest.mark.parametrize("templates", [None, "U bias\nB", "U %x[-1,0]\nB", "U %x[0,0]\nB %shape[0,0]"])
def test_a_corpus_and_its_sentences_alone_get_the_best_path_of_each_chain(
    both_kernel_modes, monkeypatch, obey, templates
):
    for module, name in ((lookup, "_WORDS_AT_ONCE"), (rows, "_WORDS_AT_ONCE"), (digits, "WORDS_REMEMBERED")):
        monkeypatch.setattr(module, name, 7)
    model, items = random_tagger(templates and parse_templates(templates)), sentences(1, 30)
    bests = [(chain, run_decoder(chain, "viterbi", Settings()).best) for chain in model.chains(items, obey)]
    wanted = [(chain.write_output(best.output), pytest.approx(best.score, abs=1e-4)) for chain, best in bests]
    assert model.scheme
    assert model.best(items, obey) == wanted
    assert [model.best([words], obey)[0] for words in items] == wanted


def test_one_sentence_is_checked_as_a_batch_is():
    model = random_tagger()
    assert model.tag([[]]) == [[]]
    with pytest.raises(DecodelabError, match="must be strings"):
        model.tag([["the", 3]])


def test_a_tagger_that_has_been_used_can_be_pickled():
    model, items = random_tagger(), sentences(2, 1)
    wanted = model.best(items)
    assert pickle.loads(pickle.dumps(model)).best(items) == wanted


@pytest.mark.parametrize("macros", [1, 2, 3, 5])
def test_every_attribute_is_found_and_no_other(both_kernel_modes, macros):
    asked = np.random.default_rng(macros).integers(
        -1, 3 + int(9000 ** (1 / macros)), (6000, macros), np.int32
    )
    known = np.unique(asked[:3000][asked[:3000].min(axis=1) >= 0], axis=0)
    table = KeyTable.of([known.T, known[::-1].T], [0, len(known)])
    cells = [(0, section) for section in range(macros)]
    found = AttributeFinder(table, [Reading(0, cells), Reading(1, cells)], macros).find(
        asked, np.arange(6000)
    )
    numbers = {tuple(row): number for number, row in enumerate(known.tolist())}
    wanted = [numbers.get(tuple(row), -1) for row in asked.tolist()]
    assert found.tolist() == [wanted, [2 * len(known) - 1 - one if one >= 0 else -1 for one in wanted]]


def test_an_attribute_that_is_listed_many_times_still_gets_a_place():
    finder = AttributeFinder(KeyTable.of([np.zeros((1, 9), np.int32)], [0]), [Reading(0, [(0, 0)])], 1)
    assert finder.find(np.zeros((1, 1), np.int32), np.arange(1)).item() in range(9)


@pytest.mark.parametrize("index", [0, UPOS, 9, 10, -1])
def test_a_column_is_changed_alike_before_and_after_the_rows_are_split(index):
    plain = from_words(["a b", "c"])
    source = Source("x.conllu", content=plain.written())
    (whole,), (split,) = read_conllu(source), read_conllu(source)
    assert split.rows == plain.rows
    for sentence in (whole, split):
        changed = sentence.with_column(index, ["X", "Y"])
        assert changed.written() == plain.with_column(index, ["X", "Y"]).written()
        assert changed.column(index) == ["X", "Y"]
        assert sentence.written() == plain.written()
    whole.rows[0][UPOS] = "Z"
    assert whole.column(UPOS) == ["Z", "_"]


def test_a_long_file_is_tagged_without_the_compiler(tmp_path, monkeypatch):
    monkeypatch.delenv("DECODELAB_KERNELS", raising=False)
    path = tmp_path / "long.conllu"
    path.write_text(from_words(["Dogs", "bark", "at", "the", "mailman", "."]).written() * 12_000)
    code = (
        "import sys; from explorer.cli.main import run; run(sys.argv[1:]); sys.exit('numba' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "predict", "tag", path], capture_output=True, check=True
    )
    assert done.stdout.count(b"\tDET\t") == 12_000
