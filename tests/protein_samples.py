"""What the tests of the readers share."""

import io
from pathlib import Path

import openpyxl

CASES = Path(__file__).with_name("cases")

EXPORT = [
    [
        "Entry",
        "Gene Ontology IDs",
        "Gene Ontology (cellular component)",
        "Subcellular location [CC]",
        "PubMed ID",
        "Sequence",
    ],
    [
        "P12345",
        "GO:0005515; GO:0005576",
        "outside [GO:0005576]",
        "SUBCELLULAR LOCATION: Secreted.",
        11,
        "MKV",
    ],
    ["Q9Y6K9", "NA", "", "NA", "12; 13", ""],
]


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def terms_of(file):
    """Each protein's terms, in short: ``"p1 5634 5737, p2"``."""
    rows = ([p.accession, *sorted({a.term[3:].lstrip("0") for a in p.annotations})] for p in file.proteins)
    return ", ".join(map(" ".join, rows))
