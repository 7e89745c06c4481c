"""What a command costs in time, CPU and memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str


def environment(home: Path) -> dict[str, str]:
    """Keeps `sot` away from the user's own settings, results and servers."""
    return {**os.environ, "SOT_HOME": str(home), "SOT_NO_DISCOVERY": "1"}


def measure(command: list[str], home: Path) -> Cost:
    """Runs a command, which must succeed."""
    # Linux counts a parent's memory in its child's peak, so a fresh, small process is the parent.
    launch = [sys.executable, "-S", __file__, *command]
    done = subprocess.run(launch, env=environment(home), capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, cpu_seconds, peak_mib = map(float, done.stderr.split()[-3:])
    return Cost(seconds, cpu_seconds, peak_mib, done.stdout)


def main() -> int:
    """Runs the command in the arguments, and prints its cost as the last line of standard error."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    seconds = time.perf_counter() - start
    print(f"\n{seconds} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}", file=sys.stderr)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
