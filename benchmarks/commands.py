"""Every command as a process and as its Python function, and single steps, beside their rivals.

    python benchmarks/commands.py [small large steps]

The small input is 600 proteins of the human benchmark with GO terms of 2022, on which nothing was tuned. The
large one is ten times that benchmark: 31,060 proteins, each keeping four in five of a real protein's terms.
DATA.arff is the same proteins, encoded. Sequences, the paper's rows and `text`'s proteins grow tenfold too.

To be quick, the large runs have 2 folds and forests of 5 trees, on both sides, and Meka's forests always
have 2 folds. The time that `java` takes for one of the paper's rows is multiplied by their number.
"Plain" is plain.py. `fetch` waits on its servers, `gui` on its user and `--using sequence`
on the language model, so they are not timed; sequence_speed.py and text.py have the rivals in those fields.
"""

import itertools
import os
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import DATA, PMPSL, print_header, print_row, time_call, time_process

import pmpsl_meka
from pmpsl_meka.core.options import flag
from pmpsl_meka.evaluation.cases import score_columns
from pmpsl_meka.formats.proteins import read_proteins
from pmpsl_meka.formats.tsv import write_tsv
from pmpsl_meka.java.runtime import java_command
from pmpsl_meka.paper.benchmarks import BENCHMARKS

GO, CORPUS = DATA / "go", DATA / "text/corpus"
#: Proteins, folds, trees, and how many times the fewest abstracts, sequences and rows.
SIZES = {"small": (600, 10, 100, 1), "large": (31_060, 2, 5, 10)}
PLAIN = [sys.executable, Path(__file__).resolve().with_name("plain.py")]
CHAINS = ["meka.classifiers.multilabel.CC", "-W", "weka.classifiers.trees.J48"]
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


def write_inputs(size, count, scale):
    """Write each kind of input, and return the number of locations."""
    write_proteins(size, count)
    X, Y, names = pmpsl_meka.load_proteins(f"{size}.tsv", f"{size}-go.tsv")
    features = score_columns(pmpsl_meka.LinearEncoder().fit_transform(X, Y), names)
    pmpsl_meka.write_arff(f"{size}.arff", pmpsl_meka.Dataset(size, features, Y.astype(bool), tuple(names)))
    header, *cited = (CORPUS / "proteins.tsv").read_text().splitlines(keepends=True)
    Path(f"{size}-cited.tsv").write_text("".join([header, *cited[:: 10 // scale]]))
    sequenced = read_proteins(DATA / "peers/deeplocpro_gram_negative.tsv.gz").proteins[: 3 * scale]
    Path(f"{size}.faa").write_text("".join(f">{p.accession}\n{p.sequence}\n" for p in sequenced))
    return len(names)


def row(caption, command, *arguments, rival=None, writes=True, **options):
    """Time the process and the function in this warm one. ``rival`` is a name, and what gives its seconds."""

    def chosen():
        if command == "predict":  # no sequence may be known from an earlier call
            os.environ["PMPSL_CACHE"] = next(fresh)
        return options | ({"out": next(fresh)} if writes else {})

    with patch.dict(os.environ):
        words = [word for name, value in chosen().items() for word in (flag(name), value)]
        process = time_process([*PMPSL, command, *words, *arguments])
        call = time_call(partial(getattr(pmpsl_meka, command), *arguments, **chosen()))
    beside = (rival[0], theirs := rival[1](), theirs / process.seconds) if rival else ("", "", "")
    print_row(caption, process.seconds, round(process.megabytes), call, *beside)


def java(*commands, times=1):
    return "`java`", cache(lambda: times * sum(time_process(words).seconds for words in commands))


def plain(*words):
    return "Plain", cache(lambda: time_process([*PLAIN, *words]).seconds)


def meka_line(words, *flags):
    return java_command([words[0], *flags, *words[1:]])


def commands(size):
    count, cv, trees, scale = SIZES[size]
    labels = write_inputs(size, count, scale)
    data, go, arff, model, run = (f"{size}{end}" for end in (".tsv", "-go.tsv", ".arff", ".model", "-run"))
    fast, gneg, rows = {"engine": "fast", "verify": 0}, BENCHMARKS["gneg"], 20 * scale
    # These also warm this process, and fill the cache of compiled code.
    pmpsl_meka.train(data, go=go, trees=trees, **fast, out=model)
    pmpsl_meka.evaluate(arff, cv=2, trees=1, **fast, out=run)
    pmpsl_meka.reproduce("gneg", rows="1-2", **fast, out=next(fresh))
    folds = [job.words for job in pmpsl_meka.export(arff, cv=2, trees=trees, out=next(fresh)).jobs]
    printed = time_process(meka_line(["meka.classifiers.multilabel.LC"], "-t", arff, "-verbosity", 5))
    Path(f"{size}.txt").write_text(printed.output)

    forests, papers = pmpsl_meka.MekaRAkEL(trees=trees), pmpsl_meka.MekaRAkEL(k=gneg.k)
    saving = meka_line(forests.meka_words(labels), "-t", arff, "-no-eval", "-d", next(fresh))
    one_row = meka_line(
        papers.meka_words(8), "-t", gneg.arff_path(), "-split-number", gneg.rows - 1, "-threshold", 0.5
    )
    chains, proteins = java(meka_line(CHAINS, "-t", arff, "-x", cv)), {"go": go, "trees": trees}

    def same(job, folds=cv):
        return plain(job, data, go, f"{size}-{job}", folds, trees)

    training = same("train")

    heads = "Process, s", "MB", "Python, s", "Rival", "Its process, s", "Times faster"
    print_header(f"Command, {count:,} proteins, {cv} folds, {trees} trees", *heads)
    row("`evaluate --cv 2`", "evaluate", data, **proteins, cv=2, rival=same("evaluate", 2))
    row("`evaluate DATA.arff --cv 2`", "evaluate", arff, trees=trees, cv=2, rival=java(*folds))
    row(
        "`evaluate --engine fast --verify 0`",
        "evaluate",
        data,
        **proteins,
        **fast,
        cv=cv,
        rival=same("evaluate"),
    )
    row("`evaluate DATA.arff --meka CC`", "evaluate", arff, meka=" ".join(CHAINS), cv=cv, rival=chains)
    row("`meka CC`", "meka", CHAINS[0], "-t", arff, "-x", cv, *CHAINS[1:], rival=chains)
    row("`export`", "export", data, **proteins, cv=cv, rival=same("export"))
    row("`train`", "train", data, **proteins, rival=training)
    row("`train DATA.arff`", "train", arff, trees=trees, rival=java(saving))
    row("`train --engine fast --verify 0`", "train", data, **proteins, **fast, rival=training)
    row("`predict`", "predict", model, go, rival=plain("predict", f"{size}-train", go, next(fresh)))
    row("`predict --report`", "predict", model, go, report=f"{size}.html")
    row("`predict animal`, GO terms", "predict", "animal", go)
    row(f"`predict gram-negative`, {3 * scale} sequences", "predict", "gram-negative", f"{size}.faa")
    caption = f"`reproduce gneg --engine fast --verify 0 --rows 1-{rows}`"
    row(caption, "reproduce", "gneg", rows=f"1-{rows}", **fast, rival=java(one_row, times=rows))
    texts = {
        "abstracts": CORPUS / "abstracts.jsonl.gz",
        "ontology": GO / "ontology/go-basic_2021-12-15.obo.xz",
    }
    row(f"`text`, {10 * scale}% of the corpus's proteins", "text", f"{size}-cited.tsv", **texts, cv=cv)
    row("`score`, of Meka's output", "score", f"{size}.txt", writes=False)
    row("`compare`, of run folders", "compare", run, run, writes=False)
    if size == "small":
        row("`demo`", "demo")
        row("`doctor`", "doctor", writes=False)
        usage = time_process([*PMPSL, "--help"])
        print_row("`--help`", usage.seconds, round(usage.megabytes), *[""] * 4)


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
    table, regression = euk.load(), OneVsRestClassifier(LogisticRegression())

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
        "Reading euk's ARFF": (
            lambda: pmpsl_meka.read_arff(euk.arff_path()),
            "liac-arff",
            lambda: arff.loads(euk.arff_path().read_text()),
        ),
    }
    print_header("Step, in a warm process", "Ours, s", "Beside", "Its s", "Times faster")
    for name, (ours, other_name, other) in pairs.items():
        mine, theirs = time_call(ours, 3), time_call(other, 2)
        print_row(name, mine, other_name, theirs, theirs / mine)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in sys.argv[1:] or (*SIZES, "steps"):
            if part in SIZES:
                commands(part)
            else:
                steps()
