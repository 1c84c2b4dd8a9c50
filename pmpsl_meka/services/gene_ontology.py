"""Downloading the Gene Ontology."""

import re
import tempfile
from pathlib import Path

from ..core.errors import InputError
from ..formats.files import PathArg
from ..formats.obo import read_ontology
from . import http
from .downloads import Cache, base_url, save

ONTOLOGY_URL = "https://purl.obolibrary.org/obo/go"


def fetch_ontology(
    out: PathArg, *, refresh: bool = False, progress: http.Progress | None = None
) -> list[str]:
    """Save the current ``go-basic.obo`` as ``out``, and return notes. ``progress`` counts bytes."""
    url = base_url("PMPSL_ONTOLOGY_URL", ONTOLOGY_URL)
    if not url.endswith(".obo"):
        url += "/go-basic.obo"
    cache = Cache("ontology", refresh=refresh)
    content = cache.get(url, lambda: http.download(url, _check, progress))
    save(out, content)
    version = re.search(rb"^data-version: *([\w./-]+)", content[:10_000], re.MULTILINE)
    return [f"Gene Ontology version: {version[1].decode() if version else 'not stated'}.", *cache.notes()]


def _check(content: bytes) -> None:
    """A sign-in page of a hotel's network also comes with status 200, and must not stay in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "go-basic.obo")
        draft.write_bytes(content)
        try:
            read_ontology(draft, synonyms=False)
        except InputError as error:
            cause = str(error).replace(str(draft), draft.name)
            raise http.PassingError(f"the server's answer is not an ontology ({cause})") from None
    # OBO has no closing mark, but GO's releases, whose header lists subsets, end with their relations.
    is_release = b"\nsubsetdef: " in content and b"\nontology: go\n" in content
    if not content.endswith(b"\n") or (is_release and b"\n[Typedef]" not in content):
        raise http.PassingError("the download of the ontology was cut off: try again")
