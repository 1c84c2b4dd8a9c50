"""The one description of an experiment: these cases, in these folds, judged by this model."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.base import clone

from ..core.datasets import Bools, Features, Floats
from ..core.estimator import Classifier
from ..core.predictions import Predictions
from ..core.state import State
from ..models.encoded import Assessment, Encoded
from ..models.fast import FastRAkEL
from ..models.learners import coverage_notes, in_meka
from .cases import Cases
from .folds import JACKKNIFE, Batch, Fold, Folding, tested_rows
from .thresholds import Threshold, calibrate


@dataclass(frozen=True, eq=False)
class Experiment:
    """``classifier`` on the evidence of ``cases``, fitted anew in each fold.

    :ivar threshold: decides in place of the classifier's own rule
    :ivar verify: the folds of the fast engine that Meka runs again
    :ivar baselines: other experiments on the same folds, to show beside it. They do not identify a run.
    :ivar method: the classifier's name in a ranking, and ``subfolder`` the run's place among several
    """

    name: str
    cases: Cases
    folding: Folding
    classifier: Classifier
    balance: bool = False
    threshold: Threshold | None = None
    verify: int | None = None
    baselines: Mapping[str, "Experiment"] = field(default_factory=dict)
    method: str = ""
    subfolder: str = ""

    @property
    def model(self) -> Encoded:
        """The whole model, unfitted, as ``train`` would fit and save it."""
        return Encoded(self.cases.evidence, self.classifier, self.balance)

    @property
    def shares_features(self) -> bool:
        """Whether the classifier gets the same features in every fold."""
        return not (self.cases.evidence.learns or self.balance)

    def identity(self) -> State:
        """All that decides the results. Only an experiment that agrees in all of it resumes a folder."""
        options = {
            **self.cases.settings,
            "engine": "fast" if isinstance(self.classifier, FastRAkEL) else "meka",
            **self.folding.settings,
            **self.classifier.get_params(),
            **({} if self.threshold is None else {"threshold": self.threshold}),
            "balance": self.balance or None,
            # Meka's results for a table never change, but how proteins become features may.
            "method": _method() if self.cases.proteins or self.balance else None,
        }
        return {
            "options": {key: value for key, value in options.items() if value is not None},
            "inputs": self.cases.inputs,
        }

    def notes(self) -> list[str]:
        uncovered = coverage_notes(self.classifier, self.cases.locations, self.name)
        return [*self.cases.notes, *self.folding.notes, *uncovered]

    @property
    def batch_size(self) -> int:
        """Over 1 if the classifier has a shortcut through neighbouring folds of this jackknife."""
        plain = (
            self.shares_features and self.folding.settings["cv"] == JACKKNIFE and self.cases.groups is None
        )
        return getattr(self.classifier, "jackknife_batch", 1) if plain else 1

    def score(self, batch: Batch) -> list[Floats]:
        """For each fold, what the journal keeps of it."""
        if self.batch_size == 1:
            return [self._assess(self._fit(fold), fold) for fold in batch]
        order, held = batch[0].order, np.concatenate([fold.held for fold in batch])
        scores = self.classifier.leave_one_out(self.cases.rows[order], self.cases.labels[order], held)
        return list(scores[:, np.newaxis])

    def score_in_meka(self, batch: Batch) -> list[Floats]:
        """The same by real Meka. It fails unless the fast engine grows Meka's very trees."""
        from ..models.verification import check_fit, check_jackknife

        (fold,), cases = batch, self.cases
        encoder, X, labels = self.model.encode(cases.rows[fold.train], cases.labels[fold.train])
        engines = [self.classifier, in_meka(self.classifier)]
        fast, meka = (clone(engine).fit(X, labels) for engine in engines)  # each on all cores
        check_fit(fast, meka, Features.of(X), f"fold {fold.number + 1}")
        if self.batch_size > 1:
            whole = Features.of(cases.rows[fold.order]), cases.labels[fold.order]
            check_jackknife(clone(fast), *whole, fold.held, f"fold {fold.number + 1}")
        return [self._assess(self.model.take(encoder, meka), fold)]

    def _fit(self, fold: Fold) -> Encoded:
        model, cases = self.model, self.cases
        if not getattr(self.classifier, "needs_test_rows", False):
            return model.fit(cases.rows[fold.train], cases.labels[fold.train])
        encoder, X, labels = model.encode(cases.rows[fold.train], cases.labels[fold.train])
        unlabelled = encoder.transform(cases.queries[""][fold.test])
        return model.take(encoder, clone(self.classifier).fit_with_unlabelled(X, labels, unlabelled))

    def _assess(self, model: Encoded, fold: Fold) -> Floats:
        """The scores, or if the evidence has a say, an array of (views, an assessment, rows, locations)."""
        if not self.cases.evidence.learns:
            return model.decision_function(self.cases.queries[""][fold.test])
        return np.array([model.assess(rows[fold.test]) for rows in self.cases.queries.values()], dtype=float)

    def answerable(self, results: Sequence[Floats]) -> Bools:
        """A column of the tested rows for which the evidence gives any reason. A guess earns no credit."""
        if not self.cases.evidence.learns:
            return np.ones((1, 1), dtype=bool)
        return (
            np.vstack([Assessment(*found[0]).supported for found in results]).max(axis=1, keepdims=True) > 0
        )

    def predictions(self, results: Sequence[Floats], view: int = 0, voted: bool = False) -> Predictions:
        """The calls that the folds' results make, or with ``voted`` the classifier's own choices."""
        folds, learns = self.folding.folds, self.cases.evidence.learns
        by_fold = [found[view, 0] for found in results] if learns else results
        scores = np.vstack(by_fold)
        if self.threshold is None:
            chosen = self.classifier.assign(scores)
        else:
            known = (self.cases.labels[fold.train] for fold in folds)
            pairs = zip(by_fold, known, strict=True)
            chosen = np.vstack([part >= calibrate(self.threshold, part, labels) for part, labels in pairs])
        if learns and not voted:
            _, confidence, supported = np.concatenate([found[view] for found in results], axis=1)
            chosen = Assessment(scores, confidence, supported > 0).calls(chosen)
        ids = tuple(
            self.cases.ids[row] + (f" ({fold.repeat + 1})" if fold.repeat > 0 else "")
            for fold in folds
            for row in fold.test
        )
        return Predictions(ids, self.cases.locations, self.cases.labels[tested_rows(folds)], chosen, scores)


@cache
def _method() -> str:
    """A checksum of the code and tables that lead from a file of proteins to calls."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    for layer in ("core", "formats", "features", "models", "evaluation"):
        for path in sorted((package / layer).rglob("*.*")):
            if "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
