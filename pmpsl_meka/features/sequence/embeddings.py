"""A fixed number of values for each sequence, from a language model, kept in the cache as they are made."""

import hashlib
import sqlite3
import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import NDArray

from ...core.datasets import Floats
from ...core.errors import SetupError
from ...core.folders import cache_folder
from ...core.listener import Listener
from ...core.parallel import as_finished, stop_if_cancelled
from ...services.language_model import Release, locate
from .esm import ESM2, Singles, runtime

Halves = NDArray[np.float16]

#: Changes with anything that changes an embedding, so that old caches and models are not mistaken for new.
RECIPE = 1
#: Sorting signals lie at the ends, so the middle of a longer protein is left out.
START, END = 192, 94
_POOLS = 4
_BUSY_SECONDS = 60


def window(sequence: str) -> str:
    return sequence if len(sequence) <= START + END else sequence[:START] + sequence[-END:]


def pooled(inner: Singles, last: Singles) -> Halves:
    """The mean of the last states, then those of the inner states of the whole and of each end."""
    inner, last = inner[1:-1], last[1:-1]
    parts = last.mean(axis=0), inner.mean(axis=0), inner[:30].mean(axis=0), inner[-15:].mean(axis=0)
    return np.concatenate(parts).astype(np.float16)


def embed(sequences: Sequence[str], release: Release, listener: Listener) -> Halves:
    """A row for each sequence, of which there is at least one. The model is needed only for new ones."""
    windows = [window(sequence) for sequence in sequences]
    with open_cache(release) as cache:
        found = {text: cache.get(text) for text in dict.fromkeys(windows)}
        if new := [text for text, values in found.items() if values is None]:
            runtime()  # its absence should show before a long download
            model, known = ESM2(locate(release, listener)), len(found) - len(new)
            listener.progress("Reading sequences", known, len(found))
            with closing(_embedded(model, new)) as results:
                for done, (position, values) in enumerate(results, known + 1):
                    cache.put(new[position], values)
                    found[new[position]] = values
                    listener.progress("Reading sequences", done, len(found))
    return np.array([found[text] for text in windows])


def mean_states(sequences: Sequence[str], release: Release, listener: Listener) -> Floats:
    """The first part of :func:`embed`'s rows: the mean of each sequence's last states."""
    return np.hsplit(embed(sequences, release, listener), _POOLS)[0].astype(float)


def _embedded(model: ESM2, windows: list[str]) -> Generator[tuple[int, Halves]]:
    running: set[threading.Thread] = set()

    def work(text: str) -> Halves:
        running.add(threading.current_thread())
        stop_if_cancelled()
        return pooled(*model.states(text))

    try:
        yield from as_finished(work, windows)
    finally:
        # A thread that is still in the runtime when Python exits crashes it. Each has one protein to finish.
        for thread in list(running):
            thread.join()


class Cache:
    """One model's embeddings, by the hash of what it read. Several programs may use it at once."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA synchronous = OFF")  # waiting for the disk would take longer than the model
        database.execute("CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, halves BLOB)")

    def get(self, text: str) -> Halves | None:
        row = self._database.execute("SELECT halves FROM embeddings WHERE key = ?", [_key(text)]).fetchone()
        return None if row is None else np.frombuffer(row[0], "<f2")

    def put(self, text: str, values: Halves) -> None:
        row = _key(text), values.astype("<f2").tobytes()
        self._database.execute("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", row)


@contextmanager
def open_cache(release: Release) -> Iterator[Cache]:
    path = cache_folder() / "embeddings" / f"{release.checksum[:16]}-{RECIPE}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"cannot make {path.parent} ({error.strerror}): set PMPSL_CACHE to another folder"
        ) from error
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)) as database:
            yield Cache(database)
    except sqlite3.Error as error:
        raise SetupError(
            f"cannot use {path} ({error}): remove it, or set PMPSL_CACHE to another folder"
        ) from error


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
