"""Results as text for the terminal."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Protocol

import pmpsl_meka

from ..core.errors import InputError
from ..core.table import Table

#: The command line's options by name.
Given = Mapping[str, object]

_LISTED_DIFFERENCES = 50
_RUNS_SIDE_BY_SIDE = 4


class Result(Protocol):
    def to_dict(self) -> Mapping[str, object]: ...


class Printer:
    """Prints on standard output, or on standard error if one of the ``written`` files goes there."""

    def __init__(self, as_json: bool, written: Sequence[str]) -> None:
        from ..formats.files import is_standard_output

        piped = sum(map(is_standard_output, written))
        if piped + as_json > 1:
            raise InputError("only one of --out, --report and --json can go to the standard output")
        self.as_json, self.stream = as_json, sys.stderr if piped else sys.stdout

    def emit(self, result: Result, show: Callable[[], str], said: Collection[str]) -> None:
        """Print a result with its notes, except those that stand on the same screen already."""
        if self.as_json:
            print(json.dumps(result.to_dict()))
            return
        on_screen = said if self.stream.isatty() and sys.stderr.isatty() else ()
        notes = "\n".join(note for note in getattr(result, "notes", ()) if note not in on_screen)
        print(_paragraphs(show(), notes), file=self.stream)


def _paragraphs(*parts: object) -> str:
    return "\n\n".join(str(part) for part in parts if part)


def study(result: "pmpsl_meka.Study", given: Given) -> str:
    from ..core.meka_metrics import side_by_side

    parts: list[object] = [f"Metrics, in percent:\n{result.table()}", result.ranking]
    if (
        len(result.runs) <= _RUNS_SIDE_BY_SIDE
        and (meka := side_by_side([(r.name, r.metrics.meka) for r in result.runs])).rows
    ):
        parts.append(f"Meka's measures:\n{meka}")
    if len(result.runs) == 1 or result.t_tests:
        known = [
            run for run in result.runs if any(label.acc is not None for label in run.metrics.labels.values())
        ]
        parts += [f"{run.name}, by location:\n{run.metrics.label_table()}" for run in known]
    if result.t_tests:
        parts.append(f"Paired t-tests of F over the folds:\n{result.t_test_table()}")
    parts.append("\n".join(result.findings()))
    parts.append(result.folder and f"Report: {result.folder / 'report.html'}")
    return _paragraphs(*parts)


def meka(result: "pmpsl_meka.MekaStudy", given: Given) -> str:
    report = result.folder and f"Report: {result.folder / 'report.html'}"
    return _paragraphs(result.output, "\n".join(result.findings()), report)


def comparison(result: "pmpsl_meka.Comparison", given: Given) -> str:
    parts: list[object] = [f"A: {result.a.name}\nB: {result.b.name}"]
    if result.a.metrics.accuracy is not None:
        parts += [f"Metrics, in percent:\n{result.table()}", f"Meka's measures:\n{result.meka_table()}"]
    if result.differences is None:
        return _paragraphs(*parts, "The metrics are the same." if result.same else "The metrics differ.")
    rows, test, differences = len(result.a.predictions or ()), result.test, result.differences
    if result.same:
        return _paragraphs(*parts, f"All {rows:,} predictions are identical.")
    listed = [tuple(cell or "-" for cell in row) for row in differences[:_LISTED_DIFFERENCES]]
    parts.append(
        f"{len(differences):,} of {rows:,} predictions differ:\n{Table(('id', 'true', 'A', 'B'), listed)}"
    )
    if len(listed) < len(differences):
        parts.append(f"--json lists the other {len(differences) - len(listed):,} too.")
    if test is None:
        return _paragraphs(*parts)
    low, high = (100 * bound for bound in test.interval)
    parts.append(
        f"Absolute true, A - B: {100 * test.difference:+.2f} points "
        f"(95% confidence interval {low:+.2f} to {high:+.2f}).\n"
        f"Only A is right on {test.only_a_right:,}, only B on {test.only_b_right:,}: "
        f"McNemar's exact p = {test.p_value:.3g}."
    )
    return _paragraphs(*parts)


def export(result: "pmpsl_meka.Export", given: Given) -> str:
    files = sum(1 + (job.test is not None) for job in result.jobs)
    heading = f"Wrote {files} ARFF file{('s' if files > 1 else '')} to {result.folder}. To run Meka itself:"
    return _paragraphs(heading, "\n".join(job.command for job in result.jobs))


def training(result: "pmpsl_meka.Training", given: Given) -> str:
    written = " and ".join(str(given[name]) for name in ("out", "meka_model") if given[name])
    return f"Trained on {result.rows:,} rows in {', '.join(result.locations)}.\nWrote {written}"


def calls(result: "pmpsl_meka.Calls", given: Given) -> str:
    counts = Counter(name for call in result.calls for name in call.predicted)
    table = Table(("location", "proteins"), [(name, counts[name]) for name in result.locations])
    where = "the standard output" if given["out"] == "-" else given["out"]
    written = [f"Wrote {len(result.calls):,} rows to {where}"] if given["out"] else []
    written += [f"Report: {given['report']}"] if given["report"] else []
    if result.enrichment is None:
        return _paragraphs(table, "\n".join(written))
    from ..evaluation.enrichment import enrichment_text

    return _paragraphs(enrichment_text(result.enrichment), "\n".join(written))


def download(result: "pmpsl_meka.Download", given: Given) -> str:
    return f"Wrote {result.path}"


def diagnosis(result: "pmpsl_meka.Diagnosis", given: Given) -> str:
    lines = {
        "pmpsl-meka": result.package,
        **{name.title(): version for name, version in result.versions.items()},
        "java": result.java or "not found",
        "Meka's jars": f"{result.jar_folder} ({len(result.fetched)} fetched now)",
        "Class path": f"{len(result.classpath)} jars; --json lists them"
        if result.classpath
        else "incomplete",
        "Cache": result.cache_folder,
        "Paper's files": result.paper_data or "downloaded on first use; for offline use, set PMPSL_DATA",
    }
    ready = (
        ""
        if result.problems
        else "Meka runs, and needs no network now. For an offline machine, copy the jars and set PMPSL_JARS."
    )
    return _paragraphs("\n".join(f"{name:14}{value}" for name, value in lines.items()), ready)
