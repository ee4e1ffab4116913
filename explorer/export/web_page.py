"""A run as one HTML page that needs no network."""

import json
from html import escape
from pathlib import Path
from string import Template

from explorer.drawing.text import clip
from explorer.export.page import Page, ink_of, pieces_of, steps_of
from explorer.export.svg import FONTS
from explorer.labs.showing import Showing


def html_of(showing: Showing, page: Page) -> str:
    # Most rows do not change from step to step, so each is stored once.
    rows: dict[tuple[tuple[str, str], ...], int] = {}
    styles: dict[str, int] = {}
    steps = list[int]()
    frames = []
    for index in steps_of(showing):
        steps.append(index)
        frames.append([rows.setdefault(tuple(row), len(rows)) for row in page.frame(showing, index).rows()])
    data = {
        "rows": [
            [[one.text, one.cells, styles.setdefault(one.style, len(styles))] for one in pieces_of(list(row))]
            for row in rows
        ],
        "frames": frames,
        "chapters": [
            n
            for n, step in enumerate(steps)
            if step == steps[-1] or showing.story.chapter(step) != showing.story.chapter(steps[n + 1])
        ],
        "first": next((n for n, step in enumerate(steps) if step >= showing.index), 0),
    }
    inks = (ink_of(style, page.dark) for style in styles)
    return Template((Path(__file__).parent / "page.html").read_text("utf-8")).substitute(
        title=escape(clip(showing.session.subject, 80)),
        fonts=FONTS,
        colour=ink_of("", page.dark).colour,
        paper=ink_of("", page.dark).background,
        columns=page.width,
        lines=page.height,
        styles="\n".join(
            f".s{n}{{color:{ink.colour};background:{ink.background};{ink.css}}}" for n, ink in enumerate(inks)
        ),
        # With no "<" in it, no token can end the script element.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
    )
