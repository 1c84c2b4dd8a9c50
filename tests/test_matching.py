"""Finding one file's proteins in another."""

import pytest
from protein_samples import terms_of

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Protein, ProteinFile
from pmpsl_meka.formats.matching import add_from


def gaf(*rows):
    line = "DB\t{}\t{}\t\tGO:{:07}\tPMID:1\tIDA\t\tC\t\t{}\tprotein\ttaxon:1\t20200101\tX\n"
    return "".join(line.format(*row) for row in rows)


@pytest.fixture
def join(tmp_path):
    def join_text(ids, text, field="annotations", **options):
        (tmp_path / "terms").write_text(text)
        proteins, notes = add_from(list(map(Protein, ids)), "query", tmp_path / "terms", field, **options)
        return ProteinFile(proteins, frozenset(), notes)

    return join_text


def test_symbols_and_locus_tags_find_their_proteins_unless_they_could_mean_two(join):
    text = gaf(("P12345", "abcA", 1, "b0001|dup"), ("Q9Y6K9", "abcB", 2, "abcA|dup"), ("O00001", "x", 3, ""))
    file = join(["abcA", "b0001", "dup", "q9y6k9"], text)
    assert terms_of(file) == "abcA 1, b0001 1, dup, q9y6k9 2"
    assert file.proteins[1].name == "abcA"
    assert "left out: 1." in file.notes[1]
    assert "1 (dup)" in file.notes[-1]


def test_an_isoform_has_its_own_terms_or_else_its_parents(join):
    text = gaf(("P12345", "a", 1, ""), ("P12345-2", "a", 2, ""))
    assert terms_of(join(["P12345", "P12345-2", "P12345-3"], text)) == "P12345 1 2, P12345-2 2, P12345-3 1"


def test_a_suffix_is_dropped_only_where_that_is_safe(join):
    text = "".join(
        f"{name}\tGO:000000{n}\n" for n, name in enumerate(["i1", "i2", "XP_1.2", "g.1", "P00001.1"], 1)
    )
    ids = ["i1.p1", "i2.p1", "i2.p2", "XP_1", "g.2", "P00001.1", "P00001.2"]
    assert terms_of(join(ids, text)) == "i1.p1 1, i2.p1, i2.p2, XP_1 3, g.2, P00001.1 5, P00001.2"


def test_a_querys_own_aliases_find_its_sequence(join):
    file = join(["T_1"], ">WP_1.1 a kinase\nMKV\n", "sequence", aliases={"T_1": ("WP_1.1",)})
    assert (file.proteins[0].sequence, file.proteins[0].name) == ("MKV", "a kinase")


@pytest.mark.parametrize(("queries", "listed"), [(300, 20), (5, 300)])
def test_either_file_may_be_a_small_part_of_the_other(join, queries, listed):
    file = join([f"p{n}" for n in range(queries)], "".join(f"p{n}\tGO:0005634\n" for n in range(listed)))
    assert sum(bool(protein.annotations) for protein in file.proteins) == min(queries, listed)


def test_few_matches_stop_with_an_example_from_each_file(join):
    ids, text = [f"p{n}" for n in range(50)], "".join(f"gene{n}\tGO:0005634\n" for n in range(50))
    with pytest.raises(InputError, match=r"has 1 of the 50 proteins of query.*'gene0'.*'p1'"):
        join(ids, text + "p0\tGO:0005634\n")
    assert terms_of(join(["p0"], text, insist=False)) == "p0"
