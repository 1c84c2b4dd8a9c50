"""From options to the experiments that they ask for."""

import math
import re
from collections.abc import Sequence

from ..core.datasets import Features
from ..core.errors import InputError
from ..core.estimator import Classifier
from ..core.options import Learning
from ..core.parallel import cores
from ..models.fast import FastRAkEL
from ..models.learners import ONE_LEARNER, Learner, fast_twin, learners
from ..models.meka import MekaClassifier, MekaRAkEL
from .cases import Cases
from .experiment import Experiment
from .folds import JACKKNIFE, Folding
from .thresholds import parse_threshold

# Meka's seconds for each tree, row, log2(rows) and feature (up to 20), fitted on the paper's sets.
_MEKA_SECONDS = 1.4e-8
_LONG_RUN_SECONDS = 600


def plan(
    cases: Cases,
    folding: Folding,
    learning: Learning,
    k: int | None = None,
    theta: float | None = None,
    several: bool = True,
) -> list[Experiment]:
    """An experiment for each classifier. ``k`` and ``theta`` are the defaults for these cases.

    A command that cannot take ``several`` gets one, with no baselines.
    """
    if not learning.baselines:
        learning.refuse("without --baselines", "theta")
    shuffled = bool(cases.proteins) or bool(folding.settings.keys() & {"shuffle", "repeats"})
    found = learners(learning, len(cases.locations), cases.vote, k, seed_has_other_use=shuffled)
    if len(found) > 1 and not several:
        raise InputError(ONE_LEARNER)
    threshold = None if learning.threshold is None else parse_threshold(learning.threshold)
    baselines = {
        name: Experiment(name, rows, folding, classifier)
        for name, (rows, classifier) in (_baselines(cases, learning, theta) if several else {}).items()
    }
    experiments = []
    for classifier in found:
        if isinstance(classifier, FastRAkEL):  # refuse what it cannot match before any work is done
            classifier.check(cases.rows if isinstance(cases.rows, Features) else [[0.0]])
        variant, method = _names(classifier, found)
        name = cases.name if len(found) == 1 else f"{cases.name}-{variant}"
        settings = learning.balance, threshold, learning.verify, baselines, method, f"{cases.name}-{variant}"
        experiments.append(Experiment(name, cases, folding, classifier, *settings))
    return experiments


def _names(classifier: Learner, among: Sequence[Learner]) -> tuple[str, str]:
    """What tells a classifier from the others: in a run's name, and as a method, the same on every file."""
    if isinstance(classifier, MekaClassifier):
        lines = [
            re.sub(r"\b(meka|weka)\.(\w+\.)+", "", other.get_params()["words"]).split() for other in among
        ]
        words = lines[among.index(classifier)]
        name = " ".join(words) if sum(line[0] == words[0] for line in lines) > 1 else words[0]
        name += f" ({among.index(classifier) + 1})" if lines.count(words) > 1 else ""
        return name, name
    parameters = classifier.get_params()
    varied = [key for key in ("base", "k", "trees") if len({other.get_params()[key] for other in among}) > 1]
    run = (
        (f"{classifier.base}-" if classifier.base != "forest" else "")
        + f"k{classifier.k}"
        + (f"-trees{classifier.trees}" if "trees" in varied else "")
    )
    return run, " ".join(["RAkEL", *(f"{key}={parameters[key]}" for key in varied)])


def _baselines(cases: Cases, learning: Learning, theta: float | None) -> dict[str, tuple[Cases, Classifier]]:
    from ..models.baselines import MLGKR, ComponentRule, LargestFeature, TermLogistic

    found: dict[str, tuple[Cases, Classifier]] = {}
    if (terms := cases.as_terms()) is not None:
        found["logistic regression"] = terms, TermLogistic()
        if (rule := ComponentRule(cases.locations)).applies():
            found["component term"] = terms, rule
    if learning.baselines:
        width = theta if learning.theta is None else learning.theta
        found["ML-GKR"] = cases, MLGKR() if width is None else MLGKR(width)
        if not isinstance(cases.rows, Features) or cases.rows.shape[1] == len(cases.locations):
            found["largest feature"] = cases, LargestFeature()
    return found


def time_notes(experiments: Sequence[Experiment]) -> list[str]:
    """Tell of the fast engine if Meka would take long over forests that it could grow."""
    seconds, gains = 0.0, []
    for experiment in experiments:
        cases, classifier, folds = experiment.cases, experiment.classifier, experiment.folding.folds
        table = cases.rows if isinstance(cases.rows, Features) else None
        if isinstance(classifier, MekaRAkEL) and fast_twin(classifier, table):
            rows, width = cases.training_rows, table.shape[1] if table else len(cases.locations)
            trees = len(folds) * (classifier.m or 0) * classifier.trees
            seconds += (
                _MEKA_SECONDS * trees * rows * math.log2(rows + 1) * min(width, 20) / min(cores(), len(folds))
            )
            gains.append(
                100 if experiment.shares_features and experiment.folding.settings["cv"] == JACKKNIFE else 10
            )
    if seconds < _LONG_RUN_SECONDS:
        return []
    return [
        f"Meka may need about {_duration(seconds)} for this. --engine fast gives the same predictions "
        f"in about {_duration(seconds / min(gains))}, and checks some of them in Meka."
    ]


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
