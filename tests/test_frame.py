"""What surrounds every picture: the top line, the inspector, the code pane and a quiz's numbers."""

from xml.etree import ElementTree

import pytest

from engine.core.scores import Cell
from explorer.drawing.frame import draw_frame
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Panel, Part, cell_part
from explorer.drawing.scene import Hint, Scene
from explorer.drawing.slide import SlideAnswer, SlideScene, draw_slide
from explorer.drawing.story import Story
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import lab_named
from scripts.screenshot_animation import animated_svg
from tests.screens import open_lab


class Talkative(Story):
    """Its inspector has as many lines at each step as it is told. It notes the room that it is given."""

    def __init__(self, *lines):
        self.lines, self.rooms = lines, set()

    def __len__(self):
        return len(self.lines)

    def draw(self, canvas, index):
        self.rooms.add((canvas.width, canvas.height))
        canvas.put(canvas.put(4, 2, "Victoria ", target="whole"), 2, "Chen", target="surname")
        canvas.put(4, 4, "11", target="number")

    def narrate(self, index):
        return ""

    def inspect(self, index, selected):
        return Panel("why", [Part(f"reason {n}", 1.0) for n in range(self.lines[index])])


def rooms_of(story):
    for index in range(len(story)):
        draw_frame(Canvas(160, 48), Scene("Test", story, index))
    return story.rooms


def test_a_short_inspector_gives_its_room_to_the_picture_which_never_jumps():
    (brief,), (varying,) = rooms_of(Talkative(3, 3, 3)), rooms_of(Talkative(1, 30, 2, 5, 1, 9, 3))
    assert brief[0] == varying[0] == 158
    assert brief[1] > varying[1] >= 35


@pytest.mark.parametrize(
    ("size", "selected", "has_keys", "waits"),
    [
        ((80, 24), None, True, True),
        ((80, 24), "number", True, False),
        ((80, 24), None, False, False),
        ((128, 26), None, True, False),
        ((160, 48), None, True, False),
    ],
)
def test_on_a_low_screen_an_inspector_can_wait_until_it_is_asked_for(size, selected, has_keys, waits):
    story, canvas = Talkative(3), Canvas(*size, selected)
    story.least_inspector_rows = 0
    draw_frame(canvas, Scene("Test", story, hints=[Hint("q", "quit", "quit")] if has_keys else ()))
    assert ("reason 2" not in canvas.plain()) == ("i inspect" in canvas.plain()) == waits
    assert (story.rooms == {(78, 17)}) == waits


async def test_a_dial_that_is_seldom_wanted_waits_behind_a_key_until_it_is_turned():
    async with open_lab("tag", size=(160, 48), decoder="beam") as user:

        def top_line():
            return user.sees().splitlines()[0]

        assert "beam width 4" in top_line()
        assert "merging" not in top_line()
        await user.press("o")
        assert "merging off +/-" in top_line()
        assert "results 1" in top_line()
        await user.press("plus", "escape")
        assert "merging on" in top_line()
        assert "results" not in top_line()


async def test_the_first_press_of_o_does_not_pass_over_a_hidden_dial():
    async with open_lab("tag", decoder="viterbi") as user:
        await user.press("o", "plus")
        assert user.screen.state.settings.k == 2


def case_of(name, **state):
    lab = lab_named(name)
    return show(lab, fresh_state(lab, **state)).session.case


def test_features_that_say_the_same_thing_are_one_line():
    case = case_of("tag", text="Time flies like an arrow")
    emission = cell_part(case, Cell("emissions", (3, case.scores.labels.index("DET"))))
    (word,) = [part for part in emission.parts if part.label == 'the word "an"']
    assert {"word=an", "suffix3=an", "prefix3=an"} <= {part.label for part in word.details}
    assert word.value == pytest.approx(sum(part.value for part in word.details))
    assert sum(part.value for part in emission.parts) == pytest.approx(emission.value, abs=1e-4)
    assert not any("=" in part.label for part in emission.parts)


def test_the_linear_parser_speaks_in_words_too():
    case = case_of("parse", text="Dogs chase small cats", model="en-parse-linear")
    arc = cell_part(case, Cell("arcs", (2, 4)))
    assert {"they are 2 words apart", "the words between them"} <= {part.label for part in arc.parts}
    assert len(arc.parts) < sum(len(part.details) for part in arc.parts) / 3
    assert sum(part.value for part in arc.parts) == pytest.approx(arc.value, abs=1e-4)


@pytest.mark.parametrize("size", [(80, 24), (128, 26), (160, 48)])
async def test_every_feature_is_within_reach(size):
    async with open_lab("tag", size=size, text="Time flies like an arrow") as user:
        await user.press("5")
        assert "shape=" not in user.sees()
        await user.press("i")
        seen = user.sees()
        for _ in range(8):
            await user.press("down")
            seen += user.sees()
        assert "shape=" in seen
        await user.press("escape")
        assert "in full" not in user.sees()


async def test_the_code_pane_has_syntax_colours():
    async with open_lab("tag", size=(160, 48), decoder="beam") as user:
        await user.press("5", "s")
        runs = {
            (text, style.split()[-1])
            for row in user.screen.canvas_view.canvas.rows()
            for text, style in row
            if style.strip()
        }
        assert {("while", "keyword"), ("expand", "function")} <= runs


def test_the_numbers_of_a_quiz_touch_no_text():
    answers = [SlideAnswer(target, target, "") for target in ("whole", "surname", "number")]
    canvas = Canvas(80, 24)
    draw_slide(canvas, SlideScene("", "", "", Talkative(1), 0, True, False, [], answers, 0, [], (), True))
    picture = canvas.plain().split("─")[0].split()
    assert sorted(picture) == ["1", "11", "2", "3", "Chen", "Victoria"]


def test_a_number_stays_in_its_own_row_where_the_options_are_a_list():
    class Listed(Talkative):
        def draw(self, canvas, index):
            for row, word in enumerate(("tea", "water"), 1):
                canvas.put(0, row, word, target=word)

    answers = [SlideAnswer(word, word, "") for word in ("tea", "water")]
    canvas = Canvas(80, 24)
    draw_slide(canvas, SlideScene("", "", "", Listed(1), 0, True, False, [], answers, 0, [], (), True))
    assert canvas.plain().split("─")[0].split() == ["tea", "1", "water", "2"]


def test_an_animation_draws_what_its_frames_share_once_and_has_a_still_frame():
    frames = [Canvas(20, 2), Canvas(20, 2)]
    for canvas, word in zip(frames, ("first", "second"), strict=True):
        canvas.put(0, 0, "always")
        canvas.put(0, 1, word)
    svg = animated_svg([(frames[0], 1), (frames[1], 3)], still=1, title="Test")
    groups = ElementTree.fromstring(svg).findall("{*}g")
    assert sorted((group[0].text, group.get("opacity")) for group in groups) == [
        ("always", "1"),
        ("first", "0"),
        ("second", "1"),
    ]
    assert "0%{opacity:0}25%{opacity:1}" in svg
