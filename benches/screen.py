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
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import arguments
import big_store
import streaming_server
import terminal

STREAMS = 32
IDLE_SECONDS = 10
CHANCE = random.Random(0)
ENTER, ESCAPE = "\r", "\x1b"
# What the screen shows once a thing has been read from the store.
STORED_TALLY = r"\A.* \d+ of \d+ right"
STORED_STORY = r"\n.*Narrative.*reused"
TABLES = "Accuracy by variant"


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


def show(name: str, times: list[float], remark: str = "") -> None:
    median, percentile = (statistics.quantiles(times, n=100, method="inclusive")[at] for at in (49, 98))
    figures = f"median {median * 1e3:5.1f} ms, 99th percentile {percentile * 1e3:5.1f} ms"
    print(f"{name:28}{figures}, worst {max(times) * 1e3:5.1f} ms{remark}", flush=True)


def delay(screen: terminal.Terminal, key: str, effect: str) -> float:
    """The seconds from a key, pressed after a short pause, to the frame that shows its effect."""
    screen.watch(CHANCE.uniform(0.01, 0.05))
    if screen.shows(effect):
        sys.exit(f"the screen showed {effect!r} before {key!r} was pressed")
    pressed = screen.press(key)
    return screen.wait_for(effect) - pressed


def position(screen: terminal.Terminal) -> int:
    return int(re.findall(r"(\d+)/515", screen.rows[0])[0])


def elsewhere(screen: terminal.Terminal) -> str:
    """Matches the top line once another question is on show."""
    return rf"\A(?!.* {position(screen)}/515).*"


def first_frame(bench: Bench, rounds: int) -> None:
    first, tallied, tabled = [], [], []
    for _ in range(rounds):
        with bench.explorer("instant") as screen:
            first.append(screen.wait_for(f"/515.*{STORED_STORY}") - screen.started)
            tallied.append(screen.wait_for(STORED_TALLY) - screen.started)
            tabled.append(delay(screen, "r", TABLES))
    show("first frame", first)
    show("stored results shown", tallied)
    show("Results' first tables", tabled)


def idle(bench: Bench) -> None:
    with bench.explorer("instant") as screen:
        screen.wait_for(STORED_TALLY)
        screen.watch(3)
        written, cpu = screen.bytes, screen.cpu_seconds()
        screen.watch(IDLE_SECONDS)
        written, cpu = screen.bytes - written, screen.cpu_seconds() - cpu
    print(f"idle for {IDLE_SECONDS} s               {written} bytes written, {cpu * 1e3:.1f} ms of CPU")


def token_cost(bench: Bench, model: str) -> float:
    """CPU seconds for each of about a hundred tokens, which come slowly enough to get a frame each."""
    # An empty store, since loading the results again after the clarification is no part of a token's cost.
    with tempfile.TemporaryDirectory() as home, replace(bench, home=Path(home)).explorer(model) as screen:
        screen.wait_for("to run")
        screen.watch(1)
        screen.press(ENTER)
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
            f"token, {name:20} {early * 1e3:.2f} ms at 100, {late * 1e3:.2f} ms at 8,000: {late / early:.2f}x"
        )


def tour(screen: terminal.Terminal) -> Iterator[tuple[str, str, str]]:
    """Goes from Read through every view and back. Yields a name, a key, and the effect that the key has."""
    onward = "p" if position(screen) == big_store.QUESTIONS else "n"
    yield "Read, next question", onward, elsewhere(screen) + STORED_STORY
    story_opens_pane = rf"\A.*\n.*\n(?=.*{streaming_server.OPENING})"
    yield "Read, scroll", "j", story_opens_pane.replace("?=", "?!")
    yield "Read, scroll", "k", story_opens_pane
    yield "Read, next failure", "f", elsewhere(screen) + STORED_STORY

    yield "Why, open", "w", "Sentence 1 of"
    # On a failure, Why offers to solve it afresh.
    screen.wait_for("Cancel")
    yield "dialog, close", ESCAPE, r"(?s)\A(?!.*Cancel)"
    yield "Why, next sentence", "j", "Sentence 2 of"
    yield "Why, next failure", "f", elsewhere(screen) + "(?s:.*)Sentence 1 of"

    yield "Results, open", "r", TABLES
    yield "Results, change pane", ENTER, "┏ Accuracy"
    # The cursor is only a colour, so its move is seen by the first table scrolling away and back.
    yield "Results, move in a table", "G", r"(?s)\A(?!.*Accuracy by variant)"
    yield "Results, move in a table", "g", "Accuracy by variant"
    yield "Results, change pane", ESCAPE, "┏ Results"
    for page in re.findall(r"(?m)^┃  (\w[\w ]*?) *┃", "\n".join(screen.rows)):
        yield "Results, next page", "j", f"┃ ▌{page}"
        if page == "Grid":
            yield "Results, change pane", ENTER, "┏ Grid"
            yield "Results, move in the grid", "k" if position(screen) > 1 else "j", elsewhere(screen)
            yield "Results, change pane", ESCAPE, "┏ Results"
    yield "Results, next page", "g", TABLES

    yield "Read, open", ESCAPE, STORED_STORY
    yield "menu, open", " ", "run many questions"
    yield "dialog, close", ESCAPE, r"(?s)\A(?!.*run many questions)"


def keys_on_stored_trials(bench: Bench, tours: int) -> None:
    delays = defaultdict(list)
    with bench.explorer("instant") as screen:
        screen.wait_for(STORED_TALLY)
        # Results makes its tables when it is first opened, which `first_frame` times.
        delay(screen, "r", TABLES)
        delay(screen, ESCAPE, STORED_STORY)
        for _ in range(tours):
            for name, key, effect in tour(screen):
                delays[name].append(delay(screen, key, effect))
    for name in sorted(delays):
        show(name, delays[name])


def step_through(screen: terminal.Terminal, keys: int) -> list[float]:
    """Steps to and fro over the first questions, and times each step."""
    delays, key = [], "n"
    for _ in range(keys):
        key = "n" if position(screen) == 1 else "p" if position(screen) >= 2 * STREAMS else key
        delays.append(delay(screen, key, elsewhere(screen)))
    return delays


def keys_while_streaming(bench: Bench, keys: int) -> None:
    start_run = [(" r", "This variant"), (ENTER, "Cancel"), (ENTER, "pause")]
    # Why comes first, while there is no failure that it would offer to solve afresh.
    places = [
        ("Why", "w", "┏ Why"),
        ("Read", ESCAPE, "┏ Narrative"),
        ("Questions", "\t\t", "┏ Questions"),
        ("Results", "r", TABLES),
        ("Grid", "jj", "▌Grid"),
    ]
    with bench.explorer("steady") as screen:
        screen.wait_for("/515")
        for key, effect in start_run:
            delay(screen, key, effect)
        for place, key, effect in places:
            delay(screen, key, effect)
            screen.watch(0.5)
            start, cpu = time.perf_counter(), screen.cpu_seconds()
            tokens = streaming_server.activity(bench.port)[1]
            delays = step_through(screen, keys)
            seconds, cpu = time.perf_counter() - start, screen.cpu_seconds() - cpu
            streaming, sent = streaming_server.activity(bench.port)
            load = (
                f"{streaming} calls, {(sent - tokens) / seconds:.0f} tokens/s, {cpu / seconds:.0%} of a core"
            )
            show(f"in a run, n/p in {place}", delays, f" ({load})")


def main() -> None:
    parser = arguments.parser(__doc__, rounds=20)
    parser.add_argument("--store", type=arguments.absolute, help=big_store.HELP)
    parser.add_argument("--tours", type=int, default=100, help="tours of the three views [%(default)s]")
    parser.add_argument("--keys", type=int, default=1000, help="keys at each place in a run [%(default)s]")
    args = arguments.parse_with_questions(parser)
    if min(args.rounds, args.tours, args.keys) < 2:
        parser.error("a percentile needs --rounds, --tours and --keys of at least 2")
    store = args.store or big_store.default(args.questions)
    print(big_store.fill(args.sot, args.questions, store, args.port))
    with streaming_server.running(args.port), tempfile.TemporaryDirectory() as folder:
        # A copy, since the explorer adds to it.
        shutil.copytree(store, folder, dirs_exist_ok=True)
        os.sync()
        bench = Bench(args.sot, args.questions, Path(folder), args.port)
        first_frame(bench, args.rounds)
        idle(bench)
        keys_on_stored_trials(bench, args.tours)
        keys_while_streaming(bench, args.keys)
        new_token(bench)


if __name__ == "__main__":
    main()
