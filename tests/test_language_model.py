"""The real ESM-2: against the reference implementation, in the cache, and from a folder."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from sequence_samples import SMALL, proteins

from pmpsl_meka.core.errors import InputError, ServiceError, SetupError
from pmpsl_meka.core.listener import Listener
from pmpsl_meka.features.sequence import embeddings
from pmpsl_meka.features.sequence.embeddings import embed
from pmpsl_meka.features.sequence.esm import ESM2
from pmpsl_meka.services.language_model import DEFAULT, identify, locate, portable

SILENT = Listener()
RELEASE = identify(SMALL, SILENT)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PMPSL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


class Steps(Listener):
    def __init__(self):
        self.heard = []

    def progress(self, task, done, total):
        self.heard.append((task, done, total))


@pytest.mark.parametrize(
    ("name", "exact", "tolerance"),
    [(SMALL, True, 1e-5), (DEFAULT.name, True, 1e-5), (DEFAULT.name, False, 0.06)],
)
def test_states_are_those_of_transformers(name, exact, tolerance):
    reference = np.load(ROOT / "tests/stored/esm2/reference.npz")
    model, expected = ESM2(locate(identify(name, SILENT), SILENT), exact), reference[name.split("/")[1]]
    found = [[[layer.mean(axis=0), layer[-2]] for layer in model.states(s)] for s in reference["sequences"]]
    errors = np.linalg.norm(found - expected, axis=3) / np.linalg.norm(expected, axis=3)
    assert errors[..., 0].max() < tolerance
    assert errors[..., 1].max() < 3 * tolerance  # one residue's rounding does not average out


def test_any_length_and_letters_give_the_same_values_in_any_company(cache, monkeypatch):
    sequences = ["M", "MJ*Ué", "MKV" * 100_000, proteins(1)[0].sequence, "M"]
    together = embed(sequences, RELEASE, SILENT)
    assert np.isfinite(together).all()
    assert len(np.unique(together, axis=0)) == 4
    monkeypatch.setenv("PMPSL_CACHE", str(cache / "other"))
    assert np.array_equal(embed(sequences[3:4], RELEASE, SILENT)[0], together[3])


def test_a_repeat_needs_no_model(monkeypatch):
    first = embed(["MKV", "MAL"], RELEASE, SILENT)
    monkeypatch.delattr(embeddings, "locate")
    assert np.array_equal(embed(["MAL", "MKV"], RELEASE, SILENT), first[::-1])


def test_ctrl_c_ends_cleanly_and_the_next_run_resumes():
    code = f"""
from sequence_samples import SMALL, proteins
from pmpsl_meka import Listener
from pmpsl_meka.features.sequence.embeddings import embed
from pmpsl_meka.services.language_model import identify
RELEASE = identify(SMALL, Listener())
class Loud(Listener):
    def progress(self, task, done, total):
        print(done, flush=True)
try:
    embed([protein.sequence for protein in proteins(2000)], RELEASE, Loud())
except KeyboardInterrupt:
    raise SystemExit({signal.SIGINT.value})
"""
    paths = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], env=os.environ | paths, **pipes) as process:
        assert [process.stdout.readline().strip() for _ in range(6)][-1] == "5"
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, errors) == (signal.SIGINT.value, "")
    steps = Steps()
    embed([protein.sequence for protein in proteins(60)] + ["MKV"], RELEASE, steps)
    assert steps.heard[0][1] >= 5
    assert steps.heard[-1][1:] == (61, 61)


def test_a_download_reports_its_progress(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    steps = Steps()
    assert locate(RELEASE, steps).is_relative_to(tmp_path)
    task, done, total = steps.heard[-1]
    assert SMALL in task
    assert done == total == 29


def test_with_no_network_the_error_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ServiceError, match="--language-model names a folder"):
        embed(["MKV"], RELEASE, SILENT)


def test_a_folder_is_known_by_its_weights(tmp_path):
    source = locate(RELEASE, SILENT)
    with pytest.raises(InputError, match=r"has no config\.json"):
        identify(str(tmp_path), SILENT)
    (tmp_path / "config.json").write_bytes((source / "config.json").read_bytes())
    (tmp_path / "model.safetensors").write_bytes(weights := (source / "model.safetensors").read_bytes())
    release = identify(str(tmp_path), SILENT)
    assert (locate(release, SILENT), portable(release)) == (tmp_path, RELEASE)
    (tmp_path / "model.safetensors").write_bytes(weights[:100_000])
    with pytest.raises(InputError, match="is damaged"):
        embed(["MKV"], release, SILENT)
    with pytest.raises(InputError, match="is not an ESM-2 model"):
        embed(["MKV"], identify(str(tmp_path), SILENT), SILENT)
    with pytest.raises(InputError, match="neither a folder nor a name"):
        identify(str(tmp_path / "absent"), SILENT)


def test_without_the_runtime_the_error_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(SetupError, match="pip install onnxruntime"):
        embed(["MKV"], RELEASE, SILENT)


def test_a_damaged_cache_is_named(cache):
    embed(["MKV"], RELEASE, SILENT)
    (file,) = cache.rglob("*.sqlite")
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(SetupError, match=f"{file.name}.*remove it"):
        embed(["MKV"], RELEASE, SILENT)
