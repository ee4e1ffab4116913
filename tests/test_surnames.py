import json
import re
from dataclasses import replace

import numpy as np
import pytest

from engine.core.errors import DecodelabError
from engine.data.names import LabelledName, read_names
from engine.data.source import Source
from engine.metrics.labels import score_labels
from engine.models.surname.model import SurnameNetwork, SurnameObjective
from engine.models.surname.name_case import ReadName
from engine.tasks.surname import SurnameTask
from explorer.drawing.classifiers.letter_columns import Unit
from explorer.drawing.classifiers.surname import SurnameStory
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.lab_view import fresh_state
from explorer.labs.surnames import SurnameLab
from recipes.split_names import split
from tests.gradients import assert_gradient_matches_finite_differences
from tests.screens import open_lab

NAMES = [LabelledName("De Luca", "Italian"), LabelledName("Wójcik", "Polish"), LabelledName("Ng", "Chinese")]


@pytest.fixture(scope="module")
def model():
    return SurnameTask().load()


@pytest.mark.parametrize("cell", ["tanh", "lstm"])
def test_gradient(cell):
    objective = SurnameObjective(SurnameNetwork.for_names(NAMES * 2, 4, cell), NAMES, rate=0.5)
    weights = objective.initial(np.random.default_rng(0))
    assert_gradient_matches_finite_differences(objective, weights, most=200)
    assert objective.value(weights) == pytest.approx(objective.loss(weights)[0])


@pytest.mark.parametrize(
    "text",
    [
        "De Luca\tItalian\nWójcik\tPolish\nNg\tChinese\n",
        "\ufeffDe Luca \tItalian \r\n\r\nWo\u0301jcik\tPolish\t\r\nNg\tChinese",
        'name,language\n"De Luca", Italian\nWójcik,Polish\nNg,Chinese\n,\n',
        "# exported\nLanguage;Surname\nItalian;De Luca\nPolish;Wójcik\nChinese;Ng\n",
        "De Luca Italian\nWójcik  Polish\nNg Chinese\n",
    ],
)
def test_one_file_as_people_save_it(tmp_path, text):
    (tmp_path / "names.txt").write_bytes(text.encode())
    assert list(read_names(Source(str(tmp_path / "names.txt")))) == NAMES


def test_a_folder_has_a_file_for_each_language(tmp_path):
    for name in NAMES:
        (tmp_path / f"{name.language}.txt").write_text(f"{name.text} \n\n", "utf-8")
    (tmp_path / "._Polish.txt").write_bytes(b"\0")
    assert sorted(read_names(Source(str(tmp_path)))) == sorted(NAMES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Rossi\tItalian\nNowak\n", "line 2"),
        ("My list\nRossi\tItalian\n", "line 1"),
        ("Italian,Rossi\nItalian,Conti\nItalian,Gallo\n", "name comes first"),
        ("", "no names"),
        ("Rossi\tItalian\n", "two languages"),
        ("x" * 300 + "\tItalian\n", "the limit is 200"),
    ],
)
def test_bad_training_data(cli, tmp_path, text, message):
    (tmp_path / "names.txt").write_text(text)
    status, _, err = cli("train", "surname", tmp_path / "names.txt", "-o", tmp_path / "m")
    assert status == 2 and message in err


def test_train_predict_and_eval(cli, tmp_path):
    model, names, answers = (tmp_path / name for name in ("m", "new.txt", "answers.txt"))
    assert (
        cli("train", "surname", "samples/names.txt", "-o", model, "--max-iterations", 8, "--dropout", 0.1)[0]
        == 0
    )
    names.write_text("Lahtinen\nKowalewski\nИванов\n", "utf-8")
    _, out, err = cli("predict", "surname", names, "--model", model)
    assert out == "Lahtinen\tFinnish\nKowalewski\tPolish\nИванов\t?\n" and "never met" in err
    answers.write_text(cli("predict", "surname", "samples/names.txt", "--model", model)[1], "utf-8")
    own, other = (
        json.loads(cli("eval", "surname", "samples/names.txt", *source, "--json")[1])
        for source in (("--model", model), ("--predicted", answers))
    )
    assert own["accuracy"] == other["accuracy"] > 0.8 and own["macro_f1"] == other["macro_f1"]


def test_case_and_company_do_not_change_an_answer(model):
    together = model.probabilities(["Li", "PAPADOPOULOS", "Nakamura"])
    assert together[1] == pytest.approx(model.probabilities(["Papadopoulos"])[0], abs=1e-5)


def test_the_ready_model_meets_its_card(corpora, model):
    names = split(str(corpora / "names"))["test"]
    scores = score_labels([name.language for name in names], model.classify([name.text for name in names]))
    assert scores.accuracy >= 0.82 and scores.macro_f1 >= 0.5


def test_the_story_ends_at_the_models_answer_and_its_votes_add_up(model):
    story = SurnameStory(ReadName(model, "O'Brien").case())
    assert story.odds.probabilities[-1] == pytest.approx(model.probabilities(["O'Brien"])[0])
    for index in range(len(story)):
        (lead,) = story.inspect(index, None).parts
        assert lead.value == pytest.approx(sum(part.value for part in lead.parts))
        assert story.inspect(index, Unit(3)).title.startswith("unit 4")


@pytest.mark.parametrize("size", [(58, 10), (78, 12), (158, 35)])
def test_the_options_of_a_move_are_in_its_picture(model, size):
    story = SurnameStory(ReadName(model, "Castellanos").case())
    moves = {index: move for index in range(len(story)) if (move := story.move(index))}
    assert moves
    for index, move in moves.items():
        canvas = Canvas(*size)
        story.draw_question(canvas, index)
        assert {option.target for option in move.options} <= {spot.target for spot in canvas.spots}
        assert sum(option.right for option in move.options) == 1


def test_examples_hold_and_bad_names_are_refused():
    lab = SurnameLab()
    for example in lab.examples:
        assert example.holds(lab.open(fresh_state(lab, **example.changes))), example.point
    for text, message in (("  ", "empty"), ("東京", "never met"), ("a" * 201, "limit")):
        with pytest.raises(DecodelabError, match=message):
            lab.open(replace(fresh_state(lab), text=text))


async def test_stepping_through_a_name():
    async with open_lab("surname") as user:
        await user.press("home", "right", "right")
        assert "2 of 10 letters read" in user.sees()
        assert re.search("letters +M +a +r +t", user.sees())
        # Only the letters that are read have a bar, and a state.
        assert re.search(r"▶  \w+( +[▁-█]+){2}( +·){9}", user.sees())
        assert re.search(r"its memory( +[·░▒▓█]+){2} +low", user.sees())
        await user.press("e")
        await user.type("Papadopoulos")
        await user.press("end")
        assert "The answer is Greek" in user.reads()
