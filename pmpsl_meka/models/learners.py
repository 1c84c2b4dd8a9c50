"""From options to the classifiers that they ask for."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import product
from typing import get_args

import numpy as np

from ..core.datasets import Features, Floats
from ..core.errors import InputError, VerificationError
from ..core.estimator import Classifier
from ..core.options import Learning, parse_names, parse_numbers
from .fast import FastRAkEL
from .meka import MekaClassifier, MekaRAkEL
from .rakel import Base, RAkELBase, Vote

Learner = RAkELBase | MekaClassifier

ONE_LEARNER = (
    "this command takes one classifier, with one k and one number of trees: choose it with `pmpsl evaluate`"
)
_MOST_TREES = 100_000


def learners(
    learning: Learning,
    labels: int,
    vote: Vote,
    default_k: int | None = None,
    seed_has_other_use: bool = False,
) -> list[Learner]:
    """A classifier for each ``--meka``, or each base learner, k and number of trees, defaults filled in."""
    if learning.threshold is not None:
        learning.refuse("with --threshold", "vote")
    if learning.meka is not None:
        return list(
            _named(
                learning,
                [learning.meka] if isinstance(learning.meka, str) else learning.meka,
                labels,
                seed_has_other_use,
            )
        )
    kind = FastRAkEL if learning.engine == "fast" else MekaRAkEL
    bases = parse_names(learning.base or "forest")
    sizes = parse_numbers(
        100 if learning.trees is None else learning.trees, "--trees", _MOST_TREES, "that is the limit"
    )
    found: list[Learner] = []
    for base, k in product(
        get_args(Base) if bases == ["all"] else bases, _k_values(learning, labels) or [default_k]
    ):
        for trees in sizes if base == "forest" else sizes[:1]:
            model = kind(k, learning.m, trees, learning.seed or 0, base, learning.vote or vote)
            m, k_drawn = model.subsets(labels).shape
            found.append(replace(model, k=k_drawn, m=m))
    return found


def _named(
    learning: Learning, lines: Sequence[str], labels: int, seed_has_other_use: bool
) -> list[MekaClassifier]:
    learning.refuse("with --meka: put it among Meka's words", "k", "m", "trees", "base", "vote")
    if learning.engine == "fast":
        raise InputError(
            "the fast engine matches only RAkEL over RandomForest, not --meka: use --engine meka"
        )
    found = [MekaClassifier(words) for words in dict.fromkeys(lines)]
    for at, classifier in enumerate(found):
        classifier.meka_words(labels)
        if learning.seed is not None:
            with suppress(InputError) if seed_has_other_use else nullcontext():
                found[at] = classifier.seeded(learning.seed)
    return found


def _k_values(learning: Learning, labels: int) -> Sequence[int | None]:
    if learning.k is None:
        return []
    if str(learning.k).lower() == "all":
        return range(min(2, labels), labels + 1)
    return parse_numbers(learning.k, "-k", labels, f"there are only {labels} labels")


def one_learner(learning: Learning, labels: int, vote: Vote, seed_has_other_use: bool) -> Learner:
    first, *others = learners(learning, labels, vote, None, seed_has_other_use)
    if others:
        raise InputError(ONE_LEARNER)
    return first


def in_meka(classifier: Classifier) -> Classifier:
    """The same classifier in real Meka."""
    return MekaRAkEL(**classifier.get_params()) if isinstance(classifier, FastRAkEL) else classifier


def fast_twin(classifier: Classifier, features: Features | None) -> FastRAkEL | None:
    """The same classifier in the fast engine, if that can match Meka on these features or an encoder's."""
    if not isinstance(classifier, RAkELBase):
        return None
    twin = FastRAkEL(**classifier.get_params())
    try:
        twin.check([[0.0]] if features is None else features)
    except InputError:
        return None
    return twin


def require_same_votes(fast: Floats, meka: Floats, where: str) -> None:
    if not np.array_equal(fast, meka):
        raise VerificationError(
            f"the fast engine differs from Meka in {where}: the votes are not the same. "
            "No result was written. Use --engine meka, and report this."
        )


def coverage_notes(classifier: Classifier, locations: Sequence[str], run: str) -> list[str]:
    missed = classifier.uncovered(len(locations)) if isinstance(classifier, Learner) else []
    names = ", ".join(locations[label] for label in missed)
    return (
        [f"{run}: no subset covers {names}, which can never be predicted. Raise -k or -m."] if missed else []
    )
