"""An experiment that fits and tests as Meka's command line does, where that is not as ``evaluate`` does."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ...core.datasets import Dataset, Floats
from ...java.jvm import calls_java, java_class
from ...java.words import build, layers
from ...models.fast import FastRAkEL
from ...models.learners import in_meka
from ...models.meka import BridgedClassifier, MekaClassifier
from ..experiment import Experiment
from ..folds import Batch, Fold

# Meka's -x trains one object on fold after fold, and these do not start afresh. The first keep their place
# among random numbers, or the order of their chain. The others keep what they learnt from the test rows.
_KEEPS_CHOICES = re.compile("BRq|CCq|MCC|PMCC")
_KEEPS_MODEL = re.compile(r"BPNN|MajorityLabelset|SubsetMapper|WARAM|H?ARAMNetwork\w*")
_TRAINS_COPIES = ("BaggingML", "BaggingMLdup", "EnsembleML", "RandomSubspaceML", "MultiSearch")


@dataclass
class _Fits:
    """The last fit that is still of use, its fold, and the times of all."""

    model: BridgedClassifier | None = None
    fold: int = -1
    seconds: list[tuple[float, float, float]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class MekaExperiment(Experiment):
    """``data`` holds the rows of the cases, as one table, and ``words`` name the classifier for Meka.

    :ivar loaded: the fitted classifier of -l
    :ivar carried: whether one Java object goes through the folds, which must then run in order on one thread
    :ivar multi_target: whether Meka takes it for a multi-target classifier, and so reads past its scores
    """

    data: Dataset = field(kw_only=True)
    words: list[str] = field(kw_only=True)
    loaded: MekaClassifier | None = None
    carried: bool = False
    multi_target: bool = False
    _fits: _Fits = field(default_factory=_Fits)

    def score(self, batch: Batch) -> list[Floats]:
        if not isinstance(self.classifier, FastRAkEL):
            return [self.score_fold(fold) for fold in batch]
        began, scores = perf_counter(), super().score(batch)
        self._fits.seconds += [(np.nan, np.nan, (perf_counter() - began) / len(batch))] * len(batch)
        return scores

    def score_fold(self, fold: Fold) -> Floats:
        """Fit and test in Meka. After a resumed run's finished folds, a carried object must catch up."""
        for earlier in self.folding.folds[self._fits.fold + 1 : fold.number] if self.carried else ():
            self._run(earlier)
        return self._run(fold)

    def last_model(self) -> BridgedClassifier:
        """What Meka's -d saves: the model of the last fold."""
        last = self.folding.folds[-1]
        if self._fits.fold != last.number:
            self.score_fold(last)
        assert self._fits.model is not None
        return self._fits.model

    @calls_java
    def java_classifier(self) -> Any:
        """A fitted one if there is one, since training changes the options of a few."""
        return build(self.words) if self._fits.model is None else self._fits.model.classifier_

    def seconds(self) -> list[float]:
        """The mean times to build, to test and in all, of the folds run now. NaN where none is known."""
        return np.mean(self._fits.seconds or [(np.nan, np.nan, np.nan)], axis=0).tolist()

    def _run(self, fold: Fold) -> Floats:
        kept = self._fits.model if self.carried else None
        model = kept or self.loaded or clone(in_meka(self.classifier))
        test, began = self.data.features[fold.test], perf_counter()
        if self.loaded is None or self.carried:  # under -x, Meka trains even a loaded classifier
            model.fit_dataset(self.data[fold.train], test, carry=self.carried)
        built = perf_counter()
        scores = model.decision_function(test)
        self._fits.seconds.append((built - began, perf_counter() - built, perf_counter() - began))
        if self.carried or fold.number == self.folding.folds[-1].number:
            self._fits.model, self._fits.fold = model, fold.number
        return np.zeros(scores.shape) if self.multi_target else scores


class Habits(NamedTuple):
    """What a classifier keeps from fit to fit; ``keeps_model`` names the layer that does."""

    keeps_choices: bool
    keeps_model: str | None
    multi_target: bool


@calls_java
def habits_of(words: list[str]) -> Habits:
    classifier = build(words)
    names = (str(layer.getClass().getSimpleName()) for layer in layers(classifier))
    reused = list(takewhile(lambda name: name not in _TRAINS_COPIES, names))
    return Habits(
        any(map(_KEEPS_CHOICES.fullmatch, reused)),
        next(filter(_KEEPS_MODEL.fullmatch, reused), None),
        isinstance(classifier, java_class("meka.classifiers.multitarget.MultiTargetClassifier")),
    )
