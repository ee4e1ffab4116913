import random

import pytest

from engine.core.errors import DecodelabError
from engine.data.source import Source
from engine.metrics.attachment import AttachmentScores
from engine.tasks.parse import ParseOptions, ParseTask


def test_subtypes_are_ignored_and_a_label_needs_its_head():
    scores = AttachmentScores()
    scores.add(
        [2, 0, 2, 2], ["nsubj:pass", "root", "obj", "punct"], [2, 0, 2, 3], ["nsubj", "root", "obl", "punct"]
    )
    assert (scores.uas, scores.las) == (0.75, 0.5)


def random_treebank(text, draw):
    """The text cut at random into sentences, tokens and the words of multiword tokens."""
    lines = []
    while text:
        rows, words = [], 0
        for _ in range(draw.randint(1, 4)):
            size = draw.choice([1, 1, 2, 3])
            token, text = text[:size], text[size:]
            forms = draw.choices("abAB", k=draw.randint(2, 3)) if token and draw.random() < 0.3 else [token]
            if len(forms) > 1:
                rows.append([f"{words + 1}-{words + len(forms)}", token, *"_" * 8])
            for form in filter(None, forms):
                head, label = (
                    draw.randint(max(words - 1, min(words, 1)), words),
                    draw.choice(["obj", "obl", "obl:x"]),
                )
                words += 1
                rows.append(
                    [str(words), draw.choice(["", "\u00a0"]) + form, *"____", str(head), label, *"__"]
                )
        lines += ["\t".join(row) for row in rows] + [""]
    return "\n".join(lines) + "\n"


def test_scores_equal_the_official_ones_however_the_text_is_divided(tmp_path):
    official = pytest.importorskip("udtools.udeval")
    paths = [tmp_path / "gold.conllu", tmp_path / "system.conllu"]
    draw = random.Random(0)
    for _ in range(150):
        text = "".join(draw.choices("ab", k=40))
        for path in paths:
            path.write_text(random_treebank(text, draw), "utf-8")
        loaded = []
        for path in paths:
            with path.open(encoding="utf-8") as stream:
                loaded.append(official.load_conllu(stream, str(path), {}))
        expected = official.evaluate(*loaded)
        figures = ParseTask().evaluate_file(*(Source(str(path)) for path in paths), ParseOptions()).figures
        assert (figures["uas"], figures["las"]) == pytest.approx((expected["UAS"].f1, expected["LAS"].f1))


def test_another_text_is_refused_where_it_differs(tmp_path):
    gold = Source("samples/trees.conllu")
    other = tmp_path / "other.conllu"
    other.write_text(gold.text().replace("\tmaps\t", "\tbooks\t"), "utf-8")
    with pytest.raises(DecodelabError, match=r"other.conllu, line 9: .*'books.*'maps"):
        ParseTask().evaluate_file(gold, Source(str(other)), ParseOptions())
