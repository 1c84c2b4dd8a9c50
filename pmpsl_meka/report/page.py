"""``report.html``."""

from pathlib import Path

from ..results import Study


def write_report(study: Study, folder: Path) -> None:
    pass
