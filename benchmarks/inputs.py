"""Reading a large GAF, InterProScan's TSV and tables, each beside the usual tool.

Name parts to run only those: gaf, interproscan, tables.
"""

import csv
import gzip
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import DATA, print_header, print_row, time_call, time_process

from pmpsl_meka import Annotation, Protein, read_proteins

GAF_LINES = 5_000_000
INTERPROSCAN_ROWS = 2_000_000
HUMAN_GO = DATA / "go/annotations/human_go_2022.tsv"

OURS = """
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
PANDAS_INTERPROSCAN = """
import sys, pandas
columns = dict(usecols=[0, 13]) if sys.argv[2:] else {}
frame = pandas.read_csv(sys.argv[1], sep="\\t", names=range(15), dtype=str, quoting=3, **columns)
terms = frame[13].fillna("").str.findall(r"GO:\\d{7}")
print(sum(map(len, terms.groupby(frame[0], sort=False).agg(lambda rows: set().union(*rows)))))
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
        ("read_proteins", OURS, path),
        ("read_proteins, one accession wanted", OURS, path, "A0A000A001"),
        ("Biopython's gafiterator", BIOPYTHON_GAF, path),
    ):
        usage = time_process([sys.executable, "-c", *arguments])
        print_row(name, usage.seconds, round(usage.megabytes), f"{int(usage.output):,}")


def interproscan(folder: Path) -> None:
    """A real file's rows, again and again under new ids."""
    rows = gzip.decompress((DATA / "pipelines/interproscan/2025_source_tags.tsv.gz").read_bytes()).splitlines(
        True
    )
    path = folder / "large.tsv"
    with path.open("wb") as file:
        file.writelines(b"%d_%s" % (n // len(rows), rows[n % len(rows)]) for n in range(INTERPROSCAN_ROWS))
    size = f"{INTERPROSCAN_ROWS:,} rows, {path.stat().st_size >> 20:,} MB"
    print_header(f"InterProScan's TSV of {size}", "Seconds", "MB", "Annotations")
    for name, *arguments in (
        ("read_proteins", OURS, path),
        ("pandas", PANDAS_INTERPROSCAN, path),
        ("pandas, two columns only", PANDAS_INTERPROSCAN, path, "narrow"),
    ):
        usage = time_process([sys.executable, "-c", *arguments])
        print_row(name, usage.seconds, round(usage.megabytes), f"{int(usage.output):,}")


def tables(folder: Path) -> None:
    """The other side only loads or groups the cells: it checks and normalizes nothing."""
    import openpyxl
    from Bio import SwissProt

    def group_with_csv(path: Path) -> list[Protein]:
        found = defaultdict(dict)
        with path.open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                found[row["accession"]][Annotation(row["go_id"], row["aspect"], row["evidence"])] = None
        return [Protein(accession, annotations=tuple(terms)) for accession, terms in found.items()]

    long, (header, *rows) = folder / "long.tsv", HUMAN_GO.read_text().splitlines(True)
    long.write_text(header + "".join(f"g{copy}{row}" for copy in range(10) for row in rows))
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
        ("75,000 annotation rows", HUMAN_GO, "csv.DictReader", lambda: group_with_csv(HUMAN_GO)),
        ("750,000 annotation rows", long, "csv.DictReader", lambda: group_with_csv(long)),
        (
            "Excel export, 4,547 entries",
            excel,
            "openpyxl",
            lambda: list(openpyxl.load_workbook(excel, True).active.values),
        ),
        ("Flat file, 1,000 entries", flat, "Bio.SwissProt", lambda: list(SwissProt.parse(flat))),
    ):
        print_row(name, time_call(lambda path=path: read_proteins(path), 3), other, time_call(call, 3))


if __name__ == "__main__":
    for part in (gaf, interproscan, tables):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
