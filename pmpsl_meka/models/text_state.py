"""A fitted text classifier as plain data, checked on the way back in."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..features.text import TermCounter, check_treatment
from ..features.tfidf import WEIGHTINGS
from ..ontology import Ontology, Term
from ..table import Floats
from .one_against_rest import Linear, Sigmoid

# No fit comes near this, and products of such numbers cannot overflow.
_LARGEST_NUMBER = 1e50


class TextState(NamedTuple):
    """What a ``TextClassifier`` learned. The ontology's names and parents go with it, if it uses them."""

    counter: TermCounter
    weighting: str
    names: tuple[str, ...]
    idf: Floats
    linear: Linear
    sigmoid: Sigmoid

    def to_dict(self) -> dict[str, Any]:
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
    def from_dict(cls, state: Mapping[str, Any]) -> "TextState":
        treatment, weighting = str(state.get("treatment")), str(state.get("weighting"))
        ontology = _ontology(state.get("terms"))
        check_treatment(treatment, ontology)
        _require(weighting in WEIGHTINGS, "weighting")
        names = _strings(state.get("names"), "names")
        _require(0 < len(names) == len(set(names)), "names")
        labels = getattr(state.get("offsets"), "size", 0)
        _require(labels > 0, "offsets")
        return cls(
            TermCounter(treatment, ontology),
            weighting,
            names,
            _numbers(state, "idf", len(names)),
            Linear(_numbers(state, "weights", len(names), labels), _numbers(state, "offsets", labels)),
            Sigmoid(_numbers(state, "slopes", labels), _numbers(state, "shifts", labels)),
        )


def _require(sound: bool, part: str) -> None:
    if not sound:
        raise InputError(f"the text model's part {part!r} is missing or damaged")


def _strings(value: Any, part: str) -> tuple[str, ...]:
    _require(isinstance(value, list) and all(isinstance(item, str) for item in value), part)
    return tuple(value)


def _numbers(state: Mapping[str, Any], part: str, *shape: int) -> Floats:
    value: Any = state.get(part)
    _require(isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.shape == shape, part)
    numbers = value.astype(float)
    _require(bool((np.abs(numbers) < _LARGEST_NUMBER).all()), part)
    return numbers


def _ontology(saved: Any) -> Ontology | None:
    _require(isinstance(saved, dict), "terms")
    terms = {}
    for identifier, parts in saved.items():
        _require(isinstance(parts, list) and len(parts) == 3 and isinstance(parts[0], str), "terms")
        name, parents, synonyms = parts
        terms[identifier] = Term(name, "", _strings(parents, "terms"), (), _strings(synonyms, "terms"))
    return Ontology(terms) if terms else None
