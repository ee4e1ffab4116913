"""The pictures of the general searches."""

import re

import numpy as np
import pytest

from benchmarks.everything import grid_uai
from engine.core.scores import Choice
from engine.core.settings import Settings
from engine.inference.search.beam_run import BeamCandidate, Status
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.search.selection_replay import replayed
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from tests.screens import open_lab

FRUIT = "samples/fruit-flies.json"
SIZES = [(80, 24), (160, 48)]


def drawn(draw, index, size=(78, 12)):
    draw(canvas := Canvas(*size), index)
    return canvas.plain()


def priorities(picture):
    frontier = picture.partition("the frontier")[2]
    return [float(one) for one in re.findall(r"[┃▸□■] +(?:\S+ \+ +\S+ = +)?(\d+\.\d\d)", frontier)]


@pytest.mark.parametrize("size", SIZES)
async def test_the_frontier_is_ranked_and_counts_the_cells_visited(size):
    async with open_lab("tag", size, file=FRUIT, decoder="astar") as user:
        assert "visited 0 of 20" in user.sees()
        await user.press("right", "right", "right")
        assert priorities(user.sees())[:5] == [27, 26, 26, 25, 25]
        assert "visited 3 of 20" in user.sees() and "more waiting" in user.sees()


async def test_a_cell_of_the_small_lattice_waits_until_it_is_visited():
    async with open_lab("tag", file=FRUIT, decoder="astar") as user:
        story = user.screen.lab_view.story
        for index in range(len(story)):
            rows = [line.partition("│")[2] for line in drawn(story.draw, index).splitlines()]
            deepest = max(
                one.hypothesis.length for one in story.run.expansions[: story.run.expanded_by[index]]
            )
            assert "".join(rows).count("·") == 4 * (4 - deepest)


async def test_the_selection_reaches_the_end_of_the_frontier():
    async with open_lab("tag", file=FRUIT, decoder="astar") as user:
        await user.press("right", "right", "right", *["down"] * 14)
        assert re.search(r"from place 9 down", user.sees()) and "more waiting" not in user.sees()
        assert re.search(r"a guess at the rest +\S* *\d", user.sees())


async def test_a_question_does_not_rank_the_frontier():
    async with open_lab("tag", file=FRUIT, decoder="astar") as user:
        story = user.screen.lab_view.story
        asked, told = priorities(drawn(story.draw_question, 2)), priorities(drawn(story.draw, 1))
        assert asked != told and sorted(asked, reverse=True) == told


def ranked(picture):
    return [
        (mark, float(score))
        for mark, score in re.findall(r"([\d✗○]) [NVPD][^│\n]*[■█] +(\d+\.\d\d)", picture)
    ]


@pytest.mark.parametrize("size", SIZES)
async def test_a_round_of_the_beam_is_ranked_and_cut_and_its_counts_add_up(size):
    async with open_lab("tag", size, file=FRUIT, decoder="beam", settings=Settings(beam=2)) as user:
        assert 'At "Fruit": 4 candidates. Which 2 to keep?' in user.sees()
        await user.press(*["right"] * 5)
        above, _, below = user.sees().partition("cut: the beam keeps 2")
        assert "2 kept × 4 labels = 8 candidates" in above
        assert ranked(above) == [("1", 12), ("2", 11)]
        assert [mark for mark, _ in ranked(below)] == ["✗"] * 3 and "✗ 3 more pruned" in below


async def test_the_selection_reaches_every_pruned_candidate():
    async with open_lab("tag", file=FRUIT, decoder="beam", settings=Settings(beam=2), step=5) as user:
        seen = set()
        for _ in range(8):
            await user.press("down")
            seen.add(user.screen.selected.output)
        assert seen == {one.output for one in user.screen.lab_view.story.run.rounds[2].candidates}


async def test_the_beam_keeps_the_first_word_of_a_long_sentence_in_view():
    text = "Yesterday the old man and his dog walked slowly down to the quiet harbour"
    async with open_lab("tag", text=text, decoder="beam") as user:
        await user.press("end")
        assert re.search(r"Yest\S* +… .*harbo", user.sees())


async def test_a_question_about_the_beam_shows_its_options_unranked_and_uncut():
    async with open_lab("tag", file=FRUIT, decoder="beam", settings=Settings(beam=2)) as user:
        story = user.screen.lab_view.story
        story.draw_question(canvas := Canvas(78, 12), 5)
        assert {option.target for option in story.move(5).options} <= {spot.target for spot in canvas.spots}
        scores = [float(score) for score in re.findall(r"\d+\.\d\d", canvas.plain())]
        assert scores != sorted(scores, reverse=True) and "cut" not in canvas.plain()


def selecting(method):
    settings = Settings(beam=3, selection=method)
    return open_lab("tag", file=FRUIT, decoder="beam", settings=settings, view="top K")


async def frames_of_a_round(method):
    async with selecting(method) as user:
        story = user.screen.lab_view.story
        steps = [index for index in range(len(story)) if story.chapter(index) == 2]
        return [drawn(story.draw, index) + story.narrate(index) for index in steps]


async def test_quickselect_drops_the_side_that_a_sort_goes_on_to_order():
    sorting, quick = await frames_of_a_round("sort"), await frames_of_a_round("quickselect")
    assert len(quick) < len(sorting) and not set(quick) & set(sorting)
    assert any("dropped" in frame for frame in quick) and not any("dropped" in frame for frame in sorting)
    assert any("Neither can be kept" in frame for frame in sorting)


@pytest.mark.parametrize("method", ["sort", "quickselect", "heap"])
async def test_the_cut_is_drawn_only_once_the_best_stand_before_it(method):
    async with selecting(method) as user:
        story = user.screen.lab_view.story
        frames = {index: drawn(story.draw, index) for index in range(len(story))}
        cut = [story._moment(index).slots for index, frame in frames.items() if "╎" in frame]
        assert cut and "the beam's cut" in frames[len(story) - 1]
        for slots in cut:
            assert min(one.score for one in slots[: story.k]) >= max(one.score for one in slots[story.k :])


@pytest.mark.parametrize("method", ["sort", "quickselect", "heap"])
@pytest.mark.parametrize("seed", range(5))
def test_what_a_replay_says_of_its_slots_is_true(method, seed):
    scores = np.random.default_rng(seed).integers(0, 12, 20).tolist()
    candidates = [BeamCandidate((at,), score, score, Status.KEPT) for at, score in enumerate(scores)]
    best = sorted(candidates, key=lambda one: -one.score)
    for slots, pair, ranges in replayed(candidates, 4, method):
        assert [slot for one in ranges for slot in range(one.start, one.end)] == list(range(20))
        for start, end, label, _ in ranges:
            if label.startswith("dropped"):
                assert not set(slots[start:end]) & set(best[:4])
            if label in ("in order", "top 4"):
                assert list(slots[start:end]) == best[start:end]
            if label == "higher":
                assert all(one.score >= slots[pair[1]].score for one in slots[start:end])


@pytest.mark.parametrize("size", SIZES)
async def test_greedy_ranks_its_options_and_marks_the_winner(size):
    async with open_lab("tag", size, file=FRUIT, decoder="greedy", view="options") as user:
        assert 'Which label scores most at "Fruit"' in user.sees()
        await user.press("right", "right", "right")
        assert re.findall(r"([●✗]) ([NVPD]) +[■█]", user.sees())[:2] == [("●", "V"), ("✗", "N")]


async def test_exhaustive_search_says_whether_each_try_is_a_new_best():
    async with open_lab("tag", file=FRUIT, decoder="exhaustive", view="counting") as user:
        assert "Which of the 1,024 paths is best?" in user.sees()
        await user.press("right")
        assert "Trying path 2 of 1,024: no better" in user.sees()
        await user.press("shift+right")
        assert "of 1,024: a new best" in user.sees()


@pytest.mark.parametrize(("decoder", "view"), [("beam", "beam"), ("astar", "frontier")])
async def test_a_search_for_a_clustering_names_its_entities_under_the_text(decoder, view):
    async with open_lab("coref", decoder=decoder, view=view) as user:
        await user.press("end", "left", "left")
        assert "She told Tom that the company needs him" in user.sees() and "?" in user.sees()
        assert "= Megabucks" in user.sees() and "= Victoria" in user.sees() and "new new" not in user.sees()


def test_states_with_only_a_number_are_lettered_in_a_search(tmp_path):
    (path := tmp_path / "grid.uai").write_text(grid_uai(5, 8))
    state = fresh_state(lab := lab_named("graph"), file=str(path), decoder="beam", view="beam")
    show(lab, state, lab.open(state)).story.draw(canvas := Canvas(158, 36), 41)
    assert "A, B, …: states 0, 1, …" in canvas.plain()
    assert len(re.findall(r"(?<!\w)\d[\d.,]*", canvas.plain())) <= 40


PARSER = {"model": "tests/stored/1/parse-linear.model", "text": "She reads old maps"}
RESOLVER = {
    "model": "tests/stored/1/coref.model",
    "options": {"parser": "tests/stored/1/parse-linear.model"},
    "text": "The pilot said that he was late. She met him.",
}


@pytest.mark.parametrize(("size", "sketches"), [((80, 24), 1), ((160, 48), 3)])
async def test_greedy_draws_its_options_as_arcs(size, sketches):
    async with open_lab("parse", size, decoder="greedy", view="options", **PARSER) as user:
        await user.press("5", "right")
        assert 'Which word does "old" hang from?' in user.sees()
        assert '● from "maps"' in user.sees() and '✗ from "reads"' in user.sees()
        assert user.sees().count("▼") == 3 * sketches


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_greedy_says_what_counts_against_an_entity(size):
    async with open_lab("coref", size, decoder="greedy", view="options", **RESOLVER) as user:
        await user.press("5", "right")
        assert "● someone new" in user.sees() and '✗ same as "The pilot"' in user.sees()
        assert "clash of she with he" in user.sees()


@pytest.mark.parametrize("size", SIZES)
async def test_exhaustive_search_names_the_mentions_that_clash(size):
    async with open_lab("coref", size, decoder="exhaustive", view="counting", **RESOLVER) as user:
        await user.press("5")
        assert user.sees().count('✗ "She" and "him" cannot be the same') == 1


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_exhaustive_search_draws_the_tree_that_it_tries_beside_the_best(size):
    async with open_lab("parse", size, decoder="exhaustive", view="counting", **PARSER) as user:
        await user.press("5")
        assert re.search(r"trying: (score )?3.09.*best so far: (score )?13.81", user.sees())
        assert user.sees().count("▼") == 8 and "31 still to try" in user.sees()


@pytest.mark.parametrize(("decoder", "view"), [("greedy", "options"), ("exhaustive", "counting")])
@pytest.mark.parametrize(("lab", "state"), [("parse", PARSER), ("coref", RESOLVER), ("graph", {})])
async def test_every_step_of_a_sketched_search_draws_at_any_size(lab, state, decoder, view):
    async with open_lab(lab, decoder=decoder, view=view, **state) as user:
        story = user.screen.lab_view.story
    for index in range(len(story)):
        for size in ((158, 38), (130, 34), (78, 17), (30, 16), (58, 10), (0, 0)):
            story.draw(Canvas(*size, Choice(0, 0)), index)
        assert story.narrate(index) and story.inspect(index, None).parts
        if move := story.move(index):
            story.draw_question(canvas := Canvas(78, 17), index)
            assert {one.target for one in move.options} <= {spot.target for spot in canvas.spots}


async def test_the_sketch_of_a_long_document_follows_the_mention_in_question():
    state = RESOLVER | {"text": "Anna met Maria in Rome. " + "It rained all day. " * 12 + "Zoe left."}
    async with open_lab("coref", decoder="greedy", view="options", **state) as user:
        sketch = "\n".join(user.sees().splitlines()[4:9])
        assert "Anna met Maria" in sketch and "Zoe" not in sketch


async def test_a_heap_of_named_rows_measures_a_newcomer_against_its_weakest():
    async with open_lab("graph", decoder="beam", view="top K") as user:
        await user.press("5")
        weakest = re.search(r"\w+ +■+\S* +(\S+) ◀ the weakest", user.sees())
        newcomer = re.search(r"▶ +no .* (\S+) ✗ rejected", user.sees())
        assert float(newcomer[1]) < float(weakest[1]) and "the newcomer is out" in user.reads()


@pytest.mark.parametrize("size", SIZES)
async def test_exhaustive_search_lists_texts_with_their_chances(size):
    async with open_lab("lm", size, file="samples/lm-drinks.json", decoder="exhaustive") as user:
        await user.press("5")
        assert re.search(r"92% +× +20% +× +100% += 18%", user.sees())
        assert re.search(r'"drink tea" +\S+ 28%  ★ best so far', user.sees())
        await user.press("end")
        assert '"drink tea" is surely the likeliest' in user.reads()


@pytest.mark.parametrize("size", SIZES)
async def test_greedy_draws_a_paper_under_the_neighbours_that_are_chosen(size):
    async with open_lab("network", size, decoder="greedy", model="tests/stored/1/network.model") as user:
        await user.press("5", "right")
        assert "Which topic for paper p16?" in user.sees()
        assert re.search(r"p4 +p13 +p14.*no help +┃ \+1.15 +┃ \+1.33", user.sees(), re.DOTALL)


@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("network", {"decoder": "greedy"}),
        ("graph", {"text": "picture", "decoder": "greedy"}),
        ("lm", {"file": "samples/lm-drinks.json", "decoder": "exhaustive"}),
    ],
)
def test_every_step_over_a_large_graph_or_texts_draws_at_any_size(name, state):
    lab = lab_named(name)
    story = show(lab, fresh_state(lab, **state)).story
    for index in range(len(story))[-60:]:
        for size in ((158, 38), (78, 17), (30, 15), (58, 10), (0, 0)):
            story.draw(Canvas(*size), index)
        assert story.narrate(index) and story.inspect(index, None).parts


async def test_a_low_pane_draws_what_each_factor_gives_the_assignment_being_tried():
    async with open_lab("graph", decoder="exhaustive") as user:
        await user.press("5")
        terms = re.findall(r"(?:friends [✓✗]|leans \w+) ([+-]?[\d.]+)", user.sees())
        assert len(terms) == 5 and f"score {sum(map(float, terms)):.2f}" in user.sees()
