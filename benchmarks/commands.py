"""Every command as a process and as its Python function, and single steps beside their alternatives.

    python benchmarks/commands.py [small large steps]

The small input is 600 proteins of the human benchmark with GO terms of 2022, on which nothing was tuned. The
large one is ten times that benchmark: 31,060 proteins, each keeping four in five of a real protein's terms.
"""

import itertools
import os
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import DATA, PMPSL, print_header, print_row, time_call, time_process

import pmpsl_meka
from pmpsl_meka.core.options import flag
from pmpsl_meka.formats.tsv import write_tsv
from pmpsl_meka.paper.benchmarks import BENCHMARKS

GO = DATA / "go"
SIZES = {"small": 600, "large": 31_060}
fresh = (f"out{number}" for number in itertools.count())


def write_proteins(name, count):
    real = pmpsl_meka.load_proteins(
        GO / "benchmarks/human_locations.tsv", GO / "annotations/human_go_2022.tsv"
    )[0]
    random = np.random.default_rng(count)
    drawn = {
        f"{name}{i}": real[row % len(real)]
        for i, row in enumerate(random.permutation(max(count, len(real)))[:count])
    }
    write_tsv(
        f"{name}.tsv", ("accession", "locations"), ((key, ";".join(p.locations)) for key, p in drawn.items())
    )
    terms = (
        (key, *a)
        for key, p in drawn.items()
        for a in p.annotations
        if count < len(real) or random.random() < 0.8
    )
    write_tsv(f"{name}-go.tsv", ("accession", "go_id", "aspect", "evidence"), terms)


def both_ways(command, *arguments, writes=True, **options):
    """Seconds as a process, its peak MB, and seconds as a function in this warm process."""

    def chosen():
        return options | ({"out": next(fresh)} if writes else {})

    words = [word for name, value in chosen().items() for word in (flag(name), value)]
    process = time_process([*PMPSL, command, *arguments, *words])
    call = time_call(partial(getattr(pmpsl_meka, command), *arguments, **chosen()))
    return process.seconds, round(process.megabytes), call


def cases(size):
    data, go = f"{size}.tsv", f"{size}-go.tsv"
    fast = {"go": go, "engine": "fast", "verify": 0}
    pmpsl_meka.train(data, **fast, out=f"{size}.model")
    pmpsl_meka.evaluate(data, **fast, cv=2, out=f"{size}-run")
    (job,) = pmpsl_meka.export(data, go=go, features="paper", cv=2, trees=1, out=f"{size}-arff").jobs
    Path(f"{size}.txt").write_text(time_process(shlex.split(job.command)).output)
    return {
        "evaluate --cv 2": partial(both_ways, "evaluate", data, go=go, cv=2),
        "evaluate --engine fast --verify 0": partial(both_ways, "evaluate", data, **fast),
        "export": partial(both_ways, "export", data, go=go),
        "train": partial(both_ways, "train", data, go=go),
        "train --engine fast --verify 0": partial(both_ways, "train", data, **fast),
        "predict": partial(both_ways, "predict", f"{size}.model", go),
        "score (Meka's output)": partial(both_ways, "score", f"{size}.txt", writes=False),
        "compare (run folders)": partial(both_ways, "compare", f"{size}-run", f"{size}-run", writes=False),
    }


def commands(size):
    write_proteins(size, SIZES[size])
    runs = cases(size)  # this also warms the process
    print_header(f"Command, {SIZES[size]:,} proteins", "Process, s", "MB", "Python, s")
    for name, run in runs.items():
        print_row(f"`{name}`", *run())
    if size == "small":
        help_usage = time_process([*PMPSL, "--help"])
        print_row("`demo`", *both_ways("demo"))
        print_row("`doctor`", *both_ways("doctor", writes=False))
        print_row("`--help`", help_usage.seconds, round(help_usage.megabytes), "")


def steps():
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.model_selection import cross_val_predict
    from sklearn.multiclass import OneVsRestClassifier

    import arff
    from pmpsl_meka.features.terms import TermTable

    X, Y, _ = pmpsl_meka.load_proteins(
        GO / "benchmarks/eukaryotic_locations.tsv", GO / "annotations/eukaryotic_go_2014.tsv"
    )
    euk = BENCHMARKS["euk"]
    table, regression = euk.load(), OneVsRestClassifier(LogisticRegression(solver="liblinear"))

    def plain_kernel():
        weights = rbf_kernel(table.features.values, gamma=1 / (2 * euk.theta**2))
        np.fill_diagonal(weights, 0)
        return weights @ (2.0 * table.labels - 1) >= 0

    def plain_ratios():
        counts = {}
        for protein, labels in zip(X, Y, strict=True):
            for term, *_ in protein.annotations:
                counts[term] = counts.get(term, 0) + np.append(labels, 1)
        return [
            np.max([counts[t][:-1] / counts[t][-1] for t, *_ in p.annotations], axis=0)
            for p in X
            if p.annotations
        ]

    pairs = {
        "Default encoding of euk": (
            lambda: pmpsl_meka.LinearEncoder().fit_transform(X, Y),
            "scikit-learn's `cross_val_predict`",
            lambda: cross_val_predict(regression, TermTable.of(X).matrix, Y, method="predict_proba"),
        ),
        "The paper's encoding of euk": (
            lambda: pmpsl_meka.RatioEncoder().fit_transform(X, Y),
            "A loop over a dict",
            plain_ratios,
        ),
        "ML-GKR's jackknife of euk": (
            lambda: pmpsl_meka.MLGKR(euk.theta).leave_one_out(
                table.features, table.labels, np.arange(euk.rows)
            ),
            "scikit-learn's `rbf_kernel`",
            plain_kernel,
        ),
        "Reading euk's ARFF": (euk.load, "liac-arff", lambda: arff.loads(euk.arff_path().read_text())),
    }
    print_header("Step, in a warm process", "Ours, s", "Beside", "Its s", "Times faster")
    for name, (ours, other_name, other) in pairs.items():
        mine, theirs = time_call(ours, 3), time_call(other, 2)
        print_row(name, mine, other_name, theirs, theirs / mine)

    write_proteins("query", 200_000)
    pmpsl_meka.train(
        GO / "benchmarks/eukaryotic_locations.tsv",
        go=GO / "annotations/eukaryotic_go_2014.tsv",
        engine="fast",
        verify=0,
        out="euk.model",
    )
    jackknife = "from pmpsl_meka import MLGKR; "
    jackknife += "from pmpsl_meka.paper.benchmarks import benchmark; import numpy as np; "
    jackknife += "d = benchmark('euk').load(); MLGKR().leave_one_out(d.features, d.labels, np.arange(len(d)))"
    print_header("Whole process", "s", "MB")
    for name, command in {
        "`predict`, 200,000 proteins, a model of euk": [
            *PMPSL,
            "predict",
            "euk.model",
            "query-go.tsv",
            "--out",
            "calls.tsv",
        ],
        "ML-GKR's jackknife of euk": [sys.executable, "-c", jackknife],
    }.items():
        usage = time_process(command)
        print_row(name, usage.seconds, round(usage.megabytes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in sys.argv[1:] or (*SIZES, "steps"):
            if part in SIZES:
                commands(part)
            else:
                steps()
