"""Measure what `sot run` itself costs, against a server whose every reply takes a fixed time."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import arguments
import big_store
import cost
import streaming_server

REPLY_SECONDS = 0.2


class Round(NamedTuple):
    first: cost.Cost
    calls: int
    again: cost.Cost
    calls_again: int


def run_twice(sot: Path, questions: Path, port: int, flags: list[str]) -> Round:
    """Starts from an empty store. Calls are shared by content, so those really made are counted."""
    model = streaming_server.model("paced", port)
    command = [str(sot), "run", str(questions), "--model", model, "--judge", "none", *flags]
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        first, calls = cost.measure(command, home), big_store.count(home, "calls")
        return Round(first, calls, cost.measure(command, home), big_store.count(home, "calls") - calls)


def write_tenfold(jeebench: Path, target: Path) -> None:
    """Each copy is worded differently, so that none reuses another's calls."""
    rows = json.loads(jeebench.read_text(encoding="utf-8"))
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


def main() -> None:
    parser = arguments.parser(__doc__, rounds=3)
    parser.add_argument("--server", required=True, help="a Python script that serves on the port it is given")
    parser.add_argument("--peer", help="a command that takes the port and the concurrency, and does the same")
    args = parser.parse_args()

    def best(name: str, questions: Path, concurrency: int, rounds: int, follow_up: bool = False) -> Round:
        # The paced reply answers no numeric question, so each of those would get a fourth call.
        flags = ["--concurrency", str(concurrency), *([] if follow_up else ["--no-follow-up"])]
        found = min(run_twice(args.sot, questions, args.port, flags) for _ in range(rounds))
        limit = found.calls * REPLY_SECONDS / concurrency
        remark = f"{found.calls:,} calls, {found.first.seconds / limit:.3f}x the limit of {limit:.2f} s"
        show(name, found.first, remark)
        show("  again", found.again, f"{found.calls_again} calls")
        return found

    with streaming_server.running(args.port, args.server), tempfile.TemporaryDirectory() as folder:
        once = best("concurrency 32", args.jeebench, 32, args.rounds)
        best("with follow-ups", args.jeebench, 32, 1, follow_up=True)
        best("concurrency 256", args.jeebench, 256, args.rounds)
        write_tenfold(args.jeebench, Path(folder) / "tenfold.json")
        tenfold = best("ten times the questions", Path(folder) / "tenfold.json", 32, 1)
        print(f"  against one time: {ratios(tenfold.first, once.first)}")
        if args.peer:
            command = [args.peer, str(args.port), "32"]
            # The first round may install or compile it.
            peer = min(cost.measure(command, Path(folder)) for _ in range(2))
            show("peer", peer, f"against sot: {ratios(peer, once.first)}")
            print(peer.output)


if __name__ == "__main__":
    main()
