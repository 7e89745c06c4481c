"""A store of 20,000 trials, made by real runs: 39 variants on 515 questions, with every narrative judged."""

import contextlib
import hashlib
import sqlite3
import sys
from pathlib import Path

import cost
import streaming_server
from arguments import KEPT

HELP = "where the large store is made and kept [in target/bench]"
QUESTIONS = 515
VARIANTS = 39
STORY_VARIANTS = 6
STORY_MODELS = 7


def default(questions: Path) -> Path:
    """Returns a folder for each set of questions, since a full store is not filled again."""
    digest = hashlib.sha256(bytes(questions) + questions.read_bytes()).hexdigest()
    return KEPT / f"store-{digest[:8]}"


def count(home: Path, table: str) -> int:
    if not (home / "results.db").exists():
        return 0
    with contextlib.closing(sqlite3.connect(home / "results.db")) as store:
        return int(store.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


def fill_with_story(sot: Path, questions: Path, home: Path, port: int) -> str:
    """Runs the experiment `story` with seven models unless `home` has it, and describes it."""
    models = [streaming_server.model(f"instant-{number}", port) for number in range(STORY_MODELS)]
    if count(home, "trials") < STORY_VARIANTS * STORY_MODELS * QUESTIONS:
        print(f"filling {home}", file=sys.stderr)
        flags = ["--experiment", "story", "--model", ",".join(models), "--limit", str(QUESTIONS)]
        with streaming_server.running(port):
            cost.measure([str(sot), "run", str(questions), *flags], home)
    return f"{count(home, 'trials'):,} trials, {count(home, 'calls'):,} calls"


def fill(sot: Path, questions: Path, home: Path, port: int, questions_run: int = QUESTIONS) -> str:
    """Runs every variant on the first `questions_run` questions unless `home` has them, and describes it."""
    first, second, third = (streaming_server.model(f"instant{tail}", port) for tail in ("", "-2", "-3"))
    baselines = "zero-shot,chain-of-thought,knowledge-identification,analogical"
    runs = [
        ["--model", first, "--ablate", "all-subsets"],
        ["--model", first, "--method", baselines],
        ["--narrator", first, "--solver", second],
        ["--narrator", third, "--solver", second],
        ["--model", second, "--method", "zero-shot"],
    ]
    shared_flags = ["--judge", first, "--limit", str(questions_run)]
    if count(home, "trials") < VARIANTS * questions_run:
        print(f"filling {home}", file=sys.stderr)
        with streaming_server.running(port):
            for flags in runs:
                cost.measure([str(sot), "run", str(questions), *shared_flags, *flags], home)
    trials, calls, judgements = (count(home, table) for table in ("trials", "calls", "judgements"))
    if trials < VARIANTS * questions_run:
        sys.exit(f"{questions} gave only {trials} trials; it should hold {QUESTIONS} questions")
    size = (home / "results.db").stat().st_size >> 20
    return f"{trials:,} trials, {calls:,} calls, {judgements:,} judgements, {size} MiB"
