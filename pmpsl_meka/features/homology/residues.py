"""Sequences as the kernels read them."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

#: The residues in the order of their codes. The last code stands between two sequences.
ALPHABET = "ARNDCQEGHILKMFPSTWYVBZX$"
#: Only this much of a sequence is compared, because repeats take time that grows with the square of it.
MAX_RESIDUES = 5_000
#: The codes between two sequences, so that kernels can look around a place without a test.
PADDING = 20
#: The scale of BLOSUM62's scores for sequences of the usual composition.
UNGAPPED_LAMBDA = 0.3176

_CODES = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))


def plain(sequence: str) -> str:
    """Upper case, with selenocysteine and pyrrolysine as their parents and other odd letters as X."""
    letters = re.sub(r"[^A-Z]+", "", sequence.upper())[:MAX_RESIDUES]
    return letters.replace("U", "C").replace("O", "K").replace("J", "X")


class Text(NamedTuple):
    """Plain sequences end to end. The n-th is ``codes[starts[n] : starts[n + 1] - PADDING]``."""

    codes: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[str]) -> "Text":
        joined = (ALPHABET[-1] * PADDING).join(["", *sequences, ""])
        starts = np.cumsum([PADDING] + [len(sequence) + PADDING for sequence in sequences])
        return cls(np.frombuffer(joined.encode().translate(_CODES), np.uint8), starts)


@cache
def blosum62() -> np.ndarray:
    """The score of each pair of codes. The end of a sequence costs more than any alignment can bear."""
    from Bio.Align import substitution_matrices

    scores = np.array(substitution_matrices.load("BLOSUM62").select(ALPHABET[:-1]), np.int64)
    return np.pad(scores, (0, 1), constant_values=-1000)
