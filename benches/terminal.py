"""A program in a pseudo-terminal, with its screen and the time at which each frame arrived. Linux only."""

import contextlib
import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import cost

COLUMNS, ROWS = 120, 40
# ratatui ends every frame by hiding the cursor, or by showing it where there is text to type.
FRAME_END = re.compile(rb"\x1b\[\?25[lh]")
MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
ESCAPE = re.compile(r"\x1b\[[0-9;:?]*[A-Za-z]|\x1b\].*?\x1b\\")


class Terminal:
    def __init__(self, master: int, pid: int, started: float) -> None:
        self.master = master
        self.pid = pid
        self.started = started
        self.rows = [" " * COLUMNS] * ROWS
        self.pending = b""
        self.bytes = 0
        self.frames = 0
        self.last_frame = started

    def press(self, keys: str) -> float:
        now = time.perf_counter()
        os.write(self.master, keys.encode())
        return now

    def read(self, until: float) -> bool:
        """Takes what arrives next. False if nothing does before `until`."""
        left = until - time.perf_counter()
        if left <= 0 or not select.select([self.master], [], [], left)[0]:
            return False
        data = os.read(self.master, 1 << 16)
        arrived = time.perf_counter()
        self.bytes += len(data)
        *frames, self.pending = FRAME_END.split(self.pending + data)
        for frame in frames:
            self.paint(frame.decode())
            self.frames += 1
            self.last_frame = arrived
        return True

    def paint(self, frame: str) -> None:
        pieces = MOVE.split(frame)
        for row, column, styled in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            text, y, x = ESCAPE.sub("", styled), int(row) - 1, int(column) - 1
            self.rows[y] = self.rows[y][:x] + text + self.rows[y][x + len(text) :]

    def watch(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while self.read(until):
            pass

    def shows(self, pattern: str) -> bool:
        return re.search(pattern, "\n".join(self.rows)) is not None

    def wait_for(self, pattern: str) -> float:
        """The time at which the whole frame that shows `pattern` had arrived."""
        until = time.perf_counter() + 30
        while not self.shows(pattern):
            if not self.read(until):
                sys.exit("\n".join([f"the screen never showed {pattern!r}:", *self.rows]))
        return self.last_frame

    def cpu_seconds(self) -> float:
        """The CPU time of all the program's threads, to the nanosecond."""
        # The clock that clock_getcpuclockid(3) gives, which Python does not wrap.
        return time.clock_gettime(~self.pid << 3 | 2)


@contextlib.contextmanager
def opened(command: list[str], home: Path) -> Iterator[Terminal]:
    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    env = {**cost.environment(home), "TERM": "xterm-256color", "COLORTERM": "truecolor"}
    env.pop("NO_COLOR", None)
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdin=slave, stdout=slave, stderr=slave, env=env, start_new_session=True
    )
    os.close(slave)
    try:
        yield Terminal(master, process.pid, started)
    finally:
        process.terminate()
        os.close(master)
        process.wait()
