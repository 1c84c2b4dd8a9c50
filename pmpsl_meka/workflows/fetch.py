"""``fetch``: proteins from UniProt, abstracts from PubMed, and the ontology."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from ..core import options as o
from ..core.errors import InputError
from ..core.listener import Listener
from .request import command


@dataclass
class Download:
    """``notes`` say what was merged or missing."""

    path: Path
    notes: list[str]

    def to_dict(self) -> dict[str, object]:
        return {"file": str(self.path), "notes": self.notes}


@command
def fetch(
    out: Annotated[o.File, o.Option("The file to write.")],
    *,
    organism: Annotated[
        int | str | None, o.Option("A taxon's reviewed UniProt entries, by NCBI's id.", "ID")
    ] = None,
    accessions: Annotated[o.File | None, o.Option("These UniProt entries.", "FILE", reads=True)] = None,
    pmids: Annotated[
        o.File | None, o.Option("Abstracts: of a list, or of proteins.", "FILE", reads=True)
    ] = None,
    ontology: Annotated[bool, o.Option("The Gene Ontology.")] = False,
    refresh: Annotated[bool, o.Option("Pass over cached entries or ontology.")] = False,
    listener: o.Hearer = None,
) -> Download:
    """Download proteins, abstracts or the ontology."""
    from ..evaluation.outputs import protect
    from ..formats.proteins import read_identifiers
    from ..services.gene_ontology import fetch_ontology
    from ..services.pubmed import fetch_abstracts
    from ..services.uniprot import fetch_accessions, fetch_organism

    if sum(map(o.is_given, (organism, accessions, pmids, ontology))) != 1:
        raise InputError("give one of --organism, --accessions, --pmids and --ontology")
    protect([(out, "data")], [accessions, pmids])
    progress = partial((listener or Listener()).progress, "downloading")
    if pmids is not None:
        notes = fetch_abstracts(_cited(pmids), out, progress=progress)
    elif accessions is not None:
        notes = fetch_accessions(read_identifiers(accessions), out, refresh=refresh, progress=progress)
    elif organism is not None:
        notes = fetch_organism(organism, out, refresh=refresh, progress=progress)
    else:
        notes = fetch_ontology(out, refresh=refresh, progress=progress)
    return Download(Path(out), notes)


def _cited(path: o.File) -> list[str]:
    """The PubMed ids that a file of proteins cites, or else those of a bare list."""
    from ..formats.proteins import read_identifiers, read_proteins

    try:
        found = read_proteins(path)
    except InputError:
        return read_identifiers(path)
    if "pmids" not in found.provides:
        return read_identifiers(path)
    return [pmid for protein in found.proteins for pmid in protein.pmids]
