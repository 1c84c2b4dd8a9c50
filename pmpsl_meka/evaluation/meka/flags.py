"""The flags of Meka's ``Evaluation``, taken from a command line as Meka takes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import InputError
from ...java.jvm import calls_java, java_class
from ...java.words import full_name, split_words
from ..thresholds import Threshold, parse_threshold

# In Meka's order, which matters: in "-x -R", the -R is gone by the time that -x looks for its number.
_FLAGS = "t T C s R verbosity d l threshold predictions x split-percentage split-number i"
_SWITCHES = ("R", "i")
_REFUSED = {
    "Thr": "every run uses all cores, or --jobs",
    "no-eval": "test rows with ? for their labels are predicted and not scored",
    "x-out-dir": "the run folder has each row's scores, and `pmpsl export` writes each fold's files",
    "supervision": "incremental classifiers are trained and tested as the others are",
    "h": "see `pmpsl meka --help`",
}
# The main method of each of these runs WvARAM.
_RUN_AS_WVARAM = ("Sparse", "SparseH", "SparseHT", "SparseHT_Strange", "SparseV", "fast")
_NEUROFUZZY = "meka.classifiers.multilabel.neurofuzzy."


@dataclass
class Flags:
    """``words`` are the classifier's class and options. ``given`` holds the rest, by flag without its dash.

    :ivar notes: on what Meka does with this line that its author may not expect
    """

    words: list[str]
    given: dict[str, str]
    notes: list[str] = field(default_factory=list)

    @property
    def cross_validates(self) -> bool:
        return "x" in self.given

    @property
    def verbosity(self) -> int:
        return self.whole("verbosity", 1)

    @property
    def threshold(self) -> Threshold:
        """Under -x, Meka takes only a number, and otherwise 0.5."""
        asked = parse_threshold(self.given.get("threshold", "PCut1"))
        return asked if isinstance(asked, float) or not self.cross_validates else 0.5

    def whole(self, flag: str, default: int) -> int:
        """A value that fits Java's int."""
        text = self.given.get(flag) or str(default)
        digits = text.removeprefix("-")
        if not (
            digits.isascii() and digits.isdigit() and len(digits) <= 10 and -(2**31) <= int(text) < 2**31
        ):
            raise InputError(f"-{flag} must be a whole number, not {text!r}")
        return int(text)

    def training_rows(self, rows: int) -> int:
        """How many of a file's rows come before the split."""
        if "split-percentage" not in self.given:
            count = self.whole("split-number", int(rows * 0.60))
            if not 0 <= count <= rows:
                raise InputError(f"-split-number must be from 0 to the {rows:,} rows, not {count}")
            return count
        try:
            percentage = float(self.given["split-percentage"])
        except ValueError:
            percentage = math.nan
        if not 0 <= percentage <= 100:
            raise InputError(
                f"-split-percentage must be from 0 to 100, not {self.given['split-percentage']!r}"
            )
        return math.floor(rows * (percentage / 100.0) + 0.5)

    def check(self) -> None:
        """Refuse what Meka cannot run, and note the flags that it passes over."""
        given = self.given
        if "t" not in given and not ("l" in given and "T" in given and not self.cross_validates):
            raise InputError("give the training file with -t FILE, before any --")
        if "t" not in given and isinstance(self.threshold, str):
            raise InputError(f"{self.threshold} needs the training file: give -t FILE, or -threshold 0.5")
        if self.cross_validates:
            self._ignore("with -x", "T", "split-percentage", "split-number", "i")
        if "T" in given:
            self._ignore("with -T", "split-percentage", "split-number")
        if "split-percentage" in given:
            self._ignore("with -split-percentage", "split-number")
        if "R" not in given:
            self._ignore("without -R", "s")
        if "threshold" in given and self.threshold != parse_threshold(given["threshold"]):
            self.notes.append(f"As in Meka, the threshold is 0.5: {given['threshold']} needs a split or -T.")
        self.whole("verbosity", 0)

    def _ignore(self, reason: str, *flags: str) -> None:
        for flag in flags:
            if self.given.pop(flag, None) is not None:
                self.notes.append(f"As in Meka, -{flag} has no effect {reason}.")


def command_words(classifier: str, arguments: Sequence[object]) -> list[str]:
    """The class and its arguments, also out of one string, or of a line that starts with ``java -cp ...``."""
    words = [str(classifier), *map(str, arguments)] if arguments else split_words(classifier) or [""]
    if words[0] == "java":
        words = words[
            next((at for at, word in enumerate(words) if word.startswith("meka.classifiers.")), 0) :
        ]
    return [full_name(words[0]), *words[1:]]


@calls_java
def parse_flags(words: Sequence[str]) -> Flags:
    from jpype import JString

    name, options, utils = words[0], JString[:](words[1:]), java_class("weka.core.Utils")
    for flag, advice in _REFUSED.items():
        if utils.getOptionPos(flag, options) >= 0:
            raise InputError(f"Meka's -{flag} is not supported: {advice}")
    given = {flag: _take(flag, options) for flag in _FLAGS.split() if utils.getOptionPos(flag, options) >= 0}
    flags = Flags([name, *(str(word) for word in options if str(word))], given)
    if name in (f"{_NEUROFUZZY}ARAMNetwork{ending}" for ending in _RUN_AS_WVARAM):
        flags.words[0] = f"{_NEUROFUZZY}WvARAM"
        flags.notes.append(f"As in Meka, the command {name} runs WvARAM.")
    if ".incremental." in name:
        flags.notes.append("This incremental classifier is trained and tested as any other, not row by row.")
    flags.check()
    return flags


def _take(flag: str, options: Any) -> str:
    utils = java_class("weka.core.Utils")
    if flag in _SWITCHES:
        utils.getFlag(flag, options)
        return ""
    last = utils.getOptionPos(flag, options) == len(options) - 1
    value = "" if last else str(utils.getOption(flag, options))
    if last or (not value and flag != "x"):
        raise InputError(f"-{flag} needs a value")
    return value
