"""Reading a large GAF and tables, and the homology search, each beside the usual tool.

Needs ``blastp`` and ``makeblastdb``. Name parts to run only those: gaf, tables, homology.
"""

import csv
import gzip
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import DATA, print_header, print_row, time_call, time_process

from pmpsl_meka.core.parallel import cores
from pmpsl_meka.features.homology import MIN_COVERAGE
from pmpsl_meka.formats.proteins import read_proteins

GAF_LINES = 5_000_000
QUERIES = 1_000
HUMAN_GO = DATA / "go/annotations/human_go_2022.tsv"

OUR_GAF = """
import sys
from pmpsl_meka.formats.proteins import read_proteins
file = read_proteins(sys.argv[1], only=sys.argv[2:] or None)
print(sum(len(protein.annotations) for protein in file.proteins))
"""
BIOPYTHON_GAF = """
import collections, sys
from Bio.UniProt.GOA import gafiterator
found = collections.defaultdict(set)
for row in gafiterator(open(sys.argv[1])):
    if "NOT" not in row["Qualifier"]:
        found[row["DB_Object_ID"]].add((row["GO_ID"], row["Aspect"], row["Evidence"]))
print(sum(map(len, found.values())))
"""
OUR_SEARCH = """
import sys
from pmpsl_meka.features.homology import find_donors
from pmpsl_meka.formats.proteins import read_proteins
sets = [{p.accession: p.sequence for p in read_proteins(path).proteins} for path in sys.argv[1:]]
for query, donor in find_donors(*sets).items():
    print(query, donor.accession, donor.identity)
"""


def gaf(folder: Path) -> None:
    """Real annotations, dealt again and again to new accessions."""
    proteins, path = read_proteins(HUMAN_GO).proteins, folder / "large.gaf"
    tail = "\tA protein of some kind\tGENE\tprotein\ttaxon:9606\t20220701\tUniProt\t\t\n"
    with path.open("w") as file:
        file.write("!gaf-version: 2.2\n")
        lines = number = 0
        while lines < GAF_LINES:
            name = (
                f"{'ABC'[number // 100_000]}{number // 10_000 % 10}A{number // 10 % 1000:03}A00{number % 10}"
            )
            for term, aspect, code in proteins[number % len(proteins)].annotations[: GAF_LINES - lines]:
                qualifier = "enables" if lines % 100 else "NOT|enables"
                file.write(f"UniProtKB\t{name}\tGENE\t{qualifier}\t{term}\tPMID:1\t{code}\t\t{aspect}{tail}")
                lines += 1
            number += 1
    print_header(f"GAF of {GAF_LINES:,} lines", "Seconds", "MB", "Annotations")
    for name, *arguments in (
        ("read_proteins", OUR_GAF, path),
        ("read_proteins, one accession wanted", OUR_GAF, path, "A0A000A001"),
        ("Biopython's gafiterator", BIOPYTHON_GAF, path),
    ):
        usage = time_process([sys.executable, "-c", *arguments])
        print_row(name, usage.seconds, round(usage.megabytes), f"{int(usage.output):,}")


def tables(folder: Path) -> None:
    """The other side only loads or groups the cells: it checks and normalizes nothing."""
    import openpyxl
    from Bio import SwissProt

    def group_with_csv() -> None:
        found = defaultdict(set)
        with HUMAN_GO.open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                found[row["accession"]].add((row["go_id"], row["aspect"], row["evidence"]))

    excel, flat = folder / "export.xlsx", folder / "entries.dat"
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    with gzip.open(DATA / "go/formats/uniprot_salmonella_2024.tsv.gz", "rt") as file:
        for row in csv.reader(file, delimiter="\t"):
            sheet.append(row)
    book.save(excel)
    flat.write_bytes(gzip.decompress((DATA / "go/formats/swissprot_2014_100.dat.gz").read_bytes()) * 10)
    print_header("File", "read_proteins, s", "Beside", "Its seconds")
    for name, path, other, call in (
        ("75,000 annotation rows", HUMAN_GO, "csv.DictReader", group_with_csv),
        (
            "Excel export, 4,547 entries",
            excel,
            "openpyxl",
            lambda: list(openpyxl.load_workbook(excel, True).active.values),
        ),
        ("Flat file, 1,000 entries", flat, "Bio.SwissProt", lambda: list(SwissProt.parse(flat))),
    ):
        print_row(name, time_call(lambda path=path: read_proteins(path), 3), other, time_call(call, 3))


def homology(folder: Path) -> None:
    """Whole processes on all cores, each building its index. Queries are taken out of the reference."""
    print_header(
        "Queries",
        "Reference",
        "Ours, s",
        "blastp, s",
        "Speed-up",
        "With a 40% hit",
        "Same donor",
        "Same or as close",
    )
    for query_set, reference_set in (("eukaryotic", "eukaryotic"), ("salmonella", "gram_negative")):
        queries = random.Random(0).sample(_sequences(query_set), QUERIES)
        reference = sorted(set(_sequences(reference_set)) - set(queries))
        files = [folder / "queries.fasta", folder / "reference.fasta"]
        for path, records in zip(files, (queries, reference), strict=True):
            path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in records))
        time_process([sys.executable, "-c", OUR_SEARCH, files[0], files[0]])  # Compiles, the first time.
        ours = time_process([sys.executable, "-c", OUR_SEARCH, *files])
        seconds, hits = _blast(*files)
        donors = {
            query: (donor, float(identity))
            for query, donor, identity in map(str.split, ours.output.splitlines())
        }
        close = {query: found for query, found in hits.items() if max(found.values()) >= 0.4}
        same = as_close = 0
        for query, found in close.items():
            donor, identity = donors.get(query, ("", 0.0))
            same += found.get(donor) == max(found.values())
            # blastp's own figure for our donor where it has one, and a point of slack for differing gaps.
            as_close += found.get(donor, identity) >= max(found.values()) - 0.01
        shares = (f"{count / len(close):.1%}" for count in (same, as_close))
        sizes = f"{len(queries):,} {query_set}", f"{len(reference):,} {reference_set}"
        print_row(*sizes, ours.seconds, seconds, seconds / ours.seconds, len(close), *shares)


def _sequences(name: str) -> list[tuple[str, str]]:
    return [(p.accession, p.sequence) for p in read_proteins(DATA / f"go/sequences/{name}.fasta.gz").proteins]


def _blast(queries: Path, reference: Path) -> tuple[float, dict[str, dict[str, float]]]:
    """The time, and for each query the identity of every subject whose best alignment covers enough of it."""
    index = time_process(["makeblastdb", "-dbtype", "prot", "-in", reference])
    options = ["-evalue", "1e-3", "-max_hsps", 1, "-outfmt", "6 qseqid sseqid pident qstart qend qlen"]
    search = time_process(["blastp", "-query", queries, "-db", reference, "-num_threads", cores(), *options])
    hits = defaultdict(dict)
    for query, subject, identity, start, end, length in map(str.split, search.output.splitlines()):
        if int(end) - int(start) + 1 >= MIN_COVERAGE * int(length):
            hits[query][subject] = float(identity) / 100
    return index.seconds + search.seconds, hits


if __name__ == "__main__":
    for part in (gaf, tables, homology):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
