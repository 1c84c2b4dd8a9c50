"""What can be read off a whole sequence by rule: plain numbers, and findings that a biologist can check."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from ...core.datasets import Floats, Indices
from ...core.jit import compiled

_ACIDS = b"ARNDCQEGHILKMFPSTWYV"
_LETTERS = len(_ACIDS)
_CODES = np.full(256, _LETTERS)
_CODES[list(_ACIDS)] = np.arange(_LETTERS)
# Kyte and Doolittle's hydropathy, then 0 for any other letter.
_TENTHS = [18, -45, -35, -35, 25, -35, -35, -4, -32, 45, 38, -39, 19, 28, -16, -8, -7, -9, -13, 42, 0]
_HYDROPATHY = np.array(_TENTHS) / 10
_HELIX, _HELIX_HYDROPATHY = 19, 1.6
_CORE, _CORE_HYDROPATHY = 8, 2.0
_RICH_LETTERS = np.array(
    [np.isin([*_ACIDS, 0], list(some)) for some in (b"KR", b"KR", b"DE", b"ST", b"QN", b"PG", b"C")], float
)
_RICH_WIDTHS = np.array([6, 20, 20, 30, 30, 30, 40])
_CLEAVAGE = re.compile(r"[AVSGTCIL][^P][AGSC](?!P)")


class Reading:
    """One sequence, with the measurements that several rules share."""

    def __init__(self, sequence: str) -> None:
        self.sequence = sequence
        self.codes = _CODES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]
        self.cores = _windows(_HYDROPATHY, self.codes[:35], _CORE)
        self.spans = _windows(_HYDROPATHY, self.codes, _HELIX)
        self.signal_end = self._signal_end()
        self.helices = self._helices()

    def _signal_end(self) -> int:
        """Where a signal peptide ends: after an early hydrophobic core, with small residues at -3 and -1."""
        core = int(self.cores.argmax())
        if self.cores[core] < _CORE_HYDROPATHY or core > 20:
            return 0
        site = _CLEAVAGE.search(self.sequence, max(core + _CORE + 1, 13), core + _CORE + 16)
        return site.end() if site else 0

    def _helices(self) -> list[int]:
        """The starts of hydrophobic stretches that could span a membrane, after any signal peptide."""
        starts, free = [], self.signal_end
        for start in np.flatnonzero(self.spans >= _HELIX_HYDROPATHY).tolist():
            if start >= free:
                starts.append(start + int(self.spans[start : start + 6].argmax()))
                free = starts[-1] + _HELIX
        return starts

    def count(self, letters: str, first: int) -> int:
        return sum(map(self.sequence[:first].count, letters))

    def findings(self) -> list[str]:
        """For each of :data:`FINDINGS`, the words for it, or nothing if it is absent."""
        return [rule(self) for rule in FINDINGS]

    def numbers(self) -> Floats:
        """The composition of the whole and of each end, the extremes of windows, and the helices' places."""
        length, helices = len(self.codes), self.helices
        places = [helices[0], length - helices[-1]] if helices else [0, 0]
        counts = np.log1p([length, self.signal_end, len(helices), *places, self.sequence.count("C")])
        shares, extremes = _shares(self.codes, _RICH_LETTERS, _RICH_WIDTHS), _extremes(self.cores, self.spans)
        return np.concatenate([shares, counts, (*extremes, self.sequence[:1] == "M")])


@compiled
def _windows(values: Floats, codes: Indices, width: int) -> Floats:
    """The mean of the letters' values in each window. A sequence shorter than one is padded with zeros."""
    sums, total = np.zeros(max(len(codes), width) + 1), 0.0
    for at in range(len(sums) - 1):
        total += values[codes[at]] if at < len(codes) else 0.0
        sums[at + 1] = total
    for at in range(len(sums) - width):
        sums[at] = (sums[at + width] - sums[at]) / width
    return sums[:-width]


@compiled
def _shares(codes: Indices, letters: Floats, widths: Indices) -> Floats:
    """The root of each acid's share in four parts, then the share of some ``letters`` where it is highest."""
    found = np.zeros(4 * _LETTERS + len(widths))
    for number, part in enumerate((codes, codes[:20], codes[20:60], codes[-20:])):
        own = found[number * _LETTERS :]
        for code in part:
            own[code] += code < _LETTERS
        for code in range(_LETTERS):
            own[code] = np.sqrt(own[code] / max(len(part), 1))
    for number, width in enumerate(widths):
        found[4 * _LETTERS + number] = _windows(letters[number], codes, width).max()
    return found


@compiled
def _extremes(cores: Floats, spans: Floats) -> tuple[float, ...]:
    later = spans[min(40, len(spans) - 1) :]
    return cores.max(), spans.max(), spans[:60].max(), spans[-20:].max(), spans.min(), later.max()


def _signal_peptide(reading: Reading) -> str:
    return f"likely signal peptide (residues 1-{reading.signal_end})" if reading.signal_end else ""


def _one_helix(reading: Reading) -> str:
    if len(reading.helices) != 1:
        return ""
    return f"likely membrane helix (residues {reading.helices[0] + 1}-{reading.helices[0] + _HELIX})"


def _several_helices(reading: Reading) -> str:
    if len(helices := reading.helices) < 2:
        return ""
    return f"{len(helices)} likely membrane helices (within residues {helices[0] + 1}-{helices[-1] + _HELIX})"


def _presequence(reading: Reading) -> str:
    arginines = reading.count("R", 35)
    if arginines < 3 or reading.count("DE", 25) > 1 or reading.cores.max() >= _CORE_HYDROPATHY:
        return ""
    return f"presequence-like start ({arginines} arginines in residues 1-35, few acids)"


def _transit_peptide(reading: Reading) -> str:
    hydroxylated = reading.count("ST", 50)
    if hydroxylated < 12 or reading.count("DE", 40) > 1 or reading.signal_end:
        return ""
    return f"transit-peptide-like start ({hydroxylated} serines and threonines in residues 1-50, few acids)"


def _motif(words: str, pattern: re.Pattern[str], reach: int | None, reading: Reading) -> str:
    """``reach`` keeps the search to so many residues at the start or, if it is negative, at the end."""
    length = len(reading.sequence)
    start, end = (max(length + reach, 0), length) if reach and reach < 0 else (0, reach or length)
    found = pattern.search(reading.sequence, start, end)
    return f"{words} ({found[0]} at {found.start() + 1})" if found else ""


_MOTIFS = (
    ("KDEL-like ending", r"[KRHQSA][DENQ]EL$", -4),
    ("dilysine ending", r"K(K.|.K)..$|KK..$", -5),
    ("SKL-like ending", r"[SAC][KRH][LMI]$", -3),
    ("CaaX ending", r"C[AVILMTCS][VILM].$", -4),
    ("ending like an outer-membrane barrel's", r"[YFLVIAGM].[YFLVIW].[YFW].[FW]$", -7),
    ("LPxTG-like wall anchor", r"LP.TG", -50),
    ("PTS2-like motif", r"R[LVIQ]..[LVIHQ][LSGAK].H[LAF]", 40),
    ("likely myristoylation site", r"^MG[^EDRKHPFYW]..[STAGC][^P]", 7),
    ("lipoprotein signal", r"[^DEKR]{6}[LVI][ASTVI][GAS]C", 40),
    ("twin-arginine motif", r"[ST]RR.[FGAVML][LITMVF]", 40),
    ("basic stretch like a nuclear signal", r"[KR]{4}|P.?K[KR].[KR]|KR.{10,12}K[KR].?[KR]", None),
    ("C2H2 zinc finger", r"C.{2,4}C.{3}[LIVMFYWC].{8}H.{3,5}H", None),
)
#: The rules whose findings may be given as reasons. Saved models depend on their order.
FINDINGS: tuple[Callable[[Reading], str], ...] = (
    _signal_peptide,
    _one_helix,
    _several_helices,
    _presequence,
    _transit_peptide,
    *(partial(_motif, words, re.compile(pattern), reach) for words, pattern, reach in _MOTIFS),
)


def signals(sequence: str) -> Floats:
    """The plain numbers, then 1 or 0 for each of :data:`FINDINGS`."""
    reading = Reading(sequence)
    return np.concatenate([reading.numbers(), list(map(bool, reading.findings()))])


#: The length of what :func:`signals` returns.
SIGNALS = 4 * _LETTERS + len(_RICH_WIDTHS) + 13 + len(FINDINGS)
