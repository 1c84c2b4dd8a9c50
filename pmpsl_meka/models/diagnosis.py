"""Whether Meka runs on this machine, and with what."""

import os
from dataclasses import asdict, dataclass, field

from .. import __version__
from ..core.errors import PmpslError
from ..core.folders import cache_folder
from ..java.jars import classpath, jar_folder, meka_jars
from ..java.runtime import java_program, versions
from .meka import MekaRAkEL


@dataclass
class Diagnosis:
    """What ``doctor`` found. Each of ``problems`` says how to mend it."""

    package: str = __version__
    java: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    jar_folder: str = ""
    fetched: list[str] = field(default_factory=list)
    classpath: list[str] = field(default_factory=list)
    cache_folder: str = ""
    paper_data: str | None = None
    problems: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, object]:
        return asdict(self)


def diagnose() -> Diagnosis:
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
        if not found.problems:
            MekaRAkEL(m=1, trees=1).fit([[0.0], [1.0]], [[0], [1]])

    for check in (check_java, check_jars, check_meka):
        try:
            check()
        except PmpslError as error:
            found.problems.append(str(error))
    return found
