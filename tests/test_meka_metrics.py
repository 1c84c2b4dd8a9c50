"""Our measures and thresholds beside those of real Meka's own classes."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pmpsl_meka import InputError, MekaError, Metrics
from pmpsl_meka.core.meka_metrics import MEASURES, three_decimals
from pmpsl_meka.evaluation.thresholds import calibrate, parse_threshold
from pmpsl_meka.java.jvm import calls_java, java_class

NO_MEASURES = {
    "Number of test instances (N)",
    "Label indices",
    "Curve Data",
    "Macro Curve Data",
    "Micro Curve Data",
}


@st.composite
def results(draw, broken=False):
    """True labels and scores: with ties, vote counts, empty and full sets, and labels that never occur."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 24)), draw(st.sampled_from([1, 2, 3, 4, 5, 7, 14, 20, 64, 70]))
    true = random.random(shape) < draw(st.sampled_from([0, 0.1, 0.4, 0.5, 0.9, 1]))
    kinds = [
        random.random(shape),
        random.integers(0, 2, shape),
        random.integers(0, 5, shape) * (random.random(shape) < 0.5),
        random.integers(0, 5, shape) / 4,
        np.abs(true - random.choice([0, 1e-7, 1e-5, 0.7], shape)),
        random.choice([np.nan, -1, 0, 0.3, 1], shape),
    ]
    return true, draw(st.sampled_from(kinds if broken else kinds[:-1])).astype(float)


def java_array(cells):
    import jpype

    return jpype.JArray.of(np.ascontiguousarray(cells))


@calls_java
def mekas_measures(true, scores):
    found = java_class("meka.core.MLEvalUtils").getMLStats(
        java_array(scores), java_array(true.astype(np.int32)), "0.5", "5"
    )
    named = {str(name).strip(): value for name, value in found.items()}
    return {name: np.array(value, float) for name, value in named.items() if name not in NO_MEASURES}


@settings(max_examples=250)
@given(results(broken=True))
def test_every_measure_is_mekas_to_the_last_bit(result):
    true, scores = result
    ours = Metrics.from_labels(true, scores >= 0.5, scores=scores).meka.to_dict()
    theirs = mekas_measures(true, scores)
    assert list(ours) == list(theirs)
    for name, expected in theirs.items():
        slack = 1e-14 if name.startswith("Log") else 0  # logarithms differ between libraries
        np.testing.assert_allclose(np.array(ours[name], float), expected, rtol=slack, err_msg=name)


@calls_java
def mekas_rounding(values):
    return [float(str(java_class("weka.core.Utils").doubleToString(value, 3))) for value in values]


def test_figures_are_rounded_as_meka_rounds_them():
    values = [count / 400 for count in range(-20, 420)] + [count / 16 for count in range(16)]
    assert [float(three_decimals(value)) for value in values] == mekas_rounding(values)


def test_without_scores_only_the_measures_of_ranking_are_lacking():
    true = np.array([[1, 0], [0, 1], [1, 1]], bool)
    metrics = Metrics.from_labels(true, [[1, 0], [1, 0], [0, 1]])
    true[:] = False
    meka = pickle.loads(pickle.dumps(metrics)).meka
    lacking = {name for name, value in meka.to_dict().items() if value is None}
    assert lacking == {name for name, measure in MEASURES.items() if measure.scored}
    assert (meka.f1_micro, meka.label_recall) == (pytest.approx(4 / 7), (0.5, 0.5))
    assert ["Exact match", "0.333"] in meka.table().cells()
    assert set(Metrics(None).meka.to_dict().values()) == {None}
    with pytest.raises(InputError, match="shape"):
        Metrics.from_labels([[1, 0]], [[1, 0]], scores=[0.5])


@calls_java
def mekas_thresholds(name, scores, train):
    rows = java_class("java.util.ArrayList")()
    for row in scores:
        rows.add(java_array(row))
    header = "".join(f"@attribute y{at} {{0,1}}\n" for at in range(train.shape[1]))
    body = "".join(",".join(map(str, row.astype(int))) + ",0\n" for row in train)
    text = f"@relation train\n{header}@attribute x numeric\n@data\n{body}"
    data = java_class("weka.core.Instances")(java_class("java.io.StringReader")(text))
    data.setClassIndex(train.shape[1])
    return str(java_class("meka.core.MLEvalUtils").getThreshold(rows, data, name))


@settings(max_examples=200)
@given(results(), st.sampled_from(["PCut1", "PCutL", "c", "C"]), st.integers(1, 24))
def test_calibrated_thresholds_are_mekas(result, name, tested):
    train, scores = result[0], result[1][:tested]
    ours = calibrate(parse_threshold(name), scores, train)
    try:
        expected = parse_threshold(mekas_thresholds(name, scores, train))
    except (
        MekaError
    ):  # it reads past the end of its list where one row is tested, or under two labels are due
        assert len(scores) == 1 or train.sum(axis=1).mean() * len(scores) < 1.5
        assert np.isfinite(ours).all()
    else:
        assert ours.tolist() == calibrate(expected, scores, train).tolist()


@pytest.mark.parametrize(
    "text", ["", "half", "PCut2", "nan", "inf", "0,5", "[]", "[0.1,", True, math.nan, None]
)
def test_other_thresholds_are_refused(text):
    with pytest.raises(InputError, match="PCut1, PCutL, a number"):
        parse_threshold(text)


def test_a_list_needs_a_threshold_for_each_label():
    scores, train = np.zeros((2, 3)), np.ones((2, 3), bool)
    assert calibrate(parse_threshold(" [0, .5,1] "), scores, train).tolist() == [0, 0.5, 1]
    assert calibrate(parse_threshold(0), scores, train).tolist() == [0, 0, 0]
    with pytest.raises(InputError, match="2 numbers, for 3 labels"):
        calibrate(parse_threshold([0.1, 0.2]), scores, train)
