"""A second process changes no answer, no order and no error."""

import multiprocessing
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from engine.core import second_process
from engine.core.errors import DecodelabError
from engine.core.second_process import allowing_second_process, map_ahead
from engine.data.conllu import from_words
from engine.tasks import tag_prediction
from explorer.cli.main import BROKEN_PIPE, INTERRUPTED


@pytest.fixture(autouse=True)
def workers(monkeypatch):
    """One starts after the first batch, and is waited for."""
    started = []

    class Awaited(second_process._Worker):
        def __init__(self, work):
            super().__init__(work)
            started.append(self.started.result(timeout=120))

    monkeypatch.setattr(second_process, "_Worker", Awaited)
    monkeypatch.setattr(second_process, "BATCHES_ALONE", 1)
    monkeypatch.setattr(second_process, "available_cores", lambda: 2)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    # Other tests leave joblib's workers waiting.
    before = set(multiprocessing.active_children())
    yield started
    assert set(multiprocessing.active_children()) <= before


def doer(command, order):
    """Gives the process that did the work."""
    if order == "refuse":
        raise DecodelabError("refused")
    if order == "die" and os.getpid() != command:
        os._exit(1)
    return os.getpid()


def worked(orders, **keywords):
    with allowing_second_process():
        for number, _, process in map_ahead(partial(doer, os.getpid()), enumerate(orders), **keywords):
            yield number, "here" if process == os.getpid() else "there"


def test_later_batches_are_done_elsewhere_and_in_order():
    assert list(worked("abcd")) == list(enumerate(["here", "there", "there", "there"]))


def test_none_starts_for_a_short_stream_a_pipe_a_program_or_one_thread(workers, monkeypatch):
    assert list(worked("a")) == [(0, "here")]
    assert len(list(worked("abc", alone=True))) == len(list(map_ahead(str.upper, enumerate("abc")))) == 3
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert list(worked("ab")) == [(0, "here"), (1, "here")]
    assert not workers


def test_the_work_goes_on_here_if_the_process_dies():
    assert list(worked(["a", "die", "b", "c"])) == list(enumerate(["here"] * 4))


def test_an_error_in_the_work_comes_after_the_answers_before_it():
    found = []
    with pytest.raises(DecodelabError, match="refused"):
        found.extend(worked(["a", "b", "refuse", "c"]))
    assert found == [(0, "here"), (1, "there")]


@pytest.mark.parametrize("ending", ["", "1\tshort line\n"])
def test_predict_writes_the_same_with_and_without(cli, workers, monkeypatch, tmp_path, ending):
    path = tmp_path / "long.conllu"
    path.write_text(
        "".join(from_words(["Dogs", "bark", "."] * size).written() for size in range(1, 9)) + ending
    )
    monkeypatch.setattr(tag_prediction, "WORDS_IN_BATCH", 10)
    helped = cli("predict", "tag", path)
    monkeypatch.setattr(second_process, "available_cores", lambda: 1)
    assert cli("predict", "tag", path) == helped
    assert len(workers) == 1
    assert helped[1].count("# sent_id") == 8


COMMAND = """
from engine.core import second_process
from explorer.cli.main import main
second_process.available_cores = lambda: 2
second_process.BATCHES_ALONE = 0
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It signals a process group.")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "closed output", "killed"])
def test_a_command_that_is_stopped_leaves_no_process(tmp_path, ending):
    path = tmp_path / "long.conllu"
    path.write_text(from_words(["Dogs", "bark", "."] * 10).written() * 5_000)
    command = subprocess.Popen(
        [sys.executable, "-c", COMMAND, "predict", "tag", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)],
    )
    with command:
        # The second process has been started by now, and the command waits for its output to be read.
        assert command.stdout.read(1)
        if ending == "closed output":
            command.stdout.close()
        elif ending == "killed":
            command.kill()
        else:
            os.killpg(command.pid, getattr(signal, ending))
        # Every child holds standard error open, so its end shows that none is left.
        _, errors = command.communicate(timeout=120)
    expected = {"closed output": BROKEN_PIPE, "killed": -signal.SIGKILL}.get(ending, INTERRUPTED)
    assert command.returncode == expected
    assert ending == "killed" or not (b"Traceback" in errors or b"Warning" in errors)
