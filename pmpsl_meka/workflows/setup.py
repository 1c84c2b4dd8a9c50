"""``doctor`` and ``gui``: the Java side of the installation."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pmpsl_meka

from ..core import options as o
from ..core.errors import MekaError, SetupError
from .request import command


@command
def doctor() -> "pmpsl_meka.Diagnosis":
    """Fetch missing jars, and check that Meka runs."""
    from ..models.diagnosis import diagnose

    return diagnose()


@command
def gui(file: Annotated[o.File | None, o.Option("An ARFF file to load.", "FILE")] = None) -> None:
    """Open Meka's Explorer, and wait until it is closed."""
    from ..java.runtime import java_command

    arguments = []
    if file is not None:
        from ..formats.arff import read_arff

        read_arff(file)  # the Explorer would only log its error
        arguments.append(Path(file).absolute())
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise SetupError("Meka's Explorer needs a screen, and DISPLAY is not set. Over ssh, use ssh -X.")
    words = java_command(["meka.gui.explorer.Explorer", *arguments], ["--enable-native-access=ALL-UNNAMED"])
    finished = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if finished.returncode:
        causes = [line for line in finished.stderr.splitlines() if "Exception" in line or "Error" in line]
        raise MekaError(f"Meka's Explorer ended with code {finished.returncode}: {' '.join(causes[:2])}")
