"""Six methods on three files, ten folds each: one `pmpsl evaluate` against Meka's commands one after another.

    python benchmarks/meka_experiments.py

Every figure that Meka prints must be ours too, or the script fails.
"""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from itertools import product

from timing import DATA, PMPSL, print_header, print_row, time_process

from pmpsl_meka.core.parallel import cores
from pmpsl_meka.java.runtime import java_command
from pmpsl_meka.java.words import full_name

FILES = [
    DATA / "arff/Music.arff",
    DATA / "paper/Dataset/Gram-negative bacterial/Gram-negative bacterial.arff",
    DATA / "paper/Dataset/Human/Human.arff",
]
METHODS = ["BR", "CC", "LC", "PS", "RT", "RAkEL"]


def timed(command: Sequence[object]) -> tuple[float, float, str]:
    """Wall seconds, processor seconds and the output."""
    before = os.times()
    usage = time_process(command)
    after = os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    return usage.seconds, processor, usage.output


def main(files: Sequence[object]) -> None:
    commands = [
        java_command([full_name(method), "-t", path, "-x", 10, "-verbosity", 2])
        for path, method in product(files, METHODS)
    ]
    walls, processors, outputs = zip(*map(timed, commands), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        methods = [word for method in METHODS for word in ("--meka", method)]
        wall, processor, output = timed([*PMPSL, "evaluate", *files, *methods, "--out", folder, "--json"])
    for run, printed in zip(json.loads(output)["runs"], outputs, strict=True):
        for line in printed.splitlines():
            ours = run["meka_metrics"].get(line[:31].strip())
            if ours is not None and abs(ours - float(line[31:])) > 0.00051:
                raise SystemExit(f"{run['name']}: Meka has {line}, and we have {ours}")
    print_header(f"On {cores()} cores", "Seconds", "Processor seconds")
    print_row(f"{len(commands)} java commands", sum(walls), sum(processors))
    print_row("pmpsl evaluate", wall, processor)
    print_row("Ratio", sum(walls) / wall, sum(processors) / processor)


if __name__ == "__main__":
    main(sys.argv[1:] or FILES)
