"""``doctor`` and ``gui``: the Java side of the installation."""

import os
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .. import __version__
from ..core.errors import MekaError, PmpslError, SetupError
from ..core.folders import cache_folder
from ..formats.files import PathArg
from ..java.jars import classpath, jar_folder, meka_jars
from ..java.runtime import java_command, java_program, versions


@dataclass
class Diagnosis:
    """What :func:`doctor` found. Each of ``problems`` says how to mend it."""

    package: str = __version__
    java: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    jar_folder: str = ""
    fetched: list[str] = field(default_factory=list)
    classpath: list[str] = field(default_factory=list)
    cache_folder: str = ""
    paper_data: str | None = None
    problems: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def doctor() -> Diagnosis:
    """Fetch the jars that are missing, and check that Meka runs."""
    found = Diagnosis(
        jar_folder=str(jar_folder()),
        cache_folder=str(cache_folder()),
        paper_data=os.environ.get("PMPSL_DATA"),
    )

    def check_java() -> None:
        found.java, found.versions = str(java_program()), versions()

    def check_jars() -> None:
        missing = [jar.path.name for jar in meka_jars() if jar.state() == "missing"]
        found.classpath, found.fetched = [str(jar) for jar in classpath()], missing

    def check_meka() -> None:
        from ..models.meka import MekaRAkEL

        if not found.problems:
            MekaRAkEL(m=1, trees=1).fit([[0.0], [1.0]], [[0], [1]])

    for check in (check_java, check_jars, check_meka):
        try:
            check()
        except PmpslError as error:
            found.problems.append(str(error))
    return found


def gui(file: PathArg | None = None) -> None:
    """Open Meka's Explorer, with ``file`` loaded, and wait until it is closed."""
    arguments = []
    if file is not None:
        from ..formats.arff import read_arff

        read_arff(file)  # the Explorer would only log its error
        arguments.append(Path(file).absolute())
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise SetupError("Meka's Explorer needs a screen, and DISPLAY is not set. Over ssh, use ssh -X.")
    command = java_command(["meka.gui.explorer.Explorer", *arguments], ["--enable-native-access=ALL-UNNAMED"])
    finished = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if finished.returncode:
        causes = [line for line in finished.stderr.splitlines() if "Exception" in line or "Error" in line]
        raise MekaError(f"Meka's Explorer ended with code {finished.returncode}: {' '.join(causes[:2])}")
