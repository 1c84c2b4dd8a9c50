"""Telling what kind of organism a file of proteins is from.

Three questions are put to each protein, which may abstain: eukaryote or bacterium, which kingdom, and which
side of the Gram stain. Its GO terms answer if one belongs to one side, and its embedding if it is clear.
"""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..core.datasets import Floats, Indices
from ..core.proteins import Protein
from ..core.state import State, part_of

EUKARYOTES, BACTERIA = ("animal", "plant", "fungus"), ("gram-negative", "gram-positive")
#: Each question's answers, as the kinds that they leave open.
QUESTIONS = {
    "domain": (EUKARYOTES, BACTERIA),
    "kingdom": tuple((kind,) for kind in EUKARYOTES),
    "stain": tuple((kind,) for kind in BACTERIA),
}

_CLEAR = 0.8
# An answer needs so many votes, such a share of the votes, and such a share of the proteins that were asked.
_LEAST_VOTES, _LEAST_MAJORITY, _LEAST_TURNOUT = 10, 0.75, 0.03


class Verdict(NamedTuple):
    """The ``kinds`` that a file may be from: ``votes`` of its proteins say so, and ``against`` do not."""

    kinds: tuple[str, ...]
    votes: int
    against: int


def verdict(judge: State, proteins: Sequence[Protein], embeddings: Floats | None) -> Verdict | None:
    """The narrowest clear answer. ``embeddings`` are the mean states of some of the proteins."""
    marking = {term for name in QUESTIONS for side in part_of(name, judge)["markers"] for term in side}
    marks = (marking.intersection(map(itemgetter(0), p.annotations)) for p in proteins if p.annotations)
    asked = Counter(map(frozenset, marks))

    def answer(question: str) -> Verdict | None:
        sides, rules = QUESTIONS[question], part_of(question, judge)
        markers = [set(terms) for terms in rules["markers"]]
        ballots = [(_term_votes(asked, markers), asked.total())]
        if embeddings is not None:
            chances = softmax(embeddings @ rules["weights"] + rules["bias"], axis=1)
            ballots.insert(0, ((chances[:, : len(sides)] > _CLEAR).sum(axis=0), len(embeddings)))
        for votes, voters in ballots:
            if votes.max() >= max(_LEAST_VOTES, _LEAST_MAJORITY * votes.sum(), _LEAST_TURNOUT * voters):
                return Verdict(sides[votes.argmax()], int(votes.max()), int(votes.sum() - votes.max()))
        return None

    domain = answer("domain")
    return domain and (answer("kingdom" if domain.kinds == EUKARYOTES else "stain") or domain)


def _term_votes(asked: Counter[frozenset[str]], markers: list[set[str]]) -> Indices:
    marked = np.array([[not side.isdisjoint(terms) for side in markers] for terms in asked], bool)
    marked = marked.reshape(len(asked), len(markers))
    return np.fromiter(asked.values(), np.intp) @ (marked & (marked.sum(axis=1, keepdims=True) == 1))


def kinds_with(locations: Sequence[str]) -> tuple[str, ...]:
    """The kinds of organism that a model of these locations may be for; none if they do not tell."""
    names = " ".join(locations).casefold()
    if any(word in names for word in ("nucleus", "mitochondri", "endoplasmic", "golgi", "chloroplast")):
        return EUKARYOTES
    if any(word in names for word in ("periplasm", "cell outer membrane")):
        return BACTERIA[:1]
    return BACTERIA if any(word in names for word in ("nucleoid", "fimbri", "cell inner membrane")) else ()
