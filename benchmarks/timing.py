"""What every benchmark shares: where the data is, timing a call or a process, and printing a table."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PMPSL = [sys.executable, "-m", "pmpsl_meka"]
# A child's peak memory starts from its parent's, so a small process stands between the two.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""

os.environ.setdefault("PMPSL_DATA", str(DATA / "paper"))


class Usage(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def time_call(call: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of ``repeats`` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def time_process(command: Sequence[object]) -> Usage:
    """Wall and processor time, peak memory and standard output of a whole process, which must succeed."""
    finished = subprocess.run(
        [sys.executable, "-Sc", _LAUNCHER, *map(str, command)], capture_output=True, text=True
    )
    if finished.returncode:
        raise SystemExit(f"{command} failed:\n{finished.stderr}")
    seconds, processor_seconds, kilobytes = map(float, finished.stderr.split()[-3:])
    return Usage(seconds, processor_seconds, kilobytes / 1024, finished.stdout)


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(f"{c:,.2f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
