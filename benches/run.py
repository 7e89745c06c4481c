"""Measure what `sot run` itself costs, against a server whose every reply takes a fixed time."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import arguments
import big_store
import cost
import streaming_server

PEER = Path(__file__).resolve().with_name("inspect_peer.py")
MAKE_PEER = "python3 -m venv target/inspect && target/inspect/bin/pip install inspect-ai openai"


class Round(NamedTuple):
    first: cost.Cost
    calls: int
    again: cost.Cost
    calls_again: int


def run_twice(sot: Path, questions: Path, port: int, flags: list[str]) -> Round:
    """Runs the questions from an empty store, and then again. The calls are counted in the store."""
    model = streaming_server.model("paced", port)
    command = [str(sot), "run", str(questions), "--model", model, "--judge", "none", *flags]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        first, calls = cost.measure(command, home), big_store.count(home, "calls")
        return Round(first, calls, cost.measure(command, home), big_store.count(home, "calls") - calls)


def write_tenfold(questions: Path, target: Path) -> None:
    """Writes ten copies of each question, worded differently so that none reuses another's calls."""
    rows = json.loads(questions.read_text(encoding="utf-8"))
    copies = [
        {**row, "description": f"{row['description']} {copy}", "question": f"Set {copy}. {row['question']}"}
        for copy in range(10)
        for row in rows
    ]
    target.write_text(json.dumps(copies), encoding="utf-8")


def show(name: str, spent: cost.Cost, remark: str) -> None:
    figures = f"{spent.seconds:7.2f} s {spent.cpu_seconds:6.2f} s CPU {spent.peak_mib:6.1f} MiB"
    print(f"{name:24}{figures}  {remark}", flush=True)


def ratios(a: cost.Cost, b: cost.Cost) -> str:
    return ", ".join(
        f"{what} {x / y:.2f}x" for what, x, y in zip(("time", "CPU", "memory"), a[:3], b[:3], strict=True)
    )


def has_inspect(python: str | None) -> bool:
    if not python or not shutil.which(python):
        return False
    # Importing also compiles the packages, which the timed runs should not pay for.
    return subprocess.run([python, "-c", "import inspect_ai, openai"], check=False).returncode == 0


def main() -> None:
    parser = arguments.parser(__doc__, rounds=3)
    parser.add_argument("--peer", metavar="PYTHON", help=f"one that has Inspect AI, as after\n{MAKE_PEER}")
    args = arguments.parse_with_questions(parser)

    def best(name: str, questions: Path, concurrency: int, rounds: int, follow_up: bool = False) -> Round:
        # The paced reply answers no numeric question, so each of those would get a fourth call.
        flags = ["--concurrency", str(concurrency), *([] if follow_up else ["--no-follow-up"])]
        found = min(run_twice(args.sot, questions, args.port, flags) for _ in range(rounds))
        limit = found.calls * streaming_server.REPLY_SECONDS / concurrency
        remark = f"{found.calls:,} calls, {found.first.seconds / limit:.3f}x the limit of {limit:.2f} s"
        show(name, found.first, remark)
        show("  again", found.again, f"{found.calls_again} calls")
        return found

    with streaming_server.running(args.port), tempfile.TemporaryDirectory() as folder:
        once = best("concurrency 32", args.questions, 32, args.rounds)
        best("with follow-ups", args.questions, 32, 1, follow_up=True)
        best("concurrency 256", args.questions, 256, args.rounds)
        write_tenfold(args.questions, Path(folder) / "tenfold.json")
        tenfold = best("ten times the questions", Path(folder) / "tenfold.json", 32, 1)
        print(f"  against one time: {ratios(tenfold.first, once.first)}")
        if has_inspect(args.peer):
            command = [args.peer, str(PEER), str(args.questions), str(args.port), "32"]
            peer = min(cost.measure(command, Path(folder)) for _ in range(min(args.rounds, 2)))
            show("peer, concurrency 32", peer, peer.output.strip())
            print(f"  against sot: {ratios(peer, once.first)}")
        else:
            print(f"peer skipped: --peer names no Python that has Inspect AI. To make one:\n  {MAKE_PEER}")


if __name__ == "__main__":
    main()
