"""Verification catches an engine that is really broken, on features too coarse for the votes to show it."""

from dataclasses import replace

import numpy as np
import pytest
from fast_tables import make_table

from pmpsl_meka.core.datasets import Features
from pmpsl_meka.core.errors import VerificationError
from pmpsl_meka.models.fast import FastRAkEL, classes, training
from pmpsl_meka.models.meka import MekaRAkEL
from pmpsl_meka.models.verification import check_fit, check_jackknife

VALUES, Y = make_table(0, 200, 4, ["binary"] * 4, noise=0.2)
X = Features.of(VALUES)
OPTIONS = {"k": 3, "m": 5, "trees": 20}
MESSAGE = r"differs from Meka in fold 3: .* No result was written\. Use --engine meka, and report this\."


@pytest.fixture(scope="module")
def meka():
    return MekaRAkEL(**OPTIONS).fit(X, Y)


def break_seeds(monkeypatch, trees, rows):
    """The faults below strike only these trees, and only where the engine is given so many rows."""
    right = training.Bagging.first_state

    def first_state(self, number, *rest):
        return right(self, number, *rest) ^ (number in trees and len(self.X) in rows) << 20

    monkeypatch.setattr(training.Bagging, "first_state", first_state)


def break_bags(monkeypatch, trees, rows):
    right = training.Bagging.fill_bag

    def fill_bag(self, number, bag):
        right(self, number + (number in trees and len(self.X) in rows), bag)

    monkeypatch.setattr(training.Bagging, "fill_bag", fill_bag)


def test_a_sound_engine_passes(meka):
    check_fit(FastRAkEL(**OPTIONS).fit(X, Y), meka, X, "fold 3")
    check_jackknife(FastRAkEL(**OPTIONS), X, Y, [0, 1, 77, 199], "fold 3")


@pytest.mark.parametrize("fault", [break_seeds, break_bags])
@pytest.mark.parametrize("trees", [range(20), [0], [13], [19]])
def test_wrong_trees_in_a_fit_or_in_the_jackknife_alone(monkeypatch, meka, fault, trees):
    fault(monkeypatch, trees, [200])
    with pytest.raises(VerificationError, match=MESSAGE):
        check_fit(FastRAkEL(**OPTIONS).fit(X, Y), meka, X, "fold 3")
    with pytest.raises(VerificationError, match=MESSAGE):
        check_jackknife(FastRAkEL(**OPTIONS), X, Y, [77], "fold 3")


@pytest.mark.parametrize("fault", [break_seeds, break_bags])
def test_a_fault_that_jackknife_and_fit_share(monkeypatch, fault):
    fault(monkeypatch, range(20), [199, 200])
    with pytest.raises(VerificationError, match=MESSAGE):
        check_jackknife(FastRAkEL(**OPTIONS), X, Y, [77], "fold 3")


def test_classes_in_another_order(monkeypatch, meka):
    monkeypatch.setattr(classes, "hash_map_order", lambda hashes: range(len(hashes)))
    with pytest.raises(VerificationError, match="the classes of subset"):
        check_fit(FastRAkEL(**OPTIONS).fit(X, Y), meka, X, "fold 3")


@pytest.mark.parametrize("options", [{"seed": 1}, {"m": 6}, {"k": 2}, {"trees": 19}])
def test_other_options(meka, options):
    with pytest.raises(VerificationError, match=MESSAGE):
        check_fit(FastRAkEL(**OPTIONS | options).fit(X, Y), meka, X, "fold 3")


@pytest.mark.parametrize("slot", [0, 1, 500, -2, -1])
def test_the_last_bit_of_one_threshold_or_share(meka, slot):
    fast = FastRAkEL(**OPTIONS).fit(X, Y)
    values = fast.forests_.values.copy()
    values[slot] = np.nextafter(values[slot], 0)
    fast.forests_ = replace(fast.forests_, values=values)
    with pytest.raises(VerificationError, match="the trees of subset"):
        check_fit(fast, meka, X, "fold 3")
