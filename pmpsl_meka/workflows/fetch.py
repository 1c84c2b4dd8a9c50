"""``fetch``: proteins from UniProt, abstracts from PubMed, and the ontology."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.listener import Listener
from ..formats.files import PathArg
from ..formats.proteins import read_identifiers, read_proteins
from .outputs import protect_inputs


@dataclass
class Download:
    """``notes`` say what was merged or missing."""

    path: Path
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"file": str(self.path), "notes": self.notes}


def fetch(
    out: PathArg,
    *,
    organism: int | str | None = None,
    accessions: PathArg | None = None,
    pmids: PathArg | None = None,
    ontology: bool = False,
    refresh: bool = False,
    listener: Listener | None = None,
) -> Download:
    """Download one thing to ``out``.

    :param organism: an NCBI taxon id, for its reviewed UniProt entries
    :param accessions: a file of UniProt accessions, for their entries
    :param pmids: a list of PubMed ids, or proteins that cite some, for their abstracts
    :param ontology: True for the Gene Ontology
    :param refresh: ask UniProt or the GO Consortium again, whatever is in the cache
    """
    if [organism is not None, accessions is not None, pmids is not None, ontology].count(True) != 1:
        raise InputError("give one of --organism, --accessions, --pmids and --ontology")
    protect_inputs([out], [accessions, pmids])
    progress = partial((listener or Listener()).progress, "downloading")
    if pmids is not None:
        from ..services.pubmed import fetch_abstracts

        return Download(Path(out), fetch_abstracts(_cited(pmids), out, progress=progress))
    if ontology:
        from ..services.gene_ontology import fetch_ontology

        return Download(Path(out), fetch_ontology(out, refresh=refresh, progress=progress))
    from ..services.uniprot import fetch_accessions, fetch_organism

    if accessions is not None:
        return Download(
            Path(out), fetch_accessions(read_identifiers(accessions), out, refresh=refresh, progress=progress)
        )
    return Download(Path(out), fetch_organism(organism or 0, out, refresh=refresh, progress=progress))


def _cited(path: PathArg) -> list[str]:
    """The PubMed ids that a file of proteins cites, or else those of a bare list."""
    try:
        found = read_proteins(path)
    except InputError:
        return read_identifiers(path)
    if "pmids" not in found.provides:
        return read_identifiers(path)
    return [pmid for protein in found.proteins for pmid in protein.pmids]
