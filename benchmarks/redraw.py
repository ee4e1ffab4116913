"""How long a step takes to redraw, in every view of every lab.

python -m benchmarks.redraw [LAB...]

A redraw is the frame, its runs of styled text, and the escape codes of the rows that changed. It is timed in
processor time at 160x48, on the lab's own inputs, over up to 60 steps that are each drawn for the first
time. `benchmarks.everything` times a few views from the key to the terminal.
"""

import gc
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from rich.console import Console

from engine.core.errors import DecodelabError
from engine.core.scores import Constraint
from engine.inference.table import decoders_for
from explorer.drawing.frame import draw_frame
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.labs.lab import Lab
from explorer.labs.lab_view import LabView, fresh_state, show
from explorer.labs.state import LabState
from explorer.labs.table import LABS, lab_named
from explorer.widgets.canvas_view import strip_of

SIZE = (160, 48)
STEPS_TIMED = 60
BUDGET_MS = 16


def states_of(lab: Lab, opening: LabState) -> Iterator[LabState]:
    """An input under each decoder, with a ban and with a right answer."""
    yield opening
    session = lab.open(opening)
    if session.case and session.run and session.decoder:
        scores, best = session.case.scores, session.run.best.output
        yield from (replace(opening, decoder=decoder) for decoder in decoders_for(scores.kind))
        yield replace(opening, constraints=(Constraint(len(best) - 1, best[-1], pinned=False),))
        yield replace(opening, answer=tuple(scores.output_text(best).split()))


def views_of(name: str) -> Iterator[LabView]:
    """Each kind of picture of a lab, once."""
    lab, seen = lab_named(name), set()
    examples = [fresh_state(lab, **example.changes) for example in lab.examples]
    for state in [*states_of(lab, fresh_state(lab)), *examples]:
        try:
            session = lab.open(state)
        except DecodelabError:  # The input is past this decoder's limit, or the ban leaves no answer.
            continue
        for view in session.views:
            lab_view = show(lab, replace(state, view=view), session)
            if (kind := (view, type(lab_view.story))) not in seen:
                seen.add(kind)
                yield lab_view


def redraw_ms(lab_view: LabView, console: Console) -> list[float]:
    count, times = len(lab_view.story), []
    # The first frame also measures the inspector and fills caches, and is no step.
    steps = [0, *np.linspace(0, count - 1, min(count, STEPS_TIMED)).round().astype(int).tolist()]
    before: list[Row] = [[]] * SIZE[1]
    gc.freeze()  # As the screen does.
    for index in steps:
        began = time.process_time()
        draw_frame(canvas := Canvas(*SIZE), lab_view.scene(index))
        rows = canvas.rows()
        for row, old in zip(rows, before, strict=True):
            if row != old:
                strip_of(row, canvas.width, dark=True).render(console)
        times.append(1000 * (time.process_time() - began))
        before = rows
    return times[1:]


def main(labs: list[str]) -> None:
    console = Console(color_system="truecolor", force_terminal=True)
    print(f"{'lab':9}{'decoder':18}{'view':16}{'steps':>7}{'median':>9}{'p95':>9}")
    for name in labs or LABS:
        for lab_view in views_of(name):
            median, slow = np.percentile(redraw_ms(lab_view, console), [50, 95])
            row = f"{name:9}{lab_view.session.decoder:18}{lab_view.view:16}{len(lab_view.story):>7,}"
            print(
                f"{row}{median:>6.1f} ms{slow:>6.1f} ms{'  too slow' if slow > BUDGET_MS else ''}", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
