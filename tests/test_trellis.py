"""Every decoder on the trellis, by key presses."""

import math
import re

import pytest

from engine.core.scores import Cell, Choice
from engine.core.settings import Settings
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from explorer.lessons.facts import fact
from tests.screens import open_lab

FRUIT = "samples/fruit-flies.json"
REAL = {
    "text": "I know that you like jazz and I know that it shows",
    "model": "tests/snapshots/models/tag.model",
}
SIZES = [(80, 24), (160, 48)]
DECODERS = ["forward-backward", "viterbi"]
SEARCHES = ["greedy", "independent", "exhaustive", "beam", "astar"]
VIEWS = [(decoder, "lattice") for decoder in DECODERS + SEARCHES]
VIEWS += [("viterbi", view) for view in ("marginals", "k best", "scores")]


def view_of(**state):
    lab = lab_named("tag")
    return show(lab, fresh_state(lab, **state))


@pytest.mark.parametrize("size", SIZES)
async def test_beta_joins_alpha_and_the_two_make_the_marginal(size):
    async with open_lab("tag", size, file=FRUIT, decoder="forward-backward") as user:
        assert "how likely is each label" in user.sees() and "log β" not in user.sees()
        await user.press("shift+right", "right")
        assert "log α(N) = log Σ exp(5.00, 3.00, 2.00, 1.00) + 2.00 emission = 7.19" in user.sees()
        await user.press("6")
        assert "log β(" in user.sees() and "log Z = 27.59" in user.sees()
        await user.press("end", "left", "left", "left")
        assert re.search(r"α\D+7\.19.*\n.*β\D+20\.\d\d", user.sees())
        assert re.search(r"all paths = exp\(7\.19 \+ 20\.\d\d - 27\.59\) ≈ 7\d%", user.sees())


def test_a_lesson_can_quote_alpha_beta_and_z():
    view = view_of(file=FRUIT, decoder="forward-backward")
    alpha, beta, z = (fact(phrase, view, 0) for phrase in ("alpha N at 2", "beta N at 2", "Z"))
    assert alpha == pytest.approx(2 + math.log(math.exp(5) + math.exp(2) + math.exp(1) + math.exp(3)))
    assert math.exp(alpha + beta) / z == pytest.approx(fact("probability of N at 2", view, 0))
    assert fact("cell N at 2", view, 0) == alpha and fact("cell N at 2 of viterbi", view, 0) == 7
    weights = view_of(file=FRUIT, decoder="forward-backward", probabilities=True)
    assert fact("alpha N at 2", weights, 0) == pytest.approx(math.exp(alpha))


@pytest.mark.parametrize("decoder", DECODERS)
async def test_selecting_downwards_reaches_every_folded_label(decoder):
    async with open_lab("tag", **REAL, decoder=decoder, step=-1) as user:
        story = user.screen.lab_view.story
        position = story.step(len(story) - 1).position
        await user.click(Choice(position, story.columns[position][0]))
        reached = set()
        for _ in story.chain.labels:
            reached.add(re.search(r"why (\w+) at", user.sees())[1])
            await user.press("down")
        assert reached == set(story.chain.labels)


@pytest.mark.parametrize("decoder, view", VIEWS)
@pytest.mark.parametrize("probabilities", [False, True])
def test_every_step_of_a_table_with_forbidden_moves_is_drawn_and_asked(decoder, view, probabilities):
    table = {
        "emissions": [[2, 1, None], [1, 0, 0.5], [1, None, 0]],
        "transitions": [[0, 0, None], [0, 0, 0], [None] * 3],
    }
    story = view_of(table=table, decoder=decoder, view=view, probabilities=probabilities).story
    for index in range(len(story)):
        canvas = Canvas(158, 35)
        story.draw(canvas, index)
        assert not re.search(r"\b(nan|inf)\b", canvas.plain() + story.narrate(index))
        if move := story.move(index):
            canvas = Canvas(78, 9)
            story.draw_question(canvas, index)
            drawn = {spot.target for spot in canvas.spots if spot.visible}
            assert {option.target for option in move.options} <= drawn


@pytest.mark.parametrize("size", SIZES)
async def test_in_probabilities_the_recurrences_are_the_textbooks(size):
    async with open_lab("tag", size, file="samples/ice-cream.json", probabilities=True, step=2) as user:
        assert "v(hot) = max(0.192, 0.01) × 0.2 emission = 0.0384" in user.sees()
        assert "× 0.6 = 0.192" in user.sees() and "0.192 × 0.2" in user.sees()
        await user.press("d")
        await user.choose("forward-backward")
        await user.press("home", "right", "right")
        assert "α(hot) = (0.192 + 0.01) × 0.2 emission = 0.0404" in user.sees()
        await user.press("end")
        assert "P(observations) = 0.0286" in user.sees() and "Z" not in user.sees()


async def test_a_tied_way_in_is_not_said_to_lose():
    table = {"labels": ["A", "B", "C"], "emissions": [[0.3, 0.1, 0], [0, 0, 0]]}
    table["transitions"] = [[0, 0, 0], [0.2, 0, 0], [0, 0, 0]]
    async with open_lab("tag", table=table, step=3) as user:
        assert "ties with" in user.reads() and "never win" not in user.reads()
        assert [one.right for one in user.screen.lab_view.story.move(3).options] == [True, True, False]
        await user.press("right")
        assert "can never win" in user.reads()


def test_every_back_pointer_of_a_folded_trellis_leads_to_a_node_that_shows():
    story = view_of(**REAL).story
    for position in range(1, len(story.chain)):
        sources = story.run.backpointer[position, story.columns[position]]
        assert set(sources) <= set(story.columns[position - 1])


def test_viterbis_question_gives_every_options_numbers_but_not_the_answer():
    story, canvas = view_of(file=FRUIT).story, Canvas(78, 9)
    story.draw_question(canvas, 9)
    ways = re.findall(r"(\d)\.00─ ([+-]) (\d)\.00", canvas.plain())
    assert ["".join(way) for way in ways] == ["7+2", "8-2", "5-2", "4-3"]
    assert "12.00" not in canvas.plain() and "●" not in canvas.plain()


def bar_after(name, screen):
    return len(re.search(rf"{name} +(█*)", screen)[1])


@pytest.mark.parametrize("size", SIZES)
async def test_greedy_marks_its_winner_and_a_close_rival_looks_close(size):
    table = {
        "labels": ["AA", "BB", "CC"],
        "emissions": [[5, 4.9, 1], [0, 0, 0]],
        "transitions": [[0] * 3] * 3,
    }
    async with open_lab("tag", size, table=table, decoder="greedy") as user:
        assert "●" not in user.sees().partition("why")[0].replace("● taken", "")
        await user.press("right")
        winner, close, far = (bar_after(name, user.sees()) for name in ("● ?AA", "✗ ?BB", "✗ ?CC"))
        assert winner - 1 <= close <= winner and far <= winner / 4


async def test_exhaustive_search_keeps_the_best_in_view():
    async with open_lab("tag", file=FRUIT, decoder="exhaustive") as user:
        assert not re.search("[\u2801-\u28ff]", user.sees().partition("├")[0])
        await user.press("right", "right", "right")
        assert "4 of 1,024 paths" in user.sees() and "◆ D" in user.sees() and "● N" in user.sees()
        assert re.search(r"✗ V +\d", user.sees()) and re.search(r"✗ P +\d", user.sees())
        assert "does not beat" in user.sees() and not re.search("[\u2801-\u28ff]", user.sees())


async def test_a_beam_counts_the_survivors_that_share_a_cell():
    async with open_lab("tag", file=FRUIT, decoder="beam", settings=Settings(beam=2), view="lattice") as user:
        await user.press("end", "left")
        assert re.search(r"● ?N +2 kept", user.sees()) and re.search("✗ ?V", user.sees())


async def test_an_hmm_has_one_table_of_emissions():
    async with open_lab("tag", file="samples/ice-cream.json", probabilities=True, view="scores") as user:
        assert re.search(r"hot +0\.2 +0\.4 +0\.4", user.sees()) and "<end>" not in user.sees()


async def test_every_label_of_a_real_models_tables_can_be_selected():
    async with open_lab("tag", **REAL, view="scores") as user:
        story, reached = user.screen.lab_view.story, set()
        spots = [one for one in user.screen.canvas_view.canvas.spots if isinstance(one.target, Cell)]
        await user.click(spots[0].target)
        for _ in story.chain.labels:
            reached.add(re.search(r"emission (\w+) at", user.sees())[1])
            await user.press("l")
        assert reached == set(story.chain.labels)


@pytest.mark.parametrize("size", SIZES)
async def test_the_lab_opens_on_its_question_over_the_paths_to_choose_from(size):
    async with open_lab("tag", size) as user:
        assert "One label for each word: which of 83,521 paths is best?" in user.sees()
        assert re.search(r"This +cut +looks +deep\b.*│", user.sees())
        assert len(re.findall("[\u2801-\u28ff]", user.sees())) > 50


async def test_a_small_screen_names_the_numbers_on_viterbis_wires():
    async with open_lab("tag", text="Time flies like an arrow", step=11) as user:
        wires = user.sees().partition("best score v")[0]
        assert "transition" in wires and "emission" in wires


async def test_a_small_screen_has_the_gist_of_the_queue_and_a_large_one_the_sheet():
    for size, has_gist in [((80, 24), True), ((160, 48), False)]:
        async with open_lab("tag", size, **REAL, decoder="astar", view="lattice", step=3) as user:
            assert ("next in the queue: " in user.sees()) == has_gist


@pytest.mark.parametrize("size", SIZES)
async def test_a_beam_ranks_its_paths_about_a_cut(size):
    async with open_lab("tag", size, **REAL, decoder="beam", view="lattice", step=3) as user:
        kept, lost = (
            [float(score) for score in re.findall(rf"(-?\d+\.\d\d) +\S+ {mark}", user.sees())]
            for mark in ("●", "✗")
        )
        assert len(kept) == 4 and lost and kept + lost == sorted(kept + lost, reverse=True)
        assert "cannot come back" in user.sees()


async def test_the_inspector_waits_for_a_selection_or_its_key():
    async with open_lab("tag", **REAL, decoder="beam", view="lattice", step=3) as user:
        assert "i inspect" in user.sees() and "├" not in [row[0] for row in user.sees().splitlines()]
        await user.press("down")
        assert "├" in [row[0] for row in user.sees().splitlines()] and "✗ pruned: " in user.sees()
        await user.press("escape", "i")
        assert "in full: how it searches" in user.sees()


@pytest.mark.parametrize("size", SIZES)
async def test_an_hmm_names_its_states_and_what_was_seen(size):
    state = {"file": "samples/ice-cream.json", "decoder": "forward-backward", "probabilities": True}
    async with open_lab("tag", size, **state, step=3) as user:
        assert re.search(r"ice creams: 3 +ice creams: 1 +ice creams: 3", user.sees())
        assert all(text in user.sees() for text in ("× 0.4 = 0.128", "chance", "0.138 × 0.5", "time 3"))
