"""`decodelab predict`."""

import sys
from typing import Annotated

import typer

from engine.core.second_process import allowing_second_process
from engine.core.settings import Settings
from engine.data.json_text import to_json
from engine.data.output import reserve_output
from engine.data.source import STANDARD_INPUT
from engine.tasks.table import task_named
from engine.tasks.task import TaskOptions
from explorer.cli.console import write, writing_to
from explorer.cli.flags import (
    AsJson,
    DecoderName,
    GivenSettings,
    ModelName,
    TaskName,
    implied_decoder,
)


def predict(
    *,
    task: TaskName,
    file: Annotated[str, typer.Argument(help="The input; - is standard input.")] = STANDARD_INPUT,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
    model: ModelName = None,
    decoder: DecoderName = None,
    as_json: AsJson = False,
    options: TaskOptions,
    given: GivenSettings,
) -> None:
    """Apply a model. Annotated input comes out in the same format, with all its other columns kept."""
    chosen, source, decoder = task_named(task), options.source(file), implied_decoder(decoder, given)
    chosen.check_decoders([decoder], given)
    if output == STANDARD_INPUT:
        output = None
    if output is not None:
        reserve_output(
            output, [file, model, *(one for one in vars(options).values() if isinstance(one, str))]
        )
    predictions = chosen.predict(
        chosen.load_with(model, options), source, options, decoder, Settings(**given)
    )
    count = 0
    with writing_to(output), allowing_second_process():
        for count, prediction in enumerate(predictions, 1):
            if as_json:
                write(('{"predictions": [\n' if count == 1 else ",\n") + to_json(prediction.record()))
            else:
                for piece in prediction.pieces() if prediction.pieces else [prediction.text()]:
                    write(piece)
            if file == STANDARD_INPUT:
                sys.stdout.flush()
        if as_json:
            write("\n]}\n" if count else '{"predictions": []}\n')
