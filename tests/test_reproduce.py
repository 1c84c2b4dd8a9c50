import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import run_java

import pmpsl_meka
from pmpsl_meka.paper.benchmarks import BENCHMARKS

pytestmark = pytest.mark.usefixtures("paper_data", "no_report")

# Table 2 of the paper, whose 90.42 for animal's accuracy is 90.426 cut short.
TABLE_2 = {
    "gneg": [97.11, 97.99, 96.83, 95.40, 0.82],
    "human": [90.73, 92.36, 88.60, 82.84, 1.78],
    "animal": [93.00, 95.21, 90.43, 81.86, 1.31],
    "euk": [89.92, 92.36, 88.15, 82.22, 1.06],
}


def in_percent(figures):
    return [round(100 * value, 2) for value in figures.values()]


def result_file(paper_data, name):
    paper_set = BENCHMARKS[name]
    return paper_data / f"Result/{paper_set.results}_rakel_k_{paper_set.k}_x_{paper_set.rows}.csv"


@pytest.mark.parametrize("name", TABLE_2)
def test_the_authors_files_give_table_2(pmpsl, paper_data, name):
    (run,) = pmpsl.json("score", result_file(paper_data, name))["runs"]
    assert in_percent(run["metrics"]) == TABLE_2[name]
    checks = {
        "human": ("Endosome", 12.5, 27.16),
        "euk": ("Endosome", 7.32, 20.83),
        "animal": ("Melanosome", 20, 44.68),
    }
    if name in checks:
        location, *expected = checks[name]
        assert in_percent(run["labels"][location])[::3] == expected


@pytest.mark.parametrize("name", TABLE_2)
def test_the_papers_sets_are_read_as_weka_reads_them(name):
    ours, wekas = BENCHMARKS[name].load(), pmpsl_meka.read_arff(BENCHMARKS[name].arff_path())
    assert ours.features.columns == wekas.features.columns
    assert np.array_equal(ours.cells(), wekas.cells())


@pytest.mark.parametrize("name", TABLE_2)
def test_meka_repeats_the_authors_mistakes(pmpsl, paper_data, name):
    authors = BENCHMARKS[name].authors_predictions(BENCHMARKS[name].k)
    wrong = np.flatnonzero(~authors.correct()) + 1
    rows = np.random.default_rng(0).choice(wrong, 4 if name == "gneg" else 2, replace=False)
    (run,) = pmpsl.json("reproduce", name, "--rows", ",".join(map(str, rows)), "--out", "run")["runs"]
    assert run["identical_rows"] == run["rows"] == len(rows)
    assert run["metrics"]["absolute_true"] == 0
    assert pmpsl.json("compare", "run", result_file(paper_data, name))["same"]


def test_the_search_over_k_gives_the_published_curve_and_picks_6(pmpsl):
    found = pmpsl.json(
        "reproduce", "gneg", "-k", "all", "--engine", "fast", "--verify", "0", "--out", "search"
    )
    published = BENCHMARKS["gneg"].published()
    assert [run["k"] for run in found["runs"]] == list(published)
    for run in found["runs"]:
        assert run["metrics"] == pytest.approx(published[run["k"]].to_dict(), abs=1e-6)
        assert run["identical_rows"] == 1392
    assert found["best_k"] == {"gneg": 6}
    assert len(pmpsl.json("score", "search")["runs"]) == 7


def test_other_settings_do_not_equal_the_authors_and_the_leak_is_named(pmpsl):
    printed = pmpsl("reproduce", "gneg", "--engine", "fast", "--trees", "1", "--out", "run").out
    assert 1000 < json.loads(Path("run/metrics.json").read_text())["runs"][0]["identical_rows"] < 1392
    assert "published figures are inflated" in printed
    assert "Folds run again in Meka, all with the same votes: 3." in printed


@pytest.mark.parametrize(
    ("name", "kernel", "largest"),
    [("gneg", 94.54, 96.41), ("human", 79.04, 86.48), ("animal", 73.16, 82.93), ("euk", 78.69, 82.14)],
)
def test_baselines(name, kernel, largest):
    table, rows = BENCHMARKS[name].load(), np.arange(BENCHMARKS[name].rows)
    for model, expected in (
        (pmpsl_meka.MLGKR(BENCHMARKS[name].theta), kernel),
        (pmpsl_meka.LargestFeature(), largest),
    ):
        predicted = model.assign(model.leave_one_out(table.features, table.labels, rows))
        assert round(100 * (predicted == table.labels).all(axis=1).mean(), 2) == expected


def test_base_learners_share_a_table_and_equal_mekas_command_line(pmpsl):
    found = pmpsl.json(
        "reproduce", "gneg", "--base", "all", "--cv", "2", "-m", "3", "--trees", "5", "--baselines"
    )
    assert [run["base"] for run in found["runs"]] == ["forest", "j48", "smo"]
    assert len({run["metrics"]["accuracy"] for run in found["runs"]}) == 3
    for run in found["runs"]:
        assert list(run["baselines"]) == ["ML-GKR", "largest feature"]
        command = json.loads(Path(run["folder"], "run.json").read_text())["java_command"]
        Path("meka.txt").write_text(run_java(command))
        assert pmpsl.json("compare", run["folder"], "meka.txt")["differences"] == []


def test_a_long_meka_run_tells_of_the_fast_engine_before_it_starts(tmp_path):
    class Stop(pmpsl_meka.Listener):
        def note(self, text):
            heard.append(text)

        def progress(self, task, done, total):
            raise KeyboardInterrupt

    for rows, told in ((None, True), ("1-3", False)):
        heard = []
        with pytest.raises(KeyboardInterrupt):
            pmpsl_meka.reproduce("human", k=2, rows=rows, listener=Stop(), out=tmp_path / "run")
        assert any("--engine fast" in text for text in heard) == told
        assert any("no subset covers" in text for text in heard)


def test_a_result_file_that_is_cut_off(pmpsl, paper_data):
    source = result_file(paper_data, "gneg")
    Path(source.name).write_text("\n".join(source.read_text().splitlines()[:100]))
    assert "cut off: it has 100 of the 1392 rows" in pmpsl.error("score", source.name)


def test_the_authors_files_are_downloaded_once_and_checked(pmpsl, paper_data, tmp_path, monkeypatch):
    served, gneg = tmp_path / "served", BENCHMARKS["gneg"]
    (served / gneg.arff_name).parent.mkdir(parents=True)
    content = (paper_data / gneg.arff_name).read_bytes()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=served)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("PMPSL_DATA")
        monkeypatch.setattr("pmpsl_meka.services.http.WAITS", ())
        monkeypatch.setenv("PMPSL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PMPSL_PAPER_URL", f"http://127.0.0.1:{server.server_port}")
        (served / gneg.arff_name).write_bytes(content[:5000])
        assert "cut off or altered" in pmpsl.error("reproduce", "gneg")
        (served / gneg.arff_name).write_bytes(content)
        assert len(gneg.load()) == 1392
        server.shutdown()
    assert len(gneg.load()) == 1392
    assert "set PMPSL_DATA" in pmpsl.error("reproduce", "human")
