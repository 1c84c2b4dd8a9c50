"""Every option, declared and described once.

A command's function names its options with these types. The command line and the function's docstring are
made from that signature. The function hands each group of options to the one part that it concerns.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Annotated, Literal, Protocol, TypeGuard

from .errors import InputError
from .listener import Listener
from .proteins import Protein

if TYPE_CHECKING:
    from .state import State

File = str | os.PathLike[str]


class InMemory(Protocol):
    """A data frame or a :class:`Dataset`."""

    @property
    def columns(self) -> object: ...


Source = File | Sequence[Protein] | InMemory
Numbers = int | str | Sequence[int]


@dataclass(frozen=True)
class Option:
    """``reads`` marks an input. The command line takes one that ``repeats`` several times, and passes on
    untouched all the words from a ``verbatim`` argument on."""

    help: str
    metavar: str = ""
    reads: bool = False
    repeats: bool = False
    verbatim: bool = False

    def __repr__(self) -> str:
        return self.metavar or "..."


def option_of(annotation: object) -> Option | None:
    return next((part for part in getattr(annotation, "__metadata__", ()) if isinstance(part, Option)), None)


def _input(text: str, metavar: str = "FILE") -> Option:
    return Option(text, metavar, reads=True)


Data = Annotated[
    Source,
    _input("An ARFF file, a table of accession and locations, a UniProt file, or a paper's set.", "DATA"),
]
Go = Annotated[Source | None, _input("The proteins' GO terms: a table, a GAF, or a pipeline's output.")]
Labels = Annotated[
    int | File | None,
    Option("Where the file does not say: the number of labels, or Mulan's XML.", "N|FILE.xml"),
]
LabelCount = Annotated[int | None, Option("The number of labels, where the file does not say.", "N")]
Using = Annotated[
    str | Sequence[str] | None, Option("The kinds of evidence, as in go,sequence. Default: go.", "LIST")
]
Encoding = Annotated[
    Literal["linear", "ratio", "paper"] | None,
    Option("The GO encoding; 'paper' leaks labels. Default: linear."),
]
LanguageModel = Annotated[
    File | None, Option("With sequences: another ESM-2, by its name on the hub or its folder.", "NAME")
]
OntologyFile = Annotated[File | None, _input("An OBO file, in place of the shipped Gene Ontology.")]
Aspects = Annotated[str | None, Option("Keep only these GO aspects, as in P,F.", "LIST")]
Codes = Annotated[str | None, Option("Evidence codes to keep (EXP,IDA) or drop (not:IEA).", "LIST")]
MinScore = Annotated[float | None, Option("Scored GO terms count from this score. Default: 0.5.", "X")]
IdColumn = Annotated[str | None, Option("In the file of GO terms, the column that names proteins.", "NAME")]
GoColumn = Annotated[str | None, Option("In the file of GO terms, the column that holds them.", "NAME")]
LocationMap = Annotated[File | None, _input("A table of UniProt's locations and your classes for them.")]
Sequences = Annotated[Source | None, _input("The proteins' sequences, if they are in a file of their own.")]
Reference = Annotated[Source | None, _input("Annotated sequences, from which proteins with no terms borrow.")]
ReferenceGo = Annotated[
    Source | None, _input("The reference proteins' GO terms. Default: the reference's own, else --go.")
]
MinIdentity = Annotated[float | None, Option("The least identity of a donor. Default: 0.3.", "SHARE")]
MinCoverage = Annotated[
    float | None, Option("The least share of a protein that aligns with its donor. Default: 0.5.", "SHARE")
]
AbstractsFile = Annotated[
    File | None, _input("Work on text: abstracts as JSON Lines, PubMed XML or MEDLINE.")
]
Treatment = Annotated[
    Literal["words", "synonyms", "generalized"] | None,
    Option("The text features. Default: generalized with --ontology, else words."),
]
Weighting = Annotated[
    Literal["paper", "balanced"] | None, Option("The text weighting. Default: balanced in train, else paper.")
]
MinAbstracts = Annotated[int | None, Option("Classes with fewer abstracts are set aside. Default: 100.", "N")]

Cv = Annotated[
    int | str | None, Option("Folds, or 'jackknife'. Default: 10; in reproduce, jackknife.", "N|jackknife")
]
Rows = Annotated[Numbers | None, Option("Only these rows of the jackknife, as in 1-50,77.", "LIST")]
Test = Annotated[Source | None, _input("Test on this file instead of cross-validating.", "DATA")]
TestGo = Annotated[Source | None, _input("The GO terms of the test proteins. Default: --go.")]
Split = Annotated[float | None, Option("Train on this percentage of the rows, and test on the rest.", "60")]
Folds = Annotated[str | None, Option("Take each row's fold from this column of DATA.", "COLUMN")]
Shuffle = Annotated[bool, Option("Shuffle an ARFF file's rows, as Meka's -R does. Proteins always are.")]
Repeats = Annotated[int | None, Option("Cross-validate or split this often, each time shuffled anew.", "N")]
Seed = Annotated[
    int | None, Option("Seeds the classifier, the shuffle and the encoding; the forest gets one more.", "N")
]

Engine = Annotated[
    Literal["meka", "fast"] | None, Option("Real Meka, the default, or the engine with the same votes.")
]
Verify = Annotated[
    int | None, Option("With fast: folds to run again in Meka. Default: 3 of a jackknife, else 1.", "N")
]
K = Annotated[
    Numbers | None,
    Option("Labels in a subset: 6, 2-8 or all. Default: the paper's in reproduce, else min(8, L).", "K"),
]
M = Annotated[int | None, Option("Subsets. Default: 10; with no -k, more if a label would be in none.", "N")]
Trees = Annotated[Numbers | None, Option("Trees in each forest; 50,100,200 is a search. Default: 100.", "N")]
Base = Annotated[
    str | None,
    Option("The base learner; several, or 'all', are compared. Default: forest.", "forest|j48|smo"),
]
Vote = Annotated[
    Literal["any", "majority"] | None,
    Option("Default: any (Meka's rule) for ARFF and the paper's features, else majority."),
]
Meka = Annotated[
    str | Sequence[str] | None,
    Option(
        "Any Meka classifier, in Meka's own words. Several are compared.", '"CLASS OPTIONS"', repeats=True
    ),
]
Measure = Annotated[str | None, Option("Rank several classifiers by this. Default: absolute true.", "NAME")]
Threshold = Annotated[
    float | str | None,
    Option("The score from which a label is assigned, in place of --vote.", "PCut1|PCutL|X"),
]
Balance = Annotated[bool, Option("Repeat the training rows of rare locations.")]
Baselines = Annotated[bool, Option("Also run ML-GKR and the largest-feature rule.")]
Theta = Annotated[
    float | None, Option("With --baselines: ML-GKR's width. Default: 1/4 for gneg, else 1/6.", "X")
]

Out = Annotated[File | None, Option("Where to write. Runs go under runs/ by default.", "PATH")]
Jobs = Annotated[int | None, Option("Cores to use. Default: all.", "N")]
Scheduler = Annotated[str | None, Option("Send the folds to this Dask scheduler.", "ADDRESS")]
Hearer = Listener | None


def flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def is_file(source: object) -> TypeGuard[File]:
    return isinstance(source, str | os.PathLike)


def name_of(source: object) -> str:
    """How messages name an input."""
    return str(source) if is_file(source) else f"the {type(source).__name__}"


def is_given(value: object) -> bool:
    return value is not None and value is not False


@dataclass(frozen=True)
class Group:
    """Options that concern one part of a command. One that is not given is None, or False."""

    def given(self, *names: str) -> "State":
        """Those of the named options, or of all, that were given."""
        every = names or [option.name for option in fields(self)]
        return {name: value for name in every if is_given(value := getattr(self, name))}

    def refuse(self, reason: str, *names: str) -> None:
        """Fail if one of the named options, or of all, was given, rather than ignore it."""
        for name in self.given(*names):
            raise InputError(f"{flag(name)} does not apply {reason}")


@dataclass(frozen=True)
class Terms(Group):
    """Where GO terms come from, and which of them count."""

    go: Go = None
    test_go: TestGo = None
    aspects: Aspects = None
    evidence: Codes = None
    min_score: MinScore = None
    id_column: IdColumn = None
    go_column: GoColumn = None
    reference: Reference = None
    reference_go: ReferenceGo = None
    min_identity: MinIdentity = None
    min_coverage: MinCoverage = None


@dataclass(frozen=True)
class Text(Group):
    abstracts: AbstractsFile = None
    treatment: Treatment = None
    weighting: Weighting = None
    min_abstracts: MinAbstracts = None


@dataclass(frozen=True)
class Knowledge(Group):
    """What is known of proteins beside terms and text, and how it becomes features."""

    using: Using = None
    features: Encoding = None
    language_model: LanguageModel = None
    sequences: Sequences = None
    ontology: OntologyFile = None
    location_map: LocationMap = None


@dataclass(frozen=True)
class Reading:
    """All that decides a command's rows and their evidence."""

    terms: Terms = Terms()
    text: Text = Text()
    knowledge: Knowledge = Knowledge()
    labels: Labels = None
    test: Test = None
    folds: Folds = None
    seed: Seed = None
    listener: Hearer = None

    def __post_init__(self) -> None:
        if self.test is not None and self.folds is not None:
            raise InputError("--folds does not apply with --test")

    def inputs(self) -> dict[str, Source]:
        """All that these options name to be read, by option."""
        return {
            part.name: value
            for group in (self.terms, self.text, self.knowledge, self)
            for part in fields(group)
            if (option := option_of(part.type))
            and option.reads
            and (value := getattr(group, part.name)) is not None
        }


@dataclass(frozen=True)
class Splitting(Group):
    cv: Cv = None
    rows: Rows = None
    split: Split = None
    shuffle: Shuffle = False
    repeats: Repeats = None


@dataclass(frozen=True)
class Learning(Group):
    engine: Engine = None
    verify: Verify = None
    k: K = None
    m: M = None
    trees: Trees = None
    base: Base = None
    vote: Vote = None
    meka: Meka = None
    threshold: Threshold = None
    balance: Balance = False
    baselines: Baselines = False
    theta: Theta = None
    seed: Seed = None

    def __post_init__(self) -> None:
        if self.verify is not None and self.verify < 0:
            raise InputError(f"--verify must be 0 or more, not {self.verify}")


@dataclass(frozen=True)
class Running:
    out: Out = None
    scheduler: Scheduler = None
    listener: Hearer = None


def parse_numbers(value: Numbers, option: str, highest: int, limit: str) -> list[int]:
    """The numbers in ``6``, ``"1-50,77"`` or a list, ascending, each from 1 to ``highest``."""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple | range) else str(value)
    chosen: set[int] = set()
    for part in text.split(","):
        if not (span := re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part, re.ASCII)):
            raise InputError(f"{option} takes numbers and ranges, as in 6 or 2-8,10, not {text!r}")
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= last <= highest:
            raise InputError(f"{option} {part.strip()} is not within 1-{highest}: {limit}")
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def parse_names(value: str | Sequence[str]) -> list[str]:
    """The names in ``"go, Sequence"`` or a list, each once and in lower case."""
    names = value.split(",") if isinstance(value, str) else value
    return list(dict.fromkeys(name.strip().lower() for name in names))
