"""The options of every command, which are also the keyword arguments of its Python function."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from .errors import InputError
from .listener import Listener

File = str | os.PathLike[str]

_CHOICES = {
    "engine": ("meka", "fast"),
    "vote": ("any", "majority"),
    "features": ("linear", "ratio", "paper"),
    "treatment": ("words", "synonyms", "generalized"),
    "weighting": ("paper", "balanced"),
}


def _option(default: Any, kind: type, help_text: str, metavar: str | None = None) -> Any:
    """A field, with the type, help and placeholder that the command line shows for it."""
    return field(default=default, metadata={"kind": kind, "help": help_text, "metavar": metavar})


def _file(help_text: str, metavar: str = "FILE") -> Any:
    return _option(None, os.PathLike, help_text, metavar)


@dataclass
class Options:
    """:data:`ACCEPTED` says which command takes which."""

    go: File | None = _file("The GO terms of DATA's proteins: a table, a GAF or a UniProt file.")
    labels: int | None = _option(
        None, int, "The number of labels, where the file does not say (Mulan's).", "N"
    )
    cv: int | str | None = _option(
        None, str, "Folds, or 'jackknife'. Default: 10; in reproduce, jackknife.", "N|jackknife"
    )
    rows: str | Sequence[int] | None = _option(
        None, str, "Only these rows of the jackknife, as in 1-50,77.", "LIST"
    )
    test: File | None = _file("Test on this file instead of cross-validating.", "DATA")
    test_go: File | None = _file("The GO terms of the test proteins. Default: --go.")
    features: str | None = _option(None, str, "The GO encoding; 'paper' leaks labels. Default: linear.")
    ontology: File | None = _file("An OBO file: resolves old ids, and gives aspects and names.")
    aspects: str | None = _option(None, str, "Keep only these GO aspects, as in P,F.", "LIST")
    evidence: str | None = _option(None, str, "Evidence codes to keep (EXP,IDA) or drop (not:IEA).", "LIST")
    location_map: File | None = _file("A table of UniProt's locations and your classes for them.")
    sequences: File | None = _file("The sequences of proteins that may need to borrow GO terms.")
    reference: File | None = _file("The sequences of the annotated proteins that they borrow from.")
    reference_go: File | None = _file(
        "The reference proteins' GO terms. Default: the reference's own, else --go."
    )
    min_identity: float = _option(0.3, float, "The least identity of a donor.", "SHARE")
    min_coverage: float = _option(
        0.5, float, "The least share of the protein that aligns with its donor.", "SHARE"
    )
    abstracts: File | None = _file("Work on text: abstracts as JSON Lines, PubMed XML or MEDLINE.")
    treatment: str | None = _option(
        None, str, "The text features. Default: generalized with --ontology, else words."
    )
    weighting: str | None = _option(None, str, "The text weighting. Default: balanced in train, else paper.")
    min_abstracts: int = _option(100, int, "Classes with fewer abstracts are set aside.", "N")
    engine: str = _option("meka", str, "Real Meka, or the engine that gives the same votes faster.")
    verify: int | None = _option(
        None, int, "With fast: folds to run again in Meka. Default: 3 of a jackknife, else 1.", "N"
    )
    k: int | str | Sequence[int] | None = _option(
        None,
        str,
        "Labels in a subset: 6, 2-8 or all. Default: the paper's in reproduce, else min(8, L).",
        "K",
    )
    m: int | None = _option(
        None, int, "Subsets. Default: 10; with no -k, more if a label would be in none.", "N"
    )
    trees: int = _option(100, int, "Trees in each forest.", "N")
    base: str = _option("forest", str, "The base learner; several, or 'all', are compared.", "forest|j48|smo")
    vote: str | None = _option(
        None, str, "Default: any (Meka's rule) for ARFF and the paper's features, else majority."
    )
    meka: str | None = _option(None, str, "Any Meka classifier, in Meka's own words.", '"CLASS OPTIONS"')
    seed: int = _option(0, int, "Seeds RAkEL and the shuffle; the forest gets one more.", "N")
    baselines: bool = _option(False, bool, "Also run ML-GKR and the largest-feature rule.")
    theta: float | None = _option(None, float, "ML-GKR's width. Default: 1/4 for gneg, else 1/6.", "X")
    meka_model: File | None = _file("Also write Meka's own model file, for its GUI.")
    out: File | None = _file("Where to write. Runs go under runs/ by default.", "PATH")
    jobs: int | None = _option(None, int, "Cores to use. Default: all.", "N")
    scheduler: str | None = _option(None, str, "Send the folds to this Dask scheduler.", "ADDRESS")
    listener: Listener = field(default_factory=Listener)

    @classmethod
    def of(cls, command: str, given: dict[str, Any]) -> "Options":
        """Check the keyword arguments of a command's function."""
        if unknown := given.keys() - {*ACCEPTED[command], "listener"}:
            raise InputError(f"{command} has no option {min(unknown)}")
        options = cls(**{name: value for name, value in given.items() if value is not None})
        for name, choices in _CHOICES.items():
            if (value := getattr(options, name)) is not None:
                if str(value).lower() not in choices:
                    raise InputError(f"{flag(name)} must be one of {', '.join(choices)}, not {value!r}")
                setattr(options, name, value.lower())
        if options.verify is not None and options.verify < 0:
            raise InputError(f"--verify must be 0 or more, not {options.verify}")
        return options

    def changed(self, names: Sequence[str]) -> dict[str, Any]:
        """Those of the named options that are not at their default."""
        values = {option.name: (getattr(self, option.name), option.default) for option in fields(self)}
        return {name: values[name][0] for name in names if values[name][0] != values[name][1]}

    def input_files(self) -> dict[str, File]:
        """The files to read that these options name, by option."""
        paths = [option.name for option in fields(self) if option.metadata.get("kind") is os.PathLike]
        return self.changed([name for name in paths if name not in ("out", "meka_model")])

    def refuse(self, names: Sequence[str], reason: str) -> None:
        """Fail if any of these options is set, rather than ignore it."""
        for name in self.changed(names):
            raise InputError(f"{flag(name)} does not apply {reason}")

    def command_line(self, command: str, *arguments: File) -> str:
        """The ``pmpsl`` command with these options."""
        words = ["pmpsl", command, *map(str, arguments)]
        for name, value in self.changed(ACCEPTED[command]).items():
            listed = ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
            words += [flag(name)] if value is True else [flag(name), listed]
        return shlex.join(words)


def flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def metavar(name: str) -> str | None:
    return (
        "|".join(_CHOICES[name])
        if name in _CHOICES
        else Options.__dataclass_fields__[name].metadata["metavar"]
    )


RAKEL = ("k", "m", "trees", "base", "vote")
LEARNER = (*RAKEL, "meka", "seed")
ENGINE = ("engine", "verify")
HOMOLOGY = ("sequences", "reference", "reference_go", "min_identity", "min_coverage")
TERMS = ("aspects", "evidence", *HOMOLOGY)
PROTEINS = ("go", "features", "ontology", "location_map", *TERMS)
TEXT = ("abstracts", "weighting", "min_abstracts")
_SPLIT = ("cv", "test", "test_go")
_RUN = ("out", "jobs", "scheduler")

ACCEPTED: dict[str, tuple[str, ...]] = {
    "demo": ("cv", "features", *ENGINE, *LEARNER, "baselines", *_RUN),
    "reproduce": ("rows", "cv", *ENGINE, *RAKEL, "seed", "baselines", "theta", *_RUN),
    "evaluate": (*PROTEINS, "labels", *_SPLIT, *ENGINE, *LEARNER, "baselines", "theta", *_RUN),
    "export": (*PROTEINS, "labels", *_SPLIT, *TEXT, *LEARNER, "out", "jobs"),
    "score": ("labels",),
    "compare": ("labels",),
    "train": (*PROTEINS, "labels", *TEXT, "treatment", *ENGINE, *LEARNER, "meka_model", "out", "jobs"),
    "predict": ("go", "ontology", *TERMS, "abstracts", "out", "jobs"),
    "text": (*TEXT, "ontology", "location_map", "cv", "seed", *_RUN),
}
