"""The report, from made-up studies: its content, its files, and the page in a real browser."""

import csv
import os
import re
import subprocess
import sys
from base64 import b64decode
from collections import Counter
from dataclasses import replace
from html import unescape
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import probe
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from report_studies import CURVE, HOSTILE, PLACES, SAID, TRUE, hostile_study, make_run, random_run

from pmpsl_meka.core.metrics import Metrics
from pmpsl_meka.core.predictions import numbered
from pmpsl_meka.core.results import Run, Study
from pmpsl_meka.evaluation.ranking import rank_methods
from pmpsl_meka.formats.tsv import unguard
from pmpsl_meka.report import plots
from pmpsl_meka.report.confusion import confusions
from pmpsl_meka.report.page import write_report


def search(folder, ks=range(2, 22), bases=("forest", "j48", "smo"), **fields):
    """Each base learner is perfect at k = 5 and k = 7."""
    runs = []
    for base, k in product(bases, ks):
        name, said = f"{base}-k{k}", TRUE if k in (5, 7) else SAID
        runs.append(make_run(name, said=said, k=k, base=base, folder=folder / name, **fields))
    return Study(runs)


def page_of(study, folder):
    write_report(study, folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def words_of(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])).split())


def table_of(folder, name):
    with (folder / "tables" / f"{name}.tsv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def plot_texts(folder, name):
    return texts_of((folder / "plots" / f"{name}.svg").read_bytes())


def test_a_run_is_shown_beside_all_that_it_is_compared_with(tmp_path):
    record = {
        "options": {"cv": "jackknife", "trees": 17},
        "inputs": {"data": "ab" * 32},
        "versions": {"meka": "1.9.7"},
        "command": "pmpsl evaluate cells.tsv",
        "export_command": "pmpsl export cells.tsv",
        "java_command": "java -cp 'jars/*' RAkEL",
    }
    perfect = make_run(said=TRUE).metrics
    run = make_run(
        published=Metrics(5, absolute_true=0.954),
        views={"without component terms": perfect, "sequence alone": perfect},
        baselines={"component term": perfect, "largest feature": perfect, "ML-GKR": perfect},
        identical_rows=4,
        record=record,
    )
    words = words_of(page_of(Study([run], notes=["These figures leak."]), tmp_path))
    for expected in (
        "5 proteins · 3 locations · tested by the jackknife",
        "4 of 5 rows equal the authors' predictions",
        "cells 70.00 70.00 60.00 40.00 33.33 published - - - 95.40 - without component terms 100.00",
        "cells ML-GKR location proteins",
        "Nucleus 3 100.00 50.00 80.00 61.24 100.00 100.00 100.00 100.00",
        "component term no learning",
        "sequence alone the same models",
        "F1 (micro averaged) 0.615 1.000",
        "trees 17",
        "meka 1.9.7",
        "ab" * 32,
        *(record[key] for key in record if key.endswith("command")),
    ):
        assert expected in words
    assert words.index("These figures leak.") < words.index("70.00")
    assert [row["absolute_true"] for row in table_of(tmp_path, "metrics")] == ["0.4", "0.954", *["1.0"] * 5]
    assert len(table_of(tmp_path, "locations")) == 6 * len(PLACES)
    assert {"cells", "ML-GKR", "largest feature"} < set(plot_texts(tmp_path, "boxes"))
    assert plot_texts(tmp_path, "proteins") == [*PLACES, "3", "2", "1"]


def test_the_page_holds_its_plots_and_links_only_to_files_that_it_wrote(tmp_path):
    page = page_of(Study([make_run(k=3, base="forest", published_curve=CURVE)]), tmp_path)
    embedded = {b64decode(unescape(code)) for code in re.findall(r'src="data:[^,]*,([^"]*)"', page)}
    assert embedded == {path.read_bytes() for path in tmp_path.glob("plots/*.svg")}
    assert len(embedded) == page.count("src=") == 3
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")}
    assert set(re.findall(r'href="(?!#|data:)([^"]*)"', page)) == written
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in tmp_path.glob("plots/*.png"))


def test_confusions_worked_by_hand(tmp_path):
    write_report(Study([make_run()]), tmp_path)
    assert [tuple(row.values()) for row in table_of(tmp_path, "confused")] == [
        ("Cytoplasm", "Nucleus", "1", "0.5"),
        ("Cytoplasm", "Golgi", "1", "0.5"),
        ("Cytoplasm", "(none)", "1", "0.5"),
        ("(none)", "Golgi", "1", ""),
    ]


@given(arrays(bool, st.tuples(st.just(2), st.integers(1, 12), st.integers(1, 5))))
def test_confusions_follow_their_definition(labels):
    count, expected = labels.shape[2], Counter()
    for true, said in zip(*labels, strict=True):
        missed, added = list(np.flatnonzero(true & ~said)), list(np.flatnonzero(said & ~true))
        if missed or added:
            expected.update(product(missed or [count], added or [count]))
    found = confusions(make_run("x", *labels, numbered(count)).predictions)
    assert {cell: number for cell, number in np.ndenumerate(found) if number} == expected


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"cv": "jackknife"}, None),
        ({"cv": 5}, "5-fold cross-validation"),
        ({"cv": "jackknife", "rows": [1, 2, 3, 4, 5]}, "5 chosen rows"),
    ],
)
def test_only_a_whole_jackknife_is_comparable_with_the_published_curve(tmp_path, options, reason):
    run = make_run(k=3, base="forest", published_curve=CURVE, record={"options": options})
    warnings = re.findall(r"Not comparable[^.]*", words_of(page_of(Study([run]), tmp_path)))
    assert [reason in warning for warning in warnings] == ([True] if reason else [])
    assert {"published", "our forest"} < set(plot_texts(tmp_path, "absolute-true"))


def test_sixty_runs_are_all_listed_and_each_searchs_best_is_detailed(tmp_path):
    study = search(tmp_path)
    study.notes = ["smo-k2: no subset covers Golgi.", "smo-k5: no subset covers Nucleus."]
    page = page_of(study, tmp_path)
    assert all(f'href="{run.name}/report.html"' in page for run in study.runs)
    assert re.findall(r"<h2>By location: (.*?)</h2>", page) == ["forest-k5", "j48-k5", "smo-k5"]
    assert len(table_of(tmp_path, "metrics")) == 60
    legend = [text for text in plot_texts(tmp_path, "absolute-true") if re.match("our|published", text)]
    assert legend == [f"our {base}: best k = 5" for base in ("forest", "j48", "smo")]
    assert page.index("covers Nucleus") < page.index("<details>") < page.index("covers Golgi")


def test_a_search_over_k_and_trees_has_a_curve_for_each_and_its_fair_figure(tmp_path):
    runs = [
        make_run(
            f"k{k}-{trees}", said=TRUE if (k, trees) == (3, 30) else SAID, k=k, trees=trees, base="forest"
        )
        for k, trees in product((2, 3), (3, 30, 300))
    ]
    words = words_of(page_of(Study(runs, free_of_choice={"cells": runs[0].metrics}), tmp_path))
    assert "k3-30 100.00 100.00 100.00 100.00 0.00 free of the choice 70.00" in words
    assert "our forest, trees = 30: best k = 3" in plot_texts(tmp_path, "absolute-true")
    assert {"our forest, k = 3: best trees = 30", "300"} < set(plot_texts(tmp_path, "absolute-true-by-trees"))
    write_report(Study(runs[3:]), tmp_path / "trees")
    assert [path.stem for path in tmp_path.glob("trees/plots/absolute*.svg")] == ["absolute-true-by-trees"]


def test_repeats_count_each_protein_once(tmp_path):
    run = make_run(true=TRUE * 2, said=SAID + TRUE, record={"options": {"cv": 5, "repeats": 2}})
    run.predictions = replace(run.predictions, ids=(*"abcde", *(f"{name} (2)" for name in "abcde")))
    words = words_of(page_of(Study([run]), tmp_path))
    assert "5 proteins · 3 locations · tested by 5-fold cross-validation, 2 times" in words
    assert "Nucleus 3 100.00 75.00" in words


@pytest.mark.filterwarnings("error")
def test_an_experiment_has_its_tables_also_as_latex_and_its_diagrams(tmp_path):
    methods = dict(zip(HOSTILE[:4], (TRUE, SAID, SAID, SAID), strict=True))
    runs = [
        make_run(f"{dataset} {method}", said=said, dataset=dataset, method=method, fold_sizes=(2, 3))
        for dataset in ("yeast", "a_b")
        for method, said in methods.items()
    ]
    ranking = rank_methods(runs, "f1_micro")
    page = page_of(Study(runs, ranking=ranking), tmp_path)
    assert "=1+1 0.650 ± 0.212 0.650 ± 0.212 3.00" in words_of(page)
    assert "Friedman test over 2 files" in page and "<script" not in page and "By location" not in page
    latex = (tmp_path / "tables/ranking-hamming-loss.tex").read_text()
    assert latex == ranking.to_latex("Hamming loss") and "a\\_b" in latex
    assert [row["rank"] for row in table_of(tmp_path, "ranking-absolute-true")] == ["1.0"] * 2 + ["3.0"] * 6
    assert {"critical difference 3.32", *HOSTILE[2:4]} < set(
        plot_texts(tmp_path, "critical-difference-accuracy")
    )
    assert len(table_of(tmp_path, "meka-measures")) == len(runs)


def test_runs_whose_names_give_one_file_name_keep_their_own_files(tmp_path):
    write_report(Study([make_run("a/b"), make_run("A:b", said=TRUE)]), tmp_path)
    tables = [table_of(tmp_path, path.stem) for path in sorted(tmp_path.glob("tables/*locations.tsv"))]
    assert [table[0]["method"] for table in tables] == ["a/b", "A:b"]


def test_text_treatments_are_compared(tmp_path):
    runs = [
        make_run("words", retrieval=True, mean_features=1234.56),
        make_run("synonyms", said=TRUE, retrieval=True, mean_features=7.0),
    ]
    pair = {"a": "words", "b": "synonyms"}
    tests = [
        pair | {"location": None, "gain": -0.25, "t": -3.5, "p": 0.01, "significant": True},
        pair | {"location": "Golgi", "gain": 0.0, "t": None, "p": None, "significant": False},
    ]
    words = words_of(page_of(Study(runs, t_tests=tests), tmp_path))
    assert "words 1,234.6 57.14 66.67 61.54" in words
    assert "Golgi 1 33.33 100.00 50.00 100.00 100.00 100.00" in words
    assert "overall synonyms - words -25.00 -3.500 0.010 yes Golgi synonyms - words 0.00 - - no" in words
    assert [row["t"] for row in table_of(tmp_path, "t-tests")] == ["-3.5", ""]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (make_run(true=[[1]], said=[[1]], places=("Nucleus",)), "Nucleus 1 100.00 - 100.00 0.00"),
        (make_run(true=[[0]], said=[[1]], places=("Nucleus",)), "(none) Nucleus 1 -"),
        (random_run(tuple(f"place {i}" for i in range(400))), "The 30 largest of 400 are shown"),
        (Run("bare", Metrics(None, accuracy=0.5)), "bare - - 50.00 - -"),
        (replace(make_run(), predictions=None), "Nucleus - 100.00 50.00"),
    ],
    ids=["one label", "no positive", "400 labels", "no labels", "no predictions"],
)
def test_odd_runs(tmp_path, run, expected):
    assert expected in words_of(page_of(Study([run]), tmp_path))


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_plots_and_tables(tmp_path):
    write_report(hostile_study(), tmp_path)
    assert set(HOSTILE[2:6]) < set(plot_texts(tmp_path, "proteins"))
    assert set(HOSTILE[3:6]) < set(plot_texts(tmp_path, "boxes"))
    assert f"our {HOSTILE[3]}" in plot_texts(tmp_path, "absolute-true")
    cells = [row["location"] for row in table_of(tmp_path, "locations")][: len(HOSTILE)]
    assert "=1+1" not in cells
    assert tuple(map(unguard, cells)) == HOSTILE


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.lists(st.text(min_size=1, max_size=60), min_size=1, max_size=3))
def test_any_names_give_a_well_formed_plot(names):
    assert texts_of(plots.bars(tuple(names), (1234,) * len(names)).svg)[-len(names) :] == ["1,234"] * len(
        names
    )


def test_a_users_matplotlib_settings_neither_matter_nor_change(tmp_path):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nfont.family: Missing\nbackend: TkAgg\n")
    script = """
import pathlib, sys
from report_studies import hostile_study
from pmpsl_meka.report.page import write_report
write_report(hostile_study(), pathlib.Path("theirs"))
assert sys.modules["matplotlib"].rcParams["text.usetex"] and "matplotlib.pyplot" not in sys.modules
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert page_of(hostile_study(), tmp_path) == (tmp_path / "theirs/report.html").read_text(encoding="utf-8")


# The report has no scripts, so a page around it looks at it, in a frame as wide as a phone.
PROBE = """<!DOCTYPE html><meta charset="utf-8"><pre id="found"></pre>
<iframe src="sent.html" width="360" height="700" onload="
  const page = this.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  document.getElementById('found').textContent = JSON.stringify({
    title: page.title,
    scripts: page.scripts.length,
    images: all('img').map(image => image.naturalWidth > 0 && image.clientWidth > 250),
    names: all('tbody th').map(cell => cell.innerText),
    notes: all('.notes li').map(note => note.innerText),
    styled: getComputedStyle(all('pre')[0]).whiteSpace,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  })"></iframe>"""


def test_the_page_alone_renders_in_a_browser_as_narrow_as_a_phone(tmp_path):
    (tmp_path / "sent.html").write_text(page_of(hostile_study(), tmp_path / "run"), encoding="utf-8")
    found = probe(tmp_path, PROBE)
    assert found.pop("title").startswith(HOSTILE[0])
    assert set(HOSTILE) <= set(found.pop("names"))
    assert found == {
        "scripts": 0,
        "images": [True] * 3,
        "notes": [HOSTILE[1]],
        "styled": "pre-wrap",
        "overflow": 0,
    }
