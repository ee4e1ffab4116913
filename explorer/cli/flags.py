"""Typer flags made from the dataclasses of options, so that a setting is declared only once.

A command's parameter of such a type arrives filled in. One typed `Annotated[dict, SomeOptions]` gets only
the values that the user gave. `TaskOptions` stands for the options of the task or lab that is named.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typer

from engine.core.lazy import load
from engine.core.options import Checked, describe, flag
from engine.core.settings import Settings
from engine.inference.table import (
    DECODERS,
    decoder_chosen_by,
    decoders_for,
    settings_read,
)
from engine.tasks.table import TASKS, task_named
from engine.tasks.task import TaskOptions
from explorer.cli.console import reporting
from explorer.cli.process import BROKEN_PIPE
from explorer.labs.table import LABS

TaskName = Annotated[
    str, typer.Argument(metavar="TASK", help=f"{', '.join(TASKS)}. With --help, shows that task's options.")
]
ModelName = Annotated[str | None, typer.Option("--model", "-m", help="A ready model's name, or a file.")]
DecoderName = Annotated[str | None, typer.Option("--decoder", "-d", help=f"{', '.join(DECODERS)}.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

GivenSettings = Annotated[dict[str, Any], Settings]

_COUNTS_AS = {"sweep": "train", "export": "explore"}


def with_flags(command: Callable[..., None], arguments: Sequence[str]) -> Callable[..., None]:
    verb = _COUNTS_AS.get(arguments[0], arguments[0])
    hints = get_type_hints(command, include_extras=True)
    plain, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        as_given = get_origin(hints[name]) is Annotated
        owner = get_args(hints[name])[1] if as_given else hints[name]
        if isinstance(owner, type) and issubclass(owner, Checked):
            groups[name] = (*_declared(owner, verb, arguments), as_given)
        else:
            plain.append(parameter.replace(annotation=hints[name], kind=parameter.KEYWORD_ONLY))
    flags = {one.name: one for _, parameters, _ in groups.values() for one in parameters}
    flags.update({one.name: one for one in plain})

    def call(**values: Any) -> None:
        chosen = {one.name: values[one.name] for one in plain}
        for name, (owner, parameters, as_given) in groups.items():
            given = {
                one.name: values[one.name]
                for one in parameters
                if one.name not in chosen and values[one.name] is not None
            }
            checked = owner(**given)
            chosen[name] = given if as_given else checked
        try:
            with reporting():
                command(**chosen)
        except BrokenPipeError:  # Typer would turn it into status 1.
            raise SystemExit(BROKEN_PIPE) from None

    ordered = plain + [one for one in flags.values() if one not in plain]
    call.__signature__ = inspect.Signature(ordered)  # type: ignore[attr-defined]
    call.__annotations__ = {one.name: one.annotation for one in ordered}
    call.__doc__ = command.__doc__
    return call


def _declared(owner: type[Checked], verb: str, arguments: Sequence[str]) -> tuple[type[Checked], list[Any]]:
    subject = next((word for word in arguments if word in (LABS if verb == "explore" else TASKS)), None)
    if owner is TaskOptions and subject and "scores" not in arguments[1:2]:
        is_lab = verb == "explore"
        owner = (
            load("explorer.labs.table:lab_named")(subject).options()
            if is_lab
            else task_named(subject).options
        )
    # A setting that this task's decoders never read is still taken, but would only clutter the help.
    relevant = None
    if owner is Settings and (verb == "generate" or subject in TASKS):
        kind = "lm" if verb == "generate" else task_named(str(subject)).kind
        relevant = {name for decoder in decoders_for(kind) for name in settings_read(kind, decoder)}
    hints = get_type_hints(owner)
    parameters = []
    for declared in fields(owner):
        about, name = describe(declared), declared.name
        if about.commands and verb not in about.commands:
            continue
        kind_of_value = (get_args(hints[name]) or [hints[name]])[0]
        if get_origin(kind_of_value) is tuple:
            kind_of_value = list[str]
        names = f"{flag(name)}/--no-{flag(name)[2:]}" if kind_of_value is bool else flag(name)
        default = {None: "", True: "  [default: on]", False: ""} if kind_of_value is bool else {None: ""}
        option = typer.Option(
            names,
            help=about.help + default.get(declared.default, f"  [default: {declared.default}]"),  # type: ignore[arg-type]
            metavar="|".join(about.choices) or None,
            hidden=relevant is not None and name not in relevant,
            show_default=False,
        )
        annotation: Any = Annotated[kind_of_value | None, option]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )
    return owner, parameters


def implied_decoder(decoder: str | None, given: dict[str, Any]) -> str | None:
    """The decoder that was named, or else the one whose setting was given."""
    return decoder or decoder_chosen_by(given)
