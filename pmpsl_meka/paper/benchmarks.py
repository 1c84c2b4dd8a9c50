"""The paper's four data sets and the authors' results on them.

Their files state no licence, so they are not shipped: they are downloaded on first use, or read from the
folder that ``PMPSL_DATA`` names.
"""

import csv
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ..core.checksums import sha256
from ..core.datasets import Column, Dataset, Features
from ..core.errors import InputError, ServiceError
from ..core.folders import cache_folder
from ..core.metrics import METRICS, Metrics
from ..core.predictions import Predictions
from ..formats.label_lists import read_authors_csv
from ..services import http
from ..services.downloads import base_url, save

LEAK_SENTENCE = (
    "The published figures are inflated: the features were encoded once from all labels, each held-out "
    "protein's own among them, so they overstate what a new protein would get."
)

_SOURCE = (
    "https://raw.githubusercontent.com/SummerXinTong/PMPSL-GRAKEL/3b81babb95ea805583a4c1230f59913ef1e60ac1/"
)


def _table(name: str, dataset: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8") as table:
        return [row for row in csv.DictReader(table, delimiter="\t") if row["dataset"] == dataset]


def _checksums() -> dict[str, str]:
    lines = Path(__file__).with_name("SHA256SUMS").read_text().splitlines()
    return {name: digest for digest, name in (line.split("  ", 1) for line in lines)}


@dataclass(frozen=True)
class Benchmark:
    """One data set, with the ``k`` that the paper chose and the ``theta`` of its pLoc predictor."""

    name: str
    k: int
    theta: float
    rows: int
    folder: str
    results: str

    @property
    def locations(self) -> tuple[str, ...]:
        return tuple(row["location"] for row in _table("locations.tsv", self.name))

    @property
    def arff_name(self) -> str:
        return f"Dataset/{self.folder}/{self.folder}.arff"

    def arff_path(self) -> Path:
        return _obtain(self.arff_name)

    def load(self) -> Dataset:
        """The authors' features and labels, under the locations' real names."""
        # Their checksums vouch for the files' form, which spares a run the start of Java for Weka's reader.
        labels, values = np.hsplit(np.loadtxt(self.arff_path(), delimiter=",", comments="@"), 2)
        columns = tuple(Column(f"vec{at + 1}") for at in range(values.shape[1]))
        return Dataset(self.name, Features(values, columns), labels == 1, self.locations)

    def published(self) -> dict[int, Metrics]:
        """The metrics of the authors' jackknife for each k."""
        return {
            int(row["k"]): Metrics(self.rows, *(float(row[key]) for key in METRICS))  # type: ignore[arg-type]
            for row in _table("published.tsv", self.name)
        }

    def authors_predictions(self, k: int) -> Predictions | None:
        """The authors' jackknife predictions, or None if they made none or ``PMPSL_DATA`` lacks them."""
        name = f"Result/{self.results}_rakel_k_{k}_x_{self.rows}.csv"
        local = os.environ.get("PMPSL_DATA")
        if name not in _checksums() or (local and not Path(local, name).is_file()):
            return None
        return replace(read_authors_csv(_obtain(name), len(self.locations)), locations=self.locations)


BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in (
        Benchmark("gneg", 6, 1 / 4, 1392, "Gram-negative bacterial", "Gram-negative bacterial/pLoc-mGneg"),
        Benchmark("human", 9, 1 / 6, 3106, "Human", "Human/pLoc-mHum"),
        Benchmark("animal", 8, 1 / 6, 3919, "Animal", "Amimal/pLoc-mAnimal"),  # the authors' spelling
        Benchmark("euk", 8, 1 / 6, 7766, "Eukaryotic", "Eukaryotic/pLoc-mEuk"),
    )
}


def benchmark(name: str) -> Benchmark:
    if name.lower() not in BENCHMARKS:
        raise InputError(f"the paper has no data set {name!r}: choose from {', '.join(BENCHMARKS)}")
    return BENCHMARKS[name.lower()]


def recognize(checksum: str) -> Benchmark | None:
    """The benchmark whose data or results have this SHA-256."""
    name = next((name for name, digest in _checksums().items() if digest == checksum), "")
    return next(
        (b for b in BENCHMARKS.values() if name.startswith((b.arff_name, f"Result/{b.results}"))), None
    )


def _obtain(name: str) -> Path:
    digest = _checksums()[name]
    if not (local := os.environ.get("PMPSL_DATA")):
        return _download(name, digest)
    path = Path(local, name).absolute()
    if not path.is_file():
        raise InputError.at(path, None, "is missing: PMPSL_DATA must name a folder in the authors' layout")
    if sha256(path) != digest:
        raise InputError.at(path, None, "is not the authors' file: its SHA-256 differs")
    return path


def _download(name: str, digest: str) -> Path:
    target = cache_folder() / "paper" / name
    if target.is_file() and sha256(target) == digest:
        return target

    def check(content: bytes) -> None:
        if hashlib.sha256(content).hexdigest() != digest:
            raise http.PassingError("it arrived cut off or altered")

    try:
        content = http.download(f"{base_url('PMPSL_PAPER_URL', _SOURCE)}/{quote(name)}", check)
    except ServiceError as error:
        raise ServiceError(
            f"cannot download the authors' {name} ({error}). Try again, or set PMPSL_DATA to a copy "
            "of the GitHub repository SummerXinTong/PMPSL-GRAKEL."
        ) from error
    save(target, content)
    return target
