"""The cellular-component terms that the names of locations stand for."""

import re
from functools import cache

from ..core.ontology import shipped_ontology
from ..core.proteins import COMPONENT

#: Names of UniProt and of benchmarks that are not GO's own.
_OTHER_NAMES = {
    "GO:0001669": "Acrosome",
    "GO:0005576": "Extracell, Extracellular, Extracellular space, Secreted",
    "GO:0005737": "Cytoplasmic",
    "GO:0005739": "Mitochondria",
    "GO:0005773": "Lysosome/Vacuole",
    "GO:0005783": "ER",
    "GO:0005792": "Microsome",
    "GO:0005794": "Golgi",
    "GO:0005886": "Cell membrane, Cell inner membrane, Inner membrane, Cytoplasmic membrane",
    "GO:0009279": "Cell outer membrane",
    "GO:0009288": "Flagellum, Bacterial flagellum",
    "GO:0009289": "Fimbrium",
    "GO:0019867": "Cell outer membrane",
    "GO:0042597": "Periplasm, Periplasmic",
    "GO:0097589": "Flagellum, Archaeal flagellum",
}


def location_terms(name: str) -> list[str]:
    """The GO ids of a location, whatever the case and spacing of its name; none if it is not known."""
    return _terms_by_name().get(_key(name), [])


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


@cache
def _terms_by_name() -> dict[str, list[str]]:
    others: dict[str, list[str]] = {}
    for term, names in _OTHER_NAMES.items():
        for name in names.split(", "):
            others.setdefault(_key(name), []).append(term)
    entries = shipped_ontology().terms.items()
    return {_key(entry.name): [term] for term, entry in entries if entry.aspect == COMPONENT} | others
