"""A fitted text classifier as plain data, checked on the way back in."""

from typing import NamedTuple

from ..core.datasets import Floats
from ..core.ontology import Ontology, Term
from ..core.state import State, mapping, numbers, require, strings
from ..features.text import TermCounter, check_treatment
from ..features.tfidf import WEIGHTINGS
from .one_against_rest import Linear, Sigmoid


class TextState(NamedTuple):
    """What a ``TextClassifier`` learned. The ontology's names and parents go with it, if it uses them."""

    counter: TermCounter
    weighting: str
    names: tuple[str, ...]
    idf: Floats
    linear: Linear
    sigmoid: Sigmoid

    def to_dict(self) -> State:
        return {
            "treatment": self.counter.treatment,
            "weighting": self.weighting,
            "names": list(self.names),
            "terms": {
                identifier: [term.name, list(term.parents), list(term.exact_synonyms)]
                for identifier, term in self.counter.terms.items()
            },
            "idf": self.idf,
            **self.linear._asdict(),
            **self.sigmoid._asdict(),
        }

    @classmethod
    def from_dict(cls, state: State) -> "TextState":
        treatment, weighting = str(state.get("treatment")), str(state.get("weighting"))
        ontology = _ontology(state)
        check_treatment(treatment, ontology)
        require(weighting in WEIGHTINGS, "weighting")
        names = strings(state.get("names"), "names")
        require(0 < len(names) == len(set(names)), "names")
        labels = getattr(state.get("offsets"), "size", 0)
        require(labels > 0, "offsets")
        return cls(
            TermCounter(treatment, ontology),
            weighting,
            names,
            numbers(state, "idf", len(names)),
            Linear(numbers(state, "weights", len(names), labels), numbers(state, "offsets", labels)),
            Sigmoid(numbers(state, "slopes", labels), numbers(state, "shifts", labels)),
        )


def _ontology(state: State) -> Ontology | None:
    terms = {}
    for identifier, parts in mapping(state, "terms").items():
        require(isinstance(parts, list) and len(parts) == 3 and isinstance(parts[0], str), "terms")
        name, parents, synonyms = parts
        terms[identifier] = Term(name, "", strings(parents, "terms"), (), strings(synonyms, "terms"))
    return Ontology(terms) if terms else None
