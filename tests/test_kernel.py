"""When a hot loop stops being interpreted."""

import threading

import pytest

from engine.core import kernel

pytest.importorskip("numba")


def doubled(work):
    return 2 * work


def tripled(work):
    return 3 * work


@pytest.fixture(autouse=True)
def nothing_compiled_yet(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel, "mode", "auto")
    monkeypatch.setattr(kernel, "_has_compiled", threading.Event())


def test_small_calls_add_up_until_compiling_pays():
    loop, work = kernel.kernel(float)(doubled), kernel.WORTH_COMPILING // 2
    assert [(loop(work), loop.runs_compiled) for _ in range(3)] == [
        (2 * work, False),
        (2 * work, False),
        (2 * work, True),
    ]


def test_a_second_kernel_is_compiled_sooner_once_the_compiler_is_loaded():
    first, second = kernel.kernel(float)(doubled), kernel.kernel(float)(tripled)
    second(kernel.WORTH_ANOTHER + 1)
    assert not second.runs_compiled
    first(kernel.WORTH_COMPILING + 1)
    assert second(1) == 3 and second.runs_compiled


def test_a_kernel_with_fast_maths_is_in_no_such_hurry():
    first, second = kernel.kernel(float)(doubled), kernel.kernel(float, fastmath=True)(tripled)
    first(kernel.WORTH_COMPILING + 1)
    assert second(kernel.WORTH_ANOTHER + 1) and not second.runs_compiled
