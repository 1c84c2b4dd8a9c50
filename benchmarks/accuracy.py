"""How often each GO encoding is right, and how well the confidences hold.

python benchmarks/accuracy.py [encodings shuffled confidence]
"""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from timing import DATA, print_header, print_row

import pmpsl_meka
from pmpsl_meka.formats.tsv import write_tsv

SETS = (("gram_negative", 2014), ("eukaryotic", 2014), ("human", 2014), ("human", 2022))
FEATURES = ("linear", "ratio", "paper")
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def files(name, year):
    return DATA / f"go/benchmarks/{name}_locations.tsv", DATA / f"go/annotations/{name}_go_{year}.tsv"


def evaluate(data, go, features):
    with tempfile.TemporaryDirectory() as folder:
        return pmpsl_meka.evaluate(data, go=go, features=features, engine="fast", verify=0, out=folder).runs[
            0
        ]


def encodings():
    print_header(
        "Set", "GO of", *FEATURES, "Logistic regression", "linear, no components", "ratio, no components"
    )
    for name, year in SETS:
        linear, ratio, paper = (evaluate(*files(name, year), features) for features in FEATURES)
        found = [run.metrics for run in (linear, ratio, paper)]
        found += linear.baselines["logistic regression"], linear.without_component, ratio.without_component
        print_row(name, year, *(100 * metrics.absolute_true for metrics in found))


def shuffled():
    data, go = files("human", 2014)
    proteins = pmpsl_meka.read_proteins(data).proteins
    labels = np.random.default_rng(0).permutation([";".join(p.locations) for p in proteins]).tolist()
    print_header("Always the commonest set", *FEATURES)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shuffled.tsv")
        write_tsv(path, ("accession", "locations"), zip((p.accession for p in proteins), labels, strict=True))
        scores = (100 * evaluate(path, go, features).metrics.absolute_true for features in FEATURES)
        print_row(100 * max(map(labels.count, set(labels))) / len(labels), *scores)


def confidence():
    """Every pair of a held-out human protein and a location, by the confidence that ``predict`` gives it."""
    from pmpsl_meka.features.terms import TermTable

    proteins, Y, _ = pmpsl_meka.load_proteins(*files("human", 2014))
    table, fold = TermTable.of(proteins), np.random.default_rng(0).permutation(len(Y)) % 10
    views = table, table.without_component()
    chances = np.empty((len(views), *Y.shape))
    for number in range(10):
        encoder = pmpsl_meka.LinearEncoder().fit(table[fold != number], Y[fold != number])
        chances[:, fold == number] = [encoder.probabilities(view[fold == number]) for view in views]
    print_header("Confidence", "Mean", "Share right", "No components: mean", "Share right")
    for low, high in pairwise(BANDS):
        bands = [(view, (low <= view) & (view < high)) for view in chances]
        figures = (float(values[band].mean()) for view, band in bands for values in (view, Y))
        print_row(f"{low} to {min(high, 1)}", *figures)


if __name__ == "__main__":
    for part in (encodings, shuffled, confidence):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
