"""Locations from abstracts: accuracy, speed beside plain scikit-learn, growth, and the whole command.

Give any of those sections' names (accuracy, speed, growth, command) to run just them. Plain scikit-learn
needs minutes for all folds, so ``speed`` takes two of them; ``all_folds`` runs only if named and takes ten.
"""

import json
import re
import sys
import tempfile
import time
from functools import cache

import numpy as np
from timing import DATA, PMPSL, print_header, print_row, time_process

from pmpsl_meka.core.parallel import parallel_map
from pmpsl_meka.evaluation.stratify import stratified_assignment
from pmpsl_meka.features.corpus import build_corpus
from pmpsl_meka.features.text import count_treatments
from pmpsl_meka.features.tfidf import WEIGHTINGS, TfIdf
from pmpsl_meka.formats.abstracts import read_abstracts
from pmpsl_meka.formats.obo import read_ontology
from pmpsl_meka.formats.proteins import read_proteins
from pmpsl_meka.models.text import CountsClassifier

PROTEINS = DATA / "text" / "corpus" / "proteins.tsv"
ABSTRACTS = DATA / "text" / "corpus" / "abstracts.jsonl.gz"
ONTOLOGY = DATA / "go" / "ontology" / "go-basic_2021-12-15.obo.xz"
FOLDS = 10


@cache
def corpus():
    return build_corpus(read_proteins(PROTEINS).proteins, read_abstracts(ABSTRACTS))


@cache
def treatments():
    return count_treatments(corpus().texts, read_ontology(ONTOLOGY))


def cross_validate(predict, X, folds=FOLDS):
    """The pooled predictions of the first ``folds`` folds and their seconds, on all cores."""
    Y = corpus().labels
    fold, predicted = stratified_assignment(Y, FOLDS, seed=0), np.empty_like(Y)

    def run(test):
        predicted[test] = predict(X[~test], Y[~test], X[test])

    start = time.perf_counter()
    parallel_map(run, [fold == number for number in range(folds)])
    return predicted[fold < folds], time.perf_counter() - start


def ours(weighting):
    return lambda X, Y, queries: CountsClassifier(weighting).fit(X, Y).predict(queries)


def plain(X, Y, queries):
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    return make_pipeline(TfIdf(), OneVsRestClassifier(SVC(kernel="linear"))).fit(X, Y).predict(queries)


def accuracy():
    from sklearn.metrics import f1_score, precision_recall_fscore_support

    Y = corpus().labels
    print_header("Weighting", "Treatment", "Precision", "Recall", "Micro F", "Macro F")
    for weighting in WEIGHTINGS:
        for name, counts in treatments().items():
            predicted, _ = cross_validate(ours(weighting), counts.matrix)
            micro = precision_recall_fscore_support(Y, predicted, average="micro")[:3]
            macro = f1_score(Y, predicted, average="macro")
            print_row(f"`{weighting}`", f"`{name}`", *(f"{figure:.3f}" for figure in (*micro, macro)))


def speed(folds=2):
    """The plain pipeline gets the same features, folds and cores."""
    import sklearn.svm  # noqa: F401 (so that neither side is timed with the import)

    print_header(
        f"{folds} of {FOLDS} folds", "Ours, s", "SVC(kernel='linear'), s", "Times faster", "Equal rows"
    )
    for name, counts in treatments().items():
        predicted, seconds = cross_validate(ours("paper"), counts.matrix, folds)
        expected, plain_seconds = cross_validate(plain, counts.matrix, folds)
        equal = f"{(predicted == expected).all(axis=1).sum():,} of {len(expected):,}"
        print_row(name, seconds, plain_seconds, plain_seconds / seconds, equal)


def extract(copies):
    """Print the seconds that features take. Each copy has gene names of its own, so the vocabulary grows."""
    gene = re.compile(r"\b[A-Z]\w*[A-Z0-9]\b")
    texts = [gene.sub(rf"\g<0>{'x' * copy}", text) for copy in range(copies) for text in corpus().texts]
    ontology = read_ontology(ONTOLOGY)
    start = time.perf_counter()
    weights = [TfIdf().fit_transform(counts.matrix) for counts in count_treatments(texts, ontology).values()]
    print(json.dumps([time.perf_counter() - start, weights[-1].shape[1]]))


def growth():
    abstracts = sum(len(protein.pmids) for protein in corpus().proteins)
    print_header("Abstracts", "Features", "Three treatments, s", "ms for each abstract", "Process, MB")
    for copies in (1, 3, 10):
        usage = time_process([sys.executable, __file__, "--extract", copies])
        seconds, features = json.loads(usage.output)
        size = abstracts * copies
        print_row(f"{size:,}", f"{features:,}", seconds, 1000 * seconds / size, usage.megabytes)


def command():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--abstracts", ABSTRACTS, "--ontology", ONTOLOGY, "--out", f"{folder}/run", "--json"]
        usage = time_process([*PMPSL, "text", PROTEINS, *options])
    runs = json.loads(usage.output)["runs"]
    print_header("Whole process", "s", "MB", *(f"F, {run['name']}" for run in runs))
    print_row("pmpsl text", usage.seconds, usage.megabytes, *(f"{run['metrics']['f']:.3f}" for run in runs))


if __name__ == "__main__":
    sections = {section.__name__: section for section in (command, growth, accuracy, speed)}
    if sys.argv[1:2] == ["--extract"]:
        extract(int(sys.argv[2]))
    elif sys.argv[1:] == ["all_folds"]:
        speed(FOLDS)
    else:
        for name in sys.argv[1:] or sections:
            sections[name]()
