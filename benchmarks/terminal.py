"""Timing a program in a real pseudo-terminal: from its start to a frame, and from a key to the next frame."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from typing import Self

EMPTY_APP = [
    sys.executable,
    "-c",
    "from textual.app import App\nfrom textual.widgets import Static\n"
    "class Empty(App):\n    def compose(self): yield Static('step 1/1')\nEmpty().run()",
]
SIZE = (160, 48)
RIGHT, LEFT, HOME = b"\x1b[C", b"\x1b[D", b"\x1b[H"
STEP = rb"step ([\d,]+)/([\d,]+)"


class Terminal:
    def __init__(
        self, command: Sequence[object], size: tuple[int, int], environment: Mapping[str, str]
    ) -> None:
        self.ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, size[::-1])
        variables = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment}
        self.started = time.perf_counter()
        self.child = subprocess.Popen(
            list(map(str, command)), stdin=theirs, stdout=theirs, stderr=theirs, env=variables
        )
        os.close(theirs)
        self.unread = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.wait()
        os.close(self.ours)

    def wait_for(self, pattern: bytes) -> re.Match[bytes]:
        """Raises OSError if the program ends, or stays silent, first."""
        while not (match := re.search(pattern, self.unread)):
            if not select.select([self.ours], [], [], 30)[0] or not (more := os.read(self.ours, 1 << 20)):
                raise OSError("no frame came")
            self.unread += more
        return match

    def seconds_to(self, pattern: bytes) -> float:
        self.wait_for(pattern)
        return time.perf_counter() - self.started

    def drain(self, quiet: float) -> None:
        while select.select([self.ours], [], [], quiet)[0]:
            self.unread += os.read(self.ours, 1 << 20)

    def step_times(self, count: int) -> list[float]:
        """Key to frame, stepping to and fro from the middle of the story."""
        self.drain(1.0)
        os.write(self.ours, b"5")
        self.drain(0.6)
        at, steps = (int(number.replace(b",", b"")) for number in re.findall(STEP, self.unread)[-1])
        times, direction = [], 1
        for _ in range(count if steps > 1 else 0):
            direction = direction if 1 <= at + direction <= steps else -direction
            self.unread, started = b"", time.perf_counter()
            os.write(self.ours, RIGHT if direction > 0 else LEFT)
            # A key may pass over steps that show nothing new.
            at = int(self.wait_for(rf"step (?!{at:,}/)([\d,]+)/".encode())[1].replace(b",", b""))
            times.append(time.perf_counter() - started)
            self.drain(0.025)
        return times
