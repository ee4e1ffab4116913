"""The verdict and "why not" draw each structure's answers in their own shape, over reasons that add up."""

import re
from dataclasses import replace

import pytest

from engine.core.scores import Constraint
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from tests.snapshots.playing import open_command

SIZES = [(80, 24), (160, 48)]
STORED = "tests/stored/1"
COREF = f"--model {STORED}/coref.model --parser {STORED}/parse-linear.model"
LONG = "The old man who lives by the river told the children of the village a very long story about a fox ."


def banning(name, position, **changes):
    """The story of a ban on the choice that the decoder makes at a position."""
    lab = lab_named(name)
    state = fresh_state(lab, **changes)
    best = lab.open(state).run.best.output
    position %= len(best)
    ban = Constraint(position, best[position], pinned=False)
    return show(lab, replace(state, constraints=(ban,), view="why not")).story


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("tag", {}),
        ("parse", {}),
        ("parse", {"text": LONG}),
        ("parse", {"text": "Dogs bark"}),
        ("coref", {}),
        ("coref", {"file": "samples/links-chen.json", "text": None}),
        ("link", {}),
        ("lm", {}),
        ("graph", {"text": "loop"}),
        ("graph", {"text": "picture", "decoder": "bp"}),
        ("network", {}),
        ("sense", {}),
        ("surname", {}),
    ],
    ids=str,
)
def test_the_reasons_add_up_to_the_gap_and_any_canvas_will_do(name, changes):
    story = banning(name, -1, **changes)
    scores = story.case.scores
    gap = scores.score(story.found.output) - scores.score(story.wanted.output)
    assert sum(part.value for part in story.grounds.parts) == pytest.approx(gap, abs=0.01)
    for size in [(16, 3), (40, 6), (58, 9), (78, 14), (78, 17), (118, 24), (158, 38)]:
        story.draw(canvas := Canvas(*size), 0)
        assert size[0] < 78 or ("You banned" in canvas.plain() and "favours" in canvas.plain())


@pytest.mark.parametrize("size", SIZES)
async def test_two_trees_stand_over_and_under_one_sentence(size):
    command = f"explore parse 'She reads old maps' --model {STORED}/parse-linear.model --view tree"
    async with open_command(command, ["end", "down", "b", "w"], size) as user:
        over, under = re.split(r"ROOT\W+She\W+reads\W+old\W+maps", user.sees())
        assert 'You banned "reads" as the head of "maps"' in over
        assert "⊘ banned" in over and over.count("▼") == under.count("▲") == 4
        assert '"maps" hangs from reads or ROOT' in under


def test_a_long_sentence_keeps_the_words_that_differ():
    story = banning("parse", 14, text=LONG)
    story.draw(canvas := Canvas(78, 17), 0)
    (words,) = [line for line in canvas.plain().splitlines() if "…" in line and '"' not in line]
    assert all(LONG.split()[at] in words.split() for at in story.differing)


@pytest.mark.parametrize("size", SIZES)
async def test_a_missed_mention_is_shown_in_its_text_and_in_its_entity(size):
    command = f"explore coref --file samples/coref.conllu --item 2 {COREF} --view verdict"
    async with open_command(command, [], size) as user:
        assert "Omar Haddad, the founder" in user.sees() and "✗ missed" in user.sees()
        assert re.search(r"missed( +found){3}", user.sees()) and "favours" not in user.sees()


async def test_a_grids_verdict_is_two_images_with_each_wrong_pixel_marked():
    async with open_command("explore graph picture --decoder bp --view verdict", [], (80, 24)) as user:
        wrong = len(user.screen.lab_view.story.differing)
        assert len(re.findall("[▓░]", user.sees().partition("▓ extra ink")[0])) == 2 * wrong > 0
        assert "each pixel's own evidence" in user.sees()


async def test_a_right_class_is_set_against_the_next_best():
    command = (
        f"explore sense --file samples/bass-test.xml --item 1 --model {STORED}/sense.model --view verdict"
    )
    async with open_command(command, [], (80, 24)) as user:
        assert re.search("favours fish.*favours music", user.sees()) and '"bait"' in user.sees()
        assert "✗" not in user.sees()


async def test_the_moves_that_a_users_decoder_got_wrong_have_their_scores():
    command = "explore scores tests/snapshots/tag/your-decoder.json --view 'your decoder'"
    async with open_command(command, [], (80, 24)) as user:
        assert re.search(r"✗ O .*━.* I-LOC.*\n.* -9\.00 ", user.sees()) and "begins a place" in user.sees()


@pytest.mark.parametrize("predicted", [["A"] * 30, ["A", "B"] * 15, ["B", "A"] * 15])
@pytest.mark.parametrize("probabilities", [False, True])
def test_a_long_or_forbidden_answer_of_a_users_decoder_is_drawn(predicted, probabilities):
    table = {"labels": ["A", "B"], "emissions": [[1, 2]] * 30, "transitions": [[0, 1], [None, 0]]}
    lab = lab_named("tag")
    state = fresh_state(lab, table=table | {"predicted": predicted}, probabilities=probabilities)
    story = show(lab, replace(state, view="your decoder")).story
    for size in [(16, 3), (58, 9), (78, 17), (158, 38)]:
        story.draw(canvas := Canvas(*size), 0)
        assert not re.search(r"\b(nan|inf)\b", canvas.plain())
    assert "missed the best" in canvas.plain() and "favours the best" in canvas.plain()
