"""What every lab must do, whatever it shows."""

import random
from dataclasses import replace

import pytest
from textual import events

from engine.core.errors import LimitError
from engine.inference.table import decoders_for
from explorer.drawing.code import listing
from explorer.drawing.frame import draw_frame
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.decoding import DecodingLab
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.state import LabState
from explorer.labs.table import LABS, lab_named
from explorer.lessons.catalogue import find_lesson
from explorer.screens.corpus import CorpusScreen
from explorer.screens.course import CourseScreen
from explorer.screens.home import HomeScreen
from explorer.screens.lab import LabScreen
from explorer.screens.lesson import LessonScreen
from tests.screens import key_event, open_lab, open_screen

QUESTIONED = ["tag", "parse", "coref", "lm", "graph"]


def showings(name):
    """Each view of each decoder."""
    lab = lab_named(name)
    first = show(lab, fresh_state(lab))
    decoders = decoders_for(first.session.case.scores.kind) if isinstance(lab, DecodingLab) else [None]
    for decoder in decoders:
        state = replace(first.state, decoder=decoder)
        try:
            session = lab.open(state) if decoder else first.session
        except LimitError:
            continue
        yield from (show(lab, replace(state, view=view), session) for view in session.views)


@pytest.mark.parametrize("name", LABS)
def test_every_view_draws_narrates_and_lights_its_code(name):
    for lab_view in showings(name):
        story = lab_view.story
        for index in {0, len(story) // 3, len(story) // 2, len(story) - 1}:
            for size in ((80, 24), (160, 48), (24, 9)):
                canvas = Canvas(*size)
                draw_frame(canvas, lab_view.scene(index))
                assert size[0] < 80 or f"step {index + 1:,}/" in canvas.plain()
            assert story.narrate(index)
            functions, phase = story.code(index)
            assert not (functions and phase) or listing(tuple(functions), phase).lit, (lab_view.view, phase)


@pytest.mark.parametrize("name", LABS)
def test_every_example_is_borne_out_by_the_engine(name):
    lab = lab_named(name)
    assert lab.examples
    assert [
        one.point for one in lab.examples if not one.holds(lab.open(fresh_state(lab, **one.changes)))
    ] == []


@pytest.mark.parametrize("name", QUESTIONED)
async def test_compare_the_verdict_and_why_not(name):
    async with open_lab(name, (160, 48), step=-1) as user:
        own = user.screen.lab_view.session.run
        await user.press("c")
        assert "✓ the best" in user.sees()
        await user.press("c", "down")
        story, spots = user.screen.lab_view.story, user.screen.canvas_view.canvas.spots
        choices = {spot.target: story.choice(spot.target) for spot in spots if spot.visible}
        taken = [
            target
            for target, one in choices.items()
            if one and one.position and own.best.output[one[0] : one[0] + 1] == one[1:]
        ]
        await user.click(taken[-1])
        await user.press("b", "w")
        assert "You banned " in user.sees()
        other = user.screen.lab_view.session.run.best.output
        assert other != own.best.output
        await user.press("U", "g")
        await user.type(own.scores.output_text(other))
        assert "Model error" in user.sees() or "Search error" in user.sees()


KEYS = [
    *"edvVaoOmcpbwgnNtuUs%PxfFrT?[]<>+-hjklHJKL123579 ",
    *["right", "left", "down", "up", "tab", "shift+tab", "enter", "escape", "escape", "end", "home"] * 2,
    *["shift+right", "shift+left", "pagedown", "pageup", "backspace", "f2", "東"],
]
SIZES = [(80, 24), (160, 48), (60, 16), (20, 5), (1, 1), (200, 50), (121, 21), (39, 30)]
SCREENS = {
    **{name: lambda name=name: LabScreen(fresh_state(lab_named(name))) for name in LABS},
    "home": HomeScreen,
    "course": CourseScreen,
    "lesson": lambda: LessonScreen(find_lesson("tagging")),
    "corpus": lambda: CorpusScreen(lab_named("tag"), LabState("tag", file="samples/tagged-dev.conllu")),
}


@pytest.mark.parametrize("name", SCREENS)
async def test_random_keys_clicks_and_resizes_never_crash(name, tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(f"{name} {pytestconfig.getoption('monkey_seed')}")
    async with open_screen(HomeScreen()) as user:
        for _ in range(200):
            if len(user.app.screen_stack) <= 2:
                await user.app.push_screen(SCREENS[name]())
                await user.settle()
            luck, (width, height) = chance.random(), user.app.size
            if luck < 0.03:
                await user.pilot.resize_terminal(*chance.choice(SIZES))
            elif luck < 0.2:
                spots = [spot for spot in user.screen.canvas_view.canvas.spots if spot.visible]
                x, y = (
                    chance.choice(spots)[:2]
                    if spots and luck < 0.15
                    else (chance.randrange(width), chance.randrange(height))
                )
                for kind in (events.MouseDown, events.MouseUp):
                    user.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
            else:
                user.app.post_message(key_event(chance.choice(KEYS)))
            await (user.settle(patience=0.3) if chance.random() < 0.7 else user.pilot.pause(0))
            assert user.app.is_running
