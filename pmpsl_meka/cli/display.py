"""Results as text for the terminal."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..core.calls import Calls
    from ..core.results import Study
    from ..evaluation.comparison import Comparison
    from ..workflows.export import Export
    from ..workflows.setup import Diagnosis
    from ..workflows.train import Training

_LISTED_DIFFERENCES = 50


def emit(result: Any, show: Callable[[Any], str], as_json: bool, said: Collection[str] = ()) -> None:
    """Print a result with its notes, except those that stand on the same screen already."""
    if as_json:
        print(json.dumps(result.to_dict()))
        return
    on_screen = said if sys.stdout.isatty() and sys.stderr.isatty() else ()
    notes = "\n".join(note for note in getattr(result, "notes", ()) if note not in on_screen)
    print(_paragraphs(show(result), notes))


def _paragraphs(*parts: object) -> str:
    return "\n\n".join(str(part) for part in parts if part)


def study(result: "Study") -> str:
    parts: list[object] = [f"Metrics, in percent:\n{result.table()}"]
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


def comparison(result: "Comparison") -> str:
    from ..core.table import Table

    parts: list[object] = [
        f"A: {result.a.name}\nB: {result.b.name}",
        f"Metrics, in percent:\n{result.table()}",
    ]
    if result.test is None or result.differences is None:
        return _paragraphs(*parts, "The metrics are the same." if result.same else "The metrics differ.")
    rows, test, differences = result.a.metrics.rows, result.test, result.differences
    if result.same:
        return _paragraphs(*parts, f"All {rows:,} predictions are identical.")
    listed = [tuple(cell or "-" for cell in row) for row in differences[:_LISTED_DIFFERENCES]]
    parts.append(
        f"{len(differences):,} of {rows:,} predictions differ:\n{Table(('id', 'true', 'A', 'B'), listed)}"
    )
    if len(listed) < len(differences):
        parts.append(f"--json lists the other {len(differences) - len(listed):,} too.")
    low, high = (100 * bound for bound in test.interval)
    parts.append(
        f"Absolute true, A - B: {100 * test.difference:+.2f} points "
        f"(95% confidence interval {low:+.2f} to {high:+.2f}).\n"
        f"Only A is right on {test.only_a_right:,}, only B on {test.only_b_right:,}: "
        f"McNemar's exact p = {test.p_value:.3g}."
    )
    return _paragraphs(*parts)


def export(result: "Export") -> str:
    files = sum(1 + (job.test is not None) for job in result.jobs)
    heading = f"Wrote {files} ARFF file{'s' * (files > 1)} to {result.folder}. To run Meka itself:"
    return _paragraphs(heading, "\n".join(job.command for job in result.jobs))


def training(result: "Training", written: Sequence[str]) -> str:
    return f"Trained on {result.rows:,} rows in {', '.join(result.locations)}.\nWrote {' and '.join(written)}"


def calls(result: "Calls", out: str) -> str:
    from ..core.table import Table

    counts = Counter(name for call in result.calls for name in call.predicted)
    table = Table(("location", "proteins"), [(name, counts[name]) for name in result.locations])
    return _paragraphs(table, f"Wrote {len(result.calls):,} rows to {out}")


def diagnosis(result: "Diagnosis") -> str:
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
