"""No command destroys a file, and no signal or broken stream ends in a traceback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.data.model_file import ModelFile, read_model
from engine.data.source import sample_path
from explorer.lessons.record import Progress, progress_path, read_progress, save_progress

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
ROOT = Path(__file__).parents[1]
DECODELAB = [sys.executable, "-m", "explorer"]
COPIES = {
    "gold.conllu": "tagged-dev.conllu",
    "chunks.txt": "chunks.txt",
    "templates.txt": "chunk-templates.txt",
    "flies.json": "fruit-flies.json",
    "harbour.txt": "harbour.txt",
    "linked.conllu": "coref.conllu",
    "papers.csv": "papers.csv",
    "cites.txt": "papers-cites.csv",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder of inputs."""
    work = tmp_path / "work"
    work.mkdir()
    for name, sample in COPIES.items():
        shutil.copy(sample_path(sample), work / name)
    (work / "link.conllu").symlink_to("gold.conllu")
    (work / "hard.conllu").hardlink_to(work / "gold.conllu")
    monkeypatch.chdir(work)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return work


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def shell(line):
    return subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *DECODELAB], capture_output=True, text=True)


@pytest.mark.parametrize(
    "line",
    [
        "predict tag -o gold.conllu < gold.conllu",
        "predict tag /dev/stdin -o gold.conllu < gold.conllu",
        "predict tag < gold.conllu >> gold.conllu",
        "predict tag gold.conllu -o /dev/stdout >> gold.conllu",
        "decode flies.json >> flies.json",
        "train lm - -o harbour.txt < harbour.txt",
        "export scores - -o flies.json < flies.json",
        "train tag chunks.txt -o /dev/stdout >> harbour.txt",
    ],
)
def test_a_redirected_input_is_not_overwritten(folder, line):
    before, done = contents(folder), shell(line)
    assert done.returncode == 2 and done.stderr.startswith("Error: ") and contents(folder) == before


@pytest.mark.parametrize(
    "line",
    [
        "predict tag gold.conllu -o link.conllu",
        "predict tag link.conllu -o hard.conllu",
        "predict tag gold.conllu -o ../work/gold.conllu",
        "train tag chunks.txt --templates templates.txt -o templates.txt",
        "sweep tag chunks.txt --dev gold.conllu -o gold.conllu",
        "train network papers.csv --edges cites.txt -o cites.txt",
        "train link linked.conllu --save-kb linked.conllu -o new.model",
        "train link linked.conllu --save-kb both -o ./both",
        "import chunks.txt -o chunks.txt",
        "export tag --file chunks.txt -o chunks.txt",
    ],
)
def test_no_name_for_an_input_makes_it_an_output(folder, cli, line):
    before = contents(folder)
    status, _, err = cli(*line.split())
    assert status == 2 and ("also an input" in err or "two outputs" in err) and contents(folder) == before


def test_the_corpus_that_a_saved_state_names_is_an_input(folder, cli):
    saving = ["export", "tag", "--file", "harbour.txt", "--item", 1, "-o", "state.json"]
    assert cli(*saving)[0] == 0 and cli(*saving)[0] == 0
    before = contents(folder)
    status, _, err = cli("export", "saved", "state.json", "-o", "harbour.txt")
    assert status == 2 and "also an input" in err and contents(folder) == before


def test_a_model_replaces_a_model_but_no_data(folder, cli):
    (folder / "notes.jsonl").write_text("mine")
    assert "looks like data" in cli("train", "tag", "chunks.txt", "-o", "notes.jsonl")[2]
    assert cli("train", "tag", "chunks.txt", "-o", "tagger")[0] == 0
    assert cli("train", "tag", "chunks.txt", "--init", "tagger", "-o", "tagger")[0] == 0


@pytest.mark.parametrize(
    "ending", ["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "- >> log"]
)
def test_a_stream_is_appended_to(folder, ending):
    (folder / "log").write_text("earlier\n")
    assert shell(f"predict tag gold.conllu -o {ending}").returncode == 0
    assert (folder / "log").read_text().startswith("earlier\n") and "\tNOUN\t" in (folder / "log").read_text()


@pytest.mark.parametrize(
    "output", ["loop", "dangling", "no/m", "new/", "chunks.txt/m", "m" * 300, "/proc/m", ""]
)
def test_an_output_that_cannot_be_written_is_refused_before_training(folder, cli, monkeypatch, output):
    (folder / "loop").symlink_to("loop")
    (folder / "dangling").symlink_to("gone/m")
    monkeypatch.setattr("engine.tasks.tag.TagTask.training", lambda *_: pytest.fail("training began"))
    status, _, err = cli("train", "tag", "chunks.txt", "-o", output)
    assert status == 2 and "cannot be written" in err


def test_the_longest_name_can_be_written(folder, cli):
    assert cli("train", "tag", "chunks.txt", "-o", "m" * 255)[0] == 0 and (folder / ("m" * 255)).is_file()


@pytest.mark.parametrize(
    "line",
    [
        "predict tag loop.txt",
        "predict tag gold.conllu -o loop.txt",
        "predict tag gold.conllu -m loop.txt",
        "export tag Dogs -o loop.txt",
        "export saved loop.txt -o out.txt",
        "lesson loop.txt --check",
    ],
)
def test_a_loop_of_links_is_an_error(folder, cli, line):
    (folder / "loop.txt").symlink_to("loop.txt")
    status, _, err = cli(*line.split())
    assert status == 2 and "loop.txt" in err


@pytest.mark.parametrize(
    "line, status",
    [
        ("predict tag <&-", 2),
        ("decode flies.json >&-", 2),
        ("decode flies.json 2>&-", 0),
        ("decode missing.json 2>&-", 2),
        ("explore tag <&- >&-", 2),
        ("predict tag gold.conllu -o out <&- >&- 2>&-", 0),
    ],
)
def test_closed_streams_give_no_traceback(folder, line, status):
    done = shell(line)
    assert done.returncode == status and "Traceback" not in done.stderr and "Error" not in done.stdout


def started(*arguments, **pipes):
    def with_default_signals():
        for number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    return subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=with_default_signals, **pipes)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(folder, name):
    before = contents(folder)
    with started(*DECODELAB, "predict", "tag", "-o", "harbour.txt", stdin=subprocess.PIPE) as child:
        # More than a pipe holds, so the command is at work once this returns.
        child.stdin.write(b"Dogs bark" + b" " * 1000 + b"\n\n" + b" \n" * 100_000)
        child.stdin.flush()
        assert list(folder.glob(".*.part"))
        child.send_signal(getattr(signal, name))
        assert child.wait() == 130 and b"Traceback" not in child.stderr.read()
    assert contents(folder) == before


SIGNAL_IN_TRAINING = """
import signal, sys
from engine.learning.penalised import Penalised
from explorer.cli.main import main
evaluate = Penalised.evaluate
def signalling(self, weights):
    if self.evaluations == 6:
        signal.raise_signal(getattr(signal, sys.argv[-1].partition(".")[0]))
    return evaluate(self, weights)
Penalised.evaluate = signalling
main()
"""


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_best_model_although_nobody_reads_the_messages(folder, name):
    code = (sys.executable, "-c", SIGNAL_IN_TRAINING)
    with started(*code, "train", "tag", "chunks.txt", "-o", f"{name}.model") as child:
        child.stderr.close()
    assert child.returncode == 130 and engine.Model("tag", f"{name}.model").predict("Dogs bark")


CTRL_C_IN_AN_IMPORT = """
import signal, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as a compiled module reports it")
sys.meta_path.insert(0, Interrupting())
from explorer.cli.main import main
sys.argv[1:] = ["decode", "flies.json"]
main()
"""


@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_an_early_ctrl_c_is_quiet(folder, module):
    with started(sys.executable, "-c", CTRL_C_IN_AN_IMPORT.replace("sys.argv[1]:", f"'{module}':")) as child:
        assert child.stderr.read() == b"" and child.wait() == 130


def test_threads_can_save_one_model(tmp_path):
    files = [ModelFile("tag", {}, {"weights": np.full(200_000, float(number))}) for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: file.save(tmp_path / "one.model"), files))
    assert np.ptp(read_model(tmp_path / "one.model", "tag", lambda file: file.arrays["weights"])) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["one.model"]


def test_processes_keep_each_others_progress():
    code = (
        "import sys; from explorer.lessons.record import *; print(flush=True); input()\n"
        "for number in range(25): save_progress(f'{sys.argv[1]}{number}', Progress(1))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    children = [subprocess.Popen([sys.executable, "-c", code, name], **pipes) for name in "ab"]
    for child in children:
        child.stdout.readline()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda child: child.communicate(b"\n"), children))
    assert len(read_progress()) == 50


def test_one_lesson_in_two_terminals_keeps_both_sets_of_answers():
    save_progress("beam", Progress(0, True, {"1": False}))
    save_progress("beam", Progress(3, False, {"1": True, "2": True}))
    assert read_progress() == {"beam": Progress(3, True, {"1": False, "2": True})}
    save_progress("beam", Progress(0, True), restarted=True)
    assert read_progress() == {"beam": Progress(0, True)}


@pytest.mark.parametrize("key", ["slide", "finished", "first_tries"])
@pytest.mark.parametrize(
    "odd", ["1e999", "NaN", "-3", '"x"', "null", '{"1": "yes", "2": []}', "[" * 100_000], ids=len
)
def test_odd_progress_is_read_safely_or_not_at_all(key, odd):
    lesson = {"slide": 1, "finished": True, "first_tries": {}} | {key: "ODD"}
    progress_path().parent.mkdir()
    progress_path().write_text(json.dumps({"version": 1, "lessons": {"beam": lesson}}).replace('"ODD"', odd))
    found = read_progress().get("beam", Progress())
    assert found.slide >= 0 and 0 <= sum(found.first_tries.values()) <= 2


def test_compiled_loops_are_kept_outside_the_package_and_apart_for_each_copy(tmp_path):
    pytest.importorskip("numba")
    environment = os.environ | {
        "DECODELAB_KERNELS": "compile",
        "PYTHONPATH": str(ROOT),
        "NUMBA_CACHE_DIR": "",
    }
    environment |= {"HOME": str(tmp_path / "user"), "XDG_CACHE_HOME": str(tmp_path / "user")}
    for number in (1, 2):
        copy = tmp_path / f"copy{number}"
        copy.mkdir()
        (copy / "loop.py").write_text(
            f"from engine.core.kernel import kernel\n@kernel(lambda: 1)\ndef loop():\n    return {number}\n"
        )
        command = [sys.executable, "-c", "import loop; print(loop.loop())"]
        assert int(subprocess.check_output(command, cwd=copy, env=environment)) == number
    kept = list(tmp_path.rglob("*.nbi"))
    assert len(kept) == 2 and all(path.match("decodelab/kernels-*/*/*") for path in kept)


def test_a_model_saved_from_python_replaces_a_model_but_no_data(tmp_path):
    crf, data, own = engine.CRF().fit([[["a"]]], [["A"]]), tmp_path / "rows.csv", tmp_path / "crf.json"
    data.write_text("word,tag\n")
    for model in (crf, engine.train("tag", [(["a"], ["A"])])):
        with pytest.raises(engine.DecodelabError, match="looks like data"):
            model.save(data)
        model.save(own)
    assert data.read_text() == "word,tag\n"
    assert engine.Model("tag", own).predict("a")[0]["output"] == ["A"]
