"""The search's first pass, which finds the few sequences that are worth aligning.

Two sequences are compared only where a spaced word of six residue classes is the same in both, and some of
the classes around it too. They are compared along that diagonal, with no gaps.
"""

from collections.abc import Sequence

import numpy as np

from ...core.jit import compiled, unsigned
from .residues import ALPHABET, PADDING, Text, blosum62

_GROUPS = ("KR", "EDQN", "C", "G", "H", "ILVM", "FYW", "P", "ST", "A")
_UNKNOWN = len(_GROUPS)
_CLASSES = np.array(
    [next((n for n, g in enumerate(_GROUPS) if r in g), _UNKNOWN) for r in ALPHABET], np.uint8
)
_SHAPES = np.array([[0, 1, 2, 5, 6, 8], [0, 1, 3, 4, 7, 9], [0, 2, 3, 4, 5, 9]])
_SPAN = int(_SHAPES.max() + 1)
_WORDS = len(_SHAPES) * len(_GROUPS) ** _SHAPES.shape[1]
#: Of the 16 residues around a word, this many must be of the same class. Chance gives two.
_MIN_ALIKE = 6
#: A query shorter than this has few words to be found by, and needs two fewer.
_SHORT = 250
#: Of a word that is more common than this, each use looks at another sample of its places.
_MOST_PLACES = 256
#: An extension stops once it has fallen this far below its best score.
_DROP = 20
#: Unrelated sequences reach lower scores all the time.
_MIN_SCORE = 40
_DIAGONAL_SLOTS = 2**12
_PEAK = 15


class SeedIndex:
    """Where each word occurs in some plain sequences."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self._text = Text.of(sequences)
        words, surroundings = _describe(self._text.codes)
        # NumPy asks the system for large pages, which makes scattered access quicker. Numba does not.
        kinds = (_WORDS + 2, np.int32), (words.size, np.int32), (words.size, np.uint64)
        self._index = [np.zeros(*kind) for kind in kinds]
        _sort(words, surroundings, *self._index)

    def hits(self, query: str, before: int) -> np.ndarray:
        """The best ungapped match with each of the first ``before`` sequences that has one.

        A row holds the sequence's number, the score, and the match's peak in the query and in the other.
        """
        codes, (text, starts) = Text.of([query]).codes, self._text
        before = min(before, len(starts) - 1)
        seeds = _seeds(
            *_describe(codes), *self._index, starts[before], _MIN_ALIKE - 2 * (len(query) < _SHORT)
        )
        return _best_runs(seeds, codes, text, starts, blosum62())


@compiled
def _describe(text: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each place's words, and the classes of the 8 residues on each side of those, in four bits each.

    A word is -1 if it has an unknown residue or only two classes, as repeats have.
    """
    classes = np.empty(len(text), np.uint8)
    for place in range(len(text)):
        classes[place] = _CLASSES[text[place]]
    words, surroundings = np.empty((len(_SHAPES), len(text)), np.int32), np.zeros(len(text), np.uint64)
    for shape in range(len(_SHAPES)):
        words[shape, -_SPAN:] = -1
        for place in range(len(text) - _SPAN):
            word, seen = shape, 0
            for offset in range(_SHAPES.shape[1]):
                group = classes[unsigned(place + _SHAPES[shape, offset])]
                word = word * _UNKNOWN + group
                seen |= 1 << group
            several = seen & (seen - 1)
            words[shape, place] = word if (several & (several - 1) != 0) & (seen < 1 << _UNKNOWN) else -1
    left = right = 0
    for place in range(1, len(text) - _SPAN - 8):
        left = (left << 4 | classes[place - 1]) & 0xFFFFFFFF
        right = right << 4 | classes[place + _SPAN + 7]
        surroundings[place] = right << 32 | left
    return words, surroundings


@compiled
def _sort(
    words: np.ndarray, surroundings: np.ndarray, offsets: np.ndarray, places: np.ndarray, around: np.ndarray
) -> None:
    """A counting sort: word w is at ``places[offsets[w]:offsets[w + 1]]``.

    Each place's surroundings are sorted along, so that a scan rules out most places without visiting them.
    """
    for shape in range(len(words)):
        for word in words[shape]:
            offsets[word + 2] += word >= 0
    for word in range(_WORDS + 1):
        offsets[word + 1] += offsets[word]
    for shape in range(len(words)):
        for place, word in enumerate(words[shape]):
            if word >= 0:
                entry = offsets[word + 1]
                places[entry], around[entry], offsets[word + 1] = place, surroundings[place], entry + 1


@compiled
def _alike(first: int, second: int) -> int:
    """How many of 16 four-bit fields are equal."""
    bits = first ^ second
    bits |= bits >> unsigned(1)
    bits = ~(bits | bits >> unsigned(2)) & unsigned(0x1111111111111111)
    bits = (bits + (bits >> unsigned(4))) & unsigned(0x0F0F0F0F0F0F0F0F)
    return bits * unsigned(0x0101010101010101) >> unsigned(56)


@compiled
def _extend(
    query: np.ndarray, here: int, text: np.ndarray, there: int, step: int, scores: np.ndarray
) -> tuple[int, int]:
    """The best score of an ungapped run in one direction, and the place in the query just past that run."""
    best = total = 0
    end = here
    while total > best - _DROP:
        total += scores[query[unsigned(here)], text[unsigned(there)]]
        here += step
        there += step
        end = here if total > best else end
        best = max(best, total)
    return best, end


@compiled
def _peak(query: np.ndarray, start: int, end: int, text: np.ndarray, shift: int, scores: np.ndarray) -> int:
    """The middle of a run's best stretch. Elsewhere the run may bridge two gaps that cancel out."""
    width = min(_PEAK, end - start)
    best, peak, total = 0, start, 0
    for place in range(start, end):
        total += scores[query[place], text[place + shift]]
        if place >= start + width:
            total -= scores[query[place - width], text[place - width + shift]]
        if place >= start + width - 1 and total > best:
            best, peak = total, place - width // 2
    return peak


@compiled
def _seeds(
    words: np.ndarray,
    surroundings: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
    around: np.ndarray,
    end: int,
    min_alike: int,
) -> np.ndarray:
    """The pairs of places, in the query and before ``end`` in the text, that are alike.

    Each kind of lookup has its own loop with no branch on the result, so that the waits for memory overlap.
    """
    words = words.T.copy().ravel()
    firsts, counts = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    total = 0
    for i, word in enumerate(words):
        firsts[i] = offsets[max(word, 0)]
        counts[i] = (offsets[max(word, 0) + 1] - firsts[i]) * (word >= 0)
        total += min(counts[i], _MOST_PLACES)
    seeds, count = np.empty((total + 1, 2), np.int32), 0
    for i in range(len(words)):
        here, first, last, stride = i // len(_SHAPES), firsts[i], firsts[i] + counts[i], 1
        if counts[i] > _MOST_PLACES:
            stride = counts[i] // _MOST_PLACES + 1
            first += here % stride
        own = surroundings[here]
        while first < last:
            seeds[unsigned(count), 0], seeds[unsigned(count), 1] = here, first
            count += _alike(own, around[unsigned(first)]) >= min_alike
            first += stride
    kept = 0
    for i in range(count):
        there = places[seeds[i, 1]]
        seeds[kept, 0], seeds[kept, 1] = seeds[i, 0], there
        kept += there < end
    return seeds[:kept]


@compiled
def _best_runs(
    seeds: np.ndarray, query: np.ndarray, text: np.ndarray, starts: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    hits, count = np.empty((min(len(seeds), len(starts)), 4), np.int64), 0
    rows = np.full(len(starts), -1, np.int32)
    # How far good diagonals have been followed, so that a long match is not scored again from each word.
    diagonals, reached = np.zeros(_DIAGONAL_SLOTS, np.int32), np.zeros(_DIAGONAL_SLOTS, np.int32)
    for i in range(len(seeds)):
        here, there = seeds[i, 0], seeds[i, 1]
        slot = (there - here) % _DIAGONAL_SLOTS
        if diagonals[slot] == there - here and here < reached[slot]:
            continue
        right, end = _extend(query, here, text, there, 1, scores)
        left, start = _extend(query, here - 1, text, there - 1, -1, scores)
        if left + right < _MIN_SCORE:
            continue
        diagonals[slot], reached[slot] = there - here, end
        target = np.searchsorted(starts, there, side="right") - 1
        if rows[target] < 0:
            rows[target], hits[count, 1] = count, 0
            count += 1
        if left + right > hits[rows[target], 1]:
            peak = _peak(query, start + 1, end, text, there - here, scores)
            hits[rows[target]] = (
                target,
                left + right,
                peak - PADDING,
                peak + there - here - starts[target],
            )
    return hits[:count]
