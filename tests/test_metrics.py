import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import binomtest
from sklearn import metrics as reference

from pmpsl_meka import Metrics, Predictions
from pmpsl_meka.core.metrics import Retrieval
from pmpsl_meka.core.predictions import numbered
from pmpsl_meka.core.results import Run
from pmpsl_meka.evaluation.comparison import PairedTest, compare_runs


def test_worked_by_hand():
    metrics = Metrics.from_labels(
        [[1, 1, 0], [1, 0, 0], [0, 1, 0]], [[1, 0, 1], [1, 0, 0], [0, 0, 0]], tuple("abc")
    )
    expected = {
        "aiming": 1.5 / 3,
        "coverage": 1.5 / 3,
        "accuracy": 4 / 9,
        "absolute_true": 1 / 3,
        "absolute_false": 1 / 3,
    }
    assert metrics.to_dict() == pytest.approx(expected)
    assert metrics.labels["b"].to_dict() == {"sn": 0, "sp": 1, "acc": pytest.approx(1 / 3), "mcc": 0}
    assert metrics.labels["c"].sn is None
    assert str(metrics.label_table()).splitlines()[1].split() == ["a", "100.00", "100.00", "100.00", "100.00"]
    assert "absolute true 33.33%" in repr(metrics)


@pytest.mark.filterwarnings("ignore:A single label")
@settings(max_examples=30)
@given(arrays(bool, st.tuples(st.just(2), st.integers(2, 12), st.integers(2, 4))))
def test_agrees_with_scikit_learn(cells):
    true, predicted = cells
    metrics = Metrics.from_labels(true, predicted)
    assert list(metrics.to_dict().values()) == pytest.approx(
        [
            reference.precision_score(*cells, average="samples", zero_division=0),
            reference.recall_score(*cells, average="samples", zero_division=0),
            reference.jaccard_score(*cells, average="samples", zero_division=1),
            reference.accuracy_score(*cells),
            reference.hamming_loss(*cells),
        ]
    )
    assert metrics.labels["0"].mcc == pytest.approx(reference.matthews_corrcoef(true[:, 0], predicted[:, 0]))
    assert Retrieval.of(*cells).f == pytest.approx(
        reference.f1_score(*cells, average="micro", zero_division=0)
    )


def test_paired_test():
    # Agresti's survey of 1,600 pairs, 150 and 86 of them discordant, has the interval 0.021 to 0.059.
    right = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [794, 150, 86, 570], axis=0) > 0
    a, b = (
        Predictions(numbered(1600), ("x",), np.ones((1600, 1), bool), right[:, [side]]) for side in range(2)
    )
    test = PairedTest.of(a, b)
    assert (test.difference, *test.interval) == pytest.approx((0.04, 0.021, 0.059), abs=5e-4)
    assert test.p_value == pytest.approx(binomtest(86, 236).pvalue)
    assert PairedTest.of(a, a).p_value == 1


def test_repeated_rows_count_once_in_the_paired_test():
    def run(right):
        ids = ("p", "q (2)", "p (2)", "q (2) (2)")  # the second id is the user's own
        rows = Predictions(ids, ("x",), np.ones((4, 1), bool), np.array(right, bool)[:, None])
        return Run("run", Metrics.of(rows), rows)

    found = compare_runs(run([1, 1, 1, 1]), run([1, 0, 1, 0]))
    assert (len(found.differences), found.test.only_a_right) == (2, 1)
    assert found.meka_table().cells()[0] == ["Accuracy", "1.000", "0.500", "0.500"]
