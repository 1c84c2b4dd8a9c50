"""The search for donors beside DIAMOND, and the grouping of relatives, in processor time.

Needs ``diamond``. Name parts to run only those: small, large, groups.
"""

import csv
import gzip
import random
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from timing import DATA, print_header, print_row, time_process

from pmpsl_meka.core.parallel import cores
from pmpsl_meka.features.homology import MIN_COVERAGE, MIN_IDENTITY, find_donors, relatives
from pmpsl_meka.formats.proteins import read_proteins

Records = list[tuple[str, str]]

TRAINING_SETS = ("eukaryote", "gram_negative", "gram_positive")
OUR_SEARCH = """
import sys
from pmpsl_meka.features.homology import find_donors
sets = [dict(record.split() for record in open(path).read().split(">")[1:]) for path in sys.argv[1:]]
print(*find_donors(*sets), sep="\\n")
"""


def small() -> None:
    """Every eighth of the paper's eukaryotic proteins, in the others. Reversed, they have no true donor."""
    proteins = read_proteins(DATA / "go/sequences/eukaryotic.fasta.gz").proteins
    reference = [(protein.accession, protein.sequence) for protein in proteins]
    queries = reference[7::8]
    del reference[7::8]
    decoys = find_donors({name: sequence[::-1] for name, sequence in queries}, dict(reference))
    _compare(queries, reference)
    print(f"\nDonors of the queries reversed: {len(decoys)}")


def large() -> None:
    sequences = [sequence for name in TRAINING_SETS for sequence in _training(name)]
    records = [(f"p{n}", sequence) for n, sequence in enumerate(random.Random(0).sample(sequences, 40_000))]
    _compare(records[:20_000], records[20_000:])


def groups() -> None:
    print_header("Set", "Sequences", "Seconds", "Groups", "Largest")
    for name in TRAINING_SETS[:2]:
        sequences, start = _training(name), time.process_time()
        sizes = np.bincount(relatives(sequences))
        print_row(name, len(sequences), time.process_time() - start, len(sizes), sizes.max())


def _training(name: str) -> list[str]:
    with gzip.open(DATA / f"training/{name}.tsv.gz", "rt") as file:
        return [row["sequence"] for row in csv.DictReader(file, delimiter="\t")]


def _compare(queries: Records, reference: Records) -> None:
    """Whole processes, each building its index, with the same limits on identity, coverage and E-value."""
    find_donors({"compiles": queries[0][1][1:]}, dict(queries[:1]))
    with tempfile.TemporaryDirectory() as folder:
        query_file, reference_file, index = (Path(folder) / name for name in ("q.fasta", "r.fasta", "index"))
        for path, records in ((query_file, queries), (reference_file, reference)):
            path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in records))
        seconds, ours = _run([sys.executable, "-c", OUR_SEARCH, query_file, reference_file])
        indexing, _ = _run(["diamond", "makedb", "--in", reference_file, "--db", index])
        limits = ["--id", 100 * MIN_IDENTITY, "--query-cover", 100 * MIN_COVERAGE, "--evalue", 1e-3]
        files = ["--query", query_file, "--db", index, "--threads", cores(), "--outfmt", 6, "qseqid"]
        searching, theirs = _run(["diamond", "blastp", "--sensitive", *limits, *files])
    print_header("Queries", "Reference", "Ours, s", "DIAMOND, s", "Speed-up", "Our donors", "Its", "Only its")
    times = seconds, indexing + searching, (indexing + searching) / seconds
    print_row(len(queries), len(reference), *times, len(ours), len(theirs), len(theirs - ours))


def _run(command: Sequence[object]) -> tuple[float, set[str]]:
    """A process's processor time, and the words that it printed."""
    usage = time_process(command)
    return usage.processor_seconds, set(usage.output.split())


if __name__ == "__main__":
    for part in (small, large, groups):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
