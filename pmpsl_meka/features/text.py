"""The three treatments of Fyshe and Szafron: counts of stems, of GO terms named, and of their ancestors.

Counting uses no labels, and a text's counts do not depend on the other texts, so it is done once for all
folds. What is learned from a set of texts is in :mod:`.tfidf`.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..core.datasets import Indices
from ..core.errors import InputError
from ..core.ontology import Ontology, Term
from ..core.proteins import Protein
from .words import Stems

TREATMENTS = ("words", "synonyms", "generalized")
ANCESTOR_PREFIX = "GO_"

_Stemmed = list[list[str]]


@dataclass(frozen=True, eq=False)
class Counts:
    """How often each text has each feature: a CSR array of the shape (texts, names)."""

    matrix: csr_array
    names: tuple[str, ...]

    @classmethod
    def of(cls, bags: Iterable[Iterable[str]]) -> "Counts":
        """Count each bag's names. Columns are in order of first appearance."""
        column: defaultdict[str, int] = defaultdict(lambda: len(column))
        values, columns, ends = array("d"), array("i"), array("i", [0])
        for counts in map(Counter, bags):
            values.extend(counts.values())
            columns.extend(map(column.__getitem__, counts))
            ends.append(len(columns))
        return cls(csr_array((values, columns, ends), shape=(len(ends) - 1, len(column))), tuple(column))

    def replaced(self, replacements: Iterable[Iterable[str]]) -> "Counts":
        """The counts if each of ``names`` stood for the names in its bag of ``replacements``."""
        table = Counts.of(replacements)
        return Counts(self.matrix @ table.matrix, table.names)

    def select(self, names: Sequence[str]) -> "Counts":
        """The counts of exactly these names, in their order."""
        position = {name: column for column, name in enumerate(names)}
        cells = self.matrix.tocoo()
        columns = np.array([position.get(name, -1) for name in self.names], dtype=np.int32)[cells.col]
        kept = columns >= 0
        shape = (cells.shape[0], len(names))
        return Counts(csr_array((cells.data[kept], (cells.row[kept], columns[kept])), shape), tuple(names))

    def __add__(self, other: "Counts") -> "Counts":
        names = sorted({*self.names, *other.names})
        return Counts(self.select(names).matrix + other.select(names).matrix, tuple(names))


@dataclass(frozen=True, eq=False)
class TermCounter:
    """Counts the features of one treatment. All but ``words`` need the ontology."""

    treatment: str = "words"
    ontology: Ontology | None = None

    @property
    def terms(self) -> Mapping[str, Term]:
        """The terms that the treatment looks for, by id."""
        return self.ontology.terms if self.ontology and self.treatment != "words" else {}

    @classmethod
    def of(cls, treatment: str | None, ontology: Ontology | None) -> "TermCounter":
        """With no treatment named, the fullest that the ontology allows."""
        return cls(treatment or ("generalized" if ontology else "words"), ontology)

    def prepare(self, X: object) -> "Texts":
        """``X`` itself, or its texts with their counts."""
        if isinstance(X, Texts):
            return X
        texts = as_texts(X)
        return Texts(np.array(texts, dtype=object), self.count(texts), self)

    def count(self, texts: Iterable[str]) -> Counts:
        """One row for each text, with the features' names in sorted order."""
        return count_treatments(texts, self.ontology, [self.treatment])[self.treatment]


@dataclass(frozen=True, eq=False)
class Texts:
    """Texts with what ``counter`` counted in them. Indexing selects texts."""

    texts: NDArray[np.object_]
    counts: Counts
    counter: TermCounter

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Indices | slice) -> "Texts":
        return Texts(self.texts[rows], Counts(self.counts.matrix[rows], self.counts.names), self.counter)


def count_treatments(
    texts: Iterable[str], ontology: Ontology | None, treatments: Sequence[str] = TREATMENTS
) -> dict[str, Counts]:
    """The counts of several treatments, for the price of the last one: each only adds to the one before."""
    for treatment in treatments:
        check_treatment(treatment, ontology)
    needed = TREATMENTS[: 1 + max(map(TREATMENTS.index, treatments), default=0)]
    counts = dict(zip(needed, _stages(as_texts(texts), ontology or Ontology({})), strict=False))
    return {treatment: counts[treatment] for treatment in treatments}


def check_treatment(treatment: str, ontology: Ontology | None) -> None:
    if treatment not in TREATMENTS:
        raise InputError(f"treatment must be one of {', '.join(TREATMENTS)}, not {treatment!r}")
    if treatment != "words" and ontology is None:
        raise InputError(f"the treatment {treatment} needs the ontology")


def as_texts(X: object) -> list[str]:
    """Check that ``X`` holds one string for each protein, or proteins with their text."""
    if isinstance(X, Iterable) and not isinstance(X, str):
        texts = [row.text if isinstance(row, Protein) else row for row in X]
        if all(isinstance(text, str) for text in texts):
            return texts
    raise InputError("texts must be a list of strings, one for each protein")


def _stages(texts: list[str], ontology: Ontology) -> Iterator[Counts]:
    stems = Stems()
    stemmed = [stems.by_abstract(text) for text in texts]
    counts = Counts.of(map(chain.from_iterable, stemmed))
    yield counts.select(sorted(counts.names))

    terms = ontology.terms
    matches = _match_terms(stemmed, _phrases(ontology, stems, set(counts.names)))
    counts += matches.replaced([terms[term].name] for term in matches.names)
    yield counts

    yield counts + matches.replaced(
        [ANCESTOR_PREFIX + terms[above].name for above in ontology.ancestors(term) if above in terms]
        for term in matches.names
    )


def _phrases(ontology: Ontology, stems: Stems, vocabulary: set[str]) -> dict[str, set[str]]:
    """The terms that each stemmed name or synonym means. Phrases that no text can hold are left out."""
    meanings = defaultdict(set)
    for identifier, term in ontology.terms.items():
        for phrase in map(stems.of, (term.name, *term.exact_synonyms)):
            if phrase and vocabulary.issuperset(phrase):
                meanings[" ".join(phrase)].add(identifier)
    return meanings


def _match_terms(stemmed: list[_Stemmed], meanings: dict[str, set[str]]) -> Counts:
    """How often each text names each term, by id. Phrases within longer phrases count too."""
    # The last words of each phrase: its last, its last two, and so on.
    endings = {phrase.split(" ", cut)[-1] for phrase in meanings for cut in range(phrase.count(" ") + 1)}

    def phrases_in(stems: list[str]) -> Iterator[str]:
        for last, ending in enumerate(stems):
            if ending not in endings:
                continue
            first, here = last, []
            while first >= 0 and ending in endings:
                here.append(ending)
                first -= 1
                ending = f"{stems[first]} {ending}"
            yield from filter(meanings.__contains__, reversed(here))

    found = Counts.of(chain.from_iterable(map(phrases_in, abstracts)) for abstracts in stemmed)
    return found.replaced(meanings[phrase] for phrase in found.names)
