"""The examples in the docs run, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from engine.data.score_file import read_score_file
from engine.data.source import Source

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LANGUAGES = ("sh", "python")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text("utf-8") if page.exists() else ""


def released_pages():
    """The examples of each released manual, by page, with the languages in which they have changed since."""
    for release in sorted((ROOT / "tests/released").glob("*.md")):
        _, *parts = re.split(r"^## (\S+\.md)$", read(release), flags=re.MULTILINE)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            # Examples train models, which is slow, and those that the page still shows are run from there.
            changed = [one for one in LANGUAGES if blocks(text, one) != blocks(read(ROOT / name), one)]
            if changed:
                yield pytest.param(text, changed, id=f"{release.stem}-{Path(name).stem}")


def run(code, language, folder):
    program = {"sh": ["bash", "-eo", "pipefail"], "python": [sys.executable]}[language]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [*program, "-c", "\n".join(code)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


posix_only = pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")


@posix_only
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(read(page), "(?:sh|python)")], ids=lambda page: page.stem
)
def test_the_examples_run(page, tmp_path):
    for language in LANGUAGES:
        run(blocks(read(page), language), language, tmp_path)


@posix_only
@pytest.mark.parametrize(("released", "changed"), list(released_pages()))
def test_the_released_examples_still_run(released, changed, tmp_path):
    for language in changed:
        run(blocks(released, language), language, tmp_path)


def test_the_score_files_in_the_docs_can_be_read():
    kinds = [
        read_score_file(Source("example.json", content=block))[0].scores.kind
        for block in blocks(read(ROOT / "docs/formats.md"), "json")
    ]
    assert kinds == ["chain", "tree", "links", "lm"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
