"""The fast engine's refusals, stored forests, pauses and compiled code."""

import io
import os
import shutil
import subprocess
import sys
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pytest
from fast_tables import make_table
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

import pmpsl_meka
from pmpsl_meka.core.datasets import Column, Features
from pmpsl_meka.core.errors import InputError
from pmpsl_meka.core.parallel import limit_cores
from pmpsl_meka.models.fast import FastRAkEL, Forests, training

X, Y = make_table(0, 80, 4, ["few values", "binary", "two decimals"], repeats=40)
NAMES = (Column("a"), Column("b"), Column("c"))


@pytest.fixture(scope="module")
def forests():
    return FastRAkEL(k=2, m=4, trees=5).fit(X, Y).forests_


def with_value(value):
    values = X.copy()
    values[4, 1] = value
    return Features(values, NAMES)


@pytest.mark.parametrize(
    ("features", "options", "reason"),
    [
        (X, {"base": "j48"}, "only the forest as base learner, not j48"),
        (Features(csr_array(with_value(np.nan).values), NAMES), {}, "b in row 5 is missing"),
        (Features(X, (*NAMES[:2], Column("c", ("x", "y")))), {}, "c in row 1 is none of its categories"),
        (with_value(np.nan), {}, "b in row 5 is missing"),
        (with_value(-np.inf), {}, "b in row 5 is infinite"),
        (with_value(1e17), {}, "b in row 5 is infinite or beyond"),
        (Features(X, NAMES, np.r_[1, 0.5, np.ones(78)]), {}, "row 2 has a weight of 0.5"),
        (Features(X[:, :0], ()), {}, "no features"),
    ],
)
def test_what_cannot_be_matched_is_refused(features, options, reason):
    model = FastRAkEL(**options)
    for call in (model.check, lambda X: model.fit(X, Y), lambda X: model.leave_one_out(X, Y, [0])):
        with pytest.raises(InputError, match=f"{reason}.*--engine meka"):
            call(features)


def test_classes_that_java_orders_at_random_are_refused():
    labels = np.zeros((12, 400), bool)
    for row in range(12):  # All these pairs have the same hash.
        labels[row, [row, 399 - 31 * row]] = True
    with pytest.raises(InputError, match=r"differently from run to run.*--engine meka"):
        FastRAkEL(k=400, m=1).fit(X[:12], labels)


def test_rows_to_predict_are_checked(forests):
    with pytest.raises(InputError, match="row 5 is missing"):
        forests.votes(with_value(np.nan))
    with pytest.raises(InputError, match="has 3 features, but the rows have 2"):
        forests.votes(X[:, :2])
    with pytest.raises(InputError, match="not fitted"):
        FastRAkEL().predict(X)
    assert forests.votes(X[:0]).shape == (0, 4)


def test_votes_depend_neither_on_the_other_rows_nor_on_the_arrays_form(forests):
    many = np.asfortranarray(np.tile(X, (70, 1)))
    many.flags.writeable = False
    assert_array_equal(forests.votes(many), np.tile([forests.votes([row])[0] for row in X], (70, 1)))


@pytest.mark.parametrize("jobs", [1, 3, 8])
def test_forests_do_not_depend_on_the_cores(forests, jobs):
    with limit_cores(jobs):
        again = FastRAkEL(k=2, m=4, trees=5).fit(X, Y).forests_
    np.testing.assert_equal(again.to_arrays(), forests.to_arrays())


def test_forests_survive_a_file(forests):
    stream = io.BytesIO()
    np.savez(stream, **forests.to_arrays())
    stream.seek(0)
    assert_array_equal(Forests.from_arrays(np.load(stream, allow_pickle=False)).votes(X), forests.votes(X))


@pytest.mark.parametrize(
    "damage",
    [None, lambda a: a.astype("f4"), lambda a: a[None], lambda a: a.ravel()[:0], lambda a: a.astype(object)],
)
def test_an_array_that_is_missing_or_of_another_kind_is_refused(forests, damage):
    for name, array in forests.to_arrays().items():
        arrays = {other: part for other, part in forests.to_arrays().items() if other != name}
        with pytest.raises(ValueError, match=f"damaged: the array {name}"):
            Forests.from_arrays(arrays | ({name: damage(array)} if damage else {}))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("skips", 0),
        ("skips", -1),
        ("skips", 2**31 - 1),
        ("features", 3),
        ("features", -5),
        ("values", np.nan),
        ("roots", -1),
        ("roots", 10**6),
        ("repeats", 0),
        ("feature_count", 1),
    ],
)
def test_a_number_out_of_range_is_refused(forests, name, value):
    arrays = {name: array.copy() for name, array in forests.to_arrays().items()}
    arrays[name].flat[0] = value
    with pytest.raises(ValueError, match="damaged"):
        Forests.from_arrays(arrays)


@settings(max_examples=300)
@given(st.sampled_from(["features", "skips", "roots"]), st.integers(0, 10**6), st.integers(-6, 6))
def test_damage_is_refused_or_leaves_possible_votes(forests, name, position, change):
    arrays = {name: array.copy() for name, array in forests.to_arrays().items()}
    arrays[name].flat[position % arrays[name].size] += change
    try:
        damaged = Forests.from_arrays(arrays)
    except ValueError:
        assert change
    else:
        assert (damaged.votes(X) <= FastRAkEL(k=2, m=4).possible_votes(4)).all()


def test_a_tree_too_large_for_one_call_pauses_and_goes_on(monkeypatch):
    """Alternating labels make a tree that peels off a few rows at a time."""
    values, labels = np.arange(40_000)[:, None], np.arange(40_000)[:, None] % 2
    pauses = []
    monkeypatch.setattr(training, "stop_if_cancelled", lambda: pauses.append(None))
    model = FastRAkEL(m=1, trees=1).fit(values, labels)
    assert len(pauses) > 2
    assert model.score(values, labels) > 0.62  # It knows every row in its bag.


def test_a_cancelled_jackknife_stops(monkeypatch):
    checks = iter(range(30))

    def cancel_soon():
        if next(checks, None) is None:
            raise CancelledError

    monkeypatch.setattr(training, "stop_if_cancelled", cancel_soon)
    with pytest.raises(CancelledError):
        FastRAkEL(trees=10, k=2).leave_one_out(X, Y, range(40, 80))


def run_python(code, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_importing_does_not_load_numba(tmp_path):
    code = "import sys, pmpsl_meka.models.fast; print('numba' in sys.modules)"
    assert run_python(code, tmp_path) == "False\n"


def test_compiled_code_is_cached_until_any_source_changes_and_needs_no_writable_folder(tmp_path):
    package = tmp_path / "pmpsl_meka"
    shutil.copytree(Path(pmpsl_meka.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "models" / "fast" / "__pycache__").touch()  # A file in the folder's place stops root too.
    code = (
        "import numpy; from pmpsl_meka.models.fast.growing import draw_bag\n"
        "bag = numpy.zeros(9, 'u4'); draw_bag(1, 9, bag); print(bag.sum(), len(draw_bag.stats.cache_hits))"
    )

    def cache_hits(home):
        return run_python(code, tmp_path, HOME=str(home), XDG_CACHE_HOME=str(home)).split()

    assert [cache_hits(tmp_path), cache_hits(tmp_path)] == [["9", "0"], ["9", "1"]]
    with (package / "models" / "java_rules.py").open("a") as source:
        source.write("# edited\n")
    assert cache_hits(tmp_path) == ["9", "0"]
    assert cache_hits(package / "py.typed") == ["9", "0"]
