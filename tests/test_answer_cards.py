"""Compare outside the tagging lab: each answer is drawn as a structure."""

import re

import pytest

from engine.core.scores import Choice
from explorer.drawing.analysis.answer_cards import _chance
from tests.screens import open_lab

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 48)])
EARLY_ROOT = "samples/tree-early-root.json"


@SIZES
async def test_decoders_that_agree_share_a_tree_and_the_caption_says_where_the_other_pays(size):
    async with open_lab("parse", size, file=EARLY_ROOT, view="compare", step=0) as user:
        assert 'which word does "Watch" depend on?' in user.sees()
        assert re.search(
            r"(?s)beam 4 .* and mst .*20\.00.*✓ the best.*greedy .*14\.00.*✗ 6\.00 less", user.sees()
        )
        assert 'greedy picks ROOT, which looks better here, but pays for it at "die"' in user.reads()
        await user.press("end")
        assert "greedy missed the best tree" in user.sees()


async def test_banning_an_arc_of_a_card_changes_the_answers():
    async with open_lab("parse", file=EARLY_ROOT, view="compare", step=0) as user:
        await user.click(Choice(0, 0))
        await user.press("b")
        assert "greedy (never looks back), beam 4" in user.sees() and "less" not in user.sees()


@SIZES
async def test_the_numbers_on_a_small_graph_add_up_to_its_totals(size):
    async with open_lab("graph", size, text="loop", view="compare", step=2) as user:
        assert "what is Cy's vote?" in user.sees() and "bp (belief propagation)" in user.sees()
        points = map(float, re.findall(r"[-+]\d\.\d", re.sub("change: .*", "", user.sees())))
        totals = list(map(float, re.findall(r"whole graph: (\S+)", user.sees())))
        assert totals == [6.6, 6.3] and sum(points) == pytest.approx(sum(totals))
        assert "a gain between Dee and Ana" in user.reads()


async def test_a_compact_graph_works_out_the_gap():
    async with open_lab("graph", text="loop", view="compare", step=2) as user:
        assert "change: -2.0 +1.4 +0.3 = -0.3" in user.sees()
        assert "loses 2.0" in user.sees() and "gains 1.4" in user.sees()


async def test_a_text_may_go_on_after_the_best_has_ended():
    async with open_lab("lm", text="She was very", decoder="beam", view="compare", step=-1) as user:
        assert "The better text, from beam 4, has ended" in user.reads()


async def test_a_large_graph_is_stepped_through_by_its_disputes_and_names_the_answers_left_out():
    async with open_lab("network", view="compare", step=0) as user:
        await user.press("right")
        assert "The decoders disagree" in user.sees() and "not shown: beam 4" in user.sees()
        assert re.findall(r"matches (\d) of its 3 neighbours", user.sees()) == ["2", "1"]


@SIZES
async def test_texts_are_shown_whole_with_their_chances(size):
    async with open_lab(
        "lm", size, file="samples/lm-greedy-loses.json", decoder="beam", view="compare"
    ) as user:
        await user.press("home")
        assert re.search(r"(?s)40%.*it\W+rains\W+end.*greedy.*60%.*the\W+cat\W+end", user.sees())
        assert re.findall(r"whole text: (\S+)", user.sees()) == ["36%", "24%"]
        assert "1.5× less likely" in user.sees() and 'pays for it later, at "cat"' in user.reads()


@SIZES
async def test_mentions_show_what_each_disputed_link_scores(size):
    text = "Chen said he was late. Later Chen said she was sorry."
    async with open_lab("coref", size, text=text, view="compare", step=1) as user:
        assert re.search(r"(?s)beam 4.*new entity \S+ +link .*greedy.*link \S+ +new entity", user.sees())
        assert 'pays for it at "she"' in user.reads()


async def test_one_answer_leaves_room_for_the_work():
    async with open_lab("parse", file=EARLY_ROOT, view="compare", compared=("beam", "mst")) as user:
        assert user.sees().count("total score") == 1 and "how many scores each decoder read" in user.sees()


@pytest.mark.parametrize(
    ("score", "text"),
    [
        (0.0, "100%"),
        (-5.0, "1 in 150"),
        (-13.81, "1 in 990,000"),
        (-13.82, "1 in 1 million"),
        (-900.0, "1 in 10^391"),
    ],
)
def test_a_small_chance_is_given_as_odds(score, text):
    assert _chance(score) == text
