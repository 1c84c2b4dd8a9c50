"""The fast engine's estimator."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from ...core import limits
from ...core.datasets import Bools, Features, Floats, as_labels
from ...core.errors import InputError
from ...core.state import State, require
from ..rakel import RAkELBase
from .checks import refusal, training_features
from .forests import Forests

if TYPE_CHECKING:
    from .training import Jackknife


@dataclass(eq=False)
class FastRAkEL(RAkELBase):
    """RAkEL over Weka's RandomForest without Java, giving the same vote counts as Meka.

    It refuses whatever it cannot match exactly, such as missing values. After ``fit``, ``forests_``
    holds the ensemble as ``Forests``.
    """

    jackknife_batch: ClassVar[int] = 400

    def check(self, X: object) -> None:
        """Raise InputError, with the reason, if Meka's votes for these features cannot be matched."""
        self._training_features(X)

    def _fit(self, features: Features, labels: Bools) -> None:
        from .training import fit_forests

        values, subsets = self._training_features(features), self.subsets(labels.shape[1])
        self.forests_ = fit_forests(values, labels, subsets, int(self.trees), int(self.seed) + 1)

    def _scores(self, features: Features) -> Floats:
        return self.forests_.votes(features)

    def to_state(self) -> State:
        self.require_fitted()
        return self.forests_.to_arrays()

    def restore(self, state: State, labels: int) -> Self:
        """Take on the fit that :meth:`to_state` described."""
        self.forests_ = Forests.from_arrays(state)
        require(self.forests_.class_labels.shape[2] == labels, "class_labels")
        self.n_features_in_ = self.forests_.feature_count
        self.remember_label_count(labels)
        return self

    def leave_one_out(self, X: object, Y: object, rows: object) -> Floats:
        """The votes for each of ``rows`` after a fit on all other rows, of shape (len(rows), labels).

        ``rows`` must ascend, and neighbours share most of the work. It needs no fit and uses one core.
        """
        return self.jackknife(X, Y, rows).votes()

    def jackknife(self, X: object, Y: object, rows: object) -> "Jackknife":
        """The folds that hold out ``rows``, from which verification takes the trees as well as the votes."""
        from .training import Jackknife

        values = self._training_features(X)
        labels = as_labels(Y, len(values))
        if len(values) * values.shape[1] > limits.MAX_CELLS:
            raise InputError(
                f"a jackknife is limited to {limits.MAX_CELLS:,} cells, with the zeros: use folds"
            )
        subsets = self.subsets(labels.shape[1])
        folds = np.asarray(rows)
        whole = folds.ndim == 1 and (folds.dtype.kind in "iu" or not folds.size)
        if not (whole and ((folds >= 0) & (folds < len(values))).all() and (folds[1:] > folds[:-1]).all()):
            raise InputError(f"rows must be ascending whole numbers from 0 to {len(values) - 1}")
        return Jackknife(values, labels, subsets, int(self.trees), int(self.seed) + 1, folds.astype(np.intp))

    def _training_features(self, X: object) -> Features:
        if self.base != "forest":
            raise refusal(f"it has only the forest as base learner, not {self.base}")
        return training_features(X)
