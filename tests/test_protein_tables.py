import csv
import gzip

import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from protein_samples import CASES, EXPORT, terms_of, workbook

from pmpsl_meka.core import limits
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.formats.proteins import read_column, read_identifiers, read_proteins

LOCATED = [Protein("P12345", ("Nucleus", "Cell membrane")), Protein("Q9Y6K9", ("Nucleus",))]
TERMS = {"P12345": ["GO:0005634", "GO:0005737"], "Q9Y6K9": ["GO:0005634"]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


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
        ("id,class,main location\np1,kinase,Nucleus\n", "'class' or 'main location'"),
        ("query,accession,go\nmine_1,P12345,GO:0005634\n", "'accession' or by 'query'.*--id-column"),
        ("accession,gene_id,go\n" + "".join(f"NC_1,g{n},GO:0005634\n" for n in range(3)), "or by 'gene_id'"),
        ("g1\tg1.t1\tGO:0005634\ng1\tg1.t2\tGO:0005737\n", "column 1 or by column 2"),
        ("id,go,pfam\np1,GO:0005634,GO:0005737\n", "'go', or those of 'pfam' too.*--go-column"),
        ("gene,the isoform,go\ng1,g1.t1,GO:0005634\ng1,g1.t2,\n", "'gene' or by 'the isoform'"),
        ("GO:0005634\tnucleus\tg1\tg2\n", "column 2 or by column 3"),
        ("go\tgenes\nGO:0005634\tg1,g2\n", "line 2: 'g1,g2' names several proteins"),
        ("p1\tGO:0005634\t1e-50\n", "scores or E-values"),
        ("id,go_id\np1,nucleus\n", "no GO ids in 'go_id', but 'nucleus'"),
        ("id,go_id\np1,GO:0005634\np2,G0:0005634\n", "line 3: .* not a GO id"),
        ("id,GO:0005634,GO:0005737\np1,1,0\n", "not a GO id"),
        ("id,Nucleus,Cytoplasm\n" + "p1,0,1\n" * 1000 + "p2,0.4,1\n", "line 1002: 'Nucleus' holds '0.4'"),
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


def test_the_limit_on_locations_stops_the_reading(saved):
    with pytest.raises(InputError, match="line 1002: over the limit of 1,000 locations"):
        read_proteins(saved("id,locations\n" + "".join(f"p{n},l{n}\n" for n in range(5000))))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("r_write_table.tsv", "A0A087X1C5 16021 16712 19369 20037 5506 5737 5739 6082 6805 8395"),
        ("gaf_cut.tsv", "P04637 5634, P02768 5576"),
        ("relation.tsv", "P04637 5634"),
        ("isoforms.tsv", "P07954-1 5739, P07954-2 5829, P00001.1 5634, P00001.2 5576"),
    ],
)
def test_queries_that_are_easy_to_misread(name, expected):
    assert terms_of(read_proteins(CASES / "proteins" / name, isoforms=True)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"go_id"\n"p1" "GO:0005634"\n"p2" NA\n', "p1 5634, p2"),  # R, with the ids as row names
        ('"","go"\n"p1","GO:0005634"\n', "p1 5634"),
        ("0,p1,GO:0005634\n1,p2,GO:0005737\n", "p1 5634, p2 5737"),
        ("id,protein,go\n1,p1,GO:0005634\n2,p2,\n", "p1 5634, p2"),
        ("ALB\tunknown\nINS\tGO:0005576\n", "ALB, INS 5576"),
        ("id\tsays\tgo\np1\tNOT\tGO:0005634\np1\t\tGO:0005737\n", "p1 5737"),
        ("id,go,negated\np1,GO:0005634,TRUE\np1,GO:0005737,FALSE\n", "p1 5737"),
        ("id,go,with/from,parent GO\np1,GO:0005634,GO:0005737,GO:0005622\n", "p1 5634"),
        ("id,go_a,go_b\n" + "p1,GO:0005634,\n" * 1001 + "p1,,GO:0005737\n", "p1 5634 5737"),
        ("id,term,probability\np1,GO:0005634,0.5\np1,GO:0005737,0.00\n", "p1 5634"),
        ("id;go;score\np1;GO:0005634;0,9\np1;GO:0005737;0,1\n", "p1 5634"),
        ("id,go,score\np1,GO:0005634;GO:0005737,0.1\n", "p1 5634 5737"),  # the protein's score, not a term's
        ('id\tnote\tgo\np1\t"5 end\tGO:0005634\np2\t3"\tGO:0005737\n', "p1 5634, p2 5737"),
        ('id\tgo\tnote\np1\tGO:0005634\t"two\nlines"\n', "p1 5634"),
        ("p12345\tGO:0005634\nQ9Y6K9.2\tGO:0005737\n", "P12345 5634, Q9Y6K9 5737"),
        ("TP53\tGO:0005634\nC4orf9\tGO:0005737\n", "TP53 5634, C4orf9 5737"),
        ("p1\tGO:0005634|0.9\tGO:0005737|0.1\n", "p1 5634"),
        ("accession\tintensity\np1\t5\n", "p1"),
    ],
    ids=range(18),
)
def test_each_column_gets_its_role(saved, text, expected):
    assert terms_of(read_proteins(saved(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        (CASES / "proteins/label_and_location.tsv").read_text(),
        '"protein" "location"\n"1" "prot_1" "Nucleus"\n"2" "prot_2" "Cytoplasm"\n',
        "id,is_test,Nucleus,Cytoplasm\nprot_1,1,1,0\nprot_2,0,0,1\n",
        "id,location,class\nprot_1,Nucleus,kinase\nprot_2,Cytoplasm,kinase\n",
    ],
    ids=range(4),
)
def test_the_locations_are_found(saved, text):
    found = [(p.accession, *p.locations) for p in read_proteins(saved(text)).proteins]
    assert found == [("prot_1", "Nucleus"), ("prot_2", "Cytoplasm")]


def test_options_settle_a_table(saved):
    path = saved("query,accession,first,second,bit score\nq1,P12345,GO:0005634,GO:0005737,80\n")
    file = read_proteins(path, id_column="Query", go_column="second")
    assert terms_of(file) == "q1 5737"
    how = "Read as a table (text split at commas): proteins from 'query'; GO terms from 'second'."
    assert file.notes[0] == how
    assert terms_of(read_proteins(path, id_column="2", go_column="first,4")) == "P12345 5634 5737"
    assert terms_of(read_proteins(path, id_column="query", go_column="first", min_score=100)) == "q1"
    with pytest.raises(InputError, match=r"no column 'third'.*'query', 'accession'"):
        read_proteins(path, id_column="query", go_column="third")


def test_a_data_frame_is_read_as_a_table():
    frame = pandas.DataFrame(
        {
            "accession": ["P12345", "Q9Y6K9"],
            "locations": [["Nucleus", "Cell wall"], None],
            "go_id": pandas.array(["GO:0005634", None], dtype="string"),
            "fold": [1.0, 2.0],
        }
    )
    expected = [Protein("P12345", ("Nucleus", "Cell wall"), (Annotation("GO:0005634"),)), Protein("Q9Y6K9")]
    assert read_proteins(frame).proteins == read_proteins(frame.set_index("accession")).proteins == expected
    assert read_column(frame, "Fold") == {"P12345": "1", "Q9Y6K9": "2"}


def test_proteins_in_memory_are_merged_as_a_files_are():
    file = read_proteins([Protein("p1", ("Nucleus",), text="Words."), Protein("p1", ("Cell wall",))])
    assert file.proteins == [Protein("p1", ("Nucleus", "Cell wall"), text="Words.")]
    assert file.provides == {"locations", "text"}
    with pytest.raises(InputError, match="item 0, expected a Protein"):
        read_proteins(["p1"])
