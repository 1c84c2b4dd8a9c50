import gzip
import io
import random
import zipfile
from collections import Counter

import pytest
from Bio import SwissProt
from Bio.UniProt.GOA import gafiterator
from protein_samples import CASES, EXPORT, workbook

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.formats.locations import DEFAULT_MAP, LocationMapper, location_key, read_location_map
from pmpsl_meka.formats.proteins import read_identifiers, read_proteins


def gaf_row(accession, qualifier, term):
    rest = "PMID:1\tIDA\t\tC\t\t\tprotein\ttaxon:1\t20200101\tX\t\t\n"
    return f"UniProtKB\t{accession}\tG\t{qualifier}\t{term}\t{rest}"


GAF = "!gaf-version: 2.2\n" + "".join(
    gaf_row(*row)
    for row in [
        ("P12345", "located_in", "GO:0005634"),
        ("Q9Y6K9", "located_in", "GO:0005634"),
        ("P12345", "NOT|located_in", "GO:0005737"),
        ("O00001", "NOT", "GO:0005737"),
        ("P12345-2", "", "GO:0005634"),
    ]
)
FLAT = """\
ID   TEST_HUMAN              Reviewed;           6 AA.
AC   P12345; O00001;
RN   [1]
RX   PubMed=11; DOI=10.1/x;
RN   [2]
RX   MEDLINE=99; PubMed=12;
CC   -!- FUNCTION: Enters the nucleus.
CC   -!- SUBCELLULAR LOCATION: Cell
CC       membrane {ECO:0000269|PubMed:11}; Single-
CC       pass membrane protein. Note=Lysosome. Perhaps.
CC   -!- SUBCELLULAR LOCATION: [Isoform 2.1]: Secreted (By similarity).
DR   EMBL; X1; -; -; mRNA.
DR   GO; GO:0005886; C:plasma membrane; IDA:UniProtKB.
SQ   SEQUENCE   6 AA;  700 MW;  0123456789ABCDEF CRC64;
     MKVLAA
//
"""
FASTA = ">sp|P12345-2|X_HUMAN An isoform\nMK\n>sp|P12345|X_HUMAN\nmkv\nLAA*\n\n>my-protein-1 mine\nMU X\n"
NUCLEUS = (Annotation("GO:0005634", "C", "IDA"),)


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "file").write_text(text)
        return read_proteins(tmp_path / "file", **options)

    return read_text


@pytest.mark.parametrize("text", [GAF, GAF.partition("\n")[2], GAF.replace("\t\t\n", "\n\n")])
def test_gaf_leaves_out_not_rows_and_shares_annotations(read, text):
    file = read(text)
    assert [(p.accession, p.annotations) for p in file.proteins] == [
        ("P12345", NUCLEUS),
        ("Q9Y6K9", NUCLEUS),
        ("O00001", ()),
    ]
    assert file.proteins[0].annotations[0] is file.proteins[1].annotations[0]
    assert "qualified NOT: 2." in file.notes[1]


@pytest.mark.parametrize("text", [GAF, FLAT, FASTA, "Q9Y6K9\nP12345\n"])
def test_only_keeps_the_wanted_accessions(read, text):
    assert read(text, only={"p12345"}).proteins == [p for p in read(text).proteins if p.accession == "P12345"]
    assert read(text, only=()).proteins == []


def test_flat_file(read):
    terms = (Annotation("GO:0005886", "C", "IDA"),)
    assert read(FLAT).proteins == [
        Protein("P12345", ("Plasma membrane", "Extracellular"), terms, ("11", "12"), "MKVLAA")
    ]


def test_fasta_prefers_the_entry_to_its_isoform(read):
    file = read(FASTA + ">P12345\nMMM\n")
    assert [(p.accession, p.sequence) for p in file.proteins] == [
        ("P12345", "MKVLAA"),
        ("my-protein-1", "MUX"),
    ]
    assert file.proteins[1].name == "mine"
    assert "differing sequences" in file.notes[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GAF[:-30], "line 6: .*cut off"),
        (GAF.replace("GO:0005634", "5634"), "line 2: .*not a GO id"),
        (FLAT + FLAT[:-3], "line 17: .*cut off"),
        (FLAT[:-3] + FLAT, "line 1: .*cut off"),
        (FLAT + "ID", "line 17: .*cut off"),
        (FLAT.replace("MKVLAA", "MKV"), "3 of its 6 residues"),
        (FASTA + ">last\n", "line 9: .*no sequence"),
        (FASTA + ">odd\nMK?\n", "line 9: .*'\\?'"),
        (">gene\n" + "ATGGCC" * 20, "DNA"),
        (">genome\n" + ("M" * 100_000 + "\n") * 101, "over the limit"),
    ],
    ids=range(10),
)
def test_damage_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("Mitochondrion inner membrane; Peripheral membrane protein; Matrix side.", ["Mitochondrion"]),
        ("Cytoplasm, cytoskeleton, microtubule organizing center, centrosome, centriole.", ["Centrosome"]),
        ("Cytoplasm, cytosol. Nucleus speckle.", ["Cytoplasm", "Nucleus"]),
        ("Isoform 2: Secreted, cell wall (Probable).", ["Cell wall"]),
        ("Plastid, chloroplast stroma, chloroplast nucleoid.", ["Chloroplast"]),
        ("Cytoplasmic vesicle. Host nucleus. Membrane. Cell projection, cilium, flagellum.", []),
        ("Note=Nucleus.", []),
    ],
)
def test_default_classes(text, classes):
    assert LocationMapper().from_comments(f"SUBCELLULAR LOCATION: {text}") == classes


def test_a_users_map_replaces_the_default(read, tmp_path):
    (tmp_path / "map.csv").write_text("cell membrane;Surface\nNucleus;Inside\n")
    file = read(FLAT, location_map=tmp_path / "map.csv")
    assert file.proteins[0].locations == ("Surface",)
    assert "'Secreted' (1)" in file.notes[1]
    file = read("id,locations\nP12345,nucleus;Surface;Golgi\n", location_map=tmp_path / "map.csv")
    assert file.proteins[0].locations == ("Inside", "Surface")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Nucleus\n", "names no class"), ("a\tb\nA\tc\n", "line 2: .*another class"), ("a\tb\tc\n", "line 1")],
)
def test_a_faulty_map(tmp_path, text, cause):
    (tmp_path / "map").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_location_map(tmp_path / "map")


def test_the_four_word_rule_ignores_evidence_but_not_notes(read):
    texts = ["Golgi apparatus {ECO:0000269|PubMed:1}. Cell membrane.", "Nucleus. Note=Only in mitosis."]
    rows = "".join(f"p{n}\tSUBCELLULAR LOCATION: {text}\n" for n, text in enumerate(texts))
    file = read(f"Entry\tSubcellular location [CC]\n{rows}", max_location_words=4)
    assert [p.locations for p in file.proteins] == [("Golgi apparatus", "Plasma membrane"), ()]
    assert "over 4 words" in file.notes[1]


def test_every_default_entry_is_in_uniprots_vocabulary(shared):
    lines = (shared / "go/formats/subcell.txt").read_text().splitlines()
    names = [f", {location_key(line[5:].rstrip('.'))} " for line in lines if line.startswith("SL   ")]
    for key in read_location_map(DEFAULT_MAP):
        assert any(f", {key} " in name for name in names), key


def test_the_corpus_map_gives_its_own_classes(shared):
    path = shared / "text/corpus/location_map.tsv"
    mapper = LocationMapper(path)
    for _, location, name in (line.split("\t") for line in path.read_text().splitlines()[1:]):
        assert mapper.from_comments(f"{location}.") == [name] * bool(name)


@pytest.mark.parametrize("name", ["2012_100", "2014_100", "2019_2022_13"])
def test_real_flat_files_agree_with_biopython_reading_every_line(shared, name):
    path = shared / f"go/formats/swissprot_{name}.dat.gz"
    with gzip.open(path, "rt") as file:
        for protein, record in zip(read_proteins(path).proteins, SwissProt.parse(file), strict=True):
            assert (protein.accession, protein.sequence) == (record.accessions[0], record.sequence)
            assert [a.term for a in protein.annotations] == [
                x[1] for x in record.cross_references if x[0] == "GO"
            ]


@pytest.mark.parametrize("name", ["goa_yeast_2016_gaf21.gaf", "goa_human_2021_gaf22.gaf"])
def test_real_gafs_agree_with_biopython(shared, name):
    path = shared / "go/formats" / name
    with path.open() as file:
        expected = {(r["DB_Object_ID"], r["GO_ID"], r["Aspect"], r["Evidence"]) for r in gafiterator(file)}
    assert {(p.accession, *a) for p in read_proteins(path).proteins for a in p.annotations} == expected


def test_a_real_export(shared):
    path = shared / "go/formats/uniprot_salmonella_2024.tsv.gz"
    proteins, text = read_proteins(path).proteins, gzip.decompress(path.read_bytes()).decode()
    assert len(proteins) == 4547
    assert sum(len(p.annotations) for p in proteins) == text.count("GO:")


SAMPLES = {
    "gaf": GAF.encode(),
    "flat": FLAT.encode() * 2,
    "fasta": FASTA.encode(),
    "export": "".join("\t".join(map(str, row)) + "\n" for row in EXPORT).encode(),
    "table": b'Title\naccession,locations,pmids\nP12345,"Nucleus;Cell wall",11\nQ9Y6K9-2,Nucleus,12;13\n',
    "bare": b"P12345 GO:0005634 C IDA\nQ9Y6K9 GO:0005737 NOT\n",
    "list": b"Entry\nP12345, Q9Y6K9\nO00001\n",
    "gzip": gzip.compress(GAF.encode(), mtime=0),
    "excel": workbook(EXPORT),
    **{
        name: (CASES / "pipelines" / name).read_bytes()
        for name in ("genes.gbk", "genes.gff3", "interproscan.tsv", "pannzer_anno.out", "cafa_scores.tsv")
    },
}
PIECES = [
    b"",
    b"\t",
    b"\n",
    b"\r",
    b",",
    b";",
    b" ",
    b'"',
    b"\0",
    b"\xff",
    b"GO:",
    b"//\n",
    b">",
    b"{",
    b"#",
    b"id",
]


def mutated(content, chance):
    if content.startswith(b"PK"):
        return mutated_workbook(content, chance)
    for _ in range(chance.randint(1, 5)):
        start, other = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        piece = chance.choice([*PIECES, content[other : other + 20]])
        content = content[:start] + piece + content[start + chance.choice([0, 0, 1, 1, 3, 10, 1000]) :]
    return content


def mutated_workbook(content, chance):
    """Damage one of the files inside, since the archive's checksums would catch anything else."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        victim = chance.choice([name for name in source.namelist() if name.startswith("xl/")])
        for name in source.namelist():
            target.writestr(name, mutated(source.read(name), chance) if name == victim else source.read(name))
    return copy.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
def test_fuzzed_files_are_read_or_refused(tmp_path, kind):
    chance, path, outcomes = random.Random(kind), tmp_path / "file", Counter()
    for _ in range(60):
        path.write_bytes(mutated(SAMPLES[kind], chance))
        for reader in (read_proteins, read_identifiers, read_location_map):
            try:
                outcomes["read"] += bool(reader(path))
            except InputError as error:
                outcomes["refused"] += 1
                assert str(error).startswith(str(path))
    assert outcomes["read"] and outcomes["refused"]
