"""What every benchmark shares: where the data is, timing a call or a process, and printing a table."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PMPSL = [sys.executable, "-m", "pmpsl_meka"]

os.environ.setdefault("PMPSL_DATA", str(DATA / "paper"))


class Usage(NamedTuple):
    seconds: float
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
    """Wall time, peak memory and standard output of a whole process, which must succeed."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{errors.read()}")
        return Usage(seconds, usage.ru_maxrss / 1024, output.read())


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(f"{c:,.2f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
