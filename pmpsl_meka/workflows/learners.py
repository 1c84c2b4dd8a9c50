"""From options to the classifiers that they ask for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from ..core.datasets import Features
from ..core.errors import InputError
from ..core.options import RAKEL, Options
from ..core.parallel import cores
from ..models.meka import MekaClassifier, MekaRAkEL
from ..models.rakel import Base, RAkELBase
from .problem import Problem, parse_numbers

Learner = RAkELBase | MekaClassifier

# Meka's seconds for each tree, row, log2(rows) and feature (up to 20), fitted on the paper's sets.
_MEKA_SECONDS = 1.4e-8
_LONG_RUN_SECONDS = 600


def learners(options: Options, labels: int, default_vote: str, default_k: int | None = None) -> list[Learner]:
    """One classifier for each base learner and k, with every default filled in."""
    if options.meka is not None:
        options.refuse(RAKEL, "with --meka: put it among Meka's words")
        if options.engine == "fast":
            raise InputError(
                "the fast engine matches only RAkEL over RandomForest, not --meka: use --engine meka"
            )
        classifier = MekaClassifier(options.meka)
        classifier.meka_words(labels)
        return [classifier]
    kind: type[RAkELBase] = MekaRAkEL
    if options.engine == "fast":
        from ..models.fast import FastRAkEL

        kind = FastRAkEL
    found: list[Learner] = []
    for base in _bases(options.base):
        for k in _k_values(options, labels) or [default_k]:
            model = kind(k, options.m, options.trees, options.seed, base, options.vote or default_vote)  # type: ignore[arg-type]
            m, k = model.subsets(labels).shape
            found.append(replace(model, k=k, m=m))
    return found


def one_learner(options: Options, labels: int, default_vote: str, default_k: int | None = None) -> Learner:
    first, *others = learners(options, labels, default_vote, default_k)
    if others:
        raise InputError("this command takes one k and one base learner: choose them with `pmpsl evaluate`")
    return first


def vote_for(features: str | None) -> str:
    """The default rule: Meka's for ARFF files and the paper's features, else the more accurate one."""
    return "any" if features in (None, "paper") else "majority"


def _bases(text: str) -> Sequence[str]:
    names = [name.strip() for name in text.lower().split(",")]
    return get_args(Base) if names == ["all"] else list(dict.fromkeys(names))


def _k_values(options: Options, labels: int) -> Sequence[int | None]:
    if options.k is None:
        return []
    if str(options.k).lower() == "all":
        return range(min(2, labels), labels + 1)
    return parse_numbers(options.k, "-k", labels)


def check_features(learner: Learner, X: object) -> None:
    """Have the fast engine refuse what it cannot match before any work is done."""
    if check := getattr(learner, "check", None):
        check(X if isinstance(X, Features) else [[0.0]])


def judge(learner: Learner) -> MekaRAkEL | MekaClassifier:
    """The same classifier in real Meka."""
    return learner if isinstance(learner, MekaClassifier) else MekaRAkEL(**learner.get_params())


def coverage_notes(learner: Learner, locations: Sequence[str], run: str) -> list[str]:
    if missed := [locations[label] for label in learner.uncovered(len(locations))]:
        return [f"{run}: no subset covers {', '.join(missed)}, which can never be predicted. Raise -k or -m."]
    return []


def time_notes(runs: Sequence[tuple[Problem, Learner]]) -> list[str]:
    """Tell of the fast engine if Meka would take long over forests that it could grow."""
    seconds, gains = 0.0, []
    for problem, learner in runs:
        if isinstance(learner, MekaRAkEL) and learner.base == "forest" and _plain_numbers(problem.X):
            rows = problem.folds[0].pool
            width = problem.X.shape[1] if isinstance(problem.X, Features) else len(problem.locations)
            trees = len(problem.folds) * (learner.m or 0) * learner.trees
            work = _MEKA_SECONDS * trees * rows * math.log2(rows + 1) * min(width, 20)
            seconds += work / min(cores(), len(problem.folds))
            gains.append(100 if problem.encoder is None and problem.folds[0].leaves_one_out else 10)
    if seconds < _LONG_RUN_SECONDS:
        return []
    return [
        f"Meka may need about {_duration(seconds)} for this. --engine fast gives the same predictions "
        f"in about {_duration(seconds / min(gains))}, and checks some of them in Meka."
    ]


def _plain_numbers(X: object) -> bool:
    return not isinstance(X, Features) or not (X.sparse or any(column.categories for column in X.columns))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
