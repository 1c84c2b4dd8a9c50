import gzip

import pytest
from hypothesis import given, settings
from text_samples import OBO, damaged

from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.ontology import Term, shipped_ontology
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.formats.obo import read_ontology

RELEASE = "go/ontology/go-basic_2021-12-15.obo.xz"


def read(folder, data, **options):
    (folder / "go.obo").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_ontology(folder / "go.obo", **options)


def test_terms_and_successors(tmp_path):
    ontology = read(tmp_path, OBO)
    assert list(ontology.terms) == [f"GO:000000{n}" for n in range(1, 7)]
    assert ontology.terms["GO:0000004"] == Term(
        "osmoregulation",
        "P",
        ("GO:0000002", "GO:0000003"),
        ("GO:0000005",),
        ("regulation of osmotic pressure", "regulating of osmotic pressures"),
    )
    assert ontology.terms["GO:0000006"].aspect == "C"
    assert ontology.successors == {"GO:0000040": ("GO:0000004",), "GO:0000007": ("GO:0000006",)}


def test_synonyms_can_be_left_out(tmp_path):
    assert read(tmp_path, OBO, synonyms=False).terms["GO:0000006"] == Term("nucleus", "C")


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(OBO.encode()),
        OBO.replace("\n", "\r\n").encode("utf-16"),
        "My copy\n" + OBO.replace("\n", "  \n\n ! remark\n\t"),
    ],
    ids=["gzip", "windows", "spaces"],
)
def test_other_ways_to_save_it(tmp_path, data):
    assert read(tmp_path, data) == read(tmp_path, OBO)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fault_names_its_line(tmp_path, jobs):
    line = OBO.splitlines().index("is_obsolete: true") + 1
    with limit_cores(jobs), pytest.raises(InputError, match=f"line {line}: 'is_obsolete: maybe'"):
        read(tmp_path, OBO.replace("true", "maybe"))


@pytest.mark.parametrize("text", ["", "accession\tgo\n", '{"graphs": []}'])
def test_other_files_are_refused(tmp_path, text):
    with pytest.raises(InputError, match="give an OBO file"):
        read(tmp_path, text)


@settings(max_examples=200)
@given(damaged(OBO))
def test_damage_gives_terms_or_an_input_error(tmp_path, capfd, data):
    try:
        assert read(tmp_path, data).terms
    except InputError as error:
        assert "go.obo" in str(error)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "line",
    [
        'synonym: "karyon" EXACT [Rhea: 36507]',
        'synonym: "karyon" EXACT systematic_synonym [GOC:a b, ]',
        'synonym: "karyon" EXACT []\nis_a: GO:0000001 {source=Rhea: 36507} ! process',
    ],
)
def test_a_malformed_reference_does_not_refuse_the_file(tmp_path, line):
    ontology = read(tmp_path, OBO.replace("name: nucleus\n", f"name: nucleus\n{line}\n"))
    assert "karyon" in ontology.terms["GO:0000006"].exact_synonyms


def test_the_shipped_table_is_its_release(shared):
    release, shipped = read_ontology(shared / RELEASE, synonyms=False), shipped_ontology()
    assert dict(shipped.terms) == release.terms
    assert (dict(shipped.obsolete), shipped.successors) == (release.obsolete, release.successors)
