"""The ``pmpsl`` command: parse, call a workflow, print."""

from .main import main, run

__all__ = ["main", "run"]
