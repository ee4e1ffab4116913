"""`decodelab explore` and `decodelab export`: the same state, on the screen or in a file."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from engine.core.errors import DecodelabError, unknown
from engine.core.settings import Settings
from engine.data import score_file
from engine.data.source import Source, locate
from engine.tasks.task import TaskOptions
from explorer.cli.flags import DecoderName, ModelName
from explorer.labs.opening import Opening, open_scores
from explorer.labs.showing import fresh_state
from explorer.labs.table import LABS, lab_named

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
Evidence = Annotated[str | None, typer.Option(help="Evidence for a .uai file.")]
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
    light: Light = False,
    present: Present = False,
    options: Annotated[dict[str, Any], TaskOptions],
    settings: Annotated[dict[str, Any], Settings],
) -> None:
    """Open a lab. With --file, list a corpus's inputs by their errors; a list of decoders compares them."""
    from explorer import app

    opening = _opening(lab, text, file, item, model, decoder, view, step, evidence, options, settings)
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
    light: Light = False,
    size: Annotated[str, typer.Option(help="Columns and rows of each frame.")] = "120x32",
    options: Annotated[dict[str, Any], TaskOptions],
    settings: Annotated[dict[str, Any], Settings],
) -> None:
    """Write a run's steps to a file. An .svg or .tex file holds one step: the last, unless --step says."""
    from engine.data.output import check_writable
    from explorer.export.formats import format_of, write_export
    from explorer.export.page import Page
    from explorer.labs.showing import show

    one_step = format_of(output).one_step
    opening = _opening(lab, text, file, item, model, decoder, view, step, evidence, options, settings)
    state = replace(opening.state, step=-1) if one_step and step is None and lab != "saved" else opening.state
    check_writable(output, [text if lab in ("scores", "saved") else None, file, model, evidence])
    write_export(output, show(opening.lab, state, strict=True), Page.of(size, dark=not light))


def _opening(
    name: str,
    text: str | None,
    file: str | None,
    item: int | None,
    model: str | None,
    decoder: str | None,
    view: str | None,
    step: int | None,
    evidence: str | None,
    options: dict[str, Any],
    settings: dict[str, Any],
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
        from explorer.labs.saved import read_state

        saved = read_state(path)
        opening = Opening(lab_named(saved.lab), saved)
    state, decoders = opening.state, tuple(decoder.split(",")) if decoder else ()
    given: dict[str, Any] = {"model": model, "view": view, "decoder": decoder}
    if len(decoders) > 1:
        given.update(decoder=decoders[0].partition(":")[0], compared=decoders, view=view or "compare")
    given.update(item=item and item - 1, step=step and step - (step > 0))
    given.update(options={**state.options, **options}, settings=replace(state.settings, **settings))
    state = replace(state, **{key: value for key, value in given.items() if value is not None})
    return Opening(opening.lab, state, opening.browse and item is None)


def _names_a_file(text: str) -> bool:
    try:
        return bool(Source(text).suffix) and locate(text).is_file()
    except (OSError, ValueError):  # A sentence can be too long to be a path.
        return False
