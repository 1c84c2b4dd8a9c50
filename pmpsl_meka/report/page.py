"""``report.html``, with its plots and tables as files beside it."""

from pathlib import Path

from ..core.results import Study
from ..evaluation.run_folder import REPORT
from ..formats.files import replacing, write_text
from ..formats.tsv import write_tsv
from . import summary
from .blocks import Section
from .sections import featured, sections
from .templates import template


def write_report(study: Study, folder: Path) -> None:
    """Write ``report.html``, which needs no other file, and its parts as ``plots/`` and ``tables/``."""
    results, shown = sections(study), featured(study)
    minor = [run for run in study.runs if run not in shown]
    notes = [*study.notes, *(note for run in study.runs for note in run.notes)]
    page = template("page.html").render(
        heading=summary.heading(study),
        outline=summary.outline(study),
        notes=summary.split_remarks(notes, minor),
        findings=summary.split_remarks(study.findings(), minor),
        sections=results,
        glossary=summary.glossary(study),
        facts=summary.facts(study),
        commands=summary.commands(study),
    )
    for section in results:
        _write_parts(section, folder)
    write_text(folder / REPORT, page)


def _write_parts(section: Section, folder: Path) -> None:
    for grid in section.grids:
        if grid.data is not None:
            write_tsv(folder / "tables" / f"{grid.file}.tsv", *grid.data)
        if grid.latex:
            write_text(folder / "tables" / f"{grid.file}.tex", grid.latex)
    for plot in section.plots:
        for extension, content in plot.image._asdict().items():
            with replacing(folder / "plots" / f"{plot.file}.{extension}") as stream:
                stream.write(content)
