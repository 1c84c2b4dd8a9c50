"""Where downloads come from, and the cache that keeps them."""

import hashlib
import os
from collections.abc import Callable
from datetime import date

from ..core.errors import InputError
from ..core.folders import cache_folder
from ..formats.files import PathArg, open_bytes, writing

# Part of every name in the cache. Version 1 kept answers that were cut off or ended in an error.
_CACHE_VERSION = 2


def base_url(variable: str, default: str) -> str:
    return (os.environ.get(variable, "").strip() or default).rstrip("/")


class Cache:
    """Finished downloads in one folder of the user's cache. With ``refresh``, each is made again."""

    def __init__(self, folder: str, *, refresh: bool = False) -> None:
        self._folder, self._refresh = cache_folder() / folder, refresh
        self._days: set[date] = set()

    def get(self, url: str, download: Callable[[], bytes]) -> bytes:
        """The copy kept for ``url``, or else what ``download`` gives, which must have checked it."""
        # Named after the whole address, so that one server's answers never stand in for another's.
        path = self._folder / f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.{_CACHE_VERSION}.gz"
        if not self._refresh:
            try:
                with open_bytes(path) as stream:
                    content = stream.read()
            except InputError:  # Missing, or damaged, as gzip's checksum tells.
                content = b""
            if content:
                self._days.add(date.fromtimestamp(path.stat().st_mtime))
                return content
        content = download()
        save(path, content)
        return content

    def notes(self) -> list[str]:
        """The age of the oldest copy that was used."""
        if not self._days:
            return []
        return [f"Used the copy cached on {min(self._days)}; refresh to download it again."]


def save(path: PathArg, content: bytes) -> None:
    """Write whole or not at all, compressed if the name says so."""
    with writing(path) as stream:
        stream.write(content)
