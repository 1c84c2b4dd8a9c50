"""Methods ranked over files, against SciPy and the worked example of Demšar (2006)."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import friedmanchisquare

from pmpsl_meka import InputError, Metrics
from pmpsl_meka.core.meka_metrics import MekaMetrics
from pmpsl_meka.core.results import Run
from pmpsl_meka.evaluation.ranking import rank_methods

pytestmark = pytest.mark.filterwarnings("error")


def scored(value, rows=10):
    loss = None if value is None else 1 - value
    return Metrics(rows, absolute_true=value, meka=MekaMetrics(printed={"Hamming loss": loss}))


def run(dataset, method, value, folds=()):
    found = Run(method, scored(value), dataset=dataset, method=method)
    found.by_fold = list(folds)
    return found


def ranked(table, methods="ABCDEFGH", measure=None):
    """``table`` has a row for each file."""
    runs = [
        run(f"file{at}", *cell) for at, row in enumerate(table) for cell in zip(methods, row, strict=False)
    ]
    return rank_methods(runs, measure)


@settings(max_examples=30)
@given(arrays(int, st.tuples(st.integers(2, 6), st.integers(3, 5)), elements=st.integers(0, 4)))
def test_the_test_is_scipys_whichever_way_is_better(table):
    ranking = ranked(table / 4)
    expected = tuple(friedmanchisquare(*table.T)) if np.ptp(table, axis=1).any() else (0, 1)
    for standings in (ranking["absolute_true"], ranking["HAMMING LOSS"]):
        assert (standings.friedman.statistic, standings.friedman.p_value) == pytest.approx(expected, abs=1e-9)
        assert standings.average_ranks == ranking[None].average_ranks
    json.dumps(ranking.to_dict(), allow_nan=False)


def test_four_methods_on_fourteen_files_have_demsars_critical_difference():
    standings = ranked([[0.1, 0.2, 0.3, 0.4]] * 14)[None]
    assert standings.friedman.critical_difference == pytest.approx(1.25, abs=5e-3)
    assert list(standings.average_ranks.items()) == [("D", 1), ("C", 2), ("B", 3), ("A", 4)]
    assert standings.groups() == [["D", "C"], ["C", "B"], ["B", "A"]]
    assert "so the methods differ" in standings.verdict()


def test_two_methods_get_the_sign_test_without_their_ties():
    few, many = (ranked([[0.5, 0.4]] * wins + [[0.1 + 0.2, 0.3]])[None] for wins in (5, 6))
    assert (few.friedman.p_value, few.groups()) == (pytest.approx(2 / 2**5), [["A", "B"]])
    assert (many.friedman.p_value, many.groups()) == (pytest.approx(2 / 2**6), [])


def test_one_file_or_one_method_has_ranks_but_no_test():
    assert ranked([[0.2, 0.3, 0.3]])[None].average_ranks == {"B": 1.5, "C": 1.5, "A": 3}
    for table in ([[0.2, 0.3, 0.3]], [[0.2], [0.3]]):
        assert "No Friedman test" in str(ranked(table))


def test_missing_figures_leave_out_a_file_or_a_method():
    standings = ranked([[0.1, 0.2, None], [None, 0.9, None], [0.4, 0.5, None]])[None]
    assert (standings.average_ranks, standings.friedman.files) == ({"B": 1, "A": 2}, 2)
    assert standings.table().cells()[::2] == [["A", "0.100", "-", "0.400", "2.00"], ["C", "-", "-", "-", "-"]]
    nothing = ranked([[0.1, 0.2]], measure="auroc")
    assert nothing.to_dict()["measure"] == "AUROC (macro averaged)"
    assert nothing[None].average_ranks == {} and "textbf" not in nothing.to_latex()


def test_the_spread_is_over_folds_that_can_give_the_measure():
    folds = [scored(0.2), scored(0.6)]
    runs = [
        run("folds", "A", 0.45, folds),
        run("jackknife", "A", 0.45, [scored(0.0, rows=1), scored(1.0, rows=1)]),
        run("gap", "A", 0.45, [*folds, scored(None)]),
    ]
    assert rank_methods(runs).table().cells() == [["A", "0.400 ± 0.283", "0.450", "0.450", "1.00"]]


def test_names_stay_text_in_latex():
    names = [r"\input{x}", "[a]_b & 5% #1 $~^", "J48 -- <|>\n\nx"]
    latex = ranked([[0.1, 0.2, 0.3]] * 2, names).to_latex()
    assert r"\textbackslash{}input\{x\} & 0.100" in latex
    assert r"{[}a{]}\_b \& 5\% \#1 \$\textasciitilde{}\textasciicircum{} & 0.200" in latex
    assert r"J48 -{}- \textless{}\textbar{}\textgreater{} x & \textbf{0.300}" in latex
    assert not re.search(r"(?<!\\)%", latex)


def test_many_files_run_down_the_page():
    assert "file7 & 0.100 & \\textbf{0.200} \\\\\naverage rank & 2.00" in ranked([[0.1, 0.2]] * 8).to_latex()


def test_unknown_measures_and_repeated_runs_are_refused():
    with pytest.raises(InputError, match=r"Choose from: .*Rank loss"):
        ranked([[0.1]], measure="Recall (per label)")
    with pytest.raises(InputError, match="one run on each file"):
        rank_methods([run("a", "A", 0.1)] * 2)
