"""Running Meka's real command line, and reading what it and ``pmpsl meka`` print."""

from conftest import run_process

from pmpsl_meka.java.runtime import java_command
from pmpsl_meka.java.words import full_name

_NOT_COMPARED = ("Additional Info", "Build Time", "Test Time", "Total Time")
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.awt.headless=true")


def run_meka(name, *arguments):
    """The standard output of ``java CLASS ARGUMENTS``."""
    return run_process(*java_command([full_name(name), *arguments], _QUICK_START)).stdout


def figures(output):
    """The rows, and each figure and setting by its name. It is empty if Meka did not finish."""
    lines = output.partition("== Evaluation Info")[2].partition("Predictions saved")[0].splitlines()
    named = {line[:31].strip(): line[31:].strip() for line in lines if line[30:31] == " " and line[0] != "="}
    rows = output.partition("|==== PREDICTIONS")[2].partition("|=====")[0].splitlines()
    found = {name: value for name, value in named.items() if name and not name.startswith(_NOT_COMPARED)}
    return found | ({"rows": rows} if rows else {})
