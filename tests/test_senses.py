import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.senses import accuracy, senseval_split
from engine.core.errors import DecodelabError
from engine.data.plain_text import words_of
from engine.data.senses import SensePassage, read_passages
from engine.data.source import Source
from engine.learning.settings import TrainSettings
from engine.models.sense import collocation_counts
from engine.models.sense.breakdown import SenseBreakdown
from engine.models.sense.model import SenseModel
from engine.models.sense.ppmi import ppmi_vectors
from engine.models.sense.short_names import short_names
from engine.tasks.sense import SenseOptions, SenseTask, training_on
from explorer.drawing.classifiers.sense_reasons import ContextWord, EvidenceKind
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.lab_view import fresh_state
from explorer.labs.senses import SenseLab
from tests.gradients import assert_gradient_matches_finite_differences
from tests.screens import open_lab

TRAIN, TEST = "samples/bass-train.xml", "samples/bass-test.xml"


@pytest.fixture(scope="module")
def model():
    return SenseTask().load()


def small_training(**options):
    return training_on(list(read_passages(Source(TRAIN))), [], SenseOptions(dimensions=3, **options), 0)


def test_gradient_and_batches(both_kernel_modes, monkeypatch):
    monkeypatch.setattr(collocation_counts, "MANY_USES", 10)
    objective = small_training().objective
    objective.contexts = objective.contexts.astype(np.float64)
    weights = np.random.default_rng(0).normal(size=objective.size)
    assert objective.size > 100
    assert_gradient_matches_finite_differences(objective, weights, most=objective.size // 3)
    halves = [objective.loss(weights, np.arange(start, objective.examples, 2))[1] for start in (0, 1)]
    assert sum(halves) == pytest.approx(objective.loss(weights)[1])


def test_a_score_is_the_sum_of_weight_times_sense_times_context():
    training = small_training(collocations=False)
    weights = np.random.default_rng(0).normal(size=training.objective.size)
    model, passage = SenseModel.from_file(training.finish(weights)), next(read_passages(Source(TEST)))
    reading = SenseBreakdown(model, passage.words, passage.uses[0])
    expected = [sum(weights * sense * reading.contexts[-1]) for sense in reading.senses]
    assert model.scores([passage])[0][2] == pytest.approx(expected, abs=1e-4)


def test_words_in_like_company_get_like_vectors():
    text = np.array([word for pair in ((0, 2), (0, 3), (1, 4), (1, 5)) for word in (*pair, *[-1] * 10)] * 3)
    vectors = ppmi_vectors(text, words=6, dimensions=8)
    assert vectors[2] == pytest.approx(vectors[3], abs=1e-2)
    assert abs(vectors[2] @ vectors[4]) < 1e-2 < vectors[2] @ vectors[3]


@pytest.mark.parametrize("extra", [(), ("--vectors", "samples/bass-vectors.txt")])
def test_train_predict_and_eval(cli, tmp_path, extra):
    model, answers = tmp_path / "m", tmp_path / "answers.key"
    status, out, _ = cli("train", "sense", TRAIN, "-o", model, "--dimensions", 20, "--json", *extra)
    assert status == 0 and json.loads(out)["optimizer"] == "lbfgs"
    assert json.loads(cli("eval", "sense", TEST, "--model", model, "--json")[1])["accuracy"] == 1
    answers.write_text(cli("predict", "sense", TEST, "--model", model)[1].replace("bass.13 fish\n", ""))
    figures = json.loads(cli("eval", "sense", TEST, "--predicted", answers, "--json")[1])
    assert (figures["precision"], figures["accuracy"]) == (1, pytest.approx(5 / 6))


def test_wordnet_supplies_unseen_words_and_names(cli, tmp_path):
    synsets = ["fish", "music", "a river bank", "a money bank"]
    lines = [
        f'0000000{n} 05 n 01 word 0 001 @ 00000000 n 0000 | {one}; "e.g."\n' for n, one in enumerate(synsets)
    ]
    for name in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{name}").write_text("  1 licence\n" + "".join(lines) * (name == "noun"))
    index = ["bass%1:f 00000000 1", "bass%1:m 00000001 2", "bank%1:r 00000002 2", "bank%1:m 00000003 1"]
    (tmp_path / "index.sense").write_text("".join(f"{line} 0\n" for line in index))
    keys = tmp_path / "keys.txt"
    keys.write_text("".join(f"bass.{n} bass%1:{'fm'[n > 15]}\n" for n in range(1, 31)))
    flags = ("--wordnet", tmp_path, "--keys", keys, "--dimensions", 8)
    assert cli("train", "sense", TRAIN, "-o", tmp_path / "m", *flags)[0] == 0
    (tmp_path / "text.txt").write_text("Bank\n")
    assert cli("predict", "sense", tmp_path / "text.txt", "--model", tmp_path / "m")[1].endswith(
        "n. a money bank\n"
    )


def test_the_ready_model_on_plain_text(cli, tmp_path):
    (tmp_path / "text.txt").write_text("We sat on the bank of the river.\nThe banks lent them money.\n")
    shore, lender = json.loads(cli("predict", "sense", tmp_path / "text.txt", "--json")[1])["predictions"]
    assert "sloping land" in shore["name"] and "financial" in lender["name"]


def test_the_ready_model_beats_the_first_sense(corpora):
    task = SenseTask()
    source = Source(str(corpora / "wsd-eval" / "ALL.data.xml.gz"))
    figures = task.evaluate(task.load(), source, SenseOptions(), None, None).figures
    assert figures["answered"] > 300 and figures["accuracy"] > 1.1 * figures["first_sense_accuracy"]


def test_senseval_interest(corpora):
    train, test = senseval_split(corpora, "interest")
    assert accuracy(train, test, SenseOptions(), TrainSettings(max_iterations=25)) > 0.92


@pytest.mark.parametrize(
    "text", ["bank", "The zyzzyva stood in line " + "for a long time and " * 8 + "waited"]
)
def test_a_reading_ends_at_the_models_scores(model, text):
    words = words_of(text)
    use = model.inventory.uses_in(words)[0]
    expected = model.scores([SensePassage(words, [use])])[0][2]
    assert SenseBreakdown(model, words, use).scores[-1] == pytest.approx(expected, abs=1e-4)


def test_the_inspector_adds_up():
    lab = SenseLab()
    story = lab.open(fresh_state(lab)).views["words"]()
    gains = story.lead.gains
    for step, place in enumerate(story.steps.places):
        assert story.inspect(step, ContextWord(place)).parts[0].value == pytest.approx(gains[step], abs=1e-4)
    kinds = story.lead.by_kind(len(story) - 1)
    assert sum(kind.amount for kind in kinds) == pytest.approx(gains.sum(), abs=1e-4)
    for kind in kinds:
        total = story.inspect(len(story) - 1, EvidenceKind(kind.label)).parts[0]
        assert sum(part.value for part in total.parts) == pytest.approx(kind.amount, abs=1e-4)


def test_short_names_are_short_and_tell_a_words_senses_apart(model):
    for keys in model.inventory.senses.values():
        names = short_names(tuple(map(model.inventory.name, keys)))
        assert len(set(names)) == len(keys) and all(0 < len(name) < 50 for name in names)
    bank = model.inventory.senses[model.inventory.forms["bank"]]
    assert short_names(tuple(map(model.inventory.name, bank)))[:2] == [
        "sloping land",
        "financial institution",
    ]
    assert short_names(("fish", "music")) == ["fish", "music"]


@pytest.mark.parametrize("size", [(58, 10), (78, 12), (158, 35)])
def test_every_step_draws_and_moves_can_be_answered(size):
    lab = SenseLab()
    stories = [view() for view in lab.open(fresh_state(lab, **lab.examples[2].changes)).views.values()]
    for story in stories:
        for index in range(len(story)):
            canvas, question = Canvas(*size), Canvas(*size)
            story.draw(canvas, index)
            story.draw_question(question, index)
            assert 'Which sense of "line"' in canvas.plain()
            if move := story.move(index):
                assert {option.target for option in move.options} <= {spot.target for spot in question.spots}
    assert any(map(stories[0].move, range(len(stories[0]))))


def test_examples_hold_and_other_text_is_refused():
    lab = SenseLab()
    for example in lab.examples:
        assert example.holds(lab.open(fresh_state(lab, **example.changes))), example.point
    with pytest.raises(DecodelabError, match="none of these words"):
        lab.open(replace(fresh_state(lab), text="Zyzzyvas hum"))


def test_the_lab_opens_an_instance_of_a_file(tmp_path):
    (tmp_path / "text.txt").write_text("A river bank.\nNothing.\nThe pilot landed the plane.\n")
    lab = SenseLab()
    state = fresh_state(lab, file=str(tmp_path / "text.txt"))
    assert lab.open(replace(state, item=2)).views["senses"]().target == '"plane"'
    with pytest.raises(DecodelabError, match="no input number 9"):
        lab.open(replace(state, item=8))


async def test_stepping_changing_view_and_picking_a_word():
    async with open_lab("sense") as user:
        await user.press("end")
        assert "▶  fixed charge for borrowing money" in user.sees() and "6 more" in user.sees()
        await user.press("v")
        assert "sense of concern" in user.sees() and '"loan" │▇' in user.reads()
        await user.press("v")
        assert "the topic of the text" in user.sees()
        await user.click(ContextWord(1))
        await user.press("enter")
        assert 'Which sense of "state"' in user.sees()
