"""The stepping page inside a notebook's cell."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from typing import NamedTuple

from engine.analysis.survey import survey
from engine.core.lazy import load
from explorer.drawing.analysis.corpus_looks import look_of
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, plural
from explorer.export.deck import Deck, Frame, run_deck
from explorer.export.page import Page
from explorer.export.web_page import html_of
from explorer.labs.corpus import Corpus
from explorer.labs.decoding import DecodingLab
from explorer.labs.inputs import stored_cases
from explorer.labs.lab_view import LabView, show
from explorer.labs.opening import Opening

# A page is saved with its notebook, and a step takes one or two kilobytes.
_STEPS_ON_PAGE = 160
_INPUTS_STEPPED = 4
_PAGE = Page(120, 28, dark=False)


class InlinePage(NamedTuple):
    """What IPython displays."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


def in_notebook() -> bool:
    """Whether this code runs in a Jupyter kernel. IPython in a terminal has none."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def display(shown: object) -> None:
    load("IPython.display:display")(shown)


def inline_page(openings: Sequence[tuple[str, Opening]], remark: str = "") -> InlinePage:
    """One page for all these openings, each under its title. A batch starts with the list of its inputs."""
    listing: list[Frame] = []
    if openings[0][1].browse:
        listing, openings, remark = _listed(openings[0][1])
    views = [(title, show(one.lab, one.state, strict=True)) for title, one in openings]
    shares = _shares([len(view.story) for _, view in views])

    def frames() -> Iterator[Frame]:
        yield from listing
        for (title, view), share in zip(views, shares, strict=True):
            first, *others = run_deck(view, _PAGE._replace(most_steps=share)).frames
            yield from (first._replace(section=title), *others)

    steps = sum(len(view.story) for _, view in views)
    thinned = (
        f"The page holds {sum(shares)} of {steps:,} steps, evenly spread." if sum(shares) < steps else ""
    )
    caption = " ".join(filter(None, (remark or _answer(views[0][1]), thinned)))
    page = html_of(Deck(caption, frames()), _PAGE, inline=True)
    # An iframe keeps its keys and its styles to itself. The caption stays where a notebook is not trusted.
    quoted = escape(page, quote=False).replace("'", "&#39;")
    html = (
        f"<div><iframe title='decodelab' style='display:block;width:100%;height:480px;border:0' "
        f"srcdoc='{quoted}'></iframe>"
        f"<div class='tex2jax_ignore mathjax_ignore' style='font-size:12px;opacity:.75;margin-top:4px'>"
        f"{escape(caption)}</div></div>"
    )
    return InlinePage(html, caption)


def _shares(steps: list[int]) -> list[int]:
    """How many of each story's steps the page holds. What the short ones leave goes to the long ones."""
    shares, left = [0] * len(steps), _STEPS_ON_PAGE
    for done, story in enumerate(sorted(range(len(steps)), key=steps.__getitem__)):
        shares[story] = min(steps[story], left // (len(steps) - done))
        left -= shares[story]
    return shares


def _answer(view: LabView) -> str:
    run = view.session.run
    return f"{view.session.decoder}: {clip(run.scores.output_text(run.best.output), 200)}" if run else ""


def _listed(opening: Opening) -> tuple[list[Frame], list[tuple[str, Opening]], str]:
    """A batch's list, worst first; the openings of the first few inputs in it; and a sentence on it."""
    lab, state, corpus = opening.lab, opening.state, Corpus()
    assert isinstance(lab, DecodingLab)
    cases = lab.given or list(stored_cases(state, ""))
    corpus.add([survey(number, case, state.decoder, state.settings) for number, case in enumerate(cases)])

    canvas = Canvas(_PAGE.width, _PAGE.height)
    top = canvas.paragraph(1, 0, canvas.width - 2, corpus.headline(), "bold") + 1
    look = look_of(corpus.findings)
    look.draw_headings(canvas, top, audited=any(finding.audit for finding in corpus.findings))
    rows = corpus.listed[: canvas.height - top - 3]
    for y, finding in enumerate(rows, top + 1):
        look.draw_finding(canvas, finding, y, "", corpus.focus(finding))
    if len(rows) < len(cases):
        canvas.put(3, top + len(rows) + 1, f"and {plural(len(cases) - len(rows), 'more input')}", "dim")

    openings = []
    for finding in [one for one in corpus.listed if not one.problem][:_INPUTS_STEPPED]:
        missed = finding.audit is not None and not finding.audit.is_best
        own = replace(state, item=finding.number, view=state.view or ("your decoder" if missed else None))
        openings.append((f"input {finding.number + 1}", Opening(lab, own)))
    remark = corpus.headline()
    if len(openings) < len(cases):
        remark += f" The steps of the first {len(openings)} listed follow; item=N shows any other."
    return [Frame(canvas, ends_chapter=True, opens=True, section="all inputs")], openings, remark
