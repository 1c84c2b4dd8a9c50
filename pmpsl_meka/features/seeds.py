"""A quick first pass of the homology search, which finds the few sequences that are worth aligning.

Two sequences are compared only where a spaced word of six residue classes is the same in both, and only along
that diagonal, with no gaps.
"""

from collections.abc import Sequence

import numpy as np

from ..core.jit import compiled

#: The residues in the order of their codes, which is that of the scoring matrices.
ALPHABET = "ARNDCQEGHILKMFPSTWYVBZX*"

_END = len(ALPHABET)
_GROUPS = ("KR", "EDQN", "C", "G", "H", "ILVM", "FYW", "P", "ST", "A")
_CLASSES = np.array([next((n for n, g in enumerate(_GROUPS) if r in g), -1) for r in ALPHABET + "$"], np.int8)
_CLASS_COUNT = len(_GROUPS)
_SHAPES = np.array([[0, 1, 2, 4, 5, 7], [0, 1, 3, 6, 8, 9]])
_SHAPE_COUNT, _SPAN = len(_SHAPES), int(_SHAPES.max() + 1)
_WORDS = _CLASS_COUNT ** _SHAPES.shape[1]
_PADDING = "$" * _SPAN
_CODES = bytes.maketrans((ALPHABET + "$").encode(), bytes(range(_END + 1)))
#: An extension stops once it has fallen this far below its best score.
_DROP = 20
#: Unrelated sequences reach lower scores all the time.
_MIN_SCORE, _MIN_WINDOW_SCORE = 40, 20
#: BLAST's constants for ungapped BLOSUM62 scores, and the chance candidates that a query may expect.
_LAMBDA, _K, _CHANCE_HITS = 0.318, 0.134, 3
_DIAGONAL_SLOTS = 2**12


class SeedIndex:
    """Where each word occurs in the reference. Sequences hold only letters of ``ALPHABET``."""

    def __init__(self, sequences: Sequence[str], scores: np.ndarray) -> None:
        self._text = _encode(sequences)
        self._starts = np.cumsum([_SPAN] + [len(sequence) + _SPAN for sequence in sequences])
        self._offsets, self._places = _index(self._text)
        # The end of a sequence stops an extension at once.
        self._scores = np.pad(scores.astype(np.int32), (0, 1), constant_values=-10 * _DROP)

    def candidates(self, query: str, most: int) -> list[int]:
        """The positions in the reference of the sequences with the best ungapped match, the best first."""
        best = _scan(_encode([query]), self._text, self._starts, self._offsets, self._places, self._scores)
        by_chance = np.log(_K * len(query) * len(self._text) / _CHANCE_HITS) / _LAMBDA
        found = np.flatnonzero(best >= max(by_chance, _MIN_SCORE))
        return found[np.argsort(-best[found], kind="stable")[:most]].tolist()


def _encode(sequences: Sequence[str]) -> np.ndarray:
    return np.frombuffer(
        f"{_PADDING}{_PADDING.join(sequences)}{_PADDING}".encode().translate(_CODES), np.uint8
    )


@compiled
def _word(text: np.ndarray, place: int, shape: int) -> int:
    """The word's number, or -1 if it has an unknown residue or only two classes, as repeats have."""
    word, seen = int(shape), 0
    for offset in _SHAPES[shape]:
        group = _CLASSES[text[place + offset]]
        if group < 0:
            return -1
        word = word * _CLASS_COUNT + group
        seen |= 1 << group
    seen &= seen - 1
    return word if seen & (seen - 1) else -1


@compiled
def _index(text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: word w is at ``places[offsets[w]:offsets[w + 1]]``."""
    offsets = np.zeros(_SHAPE_COUNT * _WORDS + 2, np.int32)
    for place in range(len(text) - _SPAN):
        for shape in range(_SHAPE_COUNT):
            word = _word(text, place, shape)
            if word >= 0:
                offsets[word + 2] += 1
    offsets[:] = np.cumsum(offsets)
    places = np.empty(offsets[-1], np.int32)
    for place in range(len(text) - _SPAN):
        for shape in range(_SHAPE_COUNT):
            word = _word(text, place, shape)
            if word >= 0:
                places[offsets[word + 1]] = place
                offsets[word + 1] += 1
    return offsets, places


@compiled
def _window(query: np.ndarray, here: int, text: np.ndarray, there: int, scores: np.ndarray) -> int:
    """The score of the 24 residues around a word, which rules out most chance hits without a branch."""
    total = 0
    for offset in range(-8, 16):
        # Unsigned indices spare the check for negative ones.
        total += max(scores[query[np.uint64(here + offset)], text[np.uint64(there + offset)]], -4)
    return total


@compiled
def _extend(
    query: np.ndarray, here: int, text: np.ndarray, there: int, step: int, scores: np.ndarray
) -> tuple[int, int]:
    """The best score of an ungapped run in one direction, and where in the query the search for it ended."""
    best = total = 0
    while total > best - _DROP:
        total += scores[query[here], text[there]]
        best = max(best, total)
        here += step
        there += step
    return best, here


@compiled
def _scan(
    query: np.ndarray,
    text: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
    scores: np.ndarray,
) -> np.ndarray:
    """Each reference sequence's best ungapped score, or 0."""
    best = np.zeros(len(starts) - 1, np.int32)
    # How far good diagonals have been followed, so that a long match is not scored again from each word.
    diagonals = np.zeros(_DIAGONAL_SLOTS, np.int64)
    reached = np.zeros(_DIAGONAL_SLOTS, np.int64)
    for here in range(_SPAN, len(query) - _SPAN):
        for shape in range(_SHAPE_COUNT):
            word = _word(query, here, shape)
            if word < 0:
                continue
            for entry in range(offsets[word], offsets[word + 1]):
                there = places[entry]
                if _window(query, here, text, there, scores) < _MIN_WINDOW_SCORE:
                    continue
                slot = (there - here) % _DIAGONAL_SLOTS
                if diagonals[slot] == there - here and here < reached[slot]:
                    continue
                right, end = _extend(query, here, text, there, 1, scores)
                score = right + _extend(query, here - 1, text, there - 1, -1, scores)[0]
                if score >= _MIN_SCORE:
                    diagonals[slot], reached[slot] = there - here, end
                    target = np.searchsorted(starts, there, side="right") - 1
                    best[target] = max(best[target], score)
    return best
