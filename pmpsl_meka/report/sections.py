"""The page's results, in order: the whole study first, then the runs that deserve a closer look."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from urllib.parse import quote

from ..core.results import Run, Study
from ..core.table import Table, percent, title
from ..evaluation.run_folder import REPORT, folder_name
from . import plots
from .blocks import Cell, Grid, Plot, Section
from .confusion import confusion_section
from .locations import (
    RETRIEVAL,
    box_plot,
    location_data,
    location_grid,
    location_section,
    methods_of,
    sizes_of,
    sizes_plot,
)
from .measures import measures_section
from .summary import describe_test

#: Up to this many runs are all shown in detail. Four sets by three base learners make twelve searches.
_FEW_RUNS, _MOST_DETAILED = 4, 12


def featured(study: Study) -> list[Run]:
    """The runs to show in detail: all if they are few, else all but those that a better k has beaten."""
    if len(study.runs) <= _FEW_RUNS:
        return study.runs
    beaten = {run for runs in study.searches().values() for run in runs} - set(study.best().values())
    return [run for run in study.runs if run not in beaten][:_MOST_DETAILED]


def sections(study: Study) -> list[Section]:
    if not study.runs:
        return []
    found = [_metrics(study), _against_k(study), *_treatments(study), _all_runs(study), _sizes(study)]
    for run in featured(study):
        suffix = f": {run.name}" if len(study.runs) > 1 else ""
        prefix = _prefix(run.name, [other.name for other in study.runs])
        if run.metrics.labels:
            found.append(location_section(run, f"By location{suffix}", prefix))
        if run.predictions is not None:
            found.append(
                confusion_section(run.predictions, f"Confused locations{suffix}", f"{prefix}confused")
            )
    found.append(measures_section(featured(study), study.runs))
    return [section for section in found if section.grids or section.plots or section.text]


def _prefix(name: str, names: Sequence[str]) -> str:
    """What keeps the files of one of ``names`` apart from those of the others."""
    if len(names) == 1:
        return ""
    distinct = len({folder_name(other).casefold() for other in names}) == len(names)
    return f"{folder_name(name)}-" if distinct else f"{names.index(name) + 1}-"


def _grouped(runs: Sequence[Run], key: Callable[[Run], str]) -> dict[str, list[Run]]:
    groups: dict[str, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def _link(run: Run, study: Study) -> str:
    return f"{quote(run.folder.name)}/{REPORT}" if run.folder and len(study.runs) > 1 else ""


def _metrics(study: Study) -> Section:
    runs = featured(study)
    table = replace(study, runs=runs).table()
    heads = [
        Cell(name, "beside") if line else Cell(name, "lead", _link(run, study))
        for run in runs
        for line, (name, _) in enumerate(methods_of(run))
    ]
    keys = table.header[1:]
    data = [
        (run.name, name, *map(metrics.to_dict().get, keys))
        for run in study.runs
        for name, metrics in methods_of(run)
    ]
    which = "" if len(runs) == len(study.runs) else " Each search is shown by its best run."
    grid = Grid(
        f"In percent; higher is better, except for absolute false.{which}",
        [Cell(title(key)) for key in table.header],
        [[head, *map(Cell, cells[1:])] for head, cells in zip(heads, table.cells(), strict=True)],
        "metrics",
        Table(("run", "method", *keys), data),
    )
    return Section(
        "Metrics", [grid], warnings=_unlike_published([run for run in runs if run.published], False)
    )


def _unlike_published(runs: Sequence[Run], curve: bool) -> list[str]:
    """Why these runs cannot be held against the published figures. A table's are those of the same rows."""
    warnings = []
    for run in runs:
        options = run.record.get("options", {})
        if options.get("cv", "jackknife") != "jackknife":
            ours = f"used {describe_test(options)}"
        elif curve and "rows" in options:
            ours = f"tested only {len(options['rows']):,} chosen rows"
        else:
            continue
        warnings.append(
            f"Not comparable: the published figures are a jackknife of all proteins, and we {ours}."
        )
    return list(dict.fromkeys(warnings))


def _against_k(study: Study) -> Section:
    scored = [run for run in study.runs if run.k is not None and run.metrics.absolute_true is not None]
    datasets, best = _grouped(scored, lambda run: run.dataset), set(study.best().values())
    section = Section("Absolute true against k")
    section.warnings = _unlike_published([run for run in scored if run.published_curve], True)
    for dataset, runs in datasets.items():
        published = tuple(sorted(runs[0].published_curve.items()))
        if not published and best.isdisjoint(runs):
            continue
        ours = tuple(
            plots.Curve(
                f"our {base}",
                tuple((run.k or 0, run.metrics.absolute_true or 0.0) for run in series),
                next((run.k for run in series if run in best), None),
            )
            for base, series in _grouped(runs, lambda run: run.base or "run").items()
        )
        caption = "The proteins with exactly the right locations"
        caption += "." if best.isdisjoint(runs) else "; a large ring marks the best k."
        if published:
            caption += " The dashed curve is the authors' jackknife, with forests of 100 trees."
        image = plots.curves(ours, plots.Curve("published", published) if published else None)
        section.plots.append(
            Plot(dataset, caption, image, f"{_prefix(dataset, list(datasets))}absolute-true")
        )
    return section


def _all_runs(study: Study) -> Section:
    if len(featured(study)) == len(study.runs):
        return Section("")
    keys, best = study.table().header[1:], set(study.best().values())
    header = [Cell("run"), *(Cell(title(key)) for key in keys)]
    rows = [
        [
            Cell(run.name, "lead" if run in best else "", _link(run, study)),
            *(Cell(percent(run.metrics.to_dict().get(key))) for key in keys),
        ]
        for run in study.runs
    ]
    if any(run.published for run in study.runs):
        header.append(Cell("published absolute true", "divide"))
        for row, run in zip(rows, study.runs, strict=True):
            row.append(Cell(percent(run.published.absolute_true if run.published else None), "divide"))
    caption = "In percent, each search's best in bold. A name leads to that run's own report, in its folder."
    return Section("All runs", [Grid(caption, header, rows, "metrics")])


def _sizes(study: Study) -> Section:
    datasets = _grouped([run for run in featured(study) if run.predictions], lambda run: run.dataset)
    found = [
        sizes_plot(runs[0], f"{_prefix(name, list(datasets))}proteins") for name, runs in datasets.items()
    ]
    return Section("Proteins per location", plots=found)


def _treatments(study: Study) -> list[Section]:
    """The second paper's comparison of the ways to turn text into features."""
    runs = [run for run in study.runs if run.metrics.retrieval]
    if len(runs) < 2:
        return []
    methods, sizes = [(run.name, run.metrics) for run in runs], sizes_of(runs[0])
    caption = "Each class against the rest, in percent. Higher is better."
    by_class = location_grid(caption, methods, RETRIEVAL, sizes)
    by_class.file, by_class.data = "classes", location_data(methods, sizes)
    boxes = box_plot(methods, RETRIEVAL, [title(key) for key in RETRIEVAL], "classes")
    return [Section("Treatments", [_features(runs), by_class], [boxes]), _t_tests(study)]


def _features(runs: Sequence[Run]) -> Grid:
    rows = [(run.name, run.mean_features, *map(run.metrics.to_dict().get, RETRIEVAL)) for run in runs]
    data = Table(("treatment", "mean_features", *RETRIEVAL), rows)
    return Grid(
        "The features that a protein has on average, and the figures pooled over all classes, in percent.",
        [Cell(title(key)) for key in data.header],
        [
            [Cell(name), Cell("-" if mean is None else f"{mean:,.1f}"), *(Cell(percent(x)) for x in figures)]
            for name, mean, *figures in data.rows
        ],
        "treatments",
        data,
    )


def _t_tests(study: Study) -> Section:
    if not study.t_tests:
        return Section("")
    table, keys = study.t_test_table(), ("location", "a", "b", "gain", "t", "p", "significant")
    styles = ["", "words", "", "", "", ""]
    grid = Grid(
        "The mean gain in F over the folds, in points. Bold is p < 0.05, not corrected for the many tests.",
        list(map(Cell, table.header, styles)),
        [
            list(map(Cell, cells, ["lead" if test["significant"] else "", *styles[1:]]))
            for test, cells in zip(study.t_tests, table.cells(), strict=True)
        ],
        "t-tests",
        Table(keys, [tuple(map(test.get, keys)) for test in study.t_tests]),
    )
    return Section("Paired t-tests", [grid])
