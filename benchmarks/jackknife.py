"""The paper's jackknives by both engines, beside the paper's own Meka command.

    python benchmarks/jackknife.py [gneg human animal euk]

The fast engine runs whole. Meka's command would take days, so it is stopped after a sample of folds, the
first of which is not counted, as the JVM is still warming up. The bridge runs a sample too, as a whole
process with its start-up and report.
"""

import json
import subprocess
import sys
import tempfile
import time

from timing import PMPSL, print_header, print_row, time_process

from pmpsl_meka import MekaRAkEL
from pmpsl_meka.java.runtime import java_command
from pmpsl_meka.paper.benchmarks import BENCHMARKS

# Folds of Meka's command, and of the bridge.
SAMPLES = {"gneg": (20, 40), "human": (4, 8), "animal": (3, 6), "euk": (3, 4)}


def command_seconds_per_fold(paper_set, folds):
    name, *options = MekaRAkEL(k=paper_set.k).meka_words(len(paper_set.locations))
    words = [
        name,
        "-verbosity",
        5,
        "-t",
        paper_set.arff_path(),
        "-x",
        paper_set.rows,
        "-output-debug-info",
        *options,
    ]
    starts = []
    with subprocess.Popen(
        java_command(words), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as meka:
        for line in meka.stdout:
            if line.startswith(":- Fold"):
                starts.append(time.perf_counter())
            if len(starts) == folds + 2:
                meka.kill()
                break
    return (starts[-1] - starts[1]) / folds


def reproduce(name, *options):
    with tempfile.TemporaryDirectory() as folder:
        usage = time_process([*PMPSL, "reproduce", name, *options, "--out", folder, "--json"])
    return usage, json.loads(usage.output)["runs"][0]


def main(names):
    reproduce("gneg", "--engine", "fast", "--rows", "1-2")  # fills the caches of compiled code
    print_header(
        "Set", "Meka's command, s a fold", "Bridge, times faster", "Bridge, MB",
        "Fast, s", "Fast, times faster", "Fast, MB", "Rows equal to the authors'",
    )  # fmt: skip
    meka_total = fast_total = 0.0
    for name in names:
        paper_set, (command_folds, bridge_folds) = BENCHMARKS[name], SAMPLES[name]
        per_fold = command_seconds_per_fold(paper_set, command_folds)
        bridge, _ = reproduce(name, "--rows", f"1-{bridge_folds}")
        fast, run = reproduce(name, "--engine", "fast", "--verify", 0)
        meka_total, fast_total = meka_total + per_fold * paper_set.rows, fast_total + fast.seconds
        print_row(
            name, per_fold, per_fold * bridge_folds / bridge.seconds, round(bridge.megabytes),
            fast.seconds, round(per_fold * paper_set.rows / fast.seconds), round(fast.megabytes),
            f"{run['identical_rows']:,} of {run['rows']:,}",
        )  # fmt: skip
    print_row(
        "together",
        f"{meka_total / 3600:.1f} hours in all",
        "",
        "",
        fast_total,
        round(meka_total / fast_total),
        "",
        "",
    )


if __name__ == "__main__":
    main(sys.argv[1:] or BENCHMARKS)
