"""The code pane shows the algorithm that ran, with the lines of each step's phase lit."""

import numpy as np
import pytest

from engine.core.chain_scores import ChainScores
from engine.core.settings import Settings
from engine.inference.table import run_decoder
from explorer.drawing.code import draw_code, listing
from explorer.drawing.primitives.canvas import Canvas
from tests.test_every_lab import QUESTIONED, showings

RANDOM = np.random.default_rng(0)
CHAIN = ChainScores(*(RANDOM.normal(size=shape) for shape in ((20, 3), (3, 3), 3, 3)))
SHORT_CHAIN = ChainScores(CHAIN.emissions[:3], CHAIN.transitions, CHAIN.start, CHAIN.end)
SETTINGS = Settings(k=2, beam=3, merge=True)


def phases_of(run):
    return {run.step(index).phase for index in range(len(run))}


def lit_rows(functions, phase, height, width=106):
    canvas = Canvas(width, height)
    draw_code(canvas, functions, phase)
    return [row[1:].strip() for row in canvas.plain().splitlines() if row.startswith("▌")]


@pytest.mark.parametrize("lab", QUESTIONED)
def test_every_phase_of_every_decoder_lights_a_block(lab):
    for view in showings(lab):
        run = view.session.run
        if run.source and len(run) < 3000:
            for phase in phases_of(run):
                assert listing(run.source, phase).lit, (type(run).__name__, phase)
        for functions, phase in {view.story.code(index) for index in range(min(len(view.story), 3000))}:
            assert not (functions and phase) or listing(tuple(functions), phase).lit, (view.view, phase)


@pytest.mark.parametrize(
    ("decoder", "lines"),
    [
        (
            "viterbi",
            {"start": "start[label]", "fill": "previous", "backtrace": "backpointer[", "rank": "back_rank"},
        ),
        ("beam", {"expand": "so_far", "merge": "rank_in_state", "prune": "_top_k", "finish": "insort"}),
        (
            "astar",
            {"expand": "priority = so_far + self.estimate", "merge": '"merge"', "finish": "results.append"},
        ),
        ("greedy", {"score": "problem.scores", "choose": "argmax"}),
        ("exhaustive", {"enumerate": "problem.scores", "finish": "_k_highest"}),
        ("independent", {"choose": "argmax"}),
    ],
)
def test_each_phase_lights_the_lines_that_do_it(decoder, lines):
    chain = SHORT_CHAIN if decoder == "exhaustive" else CHAIN
    run = run_decoder(chain, decoder, SETTINGS, record=True)
    assert phases_of(run) == set(lines)
    for phase, code in lines.items():
        assert any(code in row for row in lit_rows(run.source, phase, 18)), phase
        assert lit_rows(run.source, phase, 5)[0].startswith(f"# {phase.title()}:")
        assert len(listing(run.source, phase).lines) <= 45


@pytest.mark.parametrize(
    ("decoder", "phase", "code"),
    [
        ("viterbi", "fill", "keep_best(column, pointers"),
        ("astar", "expand", "priority ="),
        ("beam", "expand", "scores ="),
    ],
)
def test_the_pane_of_a_small_terminal_holds_the_line_that_matters(decoder, phase, code):
    source = run_decoder(CHAIN, decoder, SETTINGS).source
    assert any(code in row for row in lit_rows(source, phase, 7, width=76))


def test_a_phase_with_no_marker_shows_the_first_function_unlit():
    source = run_decoder(CHAIN, "beam", SETTINGS).source
    assert listing(source, "ponder").title.endswith("beam.py: search") and not lit_rows(source, "ponder", 18)
