"""UniProt's locations as classes: its hierarchy, and the one cell membrane of bacteria."""

import gzip
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmpsl_meka.core.proteins import Protein
from pmpsl_meka.formats.locations import LocationMapper, named_as
from pmpsl_meka.formats.proteins import read_proteins

INNER, OUTER, PLASMA = "Cell inner membrane", "Cell outer membrane", "Plasma membrane"
# The location at the top of a class, where it is not the class's own name.
TOPS = {
    "Cell membrane": PLASMA,
    "Secreted": "Extracellular",
    "Extracellular vesicle": "Extracellular",
    "Sarcoplasmic reticulum": "Endoplasmic reticulum",
    "Archaeal flagellum": "Flagellum",
    "Bacterial flagellum": "Flagellum",
    "Flagellum": "",  # UniProt's own is the eukaryotic one, a kind of cilium
}
CLASSES = {
    *("Acrosome", "Cell wall", "Centrosome", "Chloroplast", "Cyanelle", "Cytoplasm", "Cytoskeleton"),
    *("Endoplasmic reticulum", "Endosome", "Fimbrium", "Golgi apparatus", "Hydrogenosome", "Lysosome"),
    *("Melanosome", "Microsome", "Mitochondrion", "Nucleoid", "Nucleus", "Periplasm", "Peroxisome"),
    *("Spindle pole body", "Synapse", "Vacuole", INNER, OUTER),
}


def test_every_location_has_the_class_of_a_nearest_ancestor(shared):
    wording, parents = {}, {}
    for entry in (shared / "go/formats/subcell.txt").read_text().split("\n//"):
        for name in re.findall(r"(?m)^ID   (.*)\.$", entry):
            wording[name] = " ".join(re.findall(r"(?m)^SL   (.*)", entry))
            parents[name] = re.findall(r"(?m)^H[IP]   (.*)\.$", entry)

    def nearest(name):
        top = TOPS.get(name, name if name in CLASSES else "")
        return {top} if top else set().union(*map(nearest, parents[name]))

    assert len(wording) > 500
    found = {name: LocationMapper().from_comments(text) for name, text in wording.items()}
    wrong = {
        name: (classes, nearest(name))
        for name, classes in found.items()
        if not (len(classes) == bool(nearest(name)) and nearest(name).issuperset(classes))
    }
    assert wrong == {}
    assert found["Cilium membrane"] == [PLASMA]
    assert found["Dendritic spine membrane"] == found["Postsynaptic cell membrane"] == ["Synapse"]


def write_export(path, counts):
    texts = Counter(counts).elements()
    rows = "".join(f"p{number}\tSUBCELLULAR LOCATION: {text}.\n" for number, text in enumerate(texts))
    path.write_text(f"Entry\tSubcellular location [CC]\n{rows}")
    return path


def classes_in(path, **options):
    return Counter(";".join(protein.locations) for protein in read_proteins(path, **options).proteins)


@pytest.mark.parametrize(
    ("counts", "classes"),
    [
        pytest.param({"Cell membrane": 3, INNER: 1}, {INNER: 4}, id="small"),
        pytest.param({"Cell membrane": 30, INNER: 1, OUTER: 9}, {INNER: 31, OUTER: 9}, id="outer membrane"),
        pytest.param({"Cell membrane": 9, INNER: 30, "Nucleus": 1}, {INNER: 39, "Nucleus": 1}, id="a stray"),
        pytest.param(
            {"Cell membrane": 2, "Secreted": 1}, {PLASMA: 2, "Extracellular": 1}, id="Gram-positive"
        ),
        pytest.param({"Cell membrane": 30, INNER: 1}, {PLASMA: 31}, id="Gram-positive with a stray"),
        pytest.param({"Cell membrane": 1, "Periplasm": 1}, {PLASMA: 1, "Periplasm": 1}, id="yeast"),
        pytest.param(
            {"Cell membrane": 2, "Nucleus": 2, INNER: 5, f"{INNER}. Cell membrane": 1},
            {PLASMA: 2, "Nucleus": 2, INNER: 6},
            id="mixed",
        ),
    ],
)
def test_the_cell_membrane_by_kind_of_file(tmp_path, counts, classes):
    assert classes_in(write_export(tmp_path / "export.tsv", counts)) == classes


def test_a_table_of_ones_own_is_settled_with_a_note_unless_a_map_is_given(tmp_path):
    table, own_map = tmp_path / "table.tsv", tmp_path / "map.tsv"
    table.write_text(f"accession\tlocations\na\tcell membrane\nb\t{INNER}\n")
    own_map.write_text(f"Cell membrane\t{PLASMA}\n{INNER}\t{INNER}\n")
    assert classes_in(table) == {INNER: 2}
    assert f"'cell membrane' as '{INNER}': 1." in " ".join(read_proteins(table).notes)
    assert classes_in(table, location_map=own_map) == {INNER: 1, PLASMA: 1}


def test_salmonella_has_one_inner_membrane(shared):
    path = shared / "go/formats/uniprot_salmonella_2024.tsv.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    counts = Counter(name for protein in read_proteins(path).proteins for name in protein.locations)
    assert counts[INNER] == sum(bool(re.search(r"[:.] Cell (inner )?membrane", line)) for line in lines) > 600
    assert PLASMA not in counts


def proteins_at(places):
    return [Protein(str(number), tuple(names)) for number, names in enumerate(places)]


PLACES = st.lists(st.lists(st.sampled_from([INNER, OUTER, PLASMA, "Cytoplasm"]), unique=True), max_size=12)


@given(PLACES, PLACES)
def test_bacterial_training_and_test_files_agree(train_places, test_places):
    train, test = (LocationMapper().settle(proteins_at(places)) for places in (train_places, test_places))
    known = {name for protein in train for name in protein.locations}
    test = named_as(test, known)
    if known & {INNER, PLASMA}:
        assert len({name for protein in train + test for name in protein.locations} & {INNER, PLASMA}) == 1
    for protein, names in zip(train + test, train_places + test_places, strict=True):
        assert sorted(name.replace(PLASMA, INNER) for name in protein.locations) == sorted(
            {name.replace(PLASMA, INNER) for name in names}
        )


def test_a_model_that_has_both_membranes_leaves_the_test_alone():
    test = proteins_at([[INNER], [PLASMA]])
    assert named_as(test, [INNER, PLASMA, "Nucleus"]) == named_as(test, ["Nucleus"]) == test
