"""The arguments that the benchmarks share."""

import argparse
from pathlib import Path

RELEASE = Path(__file__).resolve().parent.parent / "target" / "release" / "sot"


def absolute(path: str) -> Path:
    return Path(path).resolve()


def parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    shared.add_argument("jeebench", type=absolute, help="JEEBench's test.json")
    shared.add_argument("--sot", type=absolute, default=RELEASE, help="the binary [the release build]")
    shared.add_argument("--port", type=int, default=8140, help="a free loopback port [%(default)s]")
    shared.add_argument("--rounds", type=int, default=rounds, help="repeats of a timing [%(default)s]")
    return shared
