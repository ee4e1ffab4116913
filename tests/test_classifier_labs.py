"""The sense, surname and link labs have the corpus browser, the verdict, pins and bans, as the rest do."""

import pytest

from engine import decode
from engine.core.class_scores import ClassScores
from engine.core.errors import DecodelabError
from engine.data.source import Source
from engine.tasks.table import task_named
from explorer.labs.lab_view import fresh_state
from explorer.labs.state import LabState
from explorer.labs.table import lab_named
from explorer.screens.corpus import CorpusScreen
from tests.screens import open_lab, open_screen

BASS = {"file": "samples/bass-test.xml", "model": "tests/stored/1/sense.model"}


def test_items_choose_among_their_own_classes():
    scores = ClassScores(["x", "y"], [["a b", "c"], ["d", "e", "f"]], [[1.0, 0.0], [0.0, 0.5, 2.0]])
    assert decode(scores)[0] == (["a b", "f"], 3.0)
    assert scores.read_output(scores.output_text((0, 1)).split()) == (0, 1)
    with pytest.raises(DecodelabError, match="2 answers between semicolons"):
        scores.read_output(["c"])
    with pytest.raises(DecodelabError, match="does not work on classes"):
        decode(scores, "beam")


@pytest.mark.parametrize(
    ("name", "file", "model"),
    [("sense", *BASS.values()), ("surname", "samples/names.txt", None)],
)
def test_the_cases_of_a_corpus_give_the_accuracy_that_eval_does(name, file, model, cli):
    task = task_named(name)
    cases = list(task.cases(task.load(model), Source(file), task.options()))
    right = [case for case in cases if case.gold == (int(case.scores.classes.argmax()),)]
    printed = cli("eval", name, file, *(["--model", model] if model else []))[1]
    assert f"({len(right):,} of {len(cases):,} " in printed
    cell = cases[0].scores.choice_cell(0, 1)
    added = sum(feature.value * feature.weight for feature in cases[0].explain(cell))
    assert added == pytest.approx(cases[0].scores.value(cell), abs=1e-4)


async def test_the_browser_leads_from_a_wrong_surname_to_its_verdict(tmp_path):
    (tmp_path / "names.txt").write_text("Papadakis\tGreek\nNakamura\tIrish\nSmith\tElvish\n")
    state = LabState("surname", file=str(tmp_path / "names.txt"))
    async with open_screen(CorpusScreen(lab_named("surname"), state)) as user:
        assert "1 of 2 names right" in user.reads() and "∅ 1 out of reach" in user.reads()
        await user.press("enter")
        assert "▶  Japanese" in user.sees() and "Irish" in user.sees()
        await user.press("w")
        assert "Model error" in user.sees() and "starting with" in user.sees()


@pytest.mark.parametrize(
    ("name", "state", "question"),
    [
        ("sense", BASS, 'Which sense of "bass"'),
        (
            "link",
            {"file": "samples/coref.conllu", "options": {"kb": "samples/knowledge-base.tsv"}},
            "Which entry",
        ),
    ],
)
async def test_the_browser_opens_an_input_with_its_verdict(name, state, question):
    async with open_screen(CorpusScreen(lab_named(name), LabState(name, **state))) as user:
        assert " right" in user.reads()
        user.screen.open_row(next(row for row, one in enumerate(user.screen.corpus.listed) if one.case.gold))
        await user.settle()
        await user.settle()
        assert question in user.sees() and "verdict" in user.sees()


@pytest.mark.parametrize(
    ("name", "step", "answer"),
    [("sense", -1, "sense of concern"), ("surname", -1, "Greek"), ("link", 1, "Louis Armstrong; 0")],
)
async def test_a_ban_changes_the_answer_and_a_typed_answer_gets_a_verdict(name, step, answer):
    async with open_lab(name, step=step) as user:
        assert "compare" not in user.sees() and "argmax" not in user.sees()
        run = user.screen.lab_view.session.run
        winner = f"▶  {run.scores.choice_name(0, run.best.output[0])}"
        assert winner in user.sees()
        story, spots = user.screen.lab_view.story, user.screen.canvas_view.canvas.spots
        await user.click(
            next(one.target for one in spots if story.choice(one.target) == (0, run.best.output[0]))
        )
        await user.press("b")
        assert "▶  " in user.sees() and winner not in user.sees()
        await user.press("U", "g")
        await user.type(answer)
        assert "Model error" in user.sees()
        await user.press("t")
        assert user.screen.state.edits


@pytest.mark.parametrize(
    ("name", "model", "shown"),
    [("sense", "en-senses-large", "▶ fixed charge"), ("coref", "en-coref-large", "Megabucks = the company")],
)
async def test_m_gives_the_large_model_and_the_examples_hold_with_it(
    name, model, shown, real_encoder, tmp_path, monkeypatch
):
    monkeypatch.setenv("DECODELAB_HOME", str(tmp_path))
    async with open_lab(name) as user:
        await user.press("m")
        await user.choose(model)
        await user.press("end")
        assert user.screen.lab_view.session.model == model and shown in user.reads()
    lab = lab_named(name)
    for example in lab.examples:
        assert example.holds(lab.open(fresh_state(lab, model=model, **example.changes))), example.point


async def test_another_sense_model_is_asked_about_the_same_word():
    async with open_lab(
        "sense", text="We caught a bass near the bank", model="tests/stored/1/sense.model"
    ) as user:
        assert 'Which sense of "bass"' in user.sees()
        await user.press("m")
        await user.choose("en-senses")
        assert user.screen.state.model == "en-senses"
        assert user.screen.state.options["word"] == "bass"
        assert 'Which sense of "bass"' in user.sees()
