"""The entry point. Only the command that is run gets imported."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from engine.core.lazy import load
from explorer.cli import process
from explorer.cli.process import BROKEN_PIPE, INTERRUPTED, USER_ERROR

# Other imports wait until `main` has begun, so that an early Ctrl-C is caught.
if TYPE_CHECKING:
    import typer

COMMANDS = {
    "explore": ("Open a lab on some text, a corpus or a score file.", "explore:explore"),
    "lesson": ("Take a guided lesson, or check one that you wrote.", "lesson:lesson"),
    "mark": ("Mark a folder of homework that was handed in.", "mark:mark"),
    "train": ("Train a model.", "train:train"),
    "sweep": ("Train at penalties a factor of ten apart, and keep the best on dev.", "train:sweep"),
    "predict": ("Apply a model to a file or to standard input.", "predict:predict"),
    "annotate": ("Find tags, trees, names, links and clusters at once.", "annotate:annotate"),
    "eval": ("Score a model, several decoders or another system's output.", "evaluate:evaluate"),
    "decode": ("Decode a score file or a .uai or .bif graph.", "decode:decode"),
    "generate": ("Continue a prompt with a language model.", "generate:generate"),
    "export": ("Write the steps of a run as HTML, SVG, text, JSON Lines or TikZ.", "explore:export"),
    "import": ("Turn the text dump of a CRFsuite model into a tagger.", "importing:import_dump"),
    "models": ("List the ready models, or show one's card.", "models:models"),
}


def _dispatch(arguments: Sequence[str]) -> None:
    command = None
    if arguments and arguments[0] in COMMANDS:
        from explorer.cli.flags import with_flags
        from explorer.cli.plain_lines import plain_values

        command = with_flags(load(f"explorer.cli.{COMMANDS[arguments[0]][1]}"), arguments)
        if (values := plain_values(command, arguments[1:])) is not None:
            command(**values)
            return
    _build(arguments, command)(list(arguments), prog_name="decodelab")


def _build(arguments: Sequence[str], command: Callable[..., None] | None) -> typer.Typer:
    import typer

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
    def home(
        context: typer.Context, version: bool = typer.Option(False, "--version", help="Show the version.")
    ) -> None:
        """Watch decoders search, step by step. With no command, open the home screen."""
        if version:
            print(f"decodelab {load('importlib.metadata:version')('decodelab')}")
            raise typer.Exit
        if context.invoked_subcommand is None:
            load("explorer.app:open_home")()

    for name, (summary, _) in COMMANDS.items():
        if command and name == arguments[0]:
            app.command(name)(command)
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    from engine.core.errors import DecodelabError
    from engine.data.opened import one_command

    try:
        try:
            with one_command():
                _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except DecodelabError as problem:
        return _fail(str(problem))
    except MemoryError:
        return _fail("There is not enough memory for this input.")
    except OSError as problem:
        if problem.filename:
            return _fail(f"{problem.filename}: {problem.strerror}.")
        process.give_up_on(sys.stdout.fileno())
        if isinstance(problem, BrokenPipeError):
            return BROKEN_PIPE
        return _fail(f"The output cannot be written: {problem.strerror}.")
    return 0


def _fail(message: str) -> int:
    from explorer.drawing.primitives.text import printable

    process.tell("Error: " + "\n".join(map(printable, message.split("\n"))))
    return USER_ERROR


def main() -> None:
    try:
        process.stop_on_signals()
        process.prepare_streams()
        process.tune_interpreter()
        if not sys.warnoptions:
            # NumPy's warnings name a line of code. A number that overflows gets an error of our own.
            warnings.simplefilter("ignore", RuntimeWarning)
        status = run(sys.argv[1:])
        process.restore_signals()
    except BaseException:
        if not process.interrupted.is_set():
            raise
        status = INTERRUPTED
    process.prepare_exit()
    sys.exit(status)
