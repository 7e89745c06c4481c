"""Time the explorer in a pseudo-terminal, with 515 questions open and 20,000 trials stored."""

import contextlib
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import arguments
import big_store
import streaming_server
import terminal

STREAMS = 32
IDLE_SECONDS = 10
STORED_TALLY = r"\A.*✓ [1-9]"


@dataclass(frozen=True)
class Bench:
    sot: Path
    questions: Path
    home: Path
    port: int

    @contextlib.contextmanager
    def explorer(self, model: str) -> Iterator[terminal.Terminal]:
        model, judge = (streaming_server.model(name, self.port) for name in (model, "instant"))
        flags = ["--model", model, "--judge", judge, "--concurrency", str(STREAMS)]
        with terminal.opened([str(self.sot), str(self.questions), *flags], self.home) as screen:
            yield screen


def milliseconds(times: list[float]) -> str:
    return f"median {statistics.median(times) * 1e3:5.1f} ms, worst {max(times) * 1e3:5.1f} ms"


def first_frame(bench: Bench, rounds: int) -> None:
    first, tallied = [], []
    for _ in range(rounds):
        with bench.explorer("instant") as screen:
            first.append(screen.wait_for(r"(?s)/515.*Narrative.*reused") - screen.started)
            tallied.append(screen.wait_for(STORED_TALLY) - screen.started)
    print(f"first frame             {milliseconds(first)}")
    print(f"stored results shown    {milliseconds(tallied)}")


def idle(bench: Bench) -> None:
    with bench.explorer("instant") as screen:
        screen.wait_for(STORED_TALLY)
        screen.watch(3)
        written, cpu = screen.bytes, screen.cpu_seconds()
        screen.watch(IDLE_SECONDS)
        written, cpu = screen.bytes - written, screen.cpu_seconds() - cpu
    print(f"idle for {IDLE_SECONDS} s           {written} bytes written, {cpu * 1e3:.1f} ms of CPU")


def token_cost(bench: Bench, model: str) -> float:
    """CPU seconds for each of about a hundred tokens, which come slowly enough to get a frame each."""
    # An empty store, since loading the results again after the clarification is no part of a token's cost.
    with tempfile.TemporaryDirectory() as home, replace(bench, home=Path(home)).explorer(model) as screen:
        screen.wait_for("to run")
        screen.watch(1)
        screen.press("\r")
        screen.wait_for("Narrative.*streaming")
        screen.watch(15 * streaming_server.SLOW_TOKEN_SECONDS)
        tokens, frames, cpu = streaming_server.activity(bench.port)[1], screen.frames, screen.cpu_seconds()
        screen.watch(100 * streaming_server.SLOW_TOKEN_SECONDS)
        frames, cpu = screen.frames - frames, screen.cpu_seconds() - cpu
        tokens = streaming_server.activity(bench.port)[1] - tokens
    # The colours of a line of code come in a frame of their own.
    most = 1.2 if model.startswith("code") else 1.1
    if not 0.9 * tokens < frames < most * tokens:
        sys.exit(f"{tokens} tokens made {frames} frames, so a token's cost is unknown; is the machine busy?")
    return cpu / tokens


def new_token(bench: Bench) -> None:
    shapes = {"paragraphs": "after", "one paragraph": "unbroken", "a table": "table", "code": "code"}
    for name, model in shapes.items():
        # The 65 tokens up to the middle of the measurement bring these to 100 and 8,000.
        early, late = (token_cost(bench, f"{model}-{tokens}") for tokens in (35, 7935))
        print(
            f"token, {name:16} {early * 1e3:.2f} ms at 100, {late * 1e3:.2f} ms at 8,000: {late / early:.2f}x"
        )


def step_through(screen: terminal.Terminal, keys: int) -> list[float]:
    """Steps to and fro over the first questions, which are being run, and times each step."""
    chance, delays, step = random.Random(0), [], 1
    position = int(re.findall(r"(\d+)/515", screen.rows[0])[0])
    for _ in range(keys):
        screen.watch(chance.uniform(0.01, 0.05))
        step = 1 if position == 1 else -1 if position >= 2 * STREAMS else step
        position += step
        pressed = screen.press("n" if step == 1 else "p")
        delays.append(screen.wait_for(rf"\A.* {position}/515") - pressed)
    return delays


def key_to_frame(bench: Bench, keys: int) -> None:
    with bench.explorer("steady") as screen:
        screen.wait_for("/515")
        screen.press("R")
        screen.wait_for("Run in the background")
        screen.press("\r")
        screen.wait_for("Cancel")
        screen.press("\r")
        screen.wait_for("pause")
        for tab, switch in (("Trial", ""), ("Questions", "]"), ("Grid", "]]"), ("Results", "]")):
            screen.press(switch)
            screen.watch(0.5)
            start, cpu = time.perf_counter(), screen.cpu_seconds()
            tokens = streaming_server.activity(bench.port)[1]
            delays = step_through(screen, keys)
            seconds, cpu = time.perf_counter() - start, screen.cpu_seconds() - cpu
            streaming, sent = streaming_server.activity(bench.port)
            print(
                f"key to frame, {tab:9} {milliseconds(delays)}, "
                f"99th percentile {statistics.quantiles(delays, n=100, method='inclusive')[-1] * 1e3:.1f} ms "
                f"({streaming} calls, {(sent - tokens) / seconds:.0f} tokens/s, {cpu / seconds:.0%} of a core)"
            )


def main() -> None:
    parser = arguments.parser(__doc__, rounds=20)
    parser.add_argument("--store", type=arguments.absolute, help=big_store.HELP)
    parser.add_argument("--keys", type=int, default=1000, help="key presses on each tab [%(default)s]")
    args = arguments.parse_with_questions(parser)
    store = args.store or big_store.default(args.questions)
    print(big_store.fill(args.sot, args.questions, store, args.port))
    with streaming_server.running(args.port), tempfile.TemporaryDirectory() as folder:
        # A copy, since the explorer adds to it.
        shutil.copytree(store, folder, dirs_exist_ok=True)
        os.sync()
        bench = Bench(args.sot, args.questions, Path(folder), args.port)
        first_frame(bench, args.rounds)
        idle(bench)
        new_token(bench)
        key_to_frame(bench, args.keys)


if __name__ == "__main__":
    main()
