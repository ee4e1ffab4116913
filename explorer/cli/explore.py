"""`decodelab explore` and `decodelab export`: the same state, on the screen or in a file."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.core.errors import DecodelabError, unknown
from engine.data import score_file
from engine.data.output import check_writable, reserve_output, write_text
from engine.data.source import Source, locate
from engine.tasks.task import TaskOptions
from explorer.cli.flags import DecoderName, GivenSettings, ModelName, implied_decoder
from explorer.labs.lab_view import fresh_state, show
from explorer.labs.model_size import with_remembered_size
from explorer.labs.opening import Opening, open_scores
from explorer.labs.saved import read_state
from explorer.labs.table import LABS, lab_named
from explorer.wording import step_index

if TYPE_CHECKING:
    from explorer.export.page import Page

LabName = Annotated[
    str,
    typer.Argument(
        metavar="LAB", help=f"{', '.join(LABS)}; `scores` for a score file; `saved` for a saved state."
    ),
]
Text = Annotated[str | None, typer.Argument(help="The input; for `scores` and `saved`, the file.")]
File = Annotated[str | None, typer.Option(help="A corpus, in place of the text.")]
Item = Annotated[int | None, typer.Option(min=1, help="Which input of the corpus or batch, counted from 1.")]
View = Annotated[str | None, typer.Option(help="The picture to show, as the tabs name it.")]
StepNumber = Annotated[int | None, typer.Option(help="The step to show, from 1; -1 is the last.")]
Evidence = Annotated[str | None, typer.Option(help="Evidence for a .uai or .bif file.")]
Probabilities = Annotated[
    bool | None,
    typer.Option("--probabilities/--logs", help="How to show a chain's scores.", show_default=False),
]
Light = Annotated[bool, typer.Option("--light", help="Dark on light, for a projector or for paper.")]
Present = Annotated[
    bool, typer.Option("--present", help="Presenter mode: only the picture and its sentence.")
]


def explore(
    *,
    lab: LabName,
    text: Text = None,
    file: File = None,
    item: Item = None,
    model: ModelName = None,
    decoder: DecoderName = None,
    view: View = None,
    step: StepNumber = None,
    evidence: Evidence = None,
    probabilities: Probabilities = None,
    light: Light = False,
    present: Present = False,
    options: Annotated[dict[str, Any], TaskOptions],
    settings: GivenSettings,
) -> None:
    """Open a lab. With --file, list a corpus's inputs by their errors; a list of decoders compares them."""
    opening = _opening(lab, text, file, evidence, options)
    opening = _adjusted(
        opening, decoder, item, step, settings, model=model, view=view, probabilities=probabilities
    )
    if lab in LABS:
        opening = opening._replace(state=with_remembered_size(opening.lab, opening.state))
    # Much of loading a model is done outside the interpreter, so another core does it while Textual loads.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(opening.lab.warm_up, opening.state)
        from explorer import app
    app.run_explorer(app.screen_for(opening, present), light)


def export(
    *,
    lab: LabName,
    text: Text = None,
    output: Annotated[str, typer.Option("--output", "-o", help="A .html, .svg, .txt, .jsonl or .tex file.")],
    file: File = None,
    item: Item = None,
    model: ModelName = None,
    decoder: DecoderName = None,
    view: View = None,
    step: StepNumber = None,
    evidence: Evidence = None,
    probabilities: Probabilities = None,
    light: Light = False,
    size: Annotated[str, typer.Option(help="Columns and rows of each frame.")] = "120x32",
    options: Annotated[dict[str, Any], TaskOptions],
    settings: GivenSettings,
) -> None:
    """Write a run's steps to a file, or with `export lesson NAME` a whole lesson.

    An .svg or .tex file holds one step: the last, unless --step says.
    """
    from explorer.export.formats import format_of, write_export
    from explorer.export.page import Page

    page = Page.of(size, dark=not light)
    inputs = [text, file, model, evidence, *(one for one in options.values() if isinstance(one, str))]
    if lab != "lesson" and Path(output).suffix.lower() == ".json" and Path(output).is_file():
        check_writable(output, inputs)
        _check_is_saved_state(output)
    reserve_output(output, inputs)
    if lab == "lesson":
        _export_lesson(text or "", settings.get("seed"), output, page)
        return
    if format_of(output).one_step and step is None and lab != "saved":
        step = -1
    opening = _opening(lab, text, file, evidence, options)
    opening = _adjusted(
        opening, decoder, item, step, settings, model=model, view=view, probabilities=probabilities
    )
    write_export(output, show(opening.lab, opening.state, strict=True), page)


def _export_lesson(name: str, seed: int | None, output: str, page: Page) -> None:
    from explorer.lessons.catalogue import find_lesson
    from explorer.lessons.handout import lesson_text
    from explorer.lessons.web_lesson import lesson_page

    render = {".html": lesson_page, ".txt": lesson_text}.get(Path(output).suffix.lower())
    if render is None:
        raise DecodelabError(f"{output}: a lesson is written as .html or .txt.")
    write_text(output, render(find_lesson(name, seed), page))


def _check_is_saved_state(path: str) -> None:
    """Refuse to replace any .json file but a saved state, since score files have the same ending."""
    try:
        read_state(path)
    except DecodelabError:
        raise DecodelabError(f"{path}: this exists and is no saved state, so it is not replaced.") from None


def _opening(
    name: str, text: str | None, file: str | None, evidence: str | None, options: dict[str, Any]
) -> Opening:
    if name not in (*LABS, "scores", "saved"):
        raise unknown("lab", name, [*LABS, "scores", "saved"])
    if text is not None and file is not None:
        raise DecodelabError("Give either a text or --file, not both.")
    options = {**options, **({"evidence": evidence} if evidence else {})}
    if name in LABS and text and _names_a_file(text):
        text, file = None, text
    if name in LABS and file and Source(file).suffix in score_file.SUFFIXES:
        name = "scores"
    if name in LABS:
        lab = lab_named(name)
        opening = Opening(
            lab, fresh_state(lab, text=text, file=file), browse=file is not None and lab.browses
        )
    elif (path := text or file) is None:
        raise DecodelabError(f"Name the file to open: decodelab explore {name} FILE")
    elif name == "scores":
        opening = open_scores(file=path, options=options)
    else:
        saved = read_state(path)
        opening = Opening(lab_named(saved.lab), saved)
    return opening._replace(state=replace(opening.state, options={**opening.state.options, **options}))


def _adjusted(
    opening: Opening,
    decoder: str | None,
    item: int | None,
    step: int | None,
    settings: dict[str, Any],
    **given: Any,
) -> Opening:
    """The opening with the given flags applied. `item` and `step` count from 1."""
    decoder = implied_decoder(decoder, settings)
    state, decoders = opening.state, tuple(decoder.split(",")) if decoder else ()
    given.update(decoder=decoder, item=item and item - 1, step=step and step_index(step))
    given.update(settings=replace(state.settings, **settings))
    if len(decoders) > 1:
        given.update(
            decoder=decoders[0].partition(":")[0], compared=decoders, view=given["view"] or "compare"
        )
    state = replace(state, **{key: value for key, value in given.items() if value is not None})
    return Opening(opening.lab, state, opening.browse and item is None)


def _names_a_file(text: str) -> bool:
    try:
        return bool(Source(text).suffix) and locate(text).is_file()
    except OSError, ValueError:  # A sentence can be too long to be a path.
        return False
