"""Times a trial of the built-in engine, and finds its calls in the store."""

import contextlib
import itertools
import json
import sqlite3
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cost


@dataclass(frozen=True)
class Call:
    messages: list[dict[str, str]]
    read: int
    written: int
    writing_seconds: float
    ended: float


@dataclass(frozen=True)
class Timing:
    seconds: float
    loading_seconds: float
    reading_rate: float
    writing_rate: float


def stored_calls(home: Path) -> list[Call]:
    query = "SELECT messages, completion, seconds, created / 1e6 FROM calls ORDER BY created"
    calls = []
    with contextlib.closing(sqlite3.connect(home / "results.db")) as store:
        for messages, completion, seconds, ended in store.execute(query):
            usage = json.loads(completion)["usage"]
            read, written = usage["prompt_tokens"], usage["completion_tokens"]
            calls.append(Call(json.loads(messages), read, written, seconds, ended))
    return calls


def run(sot: Path, model: str, *flags: str) -> tuple[cost.Cost, list[Call]]:
    """The cost of a whole `sot run` on the first sample question, from an empty store, and its calls."""
    command = [str(sot), "run", "--model", model, "--limit", "1", "--judge", "none", "--no-follow-up"]
    with tempfile.TemporaryDirectory() as home:
        return cost.measure([*command, *flags], Path(home)), stored_calls(Path(home))


def timing(seconds: float, calls: list[Call]) -> Timing:
    """The store times a call from its first token. The gap since the call before is its reading."""
    writing = sum(call.writing_seconds for call in calls)
    gaps = sum(call.ended - call.writing_seconds - before.ended for before, call in itertools.pairwise(calls))
    reading_rate = sum(call.read for call in calls[1:]) / gaps
    return Timing(
        seconds=seconds,
        loading_seconds=seconds - writing - gaps - calls[0].read / reading_rate,
        reading_rate=reading_rate,
        writing_rate=sum(call.written - 1 for call in calls) / writing,
    )
