"""``python -m pmpsl_meka`` is the ``pmpsl`` command."""

from .cli import run

run()
