import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from engine.core.arrays import softmax
from engine.core.scores import Choice
from explorer.drawing.graphs.cards import FactorAt, VariableAt
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.graph_samples import SAMPLES
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from tests.screens import open_lab

OWN_VIEWS = ("messages", "neighbours", "vs exact", "elimination")


def opened(name, **state):
    lab = lab_named(name)
    return show(lab, fresh_state(lab, **state))


async def test_messages_cross_a_chain_and_bp_ends_exact():
    async with open_lab("graph", text="chain") as user:
        assert "No message has been sent" in user.reads() and "■ weather lasts" in user.reads()
        await user.press("right")
        assert "─▶" in user.sees() and "wet 82% ▶" in user.sees()
        assert "Round 1: messages take Tue from 50% to 82% wet" in user.sees()
        assert "Mon pulls Tue towards wet" in user.reads()
        assert re.search(r"own evidence +50%.*from Mon +82%.*from Wed +50%.*is 82%", user.sees(), re.DOTALL)
        await user.press("end")
        assert "no loop, so BP's answer is exact" in user.reads()
        await user.click(FactorAt(0, 0))
        assert "log scores of weather lasts(Mon, Tue)" in user.reads()


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_every_message_of_a_small_graph_is_written_on_its_edge(size):
    async with open_lab("graph", size) as user:
        assert "How will each of the others vote?" in user.sees()
        await user.press("right", "right")
        story = user.screen.lab_view.story
        links = [link for variable in range(4) for link in story.context.incidence.edges(variable)]
        for says in (softmax(story.run.after(2).message(link)) for link in links):
            assert f" yes {says[1]:.0%} " in user.sees()


@pytest.mark.parametrize(
    ("name", "view"), [("graph", "messages"), ("network", "messages"), ("network", "neighbours")]
)
async def test_stepping_stops_only_where_a_belief_has_moved(name, view):
    async with open_lab(name, view=view) as user:
        story, stops = user.screen.lab_view.story, 0
        await user.press("right")
        while user.screen.index < len(story) - 1:
            before, after = re.search(r"messages take .* from (\d+)% to (\d+)%", user.sees()).groups()
            assert before != after
            await user.press("right")
            stops += 1
        assert 2 < stops < len(story) / 2 and "the beliefs have settled" in user.sees()


async def test_a_table_of_best_states_is_made_and_then_read_going_back():
    async with open_lab("graph", text="house", decoder="junction-tree") as user:
        assert "Which assignment is best?" in user.sees()
        assert re.search(r"cold +cold +→ cold +2.40", user.sees())
        await user.press("end")
        best = user.screen.lab_view.story.run.best.output
        picked = re.search(r"▶ (\w+) +(\w+) +→ (\w+)", user.sees()).groups()
        assert picked == tuple(("cold", "warm")[best[room]] for room in (3, 1, 0))


async def test_a_networks_nodes_fill_as_their_beliefs_grow():
    async with open_lab("network") as user:
        assert "What is each paper about?" in user.sees() and "V  vision" in user.sees()
        unsure = len(re.findall(r"[LRV]\?", user.sees()))
        await user.press("end")
        assert len(re.findall(r"[LRV]\?", user.sees())) < unsure / 2


@pytest.mark.parametrize("size", [(78, 10), (120, 34)])
def test_each_citation_has_a_wire_of_its_own_that_keeps_off_other_papers(size):
    diagram = opened("network").story.context.diagram(*size, lines=1)
    across, down = diagram.size
    owners = {
        (x + dx, y + dy): variable
        for variable, (x, y) in enumerate(diagram.corners)
        for dx in range(across)
        for dy in range(down)
    }
    strokes = []
    for factor, scope in diagram.scopes.items():
        wire = diagram.wires[factor]
        assert [owners[cell] for cell in wire if cell in owners] == scope
        strokes += map(frozenset, pairwise(wire))
    assert len(set(strokes)) == len(strokes)


async def test_a_small_screen_zooms_in_on_the_paper_that_a_round_is_about():
    async with open_lab("network") as user:
        assert len(re.findall(r"\[[LRV]\]", user.sees())) == 6
        await user.press("right", "right")
        assert len(re.findall(r"\[[LRV]\]", user.sees())) < 6
        assert all(text in user.sees() for text in ("┃ 55%", "┃ 52%", "┃ 48%", "66% language"))
        assert re.search(r"own \S+ 16%.*p3 says +\S+ 55%.*now +\S+ 66%", user.sees(), re.DOTALL)


async def test_a_belief_is_the_product_of_the_messages_that_are_drawn():
    async with open_lab("network", view="neighbours") as user:
        await user.press("right", "right")
        picture = "\n".join(user.sees().splitlines()[3:19]).replace("was 71% vision", "")
        story = user.screen.lab_view.story
        says = [
            softmax(story.at(2).messages.message(link))
            for link in story.context.incidence.edges(story.centre)
        ]
        says.append(story.at(0).beliefs[story.centre])
        assert re.findall(r"(\d+%) vision", picture) == [f"{one[2]:.0%}" for one in says]
        product = np.prod(says, axis=0)
        assert re.search(rf"vision +\S+ {product[2] / product.sum():.0%}", picture)
        assert "33%" in picture and "p12, p20 and p24 pull" in user.reads()


async def test_the_gaps_from_the_exact_answer_are_those_of_the_figures_beside_them():
    async with open_lab("graph", view="vs exact") as user:
        await user.press(*["right"] * 4)
        rows = re.findall(r"BP +(\S+)% \S+ (\S+) too (\w+).*\n.*= yes +exact +(\S+)%", user.sees())
        assert len(rows) == 4 and "why Ana is 76% yes" in user.sees()
        for ours, gap, way, exact in rows:
            assert float(ours) + {"low": 1, "high": -1}[way] * float(gap) == pytest.approx(float(exact))


async def test_a_large_terminal_shows_every_case_of_a_small_table():
    async with open_lab("graph", (160, 48), text="house", decoder="junction-tree") as user:
        await user.press("right", "right")
        assert len(re.findall(r"(?:cold|warm) +▆+ +\d", user.sees())) == 8
        assert "■" * 8 + " 8" in user.sees() and "■" * 9 not in user.sees()


async def test_a_clamp_spreads():
    async with open_lab("graph", text="chain", size=(160, 48)) as user:
        await user.click(Choice(0, 0))
        await user.press("p", "home", "right")
        assert "[Mon]" in user.sees() and "beliefs of 2 variables" in user.reads()
        await user.press("right")
        assert "beliefs of 3 variables" in user.reads() and "▴" in user.sees()


async def test_bp_beside_the_exact_answer_and_when_it_does_not_settle():
    async with open_lab("graph", view="vs exact") as user:
        await user.press("end")
        assert "BP has converged, and is furthest off at" in user.reads() and re.search(
            r"exact +87.6% █", user.sees()
        )
        await user.press("e")
        await user.type("rivals")
        await user.press("end")
        assert "has not converged" in user.reads()


async def test_the_elimination_order_of_a_uai_file():
    options = {"evidence": "samples/loop.uai.evid"}
    async with open_lab("graph", file="samples/loop.uai") as user:
        assert "joins them by 1 new edge" in user.reads() and "width 2" in user.reads()
        await user.press("end")
        assert "completes the best assignment" in user.reads()
    assert opened("graph", file="samples/loop.uai", options=options).story.status(0).startswith("width 1")


async def test_a_pixel_can_be_flipped():
    async with open_lab("graph", text="picture") as user:
        assert "the noisy input" in user.sees()
        await user.press("down", "p", "end")
        await user.click(VariableAt(user.screen.lab_view.story.context.layout.middle))
        assert "clamp's effect" in user.sees() and "is clamped as blank" in user.reads()


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_marked_pixel_is_shown_with_what_its_neighbours_say(size):
    async with open_lab("graph", size, text="picture") as user:
        await user.press("right")
        assert "◉" in user.sees() and user.sees().count("65%") == 4
        assert "15% ink" in user.sees() and "67% ink" in user.sees()


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_a_papers_table_is_made_and_then_read_at_its_neighbours_topics(size):
    async with open_lab("network", size, view="elimination") as user:
        await user.press("3", "right")
        assert "Remove paper p9, noting its best topic for each case of p4 and p7" in user.sees()
        assert re.search(r"vision +language +robots +vision", user.sees())
        await user.press("7", "left")
        assert "given p4 and p7, paper p9 is language" in user.sees()
        assert re.search(r"language +│ *language +│ *language +language", user.sees())


async def test_a_networks_largest_errors_are_marked_on_its_map():
    async with open_lab("network", (160, 48), view="vs exact") as user:
        await user.press("end")
        assert "furthest from exact at paper p13" in user.sees()
        assert "+3.3" in user.sees() and "3.3 too high" in user.sees()


@pytest.mark.parametrize("view", ["messages", "vs exact", "elimination"])
def test_every_step_of_a_network_draws_at_any_size(view):
    story = opened("network", view=view).story
    for index in range(len(story)):
        for size in ((158, 38), (78, 17), (40, 13), (18, 2), (0, 0)):
            story.draw(Canvas(*size), index)
        assert story.narrate(index) and story.inspect(index, None).parts


async def test_from_the_network_to_a_node_and_on_to_its_neighbour():
    async with open_lab("network") as user:
        assert "[L]" in user.sees() and "✗" in user.sees()
        await user.press("end")
        assert "The messages took accuracy from" in user.reads()
        await user.click(VariableAt(9))
        await user.press("enter")
        assert user.screen.lab_view.story.centre == 9 and "p6" in user.sees()
        await user.click(VariableAt(3))
        await user.press("enter")
        assert user.screen.lab_view.story.centre == 3 and "[paper p2]" in user.sees()


def test_a_large_network_opens_on_a_neighbourhood(tmp_path):
    labels = ["[b", "東京"]
    rows = "".join(f"n{n},{labels[n % 2]}\n" for n in range(90))
    (tmp_path / "n.csv").write_text(f"id,label\n{rows}", "utf-8")
    (tmp_path / "e.csv").write_text("".join(f"n{n},n{n + 2}\nn{n},n{n % 2}\n" for n in range(88)))
    (tmp_path / "k.txt").write_text("n2\nn3\n")
    options = {"edges": str(tmp_path / "e.csv"), "known": str(tmp_path / "k.txt"), "node": "n0"}
    lab_view = opened("network", file=str(tmp_path / "n.csv"), options=options)
    lab_view.story.draw(canvas := Canvas(78, 12), 5)
    assert lab_view.view == "neighbours"
    assert all(text in canvas.plain() for text in ("n0", "more", "[b", "東京"))


@pytest.mark.parametrize(
    "state", [*({"text": sample} for sample in SAMPLES), {"file": "samples/loop.uai"}], ids=str
)
def test_every_view_draws_at_any_size_and_its_moves_can_be_answered(state):
    views = opened("graph", **state).session.views
    for story in (views[name]() for name in OWN_VIEWS):
        for index in {0, 1, 2, len(story) - 1}:
            for size in ((158, 35), (110, 41), (58, 10), (18, 2), (0, 0)):
                story.draw(Canvas(*size, VariableAt(999)), index)
            assert story.narrate(index) and story.inspect(index, VariableAt(999)).parts
            if move := story.move(index):
                story.draw_question(canvas := Canvas(78, 12), index)
                assert {one.target for one in move.options} <= {spot.target for spot in canvas.spots}
                assert any(one.right for one in move.options)


@pytest.mark.parametrize("decoder", ["greedy", "beam", "astar", "exhaustive", "junction-tree"])
def test_every_decoder_has_every_view(decoder):
    for build in opened("graph", decoder=decoder).session.views.values():
        build().draw(canvas := Canvas(78, 12), 0)
        assert canvas.plain().strip()


@pytest.mark.parametrize("name", ["graph", "network"])
def test_the_examples_hold(name):
    for example in lab_named(name).examples:
        assert example.holds(opened(name, **example.changes).session), example.point


def test_the_labs_open_without_scipy_or_numba():
    code = (
        "import sys; from explorer.labs.lab_view import *; from explorer.labs.table import lab_named;"
        "[show(lab, fresh_state(lab)) for lab in map(lab_named, ['graph', 'network'])];"
        "assert not {'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_a_star_on_a_network_shows_the_answer_taken_and_where_its_successors_are_queued():
    async with open_lab("network", decoder="astar", step=17) as user:
        taken, *others = re.findall(r" ([LRV]+)·+ ", user.sees())
        assert sorted(others[:3]) == [taken + topic for topic in "LRV"]
        assert f"{len(taken)} of 30" in user.sees() and user.sees().count("next up") == 1
        await user.press("down")
        assert "a guess at the rest" in user.sees()
