"""How often predictions from sequence are right, beside DeepLoc's, and how well their confidence holds.

python benchmarks/sequence.py [partitions shipped yeast ecoli]

The first run embeds 36,000 sequences, which takes 90 minutes of one core. Every figure is of the whole
model, RAkEL included.
"""

import csv
import gzip
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, jaccard_score
from timing import DATA, print_header, print_row

from pmpsl_meka import FastRAkEL, LinearEncoder
from pmpsl_meka.features.combined import Combined
from pmpsl_meka.features.evidence import Context
from pmpsl_meka.features.homology import relatives
from pmpsl_meka.features.sequence import SequenceEncoder
from pmpsl_meka.models.encoded import Encoded
from pmpsl_meka.models.ready import load_ready

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import ready_models as recipe

FIGURES = "Exactly right", "Jaccard", "Micro F1", "Macro F1"
HPA = "Cytoplasm", "Endoplasmic reticulum", "Golgi apparatus", "Mitochondrion", "Nucleus", "Plasma membrane"


def peer(name):
    return [protein for _, protein in recipe.read_table(DATA / f"peers/{name}.tsv.gz")]


def marks(location_sets, locations):
    return np.array([[name in own for name in locations] for own in location_sets])


def figures(true, called):
    jaccard = jaccard_score(true, called, average="samples", zero_division=1)
    f1 = [f1_score(true, called, average=average, zero_division=0) for average in ("micro", "macro")]
    return [f"{figure:.3f}" for figure in ((true == called).all(axis=1).mean(), jaccard, *f1)]


def print_calibration(results):
    print_header("Stated / right (calls)", *(f"{n / 5:.1f} to {(n + 1) / 5:.1f}" for n in range(5)))
    for name, (stated, right) in results.items():
        bands = [np.minimum(stated * 5, 4).astype(int) == n for n in range(5)]
        cells = (
            f"{stated[b].mean():.2f} / {right[b].mean():.2f} ({b.sum():,})" if b.any() else "" for b in bands
        )
        print_row(name, *cells)


def partitions():
    """DeepLoc 2.0's cross-validation. Component terms, which nearly state the answer, are left out."""
    proteins = [
        replace(protein, annotations=tuple(note for note in protein.annotations if note.aspect != "C"))
        for protein in peer("deeploc2_cv")
    ]
    with gzip.open(DATA / "peers/deeploc2_cv.tsv.gz", "rt") as stream:
        parts = {row["accession"]: int(row["partition"]) for row in csv.DictReader(stream, delimiter="\t")}
    part = np.array([parts[protein.accession] for protein in proteins])
    known = [protein.locations for protein in proteins]
    true, results = marks(known, sorted(set().union(*known))), {}
    print_header("Evidence", *FIGURES)
    for name, evidence in (
        ("Sequence", SequenceEncoder()),
        ("Sequence, with process and function terms", Combined((LinearEncoder(), SequenceEncoder()))),
    ):
        rows = evidence.prepare(proteins)
        views = {name: rows} | {
            f"The same model, {caption}": view for caption, view in evidence.views(rows).items()
        }
        called = {caption: np.zeros_like(true) for caption in views}
        stated = {caption: np.zeros(len(true)) for caption in views}
        for number in np.unique(part):
            training, test = np.flatnonzero(part != number), np.flatnonzero(part == number)
            model = Encoded(evidence, FastRAkEL(vote="majority")).fit(rows[training], true[training])
            for caption, view in views.items():
                called[caption][test] = model.predict(view[test])
                stated[caption][test] = model.encoder_.certainty(view[test], called[caption][test])
        for caption, calls in called.items():
            print_row(caption, *figures(true, calls))
            made = calls.any(axis=1)
            results[caption] = stated[caption][made], (calls == true).all(axis=1)[made]
    print_calibration(results)


def shipped():
    """The test sets of DeepLoc 2.0 and DeepLocPro, whose proteins no ready model was trained on."""
    print_header("Test set", "Model", *FIGURES, "Mean stated confidence")
    for name, kind in (
        ("deeploc2_hpa", "animal"),
        ("deeplocpro_gram_negative", "gram-negative"),
        ("deeplocpro_gram_positive", "gram-positive"),
    ):
        proteins = peer(name)
        calls = load_ready(kind).predict(proteins).calls
        known, predicted = [protein.locations for protein in proteins], [call.predicted for call in calls]
        locations = sorted(set().union(*known, *predicted))
        stated = float(np.mean([call.call_confidence or 0 for call in calls]))
        print_row(name, kind, *figures(marks(known, locations), marks(predicted, locations)), stated)
        if kind == "animal":
            print_row(
                f"{name}, on its six locations", kind, *figures(marks(known, HPA), marks(predicted, HPA)), ""
            )


def held_out(kind, sources, shares):
    """The ready models' recipe, with a share of an organism's proteins and all their relatives left out.

    The proteins are those to which the first of the ``sources`` gives terms.
    """
    folder = DATA / "training"
    lessons = recipe.lessons(recipe.with_other_terms(recipe.labelled(folder), folder), kind)
    terms = {source: recipe.read_terms(folder / f"{source}.tsv.gz") for source in sources}
    families = relatives([protein.sequence for _, protein in lessons])
    places = {p.accession: row for row, (_, p) in enumerate(lessons) if p.accession in terms[sources[0]]}
    tests = [replace(lessons[row][1], annotations=()) for row in places.values()]
    tested, queries = families[list(places.values())], {"Sequence": tests}
    for source, found in terms.items():
        both = [replace(protein, annotations=found.get(protein.accession, ())) for protein in tests]
        queries[f"Sequence and {source}"] = both
        queries[f"{source} alone"] = [replace(protein, sequence="") for protein in both]
    calls, results = {caption: np.empty(len(tests), object) for caption in queries}, {}
    for share in range(shares):
        rows = np.flatnonzero(tested % shares == share)
        kept = np.flatnonzero(~np.isin(families, tested[rows]))
        model = recipe.train([lessons[row] for row in kept], [kind], Context())[kind]
        for caption, proteins in queries.items():
            calls[caption][rows] = model.predict([proteins[row] for row in rows]).calls
    true = marks([protein.locations for protein in tests], model.locations)
    print_header(f"{kind}, {len(tests):,} proteins", *FIGURES)
    for caption, found in calls.items():
        called = marks([call.predicted for call in found], model.locations)
        used, made = (true | called).any(axis=0), called.any(axis=1)
        print_row(caption, *figures(true[:, used], called[:, used]))
        stated = np.array([call.call_confidence or 0 for call in found])
        results[caption] = stated[made], (true == called).all(axis=1)[made]
    print_calibration(results)


SECTIONS = {
    "partitions": partitions,
    "shipped": shipped,
    "yeast": partial(held_out, "fungus", ("yeast_interpro_2025", "yeast_go_2025"), 2),
    "ecoli": partial(held_out, "gram-negative", ("ecoli_interpro_2019",), 5),
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
