"""`train`, `sweep`, `train --watch` and the training lab."""

import asyncio
import json
import re
import threading
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from engine import Source, TrainSettings, fit
from engine.core import progress
from engine.core.scores import Choice
from engine.learning.penalised import Penalised
from engine.learning.race import FewWeights, map_race, overlapping_pair
from engine.learning.recording import Recording
from engine.tasks.table import task_named
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.plot import Series, draw_plot
from explorer.drawing.training.counts import CountsStory
from explorer.drawing.training.race import OptimiserAt
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.training import Experiments, TrainingLab, TrainingOptions, start_recording
from explorer.screens.lab import LabScreen
from tests.screens import open_screen

TRAIN, DEV = "samples/tagged-train.conllu", "samples/tagged-dev.conllu"
LAB = TrainingLab()


def accuracy(cli, model):
    return json.loads(cli("eval", "tag", DEV, "--model", model, "--json")[1])["accuracy"]


def test_train_reports_its_figures_and_repeats_itself(cli, tmp_path):
    for name in ("a", "b"):
        arguments = ("--dev", DEV, "--optimizer", "stochastic", "--seed", 3, "--json")
        status, out, _ = cli("train", "tag", TRAIN, "-o", tmp_path / name, *arguments)
    figures = json.loads(out)
    assert status == 0 and min(figures["objective"], figures["iterations"], figures["seconds"]) > 0
    assert figures["dev_score"] == accuracy(cli, tmp_path / "a") > 0.9
    assert np.array_equal(*(task_named("tag").load(str(tmp_path / name)).weights for name in "ab"))


def test_a_failed_train_leaves_the_old_model(cli, tmp_path):
    (model := tmp_path / "m.model").write_bytes(b"old")
    (tmp_path / "bad.conllu").write_text("1\tword\n")
    status, _, error = cli("train", "tag", tmp_path / "bad.conllu", "-o", model)
    assert (status, model.read_bytes()) == (2, b"old") and "line 1" in error


def test_the_model_cannot_replace_an_input(cli, tmp_path):
    (templates := tmp_path / "templates.txt").write_text("U %x[0,0]\n")
    status, _, error = cli("train", "tag", TRAIN, "--templates", templates, "-o", templates)
    assert status == 2 and "also an input" in error


@pytest.mark.parametrize(("command", "passes"), [("train", 10), ("sweep", 90)])
def test_ctrl_c_keeps_the_best_model_and_replaces_nothing(cli, tmp_path, command, passes):
    evaluate, calls = Penalised.evaluate, []

    def interrupting(self, weights):
        calls.append(weights)
        if len(calls) % passes == 0:
            raise KeyboardInterrupt
        return evaluate(self, weights)

    model = tmp_path / "m.model"
    with patch.object(Penalised, "evaluate", interrupting):
        for saved in ("m.model", "m.interrupted.model", "m.interrupted2.model"):
            before = {path: path.read_bytes() for path in tmp_path.glob("*.model")}
            status, _, error = cli(command, "tag", TRAIN, "--dev", DEV, "-o", model, "--l2", 1)
            assert status == 130 and f"Saved {tmp_path / saved}" in error
            assert all(path.read_bytes() == content for path, content in before.items())
    assert accuracy(cli, tmp_path / "m.interrupted.model") > 0.85


def test_sweep_keeps_the_best_on_dev(cli, tmp_path):
    arguments = ("sweep", "tag", TRAIN, "--dev", DEV, "-o", tmp_path / "m", "--l2", 100, "--steps", 4)
    figures = json.loads(cli(*arguments, "--json")[1])
    assert [trial["l2"] for trial in figures["trials"]] == [100, 10, 1, 0.1]
    best = max(figures["trials"], key=lambda trial: trial["dev_score"])
    assert (figures["l2"], accuracy(cli, tmp_path / "m")) == (best["l2"], best["dev_score"])
    out = cli(*arguments)[1]
    assert "★ kept" in out and "accuracy on held-out data" in out


def watching(play):
    """Put a user at the screen that `train --watch` opens."""

    async def visit(screen):
        async with open_screen(screen) as user:
            await play(user)

    return patch.multiple(
        "explorer.app", require_terminal=lambda: None, run_explorer=lambda screen: asyncio.run(visit(screen))
    )


def test_watch_shows_a_real_training_and_saves_it(cli, tmp_path):
    async def play(user):
        assert "held-out accuracy" in user.sees() and "saved" in user.reads()
        await user.press("V")
        assert "jazz" in user.sees()

    with watching(play):
        status, out, _ = cli("train", "tag", TRAIN, "--dev", DEV, "-o", tmp_path / "m", "--watch")
    assert status == 0 and "Saved" in out and accuracy(cli, tmp_path / "m") > 0.9


def test_quitting_the_watch_keeps_the_best_so_far(cli, tmp_path):
    (model := tmp_path / "m.model").write_bytes(b"old")
    begun, watch = threading.Event(), Recording.watch

    def stall(self, iteration, weights):
        watch(self, iteration, weights)
        while iteration.number == 8:
            begun.set()
            progress.report("Waiting for the user to quit")

    with (
        patch.object(Recording, "watch", stall),
        patch.multiple("explorer.app", require_terminal=lambda: None, run_explorer=lambda _: begun.wait(60)),
    ):
        status, _, error = cli("train", "tag", TRAIN, "-o", model, "--watch")
    assert (status, model.read_bytes()) == (130, b"old") and "m.interrupted.model" in error


def test_watch_needs_a_terminal(cli, tmp_path):
    status, _, error = cli("train", "tag", TRAIN, "-o", tmp_path / "m", "--watch")
    assert status == 2 and "terminal" in error and not (tmp_path / "m").exists()


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_every_picture_by_keys(size):
    pictures = [
        ("held-out accuracy", "Every weight starts at 0", "Converged"),
        ("observed", "pulls its weight up", "Only the penalty keeps the counts apart"),
        ("passes over the data", "start from the same weights", "within 0.1% of the optimum: L-BFGS"),
        ("★", "just two weights", "Moves to the summit"),
        ("on its training data", "holds the weights near 0", "The sweep keeps"),
        ('the word "the"', "No feature has any weight", "The heaviest"),
        ("the next tag", "Every transition weighs 0", "most favours DET then NOUN"),
        ("jazz", "equally likely", "7 of the 7 labels are right"),
    ]
    async with open_screen(LabScreen(fresh_state(LAB), LAB), size) as user:
        for drawn, first, last in pictures:
            await user.press("home")
            assert first in user.reads()
            await user.press("right", "down", "end")
            assert drawn in user.sees() and last in user.reads()
            await user.press("v")
        await user.press("V", "e")
        await user.type("[b] 東京 sings")
        assert "東京" in user.sees()
        await user.press("v", "plus", "end", "i")
        assert "10 × squared weights" in user.reads()


async def test_the_curves_show_a_sentence_getting_its_tags_right():
    async with open_screen(LabScreen(fresh_state(LAB), LAB)) as user:
        assert "Can training teach the model" in user.sees() and "SCONJ" in user.sees()
        await user.press("end")
        first, *_, last = [row for row in user.sees().splitlines() if "of 7 right" in row]
        assert "iteration 1 " in first and "✗" in first
        assert "7 of 7 right" in last and "✗" not in last


async def test_a_small_lattice_shows_the_tags_of_one_word():
    async with open_screen(LabScreen(fresh_state(LAB, view="lattice", step=5), LAB)) as user:
        rows = {row.split()[1]: row for row in user.sees().splitlines() if "% ◂" in row}
        assert "chosen: wrong" in rows["ADP"] and "the right tag" in rows["SCONJ"]
        assert "chosen before" in rows["DET"]
        await user.click(Choice(5, user.screen.lab_view.story.sentence.paths[5][5]))
        assert "chosen: right" in user.sees() and 'at "jazz"' in user.sees()


async def test_the_code_pane_of_the_race_lights_the_optimiser_in_question():
    async with open_screen(LabScreen(fresh_state(LAB, view="race"), LAB), (160, 48)) as user:

        def lit():
            return " ".join(row.partition("▌")[2] for row in user.sees().splitlines())

        await user.press("s", "5")
        assert "L-BFGS" in lit()
        await user.click(OptimiserAt(1))
        assert "beta" in lit() and "L-BFGS" not in lit()


@pytest.mark.parametrize(
    ("task", "data", "options"),
    [
        ("parse", "samples/trees.conllu", {"scorer": "linear"}),
        ("coref", "samples/coref.conllu", {}),
        ("link", "samples/coref.conllu", {}),
    ],
)
def test_hashed_features_have_names(task, data, options):
    task = task_named(task)
    training = task.training(Source(data), None, task.options(**options), TrainSettings())
    recording = start_recording(training, training.defaults)
    fit(training.objective, replace(recording.settings, max_iterations=1), watch=recording.watch)
    names = CountsStory(recording).names.values()
    assert len(set(names)) > 4
    assert not [name for name in names if name.startswith("weight ")]


@pytest.mark.parametrize("example", LAB.examples, ids=lambda example: example.point)
def test_examples_hold(example):
    assert example.holds(LAB.open(fresh_state(LAB, **example.changes)))


@pytest.mark.parametrize("view", ["counts", "race", "contours", "sweep"])
def test_a_move_can_be_made_on_the_smallest_picture(view):
    story = show(LAB, fresh_state(LAB, view=view)).story
    index = next(index for index in range(len(story)) if story.move(index))
    story.draw_question(canvas := Canvas(58, 8), index)
    options = story.move(index).options
    assert {option.target for option in options} <= {spot.target for spot in canvas.spots if spot.visible}
    assert 0 < sum(option.right for option in options) < len(options)


def test_the_counts_stay_still_when_their_question_is_answered():
    story = show(LAB, fresh_state(LAB, view="counts")).story
    story.draw_question(question := Canvas(78, 14), 3)
    story.draw_answer(answer := Canvas(78, 14), 3)
    assert re.findall(r"[\d.]+", question.plain()) == re.findall(r"[\d.]+", answer.plain())
    assert "raise weight" in answer.plain() and "raise weight" not in question.plain()


@pytest.mark.parametrize("text", ["A\tx\n", "A\tx\tz:-2\nB\ty\n\nB\ty\n"])
def test_the_lab_takes_the_smallest_data_and_screens(tmp_path, text):
    (data := tmp_path / "tiny.txt").write_text(text)
    options = {"data": str(data), "dev": str(data), "format": "crfsuite"}
    for build in LAB.open(fresh_state(LAB, options=options)).views.values():
        story = build()
        for index in {0, len(story) - 1}:
            for size in ((0, 0), (18, 1), (110, 41)):
                story.draw(Canvas(*size), index)
            assert story.narrate(index) and story.inspect(index, "stale").parts


def test_the_contour_map_is_the_real_objective():
    objective = Experiments(TrainingOptions()).training.objective
    pair = FewWeights(objective, overlapping_pair(objective))
    surface = map_race(pair, 1.0)[1]
    corner = Penalised(pair, 1.0, 0.0).value(surface.ridge.weights((surface.high[0], surface.low[1])))
    assert surface.grid(5, 7)[0, -1] == pytest.approx(corner, abs=0.01)


def test_steepest_ascent_crosses_the_ridge_at_every_move():
    steepest = show(LAB, fresh_state(LAB, view="contours")).story.paths[0]
    along, across = steepest[:10].T
    assert (np.diff(along) > 0).all() and (across[1:] * across[:-1] < 0).all()


def test_a_plot_puts_points_by_its_axes():
    canvas = Canvas(40, 10)
    plot = draw_plot(canvas, [Series("a", [0, 5, 10, 7], [1, 100, 10, np.nan])], log_y=True)
    lines = canvas.plain().split("\n")
    assert lines[plot.row(100)].startswith("100┤") and lines[plot.row(100)][plot.column(5)] == "●"
    assert plot.row(10) == (plot.row(1) + plot.row(100)) / 2
