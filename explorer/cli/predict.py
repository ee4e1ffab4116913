"""`decodelab predict`."""

import sys
from typing import Annotated

import typer

from engine.core.settings import Settings
from engine.data.json_text import to_json
from engine.data.source import STANDARD_INPUT
from engine.tasks.table import task_named
from engine.tasks.task import TaskOptions
from explorer.cli.console import write
from explorer.cli.flags import AsJson, DecoderName, ModelName, TaskName, check_task_decoder


def predict(
    *,
    task: TaskName,
    file: Annotated[str, typer.Argument(help="The input; - is standard input.")] = STANDARD_INPUT,
    model: ModelName = None,
    decoder: DecoderName = None,
    as_json: AsJson = False,
    options: TaskOptions,
    settings: Settings,
) -> None:
    """Apply a model. Annotated input comes out in the same format, with all its other columns kept."""
    chosen, source = task_named(task), options.source(file)
    check_task_decoder(task, decoder)
    count = 0
    for count, prediction in enumerate(
        chosen.predict(chosen.load(model), source, options, decoder, settings), 1
    ):
        if as_json:
            write(('{"predictions": [\n' if count == 1 else ",\n") + to_json(prediction.record()))
        else:
            write(prediction.text())
        if file == STANDARD_INPUT:
            sys.stdout.flush()
    if as_json:
        write("\n]}\n" if count else '{"predictions": []}\n')
