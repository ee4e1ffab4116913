"""On a real model no picture prints more than forty numbers, at any size."""

import re
from dataclasses import replace

import pytest

from benchmarks.redraw import states_of
from engine.core.errors import DecodelabError
from explorer.drawing.primitives.canvas import Canvas
from explorer.labs.graph_samples import SAMPLES
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.table import LABS, lab_named

MOST = 40
PANES = [(16, 3), (58, 9), (78, 12), (78, 17), (118, 24), (158, 38), (238, 60)]
STEPS_COUNTED = 12
NUMBER = re.compile(r"(?<![\w.,])\d[\d.,]*(?:e-?\d+)?")
OTHER_INPUTS = {
    "tag": [
        {"text": "I know that you like jazz and I know that it shows"},
        {"text": "Dogs eat apples"},
        {"file": "samples/ice-cream-diary.json", "probabilities": True},
    ],
    "parse": [{"text": "I saw the person with the telescope"}],
    "graph": [{"text": sample} for sample in SAMPLES],
    "gallop": [{"text": text} for text in ("0 in squares", "987654321 in odds", "99 in 1 3 8")],
}
TOO_SLOW = {("picture", "astar"), ("picture", "beam")}
INPUTS = [(name, changes) for name in LABS for changes in [{}, *OTHER_INPUTS.get(name, [])]]


def pictures_of(name, changes):
    """Each view of each decoder, and those that come with a ban and with a right answer."""
    lab, seen = lab_named(name), set()
    for state in states_of(lab, fresh_state(lab, **changes)):
        if (state.text, state.decoder) in TOO_SLOW:
            continue
        try:
            session = lab.open(state)
        except DecodelabError:  # The input is past this decoder's limit, or the ban leaves no answer.
            continue
        for view in session.views:
            story = show(lab, replace(state, view=view), session).story
            if (kind := (view, type(story), type(getattr(story, "run", None)))) not in seen:
                seen.add(kind)
                yield f"{view} of {session.decoder or name}", story


def most_numbers(story):
    """The count of its fullest picture, with the step and the size at which it is drawn."""
    counts = []
    for index in {round((len(story) - 1) * step / STEPS_COUNTED) for step in range(STEPS_COUNTED + 1)}:
        for size in PANES:
            story.draw(canvas := Canvas(*size), index)
            counts.append((len(NUMBER.findall(canvas.plain())), index, size))
    return max(counts)


@pytest.mark.parametrize(("name", "changes"), INPUTS, ids=str)
def test_no_picture_prints_more_than_forty_numbers(name, changes):
    fullest = {picture: most_numbers(story) for picture, story in pictures_of(name, changes)}
    assert max(fullest.values())[0] > 0
    assert {picture: found for picture, found in fullest.items() if found[0] > MOST} == {}
