import csv
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
LOCATIONS, ANNOTATIONS = (ROOT / "pmpsl_meka/example" / name for name in ("locations.tsv", "annotations.tsv"))
HEADER, *ROWS = LOCATIONS.read_text().splitlines()
PMPSL = [sys.executable, "-m", "pmpsl_meka"]

os.environ["LC_ALL"] = "C.UTF-8"  # a separate java process needs it to open paths with accents

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if (SHARED / "paper").is_dir():
    os.environ.setdefault("PMPSL_DATA", str(SHARED / "paper"))


def require(available, what):
    """Skip a test on a machine that lacks something, except in CI, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of data that may not be shipped."""
    require(SHARED.is_dir(), "the data in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def paper_data():
    """The authors' files, in their layout."""
    require(os.environ.get("PMPSL_DATA"), "the authors' files in the folder named by PMPSL_DATA")
    return Path(os.environ["PMPSL_DATA"])


@pytest.fixture
def pmpsl(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)


class CommandLine:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *words, code=0):
        from pmpsl_meka.cli import main

        self.capsys.readouterr()
        found = main([str(word) for word in words])
        printed = self.capsys.readouterr()
        assert found == code, printed.err
        return printed

    def json(self, *words, code=0):
        return json.loads(self(*words, "--json", code=code).out)

    def error(self, *words):
        """The one message of a command that must fail."""
        printed = self(*words, code=2)
        (message,) = [line for line in printed.err.splitlines() if line.startswith("pmpsl: error: ")]
        assert not printed.out
        return message


@pytest.fixture
def no_report(monkeypatch):
    """Spares a test of something else the time of drawing plots."""
    monkeypatch.setattr("pmpsl_meka.report.page.write_report", lambda study, folder: None)


def table(name, rows):
    """Write some rows of the example's table of locations."""
    Path(name).write_text("\n".join([HEADER, *rows]) + "\n")
    return name


def read_tsv(path):
    with Path(path).open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def run_process(*words, **environment):
    command = [str(word) for word in words]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=300)


def run_java(command):
    """The output of a ``java`` command line that the product printed."""
    finished = run_process(*shlex.split(command))
    assert "== Predictive Performance" in finished.stdout, finished.stderr
    return finished.stdout


def noisy_table(rows=60, labels=4, seed=0):
    """A table that is hard enough for different settings to give different predictions."""
    from pmpsl_meka import Dataset, Features

    random = np.random.default_rng(seed)
    Y = random.random((rows, labels)) < 0.4
    X = Y + random.normal(0, 0.6, Y.shape)
    return Dataset("noisy", Features.of(X), Y, tuple(f"place {i}" for i in range(labels)))


@pytest.fixture
def noisy_arff(tmp_path):
    from pmpsl_meka import write_arff

    write_arff(tmp_path / "noisy.arff", noisy_table())
    return tmp_path / "noisy.arff"
