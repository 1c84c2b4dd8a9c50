"""Downloading the Gene Ontology."""

import re
import tempfile
from pathlib import Path

from ..core import limits
from ..core.errors import InputError, ServiceError
from ..formats.files import PathArg, open_bytes
from ..formats.obo import read_ontology
from . import http
from .downloads import Progress, base_url, cache_file, cache_note, save

ONTOLOGY_URL = "https://purl.obolibrary.org/obo/go"


def fetch_ontology(out: PathArg, *, refresh: bool = False, progress: Progress | None = None) -> list[str]:
    """Save the current ``go-basic.obo`` as ``out``, and return notes. ``progress`` counts bytes."""
    url = base_url("PMPSL_ONTOLOGY_URL", ONTOLOGY_URL)
    if not url.endswith(".obo"):
        url += "/go-basic.obo"
    cached = cache_file("ontology", url, ".obo.gz")
    content = None if refresh else _cached(cached)
    notes = [cache_note(cached)] if content else []
    if not content:
        content = _download(url, progress)
        _check(content)
        save(cached, content)
    save(out, content)
    version = re.search(rb"^data-version: *([\w./-]+)", content[:10_000], re.MULTILINE)
    return [f"Gene Ontology version: {version[1].decode() if version else 'not stated'}.", *notes]


def _cached(path: Path) -> bytes | None:
    try:
        with open_bytes(path) as stream:
            return stream.read()
    except InputError:  # Missing or damaged.
        return None


def _download(url: str, progress: Progress | None) -> bytes:
    import requests

    content = bytearray()
    with http.session() as client, http.request(client, "GET", url, stream=True) as response:
        length = response.headers.get("Content-Length", "")
        try:
            for block in response.iter_content(2**20):
                content += block
                if len(content) > limits.MAX_WHOLE_BYTES:
                    raise ServiceError(f"the ontology is over the limit of {limits.MAX_WHOLE_BYTES >> 20} MB")
                if progress:
                    progress(response.raw.tell(), int(length) if length.isdecimal() else 0)
        except requests.RequestException as error:
            raise ServiceError("the download of the ontology was cut off: try again") from error
    return bytes(content)


def _check(content: bytes) -> None:
    """A sign-in page of a hotel's network also comes with status 200, and must not stay in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "go-basic.obo")
        save(draft, content)
        try:
            read_ontology(draft, synonyms=False)
        except InputError as error:
            raise ServiceError("the server's answer is not an ontology in OBO format") from error
