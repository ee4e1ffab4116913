import random

import pytest

from engine.metrics.labels import score_labels
from engine.metrics.spans import Span, SpanScores, spans_of
from engine.tasks.tag_report import tag_report


def test_conlleval_forgives_what_strict_counting_does_not():
    report = tag_report([(["B-LOC", "I-LOC", "O", "B-PER"], ["I-LOC", "I-LOC", "O", "B-PER"])])
    figures = report.figures
    assert (figures["f1"], figures["invalid_transitions"], figures["accuracy"]) == (1, 1, 0.75)
    assert figures["strict"]["f1"] == pytest.approx(2 / 3)
    assert "conlleval" in report.summary[0] and "strict IOB2" in report.summary[1]


def test_a_type_may_hold_hyphens():
    assert spans_of(["B-home-city", "I-work-city"]) == [Span(0, 1, "home-city"), Span(1, 2, "work-city")]
    assert tag_report([(["B-home-city"], ["B-work-city"])]).figures["f1"] == 0


def test_parts_of_speech_get_no_span_scores():
    assert "f1" not in tag_report([(["B-X"], ["B-X"]), (["NOUN"], ["B-X"])]).figures


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("scheme", "prefixes"), [("IOB1", "BI"), ("IOB2", "BI"), ("BIOES", "BIES")])
def test_span_scores_equal_seqeval(scheme, prefixes, strict):
    metrics, schemes = pytest.importorskip("seqeval.metrics"), pytest.importorskip("seqeval.scheme")
    draw = random.Random(0)
    labels = ["O", *(f"{prefix}-{name}" for prefix in prefixes for name in ("X", "a-b"))]
    gold = [draw.choices(labels, k=draw.randint(1, 7)) for _ in range(500)]
    predicted = [[draw.choice([label, label, draw.choice(labels)]) for label in one] for one in gold]
    ours = SpanScores(scheme if strict else None)
    for pair in zip(gold, predicted, strict=True):
        ours.add(*pair)
    mode = {"mode": "strict", "scheme": getattr(schemes, scheme.replace("BIOES", "IOBES"))} if strict else {}
    theirs = metrics.classification_report(gold, predicted, output_dict=True, **mode)
    for name, counts in [("micro avg", ours.total), *ours.per_type.items()]:
        assert list(counts.figures().values()) == pytest.approx(list(theirs[name].values()))


def test_label_scores():
    scores = score_labels("AAABC", "ABBBD")
    assert (scores.accuracy, scores.confusions(1)) == (0.4, [("A", "B", 2)])
    assert scores.per_label["B"].figures() == {"precision": 1 / 3, "recall": 1, "f1": 0.5, "support": 1}
    assert scores.macro_f1 == 0.25
