"""One large fit in Meka on one core and on all, and its memory when Java takes the machine for a large one.

    python benchmarks/bridge.py

This is the default `train` on the 31,060 proteins of commands.py, as a whole process.
"""

import os
import tempfile
from pathlib import Path

from commands import write_proteins
from timing import PMPSL, print_header, print_row, time_process

from pmpsl_meka.core.parallel import cores

LARGE_MACHINE = ["env", "JAVA_TOOL_OPTIONS=-XX:MaxRAM=512g"]


def main():
    write_proteins("small", 600)
    write_proteins("large", 31_060)

    def train(name, jobs, *launcher):
        data = f"{name}.tsv", "--go", f"{name}-go.tsv"
        usage = time_process([*launcher, *PMPSL, "train", *data, "--jobs", jobs, "--out", "trained.model"])
        Path("trained.model").unlink()
        return usage

    train("small", cores())  # fills the cache of compiled code
    print_header("Cores", "Machine", "s", "MB", "Times one core")
    one = train("large", 1)
    print_row(1, "This", one.seconds, round(one.megabytes), "")
    for machine, launcher in {"This": [], "512 GB": LARGE_MACHINE}.items():
        usage = train("large", cores(), *launcher)
        print_row(cores(), machine, usage.seconds, round(usage.megabytes), one.seconds / usage.seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
