"""Imports point one way, and light commands stay light."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = [*(ROOT / "engine").rglob("*.py"), *(ROOT / "explorer").rglob("*.py")]
ENGINE = ["library", "api", "tasks", "analysis", "models", "learning", "inference", "metrics", "data", "core"]
EXPLORER = ["cli", "showing", "app", "screens", "widgets", "lessons", "export", "labs", "drawing"]
LAYERS = [f"explorer.{name}" for name in EXPLORER] + [f"engine.{name}" for name in ENGINE]
WITH_TEXTUAL = ("explorer.app", "explorer.screens", "explorer.widgets")


def imports():
    for path in SOURCES:
        layer = ".".join(path.relative_to(ROOT).with_suffix("").parts[:2])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, layer, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from ((path, layer, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_point_only_downwards():
    upwards = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path, layer, name in imports()
        for imported in [".".join(name.split(".")[:2])]
        if layer in LAYERS and imported in LAYERS and LAYERS.index(imported) < LAYERS.index(layer)
    ]
    assert not upwards


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    imported_by = {module_name(path): set() for path in SOURCES}
    for path, _, name in imports():
        module = name if name in imported_by else name.rpartition(".")[0]
        imported_by[module_name(path)].add(module)
    try:
        TopologicalSorter(imported_by).prepare()
    except CycleError as circle:
        pytest.fail(" is imported by ".join(circle.args[1]))


def test_only_the_screens_know_textual():
    assert {layer for _, layer, name in imports() if name.startswith("textual")} <= set(WITH_TEXTUAL)


def test_nothing_unpickles():
    assert not [path for path, _, name in imports() if name.split(".")[0] in ("pickle", "marshal", "shelve")]


def heavy_modules_after(code, stdin=""):
    report = (
        "; import sys; print(*{'textual', 'scipy', 'numba', 'torch'} & set(sys.modules), file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code + report], input=stdin, capture_output=True, text=True, check=True
    )
    return set(done.stderr.splitlines()[-1].split())


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["decode", "samples/fruit-flies.json"], ["generate", "The"]]
    + [["predict", task] for task in ("tag", "parse", "coref", "link", "sense", "surname")],
    ids=" ".join,
)
def test_a_small_headless_job_loads_no_screen_and_no_compiler(arguments):
    code = f"from explorer.cli.main import run; assert not run({arguments})"
    assert not heavy_modules_after(
        code, "Ana Silva said that the bank in Paris would call her about the line.\n"
    )


def test_the_first_lattice_needs_neither_scipy_nor_numba():
    code = (
        "from explorer.labs.table import lab_named; from explorer.labs.lab_view import fresh_state, show;"
        "from explorer.screens import lab; tag = lab_named('tag'); "
        "show(tag, fresh_state(tag, text='word ' * 60))"
    )
    assert heavy_modules_after(code) == {"textual"}
