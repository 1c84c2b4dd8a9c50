"""Run folders: resuming, sharing, and surviving kills and full disks."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import PMPSL, noisy_table
from hypothesis import given, settings
from hypothesis import strategies as st

import pmpsl_meka
from pmpsl_meka.core.options import Reading, Splitting
from pmpsl_meka.core.weka_table import dense_cells
from pmpsl_meka.evaluation.folds import fold_cases
from pmpsl_meka.evaluation.journal import Journal
from pmpsl_meka.evaluation.loading import load_cases
from pmpsl_meka.java.instances import to_instances
from pmpsl_meka.java.jvm import calls_java

pytestmark = pytest.mark.usefixtures("no_report")

SLOW = ("--cv", "jackknife", "--trees", "150")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def finished_folds(folder):
    return Journal(Path(folder, "journal/scores.log")).read()


def predictions(folder):
    return Path(folder, "predictions.tsv").read_text()


@calls_java
def weka_fold(table, folds, number):
    instances = to_instances(table)
    return [dense_cells(part(folds, number)) for part in (instances.trainCV, instances.testCV)]


@settings(max_examples=20)
@given(st.integers(2, 30), st.integers(0, 30))
def test_folds_are_wekas(folds, more_rows):
    table = noisy_table(folds + more_rows)
    for fold in fold_cases(load_cases(table, Reading()), Splitting(cv=folds)).folds:
        train, test = weka_fold(table, folds, fold.number)
        assert (train == table[fold.train].cells()).all()
        assert (test == table[fold.test].cells()).all()


@given(cut=st.integers(0, 120))
def test_a_journal_torn_anywhere_keeps_its_whole_lines(tmp_path_factory, cut):
    journal, scores = Journal(tmp_path_factory.mktemp("torn") / "log"), np.array([[1 / 3, 2.0]])
    ends = []
    for fold in range(3):
        journal.append({fold: scores})
        ends.append(journal.path.stat().st_size)
    journal.path.write_bytes(journal.path.read_bytes()[:cut])
    journal.append({9: scores})
    assert list(journal.read()) == [*(fold for fold in range(3) if ends[fold] <= cut), 9]
    assert all((found == scores).all() for found in journal.read().values())


def test_a_journal_gives_back_large_folds_exactly(tmp_path):
    journal, scores = Journal(tmp_path / "log"), np.random.default_rng(0).random((2, 3, 1000, 14)).T
    journal.append({0: scores, 1: scores[0, :2]})
    found = journal.read()
    assert np.array_equal(found[0], scores)
    assert np.array_equal(found[1], scores[0, :2])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_resumes_with_no_fold_lost(pmpsl, noisy_arff, how):
    command = ["evaluate", str(noisy_arff), *SLOW]
    with subprocess.Popen([*PMPSL, *command, "--out", "run"], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: len(finished_folds("run")) > 3)
        process.send_signal(signal.SIGSTOP)
        assert "another run is using this folder" in pmpsl.error(*command, "--out", "run")
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert "no finished run" in pmpsl.error("score", "run")
    done = len(finished_folds("run"))
    assert f"noisy: {done}/60" in pmpsl(*command, "--out", "run").err
    assert Path("run/journal/scores.log").read_text().count("\n") == 60
    pmpsl(*command, "--out", "whole", "--engine", "fast", "--verify", "0")
    assert predictions("run") == predictions("whole")


def test_results_do_not_depend_on_jobs(pmpsl, noisy_arff):
    for jobs in ("1", "3"):
        pmpsl("evaluate", noisy_arff, "--trees", "3", "--jobs", jobs, "--out", jobs)
    assert predictions("1") == predictions("3")


def test_a_folder_of_another_run_is_refused(pmpsl, noisy_arff):
    command = ("evaluate", noisy_arff, "--trees", "2", "--out", "run")
    pmpsl(*command)
    before = predictions("run")
    assert "different run (seed was 0, and is now 1)" in pmpsl.error(*command, "--seed", "1")
    assert "different run" in pmpsl.error(*command, "-k", "2-3")
    pmpsl_meka.write_arff(noisy_arff, noisy_table(seed=1))
    assert "the data file differs" in pmpsl.error(*command)
    Path("run/run.json").unlink()
    assert "not of this run" in pmpsl.error(*command)
    assert predictions("run") == before


def test_default_folders_follow_inputs_and_options(pmpsl, noisy_arff):
    first, again, other = (pmpsl.json("evaluate", noisy_arff, "--trees", trees)["folder"] for trees in "112")
    assert first == again != other
    assert first.startswith("runs/noisy-")


def test_a_difference_from_meka_fails_a_fast_run(pmpsl, noisy_arff, monkeypatch):
    honest = pmpsl_meka.FastRAkEL.decision_function
    monkeypatch.setattr(pmpsl_meka.FastRAkEL, "decision_function", lambda self, X: honest(self, X) + 1)
    options = ("--engine", "fast", "--trees", "2", "--out")
    assert "differs from Meka in fold" in pmpsl.error("evaluate", noisy_arff, *options, "run")
    assert "differs from Meka in the trained model" in pmpsl.error("train", noisy_arff, *options, "model")
    assert not Path("run/predictions.tsv").exists()
    assert not Path("model").exists()


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_a_full_disk_leaves_earlier_files_whole(pmpsl, noisy_arff, command):
    words = [command, str(noisy_arff), "--trees", "5", "--out", "out"]
    pmpsl(*words)
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    full = subprocess.run(
        [*PMPSL, *words],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert full.returncode == 2
    assert "cannot be written: File too large" in full.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_a_kill_during_a_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "file").write_text("earlier")
    code = "import os, sys\nfrom pmpsl_meka.formats.files import replacing\nwith replacing(sys.argv[1]) as f:"
    assert (
        subprocess.run(
            [sys.executable, "-c", f"{code} f.write(b'x' * 99999); os.kill(os.getpid(), 9)", path]
        ).returncode
        == -9
    )
    assert path.read_text() == "earlier"


def test_a_cluster_gives_a_plain_runs_predictions_though_a_worker_is_killed(pmpsl, noisy_arff, tmp_path):
    dask, found_at = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = [
        "--scheduler-file",
        str(found_at),
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    command, processes = ["evaluate", str(noisy_arff), *SLOW], []
    try:
        processes.append(subprocess.Popen([*dask, "scheduler", "--port", "0", *local]))
        for _ in range(2):
            processes.append(subprocess.Popen([*dask, "worker", "--nthreads", "1", "--no-nanny", *local]))
        wait_for(lambda: found_at.exists() and found_at.read_text().endswith("}"))
        command += ["--scheduler", address := json.loads(found_at.read_text())["address"]]
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        processes.append(run := subprocess.Popen([*PMPSL, *command, "--out", "killed"]))
        wait_for(lambda: len(finished_folds("killed")) > 5)
        processes[1].kill()
        assert len(finished_folds("killed")) < 60
        assert run.wait(timeout=200) == 0
        pmpsl(*command, "--engine", "fast", "--out", "fast")
    finally:
        for process in processes:
            process.kill()
            process.wait()
    pmpsl(*command[:-2], "--engine", "fast", "--out", "plain")
    assert predictions("killed") == predictions("fast") == predictions("plain")
