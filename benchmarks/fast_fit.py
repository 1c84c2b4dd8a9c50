"""A fit and a 10-fold cross-validation of the fast engine, beside Meka and scikit-learn's forests.

    python benchmarks/fast_fit.py [gneg human animal euk yeast growth sparse locations]

All three run warm in this process, on all cores: Meka through the bridge. To save minutes, Meka and
scikit-learn run only one fold for each core, and that time is scaled to ten folds.
"""

import sys
import time
import tracemalloc
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from timing import DATA, print_header, print_row, time_call

from pmpsl_meka.core.parallel import cores, parallel_map
from pmpsl_meka.formats.arff import read_arff
from pmpsl_meka.models.fast import FastRAkEL
from pmpsl_meka.models.java_rules import features_per_node
from pmpsl_meka.models.meka import MekaRAkEL
from pmpsl_meka.models.rakel import RAkELBase
from pmpsl_meka.paper.benchmarks import BENCHMARKS

#: Each file's number of labels.
SPARSE_SETS = {
    "go/mulan/VirusGO-train": 6,
    "go/mulan/GpositiveGO-train": 4,
    "go/mulan/GnegativeGO-train": 8,
    "go/mulan/PlantGO-train": 12,
    "go/mulan/HumanGO-train": 14,
    "meka/mulan/medical": 45,
}


@dataclass(eq=False)
class ScikitRAkEL(RAkELBase):
    """The same distinct subsets, with scikit-learn's forests set as near to Weka's as they go."""

    def _fit(self, features, Y):
        X, self.parts_ = features.values, []
        for subset, repeats in zip(
            *np.unique(self.subsets(Y.shape[1]), axis=0, return_counts=True), strict=True
        ):
            label_sets, classes = np.unique(Y[:, subset], axis=0, return_inverse=True)
            votes = np.zeros((len(label_sets), Y.shape[1]))
            votes[:, subset] = repeats * label_sets
            forest = RandomForestClassifier(
                self.trees, criterion="entropy", max_features=features_per_node(X.shape[1]), n_jobs=cores()
            )
            self.parts_.append((forest.fit(X, classes), votes))

    def _scores(self, features):
        return sum(votes[forest.predict(features.values)] for forest, votes in self.parts_)


def load(name):
    if name == "yeast":
        data, k = read_arff(DATA / "arff" / "Yeast.arff.gz"), 8
    else:
        data, k = BENCHMARKS[name].load(), BENCHMARKS[name].k
    return data.features.values, data.labels, k


def fold_votes(model, X, Y, count):
    """The votes in the first ``count`` of ten folds."""
    rows = np.arange(len(Y))

    def run(test):
        train = np.delete(rows, test)
        return clone(model).fit(X[train], Y[train]).decision_function(X[test])

    return parallel_map(run, np.array_split(rows, 10)[:count])


def time_folds(model, X, Y, count):
    """The time of ten folds, from running ``count`` of them."""
    return time_call(partial(fold_votes, model, X, Y, count)) * 10 / count


def time_and_peak(call):
    tracemalloc.start()
    figures = time_call(call), tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return figures


def compare(names):
    print_header(
        "Set", "Task", "Fast (s)", "Meka (s)", "scikit-learn (s)", "Times Meka", "Times scikit-learn"
    )
    for name in names:
        X, Y, k = load(name)
        fast, *others = models = [kind(k=k, m=10) for kind in (FastRAkEL, MekaRAkEL, ScikitRAkEL)]
        for model in models:
            clone(model).set_params(trees=5).fit(X, Y).predict(X[:10])
        fits = [time_call(partial(clone(model).fit, X, Y), 3 if model is fast else 1) for model in models]
        folds = [time_folds(fast, X, Y, 10), *(time_folds(model, X, Y, min(cores(), 10)) for model in others)]
        for task, (ours, meka, scikit) in (("fit", fits), ("10-fold", folds)):
            print_row(name, task, ours, meka, scikit, meka / ours, scikit / ours)


def growth():
    """Copies of euk's rows, each moved by its own noise so that the trees grow with the table."""
    X, Y, k = load("euk")
    rng, model = np.random.default_rng(0), FastRAkEL(k=k, m=10)
    clone(model).set_params(trees=1).fit(X, Y)
    print_header("Features", "Rows", "Fit (s)", "Peak (MB)", "Time growth", "Memory growth", "n log n")
    for kind, decimals in (("two decimals", 2), ("continuous", 15)):
        figures = []
        for copies in (1, 10):
            rows = np.tile(X, (copies, 1))
            rows = np.round(rows + rng.normal(0, 0.02, rows.shape), decimals)
            seconds, megabytes = time_and_peak(partial(model.fit, rows, np.tile(Y, (copies, 1))))
            figures.append(np.array([seconds, megabytes, len(rows) * np.log(len(rows))]))
            print_row(kind, f"{len(rows):,}", seconds, megabytes, *figures[-1] / figures[0])


def sparse():
    """Ten whole folds on both sides. To spare Meka hours, the ensemble is one forest of 10 trees."""
    print_header("Set", "Rows", "Features", "Fast (s)", "Meka (s)", "Times Meka")
    for name, labels in SPARSE_SETS.items():
        data = read_arff(DATA / f"{name}.arff.gz", -labels)
        seconds, votes = [], []
        for kind in (FastRAkEL, MekaRAkEL):
            model = kind(k=min(labels, 8), m=1, trees=10)
            clone(model).set_params(trees=1).fit(data.features, data.labels).predict(data.features[:1])
            start = time.perf_counter()
            votes.append(np.concatenate(fold_votes(model, data.features, data.labels, 10)))
            seconds.append(time.perf_counter() - start)
        np.testing.assert_array_equal(*votes)
        print_row(Path(name).name, *data.features.shape, *seconds, seconds[1] / seconds[0])


def locations():
    """10,000 rows with a coarse feature for each location, which hints at it."""
    print_header("Locations", "Subsets", "Fit (s)", "For each subset (s)", "Peak (MB)", "Predicting all (s)")
    rng = np.random.default_rng(0)
    FastRAkEL(trees=1).fit(np.eye(9), np.eye(9)).predict(np.eye(9))
    for count in (20, 60, 200):
        Y = np.eye(count, dtype=bool)[rng.integers(count, size=10_000)]
        X, model = np.round(0.5 * Y + rng.exponential(0.05, Y.shape), 2), FastRAkEL()
        (fit, megabytes), subsets = time_and_peak(partial(model.fit, X, Y)), len(model.subsets(count))
        print_row(count, subsets, fit, fit / subsets, round(megabytes), time_call(partial(model.predict, X)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (growth, sparse, locations)}
    asked = sys.argv[1:] or [*BENCHMARKS, "yeast", *parts]
    if sets := [name for name in asked if name not in parts]:
        compare(sets)
    for name in asked:
        if name in parts:
            parts[name]()
