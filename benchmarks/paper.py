"""All 60 of the paper's jackknives by the fast engine, each beside its published metrics.

    python benchmarks/paper.py [gneg human animal euk]

Each set is one process, with its start-up and reports. Rows are compared where the authors' file is at hand.
"""

import json
import math
import sys
import tempfile

from timing import PMPSL, print_header, print_row, time_process

from pmpsl_meka.paper.benchmarks import BENCHMARKS


def is_as_published(run):
    """The published metrics have six decimals."""
    return all(math.isclose(run["metrics"][key], x, abs_tol=1e-6) for key, x in run["published"].items())


def main(names):
    print_header(
        "Set", "Runs", "With the published metrics", "k compared by row", "Of those, equal", "Best k",
        "Minutes", "Processor minutes", "MB",
    )  # fmt: skip
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            options = ["-k", "all", "--engine", "fast", "--verify", 0, "--out", folder, "--json"]
            usage = time_process([*PMPSL, "reproduce", name, *options])
        study = json.loads(usage.output)
        runs = study["runs"]
        compared = [run for run in runs if run.get("identical_rows") is not None]
        print_row(
            name, len(runs), sum(map(is_as_published, runs)), ", ".join(str(run["k"]) for run in compared),
            sum(run["identical_rows"] == run["rows"] for run in compared), study["best_k"][name],
            usage.seconds / 60, usage.processor_seconds / 60, round(usage.megabytes),
        )  # fmt: skip
        for run in runs:
            if not is_as_published(run):
                print(f"{run['name']} has {run['metrics']}, not {run['published']}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:] or BENCHMARKS)
