"""The arguments that the benchmarks share."""

import argparse
import sys
from pathlib import Path

import questions

TARGET = Path(__file__).resolve().parent.parent / "target"
KEPT = TARGET / "bench"


def absolute(path: str) -> Path:
    return Path(path).resolve()


def binary(path: str) -> Path:
    if not Path(path).is_file():
        sys.exit(f"{path} is missing; run `cargo build --release`, or name a binary in --sot")
    return absolute(path)


def parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    release = str(TARGET / "release" / "sot")
    shared.add_argument("--sot", type=binary, default=release, help="the binary [the release build]")
    shared.add_argument("--rounds", type=int, default=rounds, help="repeats of a timing [%(default)s]")
    return shared


def parse_with_questions(shared: argparse.ArgumentParser) -> argparse.Namespace:
    """Parses the arguments of a benchmark that puts a set of questions to a server of its own."""
    shared.add_argument("questions", nargs="?", type=absolute, help="JEEBench's test.json [515 generated]")
    shared.add_argument("--port", type=int, default=8140, help="a free loopback port [%(default)s]")
    args = shared.parse_args()
    # The path is fixed, since a store knows a set by it.
    args.questions = args.questions or questions.write(KEPT / "questions.json")
    return args
