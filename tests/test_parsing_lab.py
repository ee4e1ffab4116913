import re

import numpy as np
import pytest

from engine.core.errors import DecodelabError
from engine.core.scores import Cell, Choice
from engine.core.settings import Settings
from engine.inference.table import decoders_for
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import cells_of
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.drawing.trees.diagram import WordAt
from explorer.drawing.trees.eisner.spans import Spanning, Stretch
from explorer.drawing.trees.relations import relation_of
from explorer.export.tikz import tikz_document
from explorer.labs.inputs import model_of
from explorer.labs.lab import Session
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.parsing import OPENING, TELESCOPE, ParsingLab
from tests.screens import open_lab

CYCLE, CROSSING = "samples/tree-cycle.json", "samples/tree-crossing.json"
OWN_VIEWS = (
    "heads",
    "cycles",
    "chart",
    "arcs",
    "tree",
    "outline",
    "k best",
    "scores",
    "marginals",
    "transitions",
)


def opened(**state):
    lab = ParsingLab()
    return show(lab, fresh_state(lab, **state), strict=True)


def drawn(story, index, size=(78, 13), selected=None):
    canvas = Canvas(*size, selected)
    story.draw(canvas, index % len(story))
    return canvas


def table_of(tokens, seed=0, banned=0.0):
    rng = np.random.default_rng(seed)
    size = len(tokens) + 1
    arcs = (rng.normal(size=(size, size)) * 3).round(1).astype(object)
    arcs[0] += 2
    arcs[(rng.random(arcs.shape) < banned) & ~np.eye(size, k=1, dtype=bool)] = None
    return {"kind": "tree", "tokens": tokens, "arcs": arcs.tolist(), "gold": list(range(len(tokens)))}


async def test_chu_liu_edmonds_by_keys():
    async with open_lab("parse", file=CYCLE) as user:
        await user.press("right", "right", "right")
        assert "↻ 10" in user.sees()
        assert '"Birds" and "eat" form a cycle' in user.reads()
        await user.press("right")
        assert "6 − 8 = -2" in user.sees()
        assert re.search("│ Birds +eat │", user.sees())
        await user.press("right", "right")
        assert "✗ 8" in user.sees()
        assert "Birds→eat is dropped" in user.reads()
        await user.press("d")
        await user.choose("independent")
        await user.press("end")
        assert re.search("╰─+ cycle ─+╯", user.sees())
        assert "no tree" in user.reads()


async def test_the_lab_opens_on_a_cycle_and_speaks_in_percentages():
    async with open_lab("parse", decoder="mst") as user:
        await user.press(*["right"] * 5)
        assert "go round in a cycle" in user.sees()
        await user.press("right")
        assert re.search(r"\d+% ÷ \d+% ≈ \d+%", user.sees())
        assert not re.search(r"-\d", user.sees())


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_finished_tree_explains_its_relations(size):
    async with open_lab("parse", size, text="Dogs chase cats", view="tree") as user:
        assert re.search("obj(=| +)object", user.sees())
        await user.press("right")
        assert '"Dogs" hangs from "chase" as its subject (nsubj)' in user.sees()


def test_every_relation_of_the_ready_parser_is_explained():
    lab = ParsingLab()
    assert all(map(relation_of, model_of(fresh_state(lab), "parse").labels.names))


async def test_a_beam_shows_what_it_keeps_and_the_best_that_it_drops():
    async with open_lab("parse", file=CYCLE, decoder="beam", settings=Settings(beam=2)) as user:
        await user.press("right")
        assert re.search(r"(?s)1\. ✓ kept.*█ 10.*2\. ✓ kept.*the beam keeps 2.*3\. ✗ dropped", user.sees())
        assert user.sees().count("ROOT") >= 3
        await user.click(HypothesisAt((0,)))
        await user.press("p")
        assert user.screen.lab_view.session.run.best.output[0] == 0


async def test_eisner_joins_two_shapes_and_shows_the_recurrence():
    async with open_lab("parse", file=CYCLE, decoder="eisner") as user:
        assert "Which tree over these words is best?" in user.sees()
        await user.press("shift+right", *["right"] * 3)
        assert 'The best way to make "seeds" the head of "Birds"' in user.sees()
        assert "max( 8 + 0,  0 + 3 ) + arc 1 = 9" in user.sees()
        await user.press("i")
        assert '9: "Birds" hangs from "seeds"' in user.sees()
        await user.press("i", "end")
        assert "Its arcs add up to 25" in user.reads()


async def test_astar_draws_its_queue_with_each_estimate():
    async with open_lab("parse", decoder="astar") as user:
        await user.press("right", "right")
        assert re.search(r"(?s)1\. taken from the queue.*% so far × ≤\d+% to come.*2\. waits", user.sees())


async def test_marginals_draw_a_words_rival_heads_over_the_columns():
    async with open_lab("parse", view="marginals") as user:
        await user.press("right", "right")
        assert re.search(r"(?s)━ [a-z]* ?\d+% ━.*▼.*word╲head", user.sees())


def test_a_deep_stack_says_how_many_words_are_left_out():
    story = opened(text=TELESCOPE, view="transitions").story
    pictures = [drawn(story, index, (60, 12)).plain() for index in range(len(story))]
    assert any(re.search(r"\d more", picture) for picture in pictures)
    assert not any(re.search(r"\+\d", picture) for picture in pictures)


async def test_eisner_passes_over_spans_that_cannot_matter():
    async with open_lab("parse", decoder="eisner") as user:
        story, stops = user.screen.lab_view.story, [0]
        while stops[-1] < story.run.filling_steps:
            await user.press("right")
            stops.append(user.screen.index)
        assert len(stops) < story.run.filling_steps / 2
        assert {story.run.step_filling(item) for item in story.run.traced} <= set(stops)
        await user.press("left", "left")
        assert user.screen.index == stops[-3]


async def test_a_span_that_was_passed_over_can_be_picked_from_the_map():
    async with open_lab("parse", decoder="eisner", step=40) as user:
        assert "the chart of all spans" not in user.sees()
        story = user.screen.lab_view.story
        await user.press("i")
        await user.click(story.inspect(user.screen.index, None).parts[-1].target)
        await user.press("i")
        await user.click(Stretch(2, 3))
        assert "spans over relatives can" in user.sees()
        assert re.search('The best way to .*"(can|relatives)"', user.sees())


@pytest.mark.parametrize("size", [(78, 12), (82, 33), (158, 35)])
def test_eisner_keeps_its_words_apart(size):
    story = opened(decoder="eisner").story
    for index in range(len(story)):
        assert re.search("[ │]+".join(OPENING.split()), drawn(story, index, size).plain())


async def test_readings_pins_and_heat_maps_by_keys():
    async with open_lab("parse", text=TELESCOPE, decoder="mst", view="tree") as user:
        assert "nsubj" in user.sees()
        await user.press("v")
        assert re.search(r"╰─+ telescope +[a-z ]+\((obl|nmod)\)", user.sees())
        await user.press("v", "right")
        assert "★" in user.sees().split("differs")[0]
        assert "Tree 2 has" in user.reads()
        await user.press("home", "v")
        assert "word╲head" in user.sees()
        await user.press("v")
        assert re.search(r"●\d+%", user.sees())
        await user.click(Choice(9, 4))
        assert 'heads for "telescope"' in user.sees()
        await user.press("p")
        assert user.screen.lab_view.session.run.best.output[9] == 4
        await user.press("u")
        await user.click(Choice(0, 2))
        await user.press("b")
        assert user.screen.lab_view.session.run.best.output[0] != 2


async def test_greedy_search_says_why_a_head_is_barred():
    async with open_lab("parse", file="samples/tree-early-root.json", decoder="greedy") as user:
        await user.press(*["right"] * 4)
        assert "✗ 8" in user.sees()
        assert "would make a second root" in user.reads()


def test_the_linear_model_shows_an_arcs_features():
    story = opened(model="en-parse-linear", view="tree").story
    (reasons,) = [part for part in story.inspect(0, Choice(0, 2)).parts if part.parts]
    assert len(reasons.parts) > 5
    assert story.inspect(0, reasons.parts[0].target).parts[0].label == reasons.parts[0].label
    assert sum(part.value for part in reasons.parts) == pytest.approx(reasons.value, abs=0.01)


@pytest.mark.parametrize("example", ParsingLab.examples, ids=lambda example: example.point[:30])
def test_examples_hold(example):
    assert example.holds(opened(**example.changes).session)


def test_gold_arcs_are_marked_and_crossings_are_no_junctions():
    assert "✓" not in drawn(opened(file=CROSSING, view="tree").story, 0).plain()
    assert re.search("─│─", drawn(opened(file=CROSSING, view="tree").story, 0).plain())
    picture = drawn(opened(file=CROSSING, view="tree", decoder="eisner").story, 0).plain()
    assert picture.index("✗") < picture.index("Guests") < picture.index("✓")


def test_arrowheads_stand_over_wide_and_combining_words():
    tokens = ["東京", "e\u0301", "[/INST]", "\x1b[2J", "x" * 40]
    canvas = drawn(opened(table=table_of(tokens), view="tree").story, 0, (78, 24))
    rows = [cells_of(row) for row in canvas.plain().splitlines()]
    words = [spot for spot in canvas.spots if isinstance(spot.target, WordAt) and spot.target.number]
    assert len(words) == 5
    for spot in words:
        over = [row[spot.x : spot.x + spot.width] for row in rows[spot.y - 2 : spot.y]]
        assert sum(row.count("▼") for row in over) == 1


def test_every_word_of_a_long_sentence_comes_into_view_with_its_arc():
    lab_view = opened(table=table_of([f"word{n}" for n in range(60)]), view="tree")
    for word, head in enumerate(lab_view.session.run.best.output, 1):
        visible = {spot.target for spot in drawn(lab_view.story, word, (110, 41)).spots if spot.visible}
        assert {WordAt(word), Choice(word - 1, head)} <= visible


@pytest.mark.parametrize("decoder", decoders_for("tree"))
def test_every_step_draws_and_every_move_can_be_answered(decoder):
    stale = [
        None,
        Choice(0, 2),
        Choice(40, 3),
        WordAt(1),
        WordAt(40),
        Cell("arcs", (1, 1)),
        Spanning((0, 1, 2)),
    ]
    for seed, length in enumerate((1, 2, 4, 5)):
        session = opened(
            table=table_of(list("abcde")[:length], seed, seed % 2 * 0.4), decoder=decoder
        ).session
        for story in (session.views[view]() for view in OWN_VIEWS if view in session.views):
            for index in range(0, len(story), 1 + len(story) // 25):
                selected = stale[(index + seed) % len(stale)]
                drawn(story, index, [(58, 10), (158, 36), (16, 3), (78, 12)][index % 4], selected)
                assert story.narrate(index).endswith((".", "?"))
                assert story.inspect(index, selected).title
                if move := story.move(index):
                    canvas = Canvas(78, 13)
                    story.draw_question(canvas, index)
                    assert any(option.right for option in move.options)
                    assert {option.target for option in move.options} <= {
                        spot.target for spot in canvas.spots
                    }


def test_tikz_keeps_tokens_as_text():
    tokens = ["\\end{document}", "&", "[1]", "50%", "a_b^#$~"]
    document = tikz_document(opened(table=table_of(tokens)).session)
    assert document.count("\\end{document}") == 1
    assert (document.count("\\depedge"), document.count("\\deproot")) == (4, 1)
    cells = document.splitlines()[8].removesuffix(" \\\\").split(" \\& ")
    assert not set("".join(re.sub(r"\\symbol\{\d+\}", "", cell[1:-1]) for cell in cells)) & set("\\{}&%_^#$~")
    assert [
        re.sub(r"\\symbol\{(\d+)\}", lambda code: chr(int(code[1])), cell[1:-1]) for cell in cells
    ] == tokens


def test_tikz_exports_the_reading_on_show_and_only_trees():
    lab_view = opened(file=CYCLE, view="k best")
    assert "]{1}{2}" in tikz_document(lab_view.session, lab_view.story, 1)
    assert "]{2}{1}" in tikz_document(lab_view.session, lab_view.story, 0)
    with pytest.raises(DecodelabError, match="Only a dependency tree"):
        tikz_document(Session({}, "no tree"))


@pytest.mark.parametrize(("decoder", "mark"), [("mst", "● in the tree"), ("independent", "● chosen")])
async def test_the_table_of_scores_marks_its_heads_word_by_word(decoder, mark):
    state = {"file": "samples/tree-cycle.json", "decoder": decoder, "view": "scores"}
    async with open_lab("parse", (160, 48), **state) as user:
        assert not re.search(r"●\S|● [a-z]|▼|→", "\n".join(user.sees().splitlines()[:-2]))
        await user.press("right")
        assert len(re.findall(r"●\d", user.sees())) == user.sees().count("▼") == 1
        await user.press("end")
        assert len(re.findall(r"●\d", user.sees())) == 3 and mark in user.sees()
