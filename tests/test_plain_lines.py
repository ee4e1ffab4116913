"""A command line of nothing but text skips Typer's checks, and must mean what it would with them."""

import subprocess
import sys
from functools import wraps

import pytest
import typer
from typer.testing import CliRunner

from engine.core.lazy import load
from explorer.cli.flags import with_flags
from explorer.cli.main import COMMANDS
from explorer.cli.plain_lines import plain_values

LINES = [
    [],
    ["tag"],
    ["tag", "a b.txt"],
    ["tag", "a", "c"],
    ["tag", "a", "-o", "out"],
    ["-o", "first", "tag", "--output", "-", "a"],
    ["tag", "a", "-o"],
    ["tag", "--model", "--help", "a", "-d", ""],
    ["tag", "a", "--encoding", "latin-1", "--unknown"],
]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_plain_line_means_what_typer_takes_it_to_mean(name):
    for words in LINES:
        command, passed = with_flags(load(f"explorer.cli.{COMMANDS[name][1]}"), [name, *words]), []
        app = typer.Typer()
        app.command()(wraps(command)(lambda passed=passed, **values: passed.append(values)))
        CliRunner().invoke(app, words)
        assert plain_values(command, words) == (passed[0] if passed else None), words


def test_a_plain_line_does_not_wait_for_pydantic():
    line = ["generate", "The", "-d", "greedy"]
    code = f"import sys; from explorer.cli.main import run; assert not run({line}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "typer" in loaded.split() and "pydantic" not in loaded.split()
