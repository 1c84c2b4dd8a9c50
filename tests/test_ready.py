"""The models in the package, and the script that makes them."""

import gzip
import importlib.util
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import ANNOTATIONS, ROOT, run_process
from sequence_samples import proteins

from pmpsl_meka import read_proteins
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.features.evidence import Context
from pmpsl_meka.models import ready
from pmpsl_meka.models.ready import FOLDER, READY, load_ready, organism_notes

INSULIN = (
    "MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKTRREAEDLQVGQVELGGGPGAGSLQPLALEG"
    "SLQKRGIVEQCCTSICSLYQLENYCN"
)
# The small subunit of Arabidopsis' RuBisCO, with its transit peptide.
RUBISCO = (
    "MASSMLSSATMVASPAQATMVAPFNGLKSSAAFPATRKANNDITSITSNGGRVNCMQVWPPIGKKKFETLSYLPDLTDSELAKEVDYLIRNKWIPCVEFELEHGFVY"
    "REHGNSPGYYDGRYWTMWKLPLFGCTDSAQVLKEVEECKKEYPNAFIRIIGFDNTRQVQCISFIAYKPPSFTG"
)
ATP_SYNTHASE_C = "MENLNMDLLYMAAAVMMGLAAIGAAIGIGILGGKFLEGAARQPDLIPLLRTQFFIVMGLVDAIPMIAVGLGLYVMFAVA"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PMPSL_CACHE", str(tmp_path / "cache"))


def call(kind, sequence="", terms=()):
    query = Protein("query", annotations=tuple(map(Annotation, terms)), sequence=sequence)
    return load_ready(kind).predict([query]).calls[0]


def test_they_are_small_and_named():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 20e6
    assert [load_ready(kind).settings["organism"] for kind in READY] == list(READY)
    with pytest.raises(InputError, match="gram-negative"):
        load_ready("human")


@pytest.mark.parametrize(
    ("kind", "sequence", "location", "reason"),
    [
        ("animal", INSULIN, "Extracellular", "signal peptide"),
        ("plant", RUBISCO, "Plastid", "transit-peptide"),
        ("gram-negative", ATP_SYNTHASE_C, "Cell inner membrane", "membrane heli"),
        ("gram-positive", ATP_SYNTHASE_C, "Plasma membrane", "membrane heli"),
    ],
)
def test_well_known_sequences(kind, sequence, location, reason):
    found = call(kind, sequence)
    assert (found.predicted, found.evidence) == ((location,), "sequence")
    assert reason in " ".join(found.reasons[location])
    assert found.call_confidence > 0.6


@pytest.mark.parametrize("kind", ["animal", "fungus"])
def test_no_plastids_outside_plants(kind):
    found = call(kind, RUBISCO, ["GO:0009507"])
    assert "Plastid" not in found.predicted
    assert found.confidence["Plastid"] == 0


def test_terms_alone_need_no_language_model():
    code = """
import sys
from pmpsl_meka.core.proteins import Annotation, Protein
from pmpsl_meka.models.ready import load_ready, organism_notes
model, query = load_ready("fungus"), [Protein("a", annotations=(Annotation("GO:0005739"),))]
print(*model.predict(query).calls[0].predicted, organism_notes(model, query))
print({"onnx", "onnxruntime", "huggingface_hub"} & set(sys.modules))
"""
    assert run_process(sys.executable, "-c", code).stdout == "Mitochondrion []\nset()\n"


def test_terms_tell_the_organism(shared):
    human = read_proteins(ANNOTATIONS).proteins
    salmonella = read_proteins(shared / "go/formats/uniprot_salmonella_2024.tsv.gz").proteins
    animal, negative = load_ready("animal"), load_ready("gram-negative")
    assert organism_notes(animal, human) == organism_notes(negative, salmonella) == []
    assert organism_notes(negative, human)[0].endswith("Use the ready model animal.")
    own = replace(animal, settings={})
    assert organism_notes(own, salmonella)[0].endswith("Use the ready model gram-negative.")
    assert organism_notes(own, human) == organism_notes(own, salmonella[:5]) == []


def test_sequences_tell_the_organism(shared):
    sample = read_proteins(shared / "go/sequences/salmonella.fasta.gz").proteins
    short = [protein for protein in sample if len(protein.sequence) < 130][::8][:20]
    assert "gram-negative" in organism_notes(load_ready("animal"), short)[0]
    assert organism_notes(load_ready("gram-negative"), short) == []


def test_the_script_takes_current_data_and_saves_what_it_trained(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("ready_models", ROOT / "scripts/ready_models.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    made = proteins(24)
    table = [(("animal", "plant")[number % 2], protein) for number, protein in enumerate(made)]
    with gzip.open(tmp_path / "fetched.tsv.gz", "wt") as stream:
        stream.write("Entry\tGene Ontology IDs\tSubcellular location [CC]\tSequence\n")
        stream.write(f"P10795\tGO:0009507\tSUBCELLULAR LOCATION: Plastid, chloroplast.\t{RUBISCO[:60]}\n")
    table.append(("plant", Protein("P1", ("Plastid",), sequence=RUBISCO[:50])))
    table = script.with_current(table, "plant", tmp_path / "fetched.tsv.gz")
    assert (table[-1][1].accession, table[-1][1].locations) == ("P10795", ("Plastid",))
    models = script.train(table, ["animal", "plant"], Context())
    script.save(models, tmp_path)
    monkeypatch.setattr(ready, "FOLDER", tmp_path)
    for kind, model in models.items():
        assert np.array_equal(load_ready(kind).model.predict_proba(made), model.model.predict_proba(made))
