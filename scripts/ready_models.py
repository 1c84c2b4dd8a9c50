"""Train the ready models, and write them into the package.

python scripts/ready_models.py [--data FOLDER] [--current KIND FILE]... [--out FOLDER]

FOLDER holds the tables that docs/models.md lists. Each FILE is from `pmpsl fetch`, for an organism of that
KIND: its GO terms are learned beside the older ones, and its proteins with locations are added.
"""

import argparse
import csv
import gzip
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from pmpsl_meka import FastRAkEL, LinearEncoder, read_proteins
from pmpsl_meka.cli.progress import TerminalListener
from pmpsl_meka.core.ontology import shipped_ontology
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.core.state import State, nest
from pmpsl_meka.features.combined import Combined
from pmpsl_meka.features.evidence import Context
from pmpsl_meka.features.sequence import SequenceEncoder
from pmpsl_meka.features.sequence.embeddings import mean_states
from pmpsl_meka.formats.model_file import write_model
from pmpsl_meka.models.encoded import Encoded
from pmpsl_meka.models.organisms import BACTERIA, EUKARYOTES, QUESTIONS
from pmpsl_meka.models.ready import FOLDER, READY
from pmpsl_meka.models.trained import TrainedModel, fingerprint
from pmpsl_meka.services.language_model import DEFAULT

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "training"
KINGDOMS = {"Metazoa": "animal", "Viridiplantae": "plant", "Fungi": "fungus"}
MEMBRANES = dict(zip(BACTERIA, ("Cell inner membrane", "Plasma membrane"), strict=True))
#: The names in the package's location map that differ from the models'.
RENAMED = {"Chloroplast": "Plastid", "Lysosome": "Lysosome/Vacuole", "Vacuole": "Lysosome/Vacuole"}
TREES = 50
# PSORTb's proteins are two thirds cytoplasmic, and many are near copies.
MOST_IN_A_CLASS, MOST_SHARED, WORD = 900, 0.6, 7
# A term marks one side if so many of its proteins have it, at so many times the rate of any other side.
LEAST_CARRIERS, LEAST_RATIO = 10, 15
# PSORTb's proteins are too narrow a sample to show what bacteria lack, so the domains are marked by what lies
# below these terms.
DOMAIN_MARKERS = (
    {
        *("nucleus", "mitochondrion", "endoplasmic reticulum", "Golgi apparatus", "plastid", "endosome"),
        *("microtubule cytoskeleton", "actin cytoskeleton", "protein ubiquitination", "spliceosomal complex"),
        *("vesicle-mediated transport", "transcription by RNA polymerase II"),
    },
    {
        *("periplasmic space", "cell outer membrane", "peptidoglycan biosynthetic process", "pilus"),
        *("bacterial-type flagellum", "bacterial-type flagellum-dependent cell motility", "SOS response"),
        *("sigma factor activity", "phosphorelay sensor kinase activity", "bacterial nucleoid"),
        *("phosphoenolpyruvate-dependent sugar phosphotransferase system", "division septum assembly"),
        *("lipopolysaccharide biosynthetic process", "peptidoglycan-based cell wall"),
    },
)

Table = list[tuple[str, Protein]]


def read_table(path: Path, kind: str = "") -> Table:
    """Each protein with its kind of organism, which is empty for protists."""
    with gzip.open(path, "rt") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    table = []
    for row in rows:
        cells = [(aspect, row.get(f"go_{aspect.lower()}", "")) for aspect in "PFC"]
        terms = tuple(Annotation(term, aspect) for aspect, cell in cells for term in cell.split(";") if term)
        protein = Protein(
            row["accession"], tuple(row["locations"].split(";")), terms, sequence=row["sequence"]
        )
        table.append((KINGDOMS.get(row.get("kingdom", ""), kind), protein))
    return table


def read_terms(path: Path) -> dict[str, tuple[Annotation, ...]]:
    return {protein.accession: protein.annotations for protein in read_proteins(path).proteins}


def varied(table: Table) -> Table:
    """Of each class, the proteins that share the fewest words with those before them, in a fixed shuffle."""
    seen, ranked = defaultdict(set), defaultdict(list)
    for kind, protein in sorted(table, key=lambda entry: zlib.crc32(entry[1].sequence.encode())):
        text, group = protein.sequence, (kind, protein.locations)
        words = {text[start : start + WORD] for start in range(len(text) - WORD + 1)}
        if (shared := len(words & seen[group]) / max(len(words), 1)) <= MOST_SHARED:
            ranked[group].append((shared, (kind, protein)))
        seen[group] |= words
    best = (sorted(entries, key=lambda entry: entry[0])[:MOST_IN_A_CLASS] for entries in ranked.values())
    return [entry for entries in best for _, entry in entries]


def labelled(data: Path) -> Table:
    """All kinds' proteins. PSORTb gives both stains the same cytoplasmic and membrane proteins: their kind is
    ``bacterium``."""
    negative, positive = (read_table(data / f"{kind.replace('-', '_')}.tsv.gz", kind) for kind in BACTERIA)
    known = {protein.sequence for _, protein in negative}
    bacteria = varied(negative + [entry for entry in positive if entry[1].sequence not in known])
    inside = {("Cytoplasm",), (MEMBRANES["gram-negative"],)}
    return read_table(data / "eukaryote.tsv.gz") + [
        ("bacterium" if protein.locations in inside else kind, protein) for kind, protein in bacteria
    ]


def with_current(table: Table, kind: str, path: Path) -> Table:
    """A known protein comes again with its current terms, and a new one if it has a location of the kind."""
    known = {protein.accession: (own, protein) for own, protein in table}
    names = {name for own, protein in table if own == kind for name in protein.locations}
    renamed = RENAMED | dict.fromkeys(MEMBRANES.values(), MEMBRANES.get(kind, "Plasma membrane"))
    added = []
    for protein in read_proteins(path).proteins:
        locations = tuple(sorted({renamed.get(name, name) for name in protein.locations} & names))
        if protein.accession in known:
            own, old = known[protein.accession]
            added.append((own, replace(old, annotations=protein.annotations)))
        elif locations and protein.sequence:
            added.append((kind, replace(protein, locations=locations)))
    return table + added


def with_other_terms(table: Table, data: Path) -> Table:
    """Each protein once more for each other source of its terms: recent ones, and InterPro's few.

    InterPro's are known for few organisms, so a third of the other proteins come again with their terms
    thinned out, each at the rate at which InterPro finds it in yeast.
    """
    names = "human_go_2022", "yeast_go_2025", "yeast_interpro_2025", "ecoli_interpro_2019"
    sources = human, yeast, yeast_few, ecoli_few = [read_terms(data / f"{name}.tsv.gz") for name in names]
    had = Counter(term for terms in yeast.values() for term in {note.term for note in terms})
    found = Counter(note.term for terms in yeast_few.values() for note in terms)
    added = []
    for kind, protein in table:
        name, chance = protein.accession, random.Random(protein.accession)
        versions = [source[name] for source in sources if name in source]
        if name not in yeast_few and name not in ecoli_few and chance.random() < 1 / 3:
            terms = {note.term: note for note in human.get(name, protein.annotations)}
            versions.append(
                tuple(
                    note
                    for term, note in terms.items()
                    if chance.random() < (found[term] + 0.6) / (had[term] + 2)
                )
            )
        added += [(kind, replace(protein, annotations=terms)) for terms in versions if terms]
    return table + added


def lessons(table: Table, kind: str) -> Table:
    """The proteins that a model of this kind learns from. The three eukaryotes share theirs."""
    if kind in EUKARYOTES:
        return [entry for entry in table if entry[0] in ("", *EUKARYOTES)]
    renamed = dict.fromkeys(MEMBRANES.values(), MEMBRANES[kind])
    return [
        (kind, replace(protein, locations=tuple(renamed.get(name, name) for name in protein.locations)))
        for own, protein in table
        # Few Gram-positive proteins are labelled, so that model learns from all secreted ones.
        if own in (kind, "bacterium") or (own, protein.locations) == ("gram-negative", ("Extracellular",))
    ]


def train(table: Table, kinds: Sequence[str], context: Context) -> dict[str, TrainedModel]:
    """One fit of the evidence on all proteins, which each kind weighs and votes on by its own proteins."""
    proteins = [protein for _, protein in table]
    locations = tuple(sorted({name for protein in proteins for name in protein.locations}))
    labels = np.array([[name in protein.locations for name in locations] for protein in proteins])
    shared = Combined((LinearEncoder(), SequenceEncoder()))
    opinions = shared.held_out(shared.prepare(proteins, context), labels)
    accessions = tuple(sorted({protein.accession for protein in proteins}))
    fingerprints = tuple(sorted({fingerprint(protein.sequence) for protein in proteins}))
    models = {}
    for kind in kinds:
        rows = [
            row
            for row, (own, protein) in enumerate(table)
            if own == kind and (kind == "plant" or "Plastid" not in protein.locations)
        ]
        evidence = copy(shared)
        chances = evidence.weigh([[opinion.of(rows) for opinion in part] for part in opinions], labels[rows])
        voter = FastRAkEL(trees=TREES, vote="majority").fit(evidence.features(chances), labels[rows])
        whole, settings = Encoded(evidence, voter).take(evidence, voter), {"organism": kind}
        models[kind] = TrainedModel(whole, locations, accessions, fingerprints, settings)
    return models


def save(models: dict[str, TrainedModel], out: Path) -> None:
    """Large arrays go at half precision, and what several models have in common goes once."""
    states = {kind: dict(model.to_state()) for kind, model in models.items()}
    for state in states.values():
        for name, value in state.items():
            if (
                name.startswith("evidence.part0.")
                and getattr(value, "dtype", "") == np.float64
                and value.size > 5000
            ):
                state[name] = value.astype(np.float16)
    if len(states) > 1:
        first = next(iter(states.values()))
        common = {
            name: value
            for name, value in first.items()
            if name.startswith(("evidence.part", "trained", "finger"))
        }
        states = {
            kind: {name: state[name] for name in state if name not in common}
            for kind, state in states.items()
        }
        states["eukaryote"] = common
    for name, state in states.items():
        write_model(out / f"{name}.npz", state)


def organism_judge(table: Table, context: Context) -> State:
    """What models/organisms.py goes by. Only the oldest terms count, which all kinds have alike."""
    ontology, state = shipped_ontology(), {}
    states = mean_states([protein.sequence for _, protein in table], DEFAULT, context.listener)
    middle, spread = states.mean(axis=0), states.std(axis=0)
    stated = [{note.term for note in protein.annotations} for _, protein in table]
    above = {term: {term} | ontology.ancestors(term, part_of=True) for term in set().union(*stated)}
    for question, sides in QUESTIONS.items():
        side_of = {kind: side for side, kinds in enumerate(sides) for kind in kinds}
        # A protein of the cytoplasm or the membrane abstains on the stain, as a class of its own.
        side_of |= {"domain": {"": 0, "bacterium": 1}, "stain": {"bacterium": 2}}.get(question, {})
        side = np.array([side_of.get(kind, -1) for kind, _ in table])
        fit = LogisticRegression(C=0.05, class_weight="balanced", max_iter=300)
        fit.fit((states[side >= 0] - middle) / spread, side[side >= 0])
        weights, bias = fit.coef_.T / spread[:, np.newaxis], fit.intercept_
        if len(bias) == 1:
            weights, bias = np.c_[0 * weights, weights], np.r_[0, bias]
        groups = [
            [set().union(*map(above.get, stated[row])) for row in np.flatnonzero(side == n) if stated[row]]
            for n in range(side.max() + 1)
        ]
        rules = {
            "weights": weights,
            "bias": bias - middle @ weights,
            "markers": markers(groups)[: len(sides)],
        }
        state |= nest(question, rules)
    return state | {"domain.markers": [below(names) for names in DOMAIN_MARKERS]}


def below(names: set[str]) -> list[str]:
    ontology = shipped_ontology()
    tops = {term for term, entry in ontology.terms.items() if entry.name in names}
    if len(tops) != len(names):
        raise SystemExit(f"the ontology lacks {names - {ontology.terms[term].name for term in tops}}")
    return [term for term in ontology.terms if tops & (ontology.ancestors(term, part_of=True) | {term})]


def markers(groups: list[list[set[str]]]) -> list[list[str]]:
    counts = [Counter(term for terms in group for term in terms) for group in groups]

    def marks(term: str, own: int) -> bool:
        rates = [(count[term] + 0.1) / len(group) for count, group in zip(counts, groups, strict=True)]
        return counts[own][term] >= LEAST_CARRIERS and rates.pop(own) >= LEAST_RATIO * max(rates)

    return [sorted(term for term in count if marks(term, own)) for own, count in enumerate(counts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--current", nargs=2, action="append", default=[], metavar=("KIND", "FILE"))
    parser.add_argument("--out", type=Path, default=FOLDER)
    options = parser.parse_args()
    if unknown := [kind for kind, _ in options.current if kind not in READY]:
        parser.error(f"KIND is one of {', '.join(READY)}, not {unknown[0]}")
    oldest = labelled(options.data)
    table = with_other_terms(oldest, options.data)
    for kind, path in options.current:
        table = with_current(table, kind, Path(path))
    options.out.mkdir(parents=True, exist_ok=True)
    with TerminalListener() as listener:
        context = Context(listener=listener)
        for kinds in (BACTERIA[:1], BACTERIA[1:], EUKARYOTES):
            save(train(lessons(table, kinds[0]), kinds, context), options.out)
        write_model(options.out / "organisms.npz", organism_judge(oldest, context))


if __name__ == "__main__":
    main()
