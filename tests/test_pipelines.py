"""What annotation tools write."""

import csv
import random

import pytest
from Bio.Seq import reverse_complement, translate
from protein_samples import CASES, terms_of

from pmpsl_meka import InputError, read_proteins

RIGHT = {
    "annotations.gpad": "prot_1 5634",
    "bakta.tsv": "INV_001 5524, INV_002",
    "biomart.tsv": "XXXP0001 5634, XXXP0002",
    "biomart_with_swissprot.tsv": "XXXG0001 5634, XXXG0002 5739",
    "blast2go.annot": "prot_1 5524 5737, prot_2 5634",
    "cafa_scores.tsv": "prot_1 5634",
    "cafa_submission.txt": "T0001 5634",
    "deepfri.csv": "prot_1 5634",
    "eggnog_2.0.annotations": "prot_1 5524 5737",
    "eggnog_open_quote.annotations": "prot_1 5634, prot_2 5737",
    "eggnog_short_header.annotations": "prot_1 5524 5737",
    "funannotate_annotations.txt": "g1-T1 3677 5634",
    "gene2go.tsv": "900001 3677 5634",
    "gene_and_protein_columns.tsv": "g1-T1 5634, g1-T2 5739",
    "genes.gbk": "INV_001 5524",
    "genes.gff3": "g1-T1 3677 5634",
    "interproscan.tsv": "prot_1 3677 5634, prot_2",
    "interproscan_with_header.tsv": "prot_1 5634, prot_2 5524 5634",
    "lone_stop.faa": "ctg1_1, ctg1_2, ctg1_3",
    "map_with_r_header.tsv": "gene_1 3677 5634",
    "map_with_unknown.tsv": "gene_1 3677 5634, gene_2",
    "omicsbox_table.tsv": "prot_1 3677 5634, prot_2",
    "own_ids_like_accessions.tsv": "p12345.1 5634, p12345.2 5739, C4orf9 5737",
    "pannzer_GO.out": "prot_1 5634",
    "pannzer_anno.out": "prot_1 5634",
    "protein_groups.txt": "Q0ZZZ1",
    "trinotate.xls": "g1_i1.p1 3677 5634, g1_i2.p1 5739, g2_i1.p1, g3_i1.p1",
    "two_go_columns.tsv": "prot_1 3677 5634, prot_2 5524 5739",
}


def case(name, **options):
    return read_proteins(CASES / "pipelines" / name, **options)


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "file").write_text(text)
        return read_proteins(tmp_path / "file")

    return read_text


@pytest.mark.parametrize("name", RIGHT)
def test_each_tools_file(name):
    file = case(name)
    assert terms_of(file) == RIGHT[name]
    assert file.notes[0].startswith("Read as ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "!gpa-version: 2.0\nUniProtKB:P12345\t\tRO:0001025\tGO:0005634\tPMID:1\tECO:0000314\n"
            "MGI:MGI:1\tNOT\tRO:0001025\tGO:0005634\tPMID:1\tECO:0000314\n",
            "P12345 5634, MGI:1",
        ),
        ("p1\t1.X\t1e-50\t200.0\tCOG1@1|root\t2|Bacteria\tS\t-\tabcA\tGO:0005634\t-\n", "p1 5634"),
        ("9606\t1\tGO:0005634\tIDA\tlocated_in\tnucleus\t-\tComponent\n", "1 5634"),
        ("AUTHOR X\nKEYWORDS sequence alignment.\nT1 GO:0005634 0.90\nT1 GO:0005737 0.10\nEND\n", "T1 5634"),
        ("p1\tGO:0005634\tcc\tnucleus\t0.2\t0.9\np1\tGO:0005737\tcc\tcytoplasm\t0.9\t0.1\n", "p1 5634"),
        ("p1\tdb_xref\tInterPro:IPR000001\np2\tgo_component\tnucleus|0005634||IEA\n", "p1, p2 5634"),
        ("qpid\ttype\tscore\tPPV\tid\tdesc\np1\tCC_RM3\t1\t0.8\t5634\tnucleus\n", "p1 5634"),
        ("#SeqID\tGO ID\tTotal Score\np1\tGO:0005634\t300\np1\tGO:0005737\t100\n", "p1 5634"),
        ("GENE PRODUCT ID\tQUALIFIER\tGO TERM\tWITH/FROM\np1\tpart_of\tGO:0005634\tGO:0005737\n", "p1 5634"),
        ("locus_tag\tftype\tproduct\nT_1\tCDS\tkinase\nT_2\ttRNA\ttRNA-Ala\n", "T_1"),
        ("!gaf-version: 2.1\n\tp1\t\t\tGO:0005634\n", "p1 5634"),
        (
            "Protein\tMD5" + "\tx" * 6 + "\tScore" + "\tx" * 4 + "\tGO\n"
            f"p1\t{'ab12' * 8}\t9\tPfam\tPF1\t-\t1\t9\t0.001\tT\t-\t-\t-\tGO:0005634\n",
            "p1 5634",
        ),
        ('#query\tseed_ortholog\tDescription\tGOs\np1\tx\t"two\nlines"\tGO:0005634\nTotal\t1\n', "p1 5634"),
        ('#query\tseed_ortholog\tDescription\tGOs\tEC\np1\tx\t"a\tGO:0005634\tb"\n', "p1 5634"),
        (
            "#gene_id\ttranscript_id\tprot_id\tgene_ontology\ng\ti1\t.\t.\ng\ti2\tm.1\tGO:0005634\n",
            "i1, m.1 5634",
        ),
        ("Gene name\tGO term accession\nALB\tGO:0005634\n\tGO:0005737\n", "ALB 5634"),
        ("c\tx\tgene\t1\t9\t.\t+\t.\tID=g1;go_function=binding|0005488||IEA\n", "g1 5488"),
        ("c\tx\tCDS\t1\t9\t.\t+\t0\tID=m1\nc\tblastx\tprotein_match\t1\t9\t5\t+\t.\tID=c:hit:1\n", "m1"),
    ],
    ids=lambda text: text[:15].split()[0],
)
def test_the_tools_other_forms(read, text, expected):
    assert terms_of(read(text)) == expected


@pytest.mark.parametrize(
    ("name", "cause"), [("interproscan.xml", "its TSV"), ("interproscan_without_goterms.tsv", "--goterms")]
)
def test_a_refusal_says_what_to_give_instead(name, cause):
    with pytest.raises(InputError, match=cause):
        case(name)


@pytest.mark.parametrize("name", ["gene2go.tsv", "omicsbox_table.tsv", "funannotate_annotations.txt"])
def test_aspects_beside_the_terms(name):
    assert [a[:2] for a in case(name).proteins[0].annotations] == [("GO:0005634", "C"), ("GO:0003677", "F")]


def test_scores_have_a_cut_off_and_a_count():
    assert "under 0.5 (--min-score): 2." in case("cafa_scores.tsv").notes[1]
    assert terms_of(case("cafa_scores.tsv", min_score=0.01)) == "prot_1 5634 5739"


def test_a_column_for_each_location():
    found = [(p.accession, p.locations, p.sequence) for p in case("deeploc_labels.csv").proteins]
    assert found == [
        ("Q0ZZZ1", ("Cytoplasm", "Nucleus"), "MKTAYIAKQR"),
        ("Q0ZZZ2", ("Extracellular",), "MLLAVLYCLA"),
    ]


def test_a_record_of_only_a_stop_is_noted():
    file = case("lone_stop.faa")
    assert [bool(protein.sequence) for protein in file.proteins] == [True, False, True]
    assert "1 (ctg1_2)" in file.notes[1]


@pytest.mark.parametrize("seed", range(10))
def test_gff3_genes_are_spliced_and_translated(read, seed):
    chance = random.Random(seed)
    gene = "ATG" + "".join(chance.choices(["GCT", "AAA", "TGG", "CTC", "GAT"], k=30))
    cut, strand = chance.randrange(4, 80), chance.choice("+-")
    contig = gene[:cut] + "GTCCAG" + gene[cut:] + "TAA"
    exons = [(1, cut, 0), (cut + 7, len(contig), -cut % 3)]
    if strand == "-":
        contig = reverse_complement(contig)
        exons = [(len(contig) + 1 - end, len(contig) + 1 - start, phase) for start, end, phase in exons]
    rows = [
        f"c\tx\tCDS\t{start}\t{end}\t.\t{strand}\t{phase}\tID=cds;Parent=t1\n" for start, end, phase in exons
    ]
    rows += ["c\tx\tmRNA\t1\t9\t.\t+\t.\tID=t1;Parent=g1;product=a%3B b, c\n"]
    rows += ["c\tx\tgene\t1\t9\t.\t+\t.\tID=g1;Ontology_term=GO:0005634\n"]
    chance.shuffle(rows)
    file = read(f"##gff-version 3\n{''.join(rows)}##FASTA\n>c\n{contig}\n")
    assert terms_of(file) == "t1 5634"
    assert (file.proteins[0].sequence, file.proteins[0].name) == (translate(gene), "a; b, c")


GENBANK = """\
LOCUS       c1                        90 bp    DNA     linear   BCT 01-JAN-2026
FEATURES             Location/Qualifiers
     CDS             1..9
                     /locus_tag="T_1"
                     /gene="abcA"
                     /protein_id="WP_1.1"
                     /GO_component="GO:0005737 - cytoplasm [Evidence IEA]"
                     /translation="MK
                     V"
     CDS             11..19
                     /locus_tag="T_2"
                     /protein_id="WP_2.1"
                     /note="a long note; GO_function: GO:00036
                     77 - DNA binding [Evidence IEA]"
ORIGIN
//
"""


def test_genbank_names_proteins_by_locus_tag_unless_isoforms_share_one(read):
    file = read(GENBANK)
    assert terms_of(file) == "T_1 5737, T_2 3677"
    assert (file.proteins[0].sequence, file.aliases["T_1"]) == ("MKV", ("abcA", "WP_1.1"))
    assert terms_of(read(GENBANK.replace("T_2", "T_1"))) == "WP_1.1 5737, WP_2.1 3677"
    assert terms_of(read(GENBANK.replace("c1" + " " * 24, "NODE_1_length_90_cov_27.2"))) == terms_of(file)
    for end in (-3, -60):
        with pytest.raises(InputError, match=r"line 17: .*cut off"):
            read(GENBANK + GENBANK[:end])


def test_real_files_give_their_counts(shared):
    with (shared / "pipelines/files.tsv").open() as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    for row in rows:
        path = shared / "pipelines" / row["file"]
        if path.name.endswith((".xml.gz", ".json.gz")):
            with pytest.raises(InputError, match="its TSV"):
                read_proteins(path)
        else:
            proteins = read_proteins(path).proteins
            pairs = sum(len({a.term for a in protein.annotations}) for protein in proteins)
            assert (len(proteins), pairs) == (int(row["proteins"]), int(row["pairs"])), row["file"]


def test_interproscans_rows_give_the_same_gathered_as_one_by_one(read, tmp_path):
    chance = random.Random(0)
    row = "p{}\t" + "ab12" * 8 + '\t9\tPfam\tPF1\t"Winged helix" domain\t1\t9\t0.1\tT\t-{}\n'
    ends = ["", "\t-\t-\t-\t-", *(f"\tIPR1\tx\tGO:{n:07}(InterPro)|GO:0000009\t-" for n in range(1, 9))]
    names = [n // 3 if chance.random() < 0.9 else chance.randrange(99) for n in range(6000)]
    text = "".join(row.format(name, chance.choice(ends)) for name in names)
    totals = "Total" + "\t" * 14 + "\n"
    assert read(text + totals).proteins == read_proteins(tmp_path / "file", go_column="14").proteins
    with pytest.raises(InputError, match=r"line 6000: .*cut off"):
        read(text[: text.rindex("Pfam")])
