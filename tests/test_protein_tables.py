import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmpsl_meka.core import limits
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.formats.proteins import read_identifiers, read_proteins

LOCATED = [Protein("P12345", ("Nucleus", "Cell membrane")), Protein("Q9Y6K9", ("Nucleus",))]
TERMS = {"P12345": ["GO:0005634", "GO:0005737"], "Q9Y6K9": ["GO:0005634"]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "accession\tlocations\nP12345\tNucleus;Cell membrane\nQ9Y6K9\tNucleus\n",
        '"Accession" , "Location"\r\n"p12345 ","Nucleus; Cell  membrane."\r\n,\r\nQ9Y6K9,Nucleus',
        "sep=;\nUniProt ID;Locations\nP12345;Nucleus;Cell membrane\nQ9Y6K9;Nucleus;\n",
        "accession  locations\nP12345   Nucleus;Cell membrane\nQ9Y6K9   Nucleus\n",
        "Protein locations\nTable1\n\n#id\tlocations\nP12345\tNucleus|Cell membrane\nQ9Y6K9\tNucleus\n",
        ",label,note,id\n0,Nucleus,a,P12345\n1,Cell membrane,b,P12345\n2,Nucleus,c,Q9Y6K9\nTotal,3,,\n",
        "P12345\tNucleus;Cell membrane\nQ9Y6K9\tNucleus\n",
        "id,location\nP12345,Nucleus;Cell membrane\nid,location\nsp|Q9Y6K9|NEMO_HUMAN,Nucleus\n",
        "accession\tlocations\nP12345\tNucleus;Cell membrane\nQ9Y6K9\tNucleus\n".encode("utf-16"),
        gzip.compress(b"accession,locations\nP12345,Nucleus;Cell membrane\nQ9Y6K9,Nucleus\n", mtime=0),
    ],
    ids=range(10),
)
def test_a_locations_table_as_people_save_it(saved, content):
    file = read_proteins(saved(content))
    assert (file.proteins, file.provides) == (LOCATED, {"locations"})


@pytest.mark.parametrize(
    "text",
    [
        "accession\tgo_id\nP12345\tGO:0005634\nQ9Y6K9\tGO:0005634\nP12345\tGO:0005737\n",
        "P12345\tGO:0005634\nP12345\tgo:0005737\nQ9Y6K9\tGO_0005634\n",
        "P12345 GO:0005634 GO:0005737\nQ9Y6K9 GO:0005634\n",
        "My terms\nP12345\tGO:0005634, GO: 0005737\nQ9Y6K9\tGO:0005634\n",
        "GO:0005634,P12345\nGO:0005737,P12345\nGO:0005634,Q9Y6K9\n",
        "protein,GO terms\nP12345,GO:0005634,GO:0005737\nQ9Y6K9,GO:0005634\n",
        "accession;found\nP12345;GO:0005634;GO:0005737\nQ9Y6K9;GO:0005634\n",
        "id,go,qualifier\nP12345,GO:0005634;GO:0005737,\nQ9Y6K9,GO:0005634,\nQ9Y6K9,GO:0005737,not|part_of\n",
        "P12345,GO:0005634\nP12345,GO:0005737\nQ9Y6K9,GO:0005634\nQ9Y6K9,GO:0005737,NOT\n",
    ],
)
def test_an_annotations_table_long_or_wide(saved, text):
    file = read_proteins(saved(text))
    assert {p.accession: [a.term for a in p.annotations] for p in file.proteins} == TERMS
    assert file.provides == {"annotations"}


@pytest.mark.parametrize("header", ["UNIPROT,GO,EVIDENCE,ONTOLOGY\n", ""])
def test_aspect_and_evidence(saved, header):
    file = read_proteins(saved(header + "P12345,GO:0005634,ida,CC\nP12345,GO:0005634,IEA,CC\n"))
    assert file.proteins[0].annotations == (("GO:0005634", "C", "IDA"), ("GO:0005634", "C", "IEA"))
    assert len(file.notes) == 1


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


@pytest.mark.parametrize("form", ["tsv", "xlsx", "xlsx.gz"])
def test_uniprot_exports(saved, form):
    content = "".join("\t".join(map(str, row)) + "\n" for row in EXPORT)
    if form != "tsv":
        content = workbook([["Read me"]], [["A title"], [], *EXPORT])
    file = read_proteins(saved(gzip.compress(content) if form == "xlsx.gz" else content))
    terms = (Annotation("GO:0005515"), Annotation("GO:0005576", "C"))
    assert file.proteins == [
        Protein("P12345", ("Extracellular",), terms, ("11",), "MKV"),
        Protein("Q9Y6K9", pmids=("12", "13")),
    ]
    assert file.provides == {"locations", "annotations", "pmids", "sequence"}


def test_merges_are_counted_and_other_ids_stay_apart(saved):
    rows = "P12345,nucleus \nP12345,Cytoplasm\np12345-2,Nucleus\nmy-protein-1,Nucleus\n"
    file = read_proteins(saved(f'id,locations\n{rows}my-protein-2,"Cytoplasm, Nucleus"\n'))
    assert [(p.accession, p.locations) for p in file.proteins] == [
        ("P12345", ("Nucleus", "Cytoplasm")),
        ("my-protein-1", ("Nucleus",)),
        ("my-protein-2", ("Cytoplasm", "Nucleus")),
    ]
    counted = ["1 (P12345).", "1 ('nucleus').", "1 (p12345-2).", "1 ('Cytoplasm, Nucleus')."]
    assert sorted(note.partition(": ")[2] for note in file.notes[1:]) == sorted(counted)


@pytest.mark.parametrize(
    "text",
    ["P12345\nQ9Y6K9\n", "Entry\nP12345\n\nQ9Y6K9", "P12345, Q9Y6K9\n", "My protein list\nP12345 Q9Y6K9\n"],
)
def test_a_bare_list(saved, text):
    file = read_proteins(saved(text))
    assert (file.proteins, file.provides) == ([Protein("P12345"), Protein("Q9Y6K9")], set())
    assert read_identifiers(saved(text)) == ["P12345", "Q9Y6K9"]


@pytest.mark.parametrize(
    "text",
    ["11\n12\n11\n", "PMID\n11\n12\n", "PMID: 11\nPMID: 12\n", "accession\tpmids\nP12345\t11;12\nQ9Y6K9\t\n"],
)
def test_pubmed_ids(saved, text):
    assert read_identifiers(saved(text)) == ["11", "12"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n \n", "is empty"),
        ("accession,locations\n", "holds no proteins"),
        ("% comment\n@RELATION x\n", "ARFF"),
        ("Dear colleague,\nhere are the proteins.\n", "not a protein file"),
        ("name,locations\nfirst,Nucleus\n", "no column named 'accession'"),
        ("id,locations,Locations\nP12345,a,b\n", "two columns"),
        ("id,locations\n,Nucleus\n", "line 2: the accession is missing"),
        ("id,locations\nP12345,Nucleus,Cytoplasm\n", "line 2: has 3 cells"),
        ('id,locations\nP12345,"Nucleus\nQ9Y6K9,Nucleus\n', "line 2: a quoted cell"),
        ("id,go_id\n\nP12345,GO:00056\n", "line 3: 'GO:00056' is not a GO id"),
        ("id,go_id\nP12345,GO:0005634; 0005737\n", "'0005737' is not a GO id"),
        ("id,go_id,aspect\nP12345,GO:0005634,X\n", "not a GO aspect"),
        ("id,pmids\nP12345,1.2E+07\n", "not a PubMed id"),
        ("id,locations\n" + "P12345,Nucleus\n" * 10 + "Q9Y", "line 12: .* cut off"),
        ("Entry\tSubcellular location [CC]\nP12345\tNucleus {ECO:00", "cut off"),
        ("id,locations\n" + "".join(f"p{n},l{n}\n" for n in range(1001)), "limit of 1,000 locations"),
        (b"\xd0\xcf\x11\xe0", "save it as plain .xlsx"),
        (b"PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_faults_are_named(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_proteins(saved(content))


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["AZ1000000"] = "accession", "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="stray cell"):
        read_proteins(tmp_path / "far.xlsx")


def test_too_many_proteins(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    for read in (read_proteins, read_identifiers):
        with pytest.raises(InputError, match="line 101: over the limit"):
            read(saved("".join(f"p{number}\n" for number in range(200))))


@settings(max_examples=60)
@given(
    table=st.dictionaries(
        st.from_regex(r"[OPQ][0-9]{5}|my-protein-[0-9]", fullmatch=True),
        st.lists(st.sampled_from(["Nucleus", "Cell wall", 'The "rim"', "Noyau, côté"]), unique=True),
        min_size=1,
    ),
    separator=st.sampled_from("\t,; "),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Results, with locations; 2026\n\n"]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, table, separator, quoting, title):
    path = tmp_path_factory.mktemp("table") / "table.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        file.write(title)
        rows = [("accession", "locations"), *((name, ";".join(places)) for name, places in table.items())]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert {p.accession: list(p.locations) for p in read_proteins(path).proteins} == table
