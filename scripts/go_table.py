"""Write the compact table of the Gene Ontology that comes with the package.

python scripts/go_table.py go-basic.obo 2021-12-15

Blank lines divide its four parts: the credit, current terms, obsolete terms, and the successors of old ids.
"""

import gzip
import sys

from pmpsl_meka.core.ontology import SHIPPED_TABLE
from pmpsl_meka.formats.obo import read_ontology

CREDIT = (
    "Names, aspects, is_a and part_of links and replacements from the Gene Ontology (go-basic, release {}).\n"
    "By the Gene Ontology Consortium, https://geneontology.org, under CC BY 4.0,\n"
    "https://creativecommons.org/licenses/by/4.0/. All else in that release is left out."
)


def rows(terms):
    for identifier, term in sorted(terms.items()):
        yield "\t".join((identifier, term.aspect, " ".join(term.parents), " ".join(term.wholes), term.name))


def table(path, release):
    ontology = read_ontology(path, synonyms=False)
    successors = (f"{old}\t{' '.join(new)}" for old, new in sorted(ontology.successors.items()))
    parts = [CREDIT.format(release)], rows(ontology.terms), rows(ontology.obsolete), successors
    return "\n\n".join(map("\n".join, parts))


if __name__ == "__main__":
    SHIPPED_TABLE.write_bytes(gzip.compress(table(*sys.argv[1:]).encode(), mtime=0))
