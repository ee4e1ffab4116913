"""The corpus browser draws trees, documents and classes each in their own way."""

import re

import pytest

from tests.snapshots.playing import open_command

SIZES = pytest.mark.parametrize("size", [(80, 24), (160, 48)])
COREF = "explore coref --file samples/coref.conllu"
SENSE = "explore sense --file samples/bass-test.xml --model tests/stored/1/sense.model"
SURNAME = "explore surname --file samples/names.txt"


@SIZES
async def test_the_corpus_browser_draws_a_wrong_arc_over_the_words_and_the_right_one_under_them(size):
    async with open_command("explore parse --file samples/trees.conllu", ["down"], size) as user:
        assert re.search(
            r'(?s)"\w+" should hang from "\w+", not from .*✗ eisner.*ROOT.*✓ correct', user.sees()
        )


@SIZES
async def test_a_wrong_link_is_drawn_in_its_text_beside_the_right_one(size):
    async with open_command(COREF, ["down"], size) as user:
        assert user.sees().count('"the town" means "Paris", not "Texas"') == 2
        assert re.search(r"(?s)✗ greedy.*✓ correct.*▼.*▼.*Texas.*Paris", user.sees())
        assert ("Texas = the town" in user.sees()) == (size == (160, 48))
        await user.press("end")
        assert "named more than once" in user.sees() and "✗ greedy" not in user.sees()


@SIZES
async def test_a_sense_stands_beside_its_whole_sentence(size):
    async with open_command(SENSE, [], size) as user:
        assert re.search(r"The water in the lake is too cold for bass \. +✓ fish", user.sees())
        assert re.search(r"(?s)fish +\d+% █+ +✓ correct.*music +[\d.]+%", user.sees())


@SIZES
async def test_a_wrong_class_is_ranked_against_the_right_one(size):
    async with open_command(SURNAME, [], size) as user:
        said, right = re.search(r"the model says (\w+), but it is (\w+)", user.sees()).groups()
        assert re.search(rf"(?s){said} +\d+% █+ +✗ its answer.*{right} .*✓ correct", user.sees())


async def test_a_linked_name_stands_beside_its_document():
    command = "explore link --file samples/coref.conllu --model tests/stored/2/link.model"
    async with open_command(command, [], (80, 24)) as user:
        assert re.search(r"ranch +Paris +✗ Paris .* Paris, Texas", user.sees())
        assert "3 documents wholly right" in user.sees()


@pytest.mark.parametrize("command", [COREF, SENSE, SURNAME, "explore link --file samples/coref.conllu"])
@pytest.mark.parametrize("size", [(20, 5), (39, 30), (60, 16)])
async def test_every_look_draws_on_a_small_screen(command, size):
    async with open_command(command, ["down", "end", "f", "f", "s"], size) as user:
        assert "showing" in user.sees() or size[1] < 10
