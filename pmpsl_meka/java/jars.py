"""Meka's jars, fetched once by coordinates and checked by SHA-256, and Weka's, which its wrapper bundles."""

import csv
import importlib.util
import os
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple

from ..core.checksums import sha256
from ..core.errors import SetupError
from ..core.folders import cache_folder

_WEKA_JARS = ("weka.jar", "mtj.jar", "core.jar", "arpack_combined.jar")


class Jar(NamedTuple):
    coordinates: str
    sha256: str

    @property
    def version(self) -> str:
        return self.coordinates.split(":")[2]

    @property
    def path(self) -> Path:
        """Where the jar belongs, under the name that Maven gives it."""
        return jar_folder() / f"{self.coordinates.split(':')[1]}-{self.version}.jar"

    def state(self) -> Literal["ok", "missing", "damaged"]:
        if not self.path.is_file():
            return "missing"
        return "ok" if sha256(self.path) == self.sha256 else "damaged"


def meka_jars() -> list[Jar]:
    """Meka itself, then what its classifiers and Explorer load."""
    with Path(__file__).with_name("jars.tsv").open() as table:
        return [Jar(row["coordinates"], row["sha256"]) for row in csv.DictReader(table, delimiter="\t")]


def jar_folder() -> Path:
    """``PMPSL_JARS``, else ``jars/`` in a checkout that is filled or can be, else the user's cache."""
    if chosen := os.environ.get("PMPSL_JARS"):
        return Path(chosen).absolute()
    checkout = Path(__file__).resolve().parents[2]
    folder = checkout / "jars"
    usable = os.access(folder, os.W_OK) or any(folder.glob("*.jar"))
    return folder if usable and (checkout / "setup.cfg").is_file() else cache_folder() / "jars"


def weka_jars() -> list[Path]:
    # Importing the wrapper would add a handler to the root logger.
    spec = importlib.util.find_spec("weka")
    folder = Path(spec.origin).parent / "lib" if spec and spec.origin else None
    if folder is None or not all((folder / name).is_file() for name in _WEKA_JARS):
        raise SetupError("Weka's jars are missing: pip install --force-reinstall python-weka-wrapper3==0.3.3")
    return [folder / name for name in _WEKA_JARS]


def classpath() -> list[Path]:
    """Every jar that Meka needs. Missing ones are fetched; with none missing, the network is not touched."""
    states = {jar: jar.state() for jar in meka_jars()}
    if damaged := [str(jar.path) for jar, state in states.items() if state == "damaged"]:
        raise SetupError(
            f"{', '.join(damaged)}: damaged, since the SHA-256 is not the expected one. "
            "Delete it and run `pmpsl doctor` to fetch it again."
        )
    for jar, state in states.items():
        if state == "missing":
            _fetch(jar)
    return [jar.path for jar in states] + weka_jars()


def _fetch(jar: Jar) -> None:
    from jgo.maven import MavenContext

    folder = jar_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=folder, prefix=".fetching-")
    except OSError as error:
        raise SetupError(
            f"{folder}: cannot hold Meka's jars ({error.strerror}). Set PMPSL_JARS to a folder that can."
        ) from error
    # jgo writes straight to the final name and only warns of a wrong checksum, hence the scratch folder.
    with scratch:
        try:
            artifact = MavenContext(repo_cache=Path(scratch.name)).create_dependency(jar.coordinates).artifact
            download = artifact.resolve()
        except (OSError, RuntimeError) as error:
            raise SetupError(_how_to_mend(jar, f"the download failed ({type(error).__name__})")) from error
        if sha256(download) != jar.sha256:
            raise SetupError(_how_to_mend(jar, "the download was cut off or altered"))
        download.replace(jar.path)


def _how_to_mend(jar: Jar, cause: str) -> str:
    return (
        f"cannot fetch {jar.coordinates} from Maven Central: {cause}. The first use needs the network: "
        "connect and run `pmpsl doctor`. To work offline, run it on another machine and copy the jars "
        f"to {jar_folder()}, or set PMPSL_JARS to a folder that has them."
    )
