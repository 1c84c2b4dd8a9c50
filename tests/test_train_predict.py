import contextlib
import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import ANNOTATIONS, LOCATIONS, ROWS, noisy_table, read_tsv, run_process, table
from hypothesis import given, settings
from hypothesis import strategies as st

import pmpsl_meka
from pmpsl_meka.formats.model_file import read_model, write_model
from pmpsl_meka.java.runtime import java_command

pytestmark = pytest.mark.usefixtures("no_report")

NUCLEUS, SECRETED, DNA_BINDING = "GO:0005634", "GO:0005576", "GO:0000978"
OBO = f"""format-version: 1.2

[Term]
id: {NUCLEUS}
name: nucleus
namespace: cellular_component
alt_id: GO:9999990

[Term]
id: GO:9999991
name: outside
namespace: cellular_component
alt_id: {SECRETED}
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Trained on all but the first 200 proteins of the example."""
    folder = tmp_path_factory.mktemp("model")
    pmpsl_meka.train(table(folder / "train.tsv", ROWS[200:]), go=ANNOTATIONS, trees=10, out=folder / "model")
    return folder / "model"


def query(name="query.tsv", **terms):
    Path(name).write_text("accession\tgo_id\n" + "".join(f"{key}\t{value}\n" for key, value in terms.items()))
    return name


@pytest.mark.parametrize("features", ["linear", "ratio"])
def test_a_model_file_predicts_what_meka_does(pmpsl, features):
    options = (
        table("train.tsv", ROWS[200:]),
        "--go",
        ANNOTATIONS,
        "--trees",
        "10",
        "-k",
        "4",
        "--features",
        features,
    )
    pmpsl("evaluate", *options, "--test", table("test.tsv", ROWS[:200]), "--out", "run")
    pmpsl("train", *options, "--engine", "fast", "--verify", "0", "--out", "model")
    pmpsl("predict", "model", ANNOTATIONS, "--out", "calls.tsv")
    calls = {row["id"]: row["predicted"] for row in read_tsv("calls.tsv")}
    assert [row["predicted"] for row in read_tsv("run/predictions.tsv")] == [
        calls[row.split()[0]] for row in ROWS[:200]
    ]


def test_the_table_of_predictions(pmpsl, model):
    trained = ROWS[-1].split()[0]
    path = query(a=NUCLEUS, b=DNA_BINDING, c="GO:9999999", d="", **{trained: SECRETED})
    pmpsl("predict", model, path, "--out", "calls.tsv")
    a, b, c, d, known = read_tsv("calls.tsv")
    assert list(a)[:3] == ["id", "predicted", "Centrosome"]
    assert (a["predicted"], a["reasons"], a["case"]) == (
        "Nucleus",
        f"Nucleus: nucleus ({NUCLEUS})",
        "with component terms",
    )
    assert 0 <= float(a["Extracellular"]) < 0.5 < float(a["Nucleus"]) <= 1
    assert (b["predicted"], b["case"]) == ("Nucleus", "without component terms")
    assert (c["predicted"], c["Nucleus"], c["note"]) == ("", "", "none of its GO terms is known to the model")
    assert (d["predicted"], d["note"]) == ("", "no GO terms")
    assert (a["in_training"], known["in_training"]) == ("no", "yes")


def test_a_proteins_result_does_not_depend_on_the_batch(model, tmp_path):
    header, *lines = ANNOTATIONS.read_text().splitlines()
    together = pmpsl_meka.predict(model, ANNOTATIONS).calls
    for call in together[:200:20]:
        (tmp_path / "one.tsv").write_text(
            "\n".join([header, *reversed([x for x in lines if x.startswith(call.id)])])
        )
        assert pmpsl_meka.predict(model, tmp_path / "one.tsv").calls == [call]


def test_confidence_tracks_how_often_a_call_is_right(model):
    truth = dict(row.split("\t") for row in ROWS[:200])
    calls = [call for call in pmpsl_meka.predict(model, ANNOTATIONS).calls if call.id in truth]
    sure, right = np.array(
        [(p, name in truth[c.id].split(";")) for c in calls for name, p in c.confidence.items()]
    ).T
    for low, high in ((0, 0.2), (0.2, 0.8), (0.8, 1.01)):
        band = (sure >= low) & (sure < high)
        assert right[band].mean() == pytest.approx(sure[band].mean(), abs=0.1)


def test_an_ontology_gives_names_and_resolves_ids_on_either_side(pmpsl, model):
    Path("go.obo").write_text(OBO)
    path = query(old="GO:9999990", merged=SECRETED)
    pmpsl("train", LOCATIONS, "--go", ANNOTATIONS, "--ontology", "go.obo", "--trees", "3", "--out", "named")
    for words in ((model, path, "--ontology", "go.obo"), ("named", path)):
        old, merged = pmpsl.json("predict", *words)["predictions"]
        assert old["reasons"] == {"Nucleus": [f"nucleus ({NUCLEUS})"]}
        assert merged["predicted"] == ["Extracellular"]


def test_a_protein_with_no_terms_borrows_from_its_closest_homologue(pmpsl, model):
    random = np.random.default_rng(0)
    near, far, unrelated = ("".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), 200)) for _ in range(3))
    Path("reference.fasta").write_text(f">near\n{near}\n>far\n{near[:120]}{far[120:]}\n")
    Path("new.fasta").write_text(f">twin\n{near[:100]}W{near[101:]}\n>alone\n{unrelated}\n>own\n{near}\n")
    lenders = (
        "--reference",
        "reference.fasta",
        "--reference-go",
        query("lent.tsv", near=SECRETED, far=NUCLEUS),
    )
    own, twin, alone = pmpsl.json("predict", model, query(own=NUCLEUS), "--sequences", "new.fasta", *lenders)[
        "predictions"
    ]
    assert (own["predicted"], own["donor"]) == (["Nucleus"], None)
    assert (twin["predicted"], twin["donor"], twin["identity"]) == (["Extracellular"], "near", 0.995)
    assert alone["note"] == "no GO terms, and no homologue close enough"
    assert pmpsl.json("predict", model, "new.fasta", *lenders)["predictions"][0] == twin

    options = (
        "--go",
        ANNOTATIONS,
        "--sequences",
        "new.fasta",
        *lenders,
        "--trees",
        "1",
        "--cv",
        "2",
        "--out",
        "run",
    )
    pmpsl("evaluate", table("train.tsv", [*ROWS[:50], "twin\tExtracellular"]), *options)
    assert [(row["id"], row["donor"]) for row in read_tsv("run/donors.tsv")] == [("twin", "near")]


@pytest.mark.parametrize("base", ["forest", "j48"])
def test_mekas_own_model_file_works_on_its_command_line(pmpsl, noisy_arff, base):
    pmpsl_meka.write_arff("test.arff", noisy_table(seed=1))
    options = (noisy_arff, "--base", base, "--trees", "3")
    pmpsl("train", *options, "--meka-model", "meka.model", "--out", "ours")
    pmpsl("evaluate", *options, "--test", "test.arff", "--out", "run")
    words = ["meka.classifiers.multilabel.RAkEL", "-l", "meka.model", "-t", noisy_arff, "-T", "test.arff"]
    # Meka 1.9.7 retrains a loaded model on -t, with the options that the model holds.
    Path("meka.txt").write_text(
        run_process(*java_command([*words, "-threshold", 0.5, "-verbosity", 5])).stdout
    )
    assert pmpsl.json("compare", "meka.txt", "run")["differences"] == []
    expected = [row["predicted"] for row in read_tsv("run/predictions.tsv")]
    for more in ((), ("--meka-model", "meka.model")):
        calls = pmpsl.json("predict", "ours", "test.arff", *more)["predictions"]
        assert [";".join(call["predicted"]) for call in calls] == expected


def test_an_output_never_replaces_an_input(pmpsl, model):
    assert "would be lost" in pmpsl.error("predict", model, query(a=NUCLEUS), "--out", "./query.tsv")
    assert "would be lost" in pmpsl.error("train", LOCATIONS, "--go", "query.tsv", "--out", "query.tsv")


def test_opening_a_model_runs_no_code(pmpsl, model):
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    with np.load(model) as archive:
        np.savez("trap.npz", **archive, extra=np.array([Trap()], dtype=object))
    Path("trap.pickle").write_bytes(pickle.dumps(Trap()))
    for name in ("trap.npz", "trap.pickle"):
        assert "is not a model" in pmpsl.error("predict", name, ANNOTATIONS, "--json")
    assert not Path("sprung").exists()


def test_a_newer_model_asks_for_an_upgrade(pmpsl, model):
    write_model("newer", read_model(model) | {"format_version": 3})
    assert "format version 3" in pmpsl.error("predict", "newer", ANNOTATIONS, "--json")


@settings(max_examples=120)
@given(st.data())
def test_a_damaged_model_gives_only_our_errors(model, tmp_path, data):
    state, path = read_model(model), tmp_path / "damaged"
    name = data.draw(st.sampled_from(sorted(state)))
    wrong = [None, 3, "x", [], ["x"], {}, {"a": 1}, np.zeros(0), np.ones((2, 2))]
    if isinstance(part := state[name], np.ndarray) and part.ndim:
        wrong += [part[:-1], part[::-1], part * np.nan, np.full_like(part, 10**6)]
    write_model(path, state | {name: data.draw(st.sampled_from(wrong))})
    if data.draw(st.booleans()):
        content, at = path.read_bytes(), data.draw(st.integers(0, path.stat().st_size))
        path.write_bytes(
            content[:at]
            + data.draw(st.binary(max_size=2))
            + content[at + data.draw(st.sampled_from([1, 2, 10**9])) :]
        )
    with contextlib.suppress(pmpsl_meka.InputError):
        assert len(pmpsl_meka.predict(path, query(tmp_path / "q.tsv", a=NUCLEUS, b=DNA_BINDING)).calls) == 2
