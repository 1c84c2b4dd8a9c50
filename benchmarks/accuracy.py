"""How often each GO encoding is right, and how well the confidences hold.

python benchmarks/accuracy.py [encodings shuffled held_out trees]
"""

import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sklearn.metrics import f1_score
from timing import DATA, print_header, print_row

import pmpsl_meka
from pmpsl_meka import Encoded, FastRAkEL, LinearEncoder
from pmpsl_meka.core.ontology import shipped_ontology

SETS = (("gram_negative", 2014), ("eukaryotic", 2014), ("human", 2014), ("human", 2022))
FEATURES = ("linear", "ratio", "paper")
BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)
RAKEL = FastRAkEL(vote="majority")
FIFTHS = (0, 0.2, 0.4, 0.6, 0.8, 1.01)


def files(name, year):
    return DATA / f"go/benchmarks/{name}_locations.tsv", DATA / f"go/annotations/{name}_go_{year}.tsv"


def evaluate(data, go, **options):
    return pmpsl_meka.evaluate(data, go=go, engine="fast", verify=0, **options).runs


def encodings():
    print_header("Set", "GO of", *FEATURES, "Baselines", "linear, no components", "ratio, no components")
    for name, year in SETS:
        linear, ratio, paper = (evaluate(*files(name, year), features=each)[0] for each in FEATURES)
        found = [run.metrics for run in (linear, ratio, paper)]
        found += linear.without_component, ratio.without_component
        shares = [100 * metrics.absolute_true for metrics in found]
        baselines = ", ".join(
            f"{key} {100 * each.absolute_true:.2f}" for key, each in linear.baselines.items()
        )
        print_row(name, year, *shares[:3], baselines, *shares[3:])


def shuffled():
    data, go = files("human", 2014)
    proteins = pmpsl_meka.read_proteins(data).proteins
    order = np.random.default_rng(0).permutation(len(proteins))
    labels = [proteins[row].locations for row in order]
    mixed = [replace(protein, locations=label) for protein, label in zip(proteins, labels, strict=True)]
    print_header("Always the commonest set", *FEATURES)
    scores = (100 * evaluate(mixed, go, features=each)[0].metrics.absolute_true for each in FEATURES)
    print_row(100 * max(map(labels.count, set(labels))) / len(labels), *scores)


def with_ancestors(protein):
    """Its terms and all above them, as eggNOG-mapper writes them."""
    ontology, terms = shipped_ontology(), {annotation.term for annotation in protein.annotations}
    current = {new for term in terms for new in ontology.current(term)}
    return terms.union(current, *(ontology.ancestors(term, part_of=True) for term in current))


def folds(rows):
    fold = np.random.default_rng(0).permutation(rows) % 10
    return [fold == number for number in range(10)]


def cross_validate(training, queries, Y):
    """The calls, confidences and certainties of ten folds, for each form of the held-out proteins."""
    found = [(np.empty(Y.shape, bool), np.empty(Y.shape), np.empty(len(Y))) for _ in queries]
    for held in folds(len(Y)):
        model = Encoded(LinearEncoder(), RAKEL).fit(training[~held], Y[~held])
        for query, (called, confidence, certainty) in zip(queries, found, strict=True):
            rows = query[held]
            called[held], confidence[held] = model.predict(rows), model.predict_proba(rows)
            certainty[held] = model.encoder_.certainty(rows, called[held])
    return found


def print_bands(title, edges, pairs):
    print_header(title, "Mean", "Share right", "Count", "No components: mean", "Share right", "Count")
    for low, high in pairwise(edges):
        cells = []
        for chances, right in pairs:
            band = (low <= chances) & (chances < high)
            cells += float(chances[band].mean()), float(right[band].mean()), band.sum()
        print_row(f"{low} to {min(high, 1)}", *cells)


def held_out():
    """Human proteins in other forms than the training proteins', and the confidences that they get."""
    prepare, results = LinearEncoder().prepare, {}
    print_header("GO of", "Trained on lists", "As given", "With ancestors", "Certainty", "With ancestors")
    for year in (2022, 2014):
        proteins, Y, _ = pmpsl_meka.load_proteins(*files("human", year))
        given, spelled = prepare(proteins), prepare(map(with_ancestors, proteins))
        for form, training in (("with ancestors", spelled), ("as given", given)):
            results = cross_validate(training, [given, spelled, given.without_component()], Y)
            shares = (100 * (called == Y).all(axis=1).mean() for called, _, _ in results[:2])
            print_row(year, form, *shares, *(certainty.mean() for _, _, certainty in results[:2]))
    print_bands("Confidence", BANDS, [(confidence, Y) for _, confidence, _ in results[::2]])
    calls = [(sure[c.any(axis=1)], (c == Y).all(axis=1)[c.any(axis=1)]) for c, _, sure in results[::2]]
    print_bands("Certainty", FIFTHS, calls)


def trees():
    """What more trees, and repeating the proteins of rare locations, do."""
    print_header("Set", "Trees", "Balance", "Absolute true", "Macro F1")
    for name in ("gram_negative", "human"):
        proteins, Y, _ = pmpsl_meka.load_proteins(*files(name, 2014))
        rows = LinearEncoder().prepare(proteins)
        for balance, counts in ((False, (10, 50, 100, 200)), (True, (100,))):
            model, called = Encoded(LinearEncoder(), RAKEL, balance), np.empty((len(counts), *Y.shape), bool)
            for held in folds(len(Y)):
                # One encoding serves every number of trees.
                encoder, X, labels = model.encode(rows[~held], Y[~held])
                for found, count in zip(called, counts, strict=True):
                    model.take(encoder, replace(RAKEL, trees=count).fit(X, labels))
                    found[held] = model.predict(rows[held])
            for found, count in zip(called, counts, strict=True):
                right, macro = (found == Y).all(axis=1).mean(), f1_score(Y, found, average="macro")
                print_row(name, count, balance, 100 * right, 100 * macro)


if __name__ == "__main__":
    for part in (encodings, shuffled, held_out, trees):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
