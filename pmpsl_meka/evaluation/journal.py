"""The record of finished folds, from which a killed run resumes."""

import json
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..core.datasets import Floats
from ..core.errors import InputError

# Writing more numbers than this as text would hold up the folds that are still running.
_MOST_AS_TEXT = 10_000


class Journal:
    """A file that only grows. Each line is a CRC-32 and a JSON object of scores by fold number.

    A line that a kill or a full disk tore fails its check, so its folds run again.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[int, Floats]:
        finished: dict[int, Floats] = {}
        with self._errors():
            lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        for line in lines:
            check, _, body = line.partition(b" ")
            if body and check == b"%08x" % zlib.crc32(body):
                finished |= {int(fold): _unpacked(scores) for fold, scores in json.loads(body).items()}
        return finished

    def append(self, finished: dict[int, Floats]) -> None:
        body = json.dumps({fold: _packed(scores) for fold, scores in finished.items()}, separators=(",", ":"))
        with self._errors():
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("ab") as stream:
                # The line end comes first, to close whatever an earlier run left torn.
                stream.write(b"\n%08x %b" % (zlib.crc32(body.encode()), body.encode()))
                stream.flush()
                os.fsync(stream.fileno())

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError.at(
                self.path, None, f"cannot keep the finished folds: {error.strerror}"
            ) from error


def _packed(scores: Floats) -> object:
    if scores.size <= _MOST_AS_TEXT:
        return scores.tolist()
    packed = zlib.compress(scores.astype("<f8").tobytes(), 1)
    return {"shape": scores.shape, "bytes": b64encode(packed).decode()}


def _unpacked(scores: object) -> Floats:
    if isinstance(scores, dict):
        scores = np.frombuffer(zlib.decompress(b64decode(scores["bytes"])), "<f8").reshape(scores["shape"])
    return np.array(scores, dtype=float)
