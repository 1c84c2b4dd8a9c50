"""The page's results, in order: the whole study first, then the runs that deserve a closer look."""

from collections.abc import Callable, Sequence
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
from .measures import measures_section, ranking_sections
from .summary import FREE_OF_CHOICE, describe_test

#: Up to this many runs are all shown in detail. Four sets by three base learners make twelve searches.
_FEW_RUNS, _MOST_DETAILED = 4, 12


def featured(study: Study) -> list[Run]:
    """The runs to put first: all if they are few, else all but those that a search has beaten."""
    if len(study.runs) <= _FEW_RUNS:
        return study.runs
    beaten = {run for runs in study.searches().values() for run in runs} - set(study.best().values())
    return [run for run in study.runs if run not in beaten]


def sections(study: Study) -> list[Section]:
    if not study.runs:
        return []
    ranked = ranking_sections(study.ranking)
    found = [*ranked[:1], _metrics(study), *ranked[1:], _against(study, "k"), _against(study, "trees")]
    found += [*_treatments(study), _all_runs(study), _sizes(study)]
    # An experiment is about how its methods rank, and each of its runs has a report of its own.
    detailed = [] if study.ranking and len(featured(study)) > _FEW_RUNS else featured(study)[:_MOST_DETAILED]
    for run in detailed:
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
    runs, keys = featured(study), study.table().header[1:]
    lines = {run: list(methods_of(run)) for run in study.runs}
    for search, metrics in study.free_of_choice.items():
        lines[study.best()[search]].insert(1, (FREE_OF_CHOICE, metrics))
    style = "lead" if any(len(lines[run]) > 1 for run in runs) else ""
    rows = [
        [
            Cell(name, "beside") if line else Cell(name, style, _link(run, study)),
            *(Cell(percent(metrics.to_dict().get(key))) for key in keys),
        ]
        for run in runs
        for line, (name, metrics) in enumerate(lines[run])
    ]
    data = [
        (run.name, name, *map(metrics.to_dict().get, keys)) for run in lines for name, metrics in lines[run]
    ]
    which = "" if len(runs) == len(study.runs) else " Each search is shown by its best run."
    grid = Grid(
        f"In percent; higher is better, except for absolute false.{which}",
        [Cell(title(key)) for key in ("run", *keys)],
        rows,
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


def _against(study: Study, setting: str) -> Section:
    """Absolute true against k or trees. Where both were searched, the other is held at its best."""
    other, best = "trees" if setting == "k" else "k", set(study.best().values())
    scored = [run for run in study.runs if getattr(run, setting) and run.metrics.absolute_true is not None]
    datasets, section = _grouped(scored, lambda run: run.dataset), Section(f"Absolute true against {setting}")
    if setting == "k":
        section.warnings = _unlike_published([run for run in scored if run.published_curve], True)
    for dataset, runs in datasets.items():
        published = tuple(sorted(runs[0].published_curve.items())) if setting == "k" else ()
        ours = []
        for base, series in _grouped(runs, lambda run: run.base or "run").items():
            winner = next((run for run in series if run in best), series[0])
            held = [run for run in series if getattr(run, other) == getattr(winner, other)]
            points = tuple(sorted((getattr(run, setting), run.metrics.absolute_true or 0.0) for run in held))
            name = f"our {base}" + (
                f", {other} = {getattr(winner, other)}" if len(held) < len(series) else ""
            )
            if published or len(points) > 1:
                ours.append(plots.Curve(name, points, getattr(winner, setting) if len(points) > 1 else None))
        if not ours:
            continue
        caption = "The proteins with exactly the right locations"
        caption += "; a large ring marks the best." if any(curve.best for curve in ours) else "."
        if published:
            caption += " The dashed curve is the authors' jackknife, with forests of 100 trees."
        image = plots.curves(tuple(ours), plots.Curve("published", published) if published else None, setting)
        file = f"{_prefix(dataset, list(datasets))}absolute-true{('-by-trees' if setting == 'trees' else '')}"
        section.plots.append(Plot(dataset, caption, image, file))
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
            [
                Cell(name),
                Cell("-" if run.mean_features is None else f"{run.mean_features:,.1f}"),
                *map(Cell, figures),
            ]
            for run, (name, _, *figures) in zip(runs, data.cells(), strict=True)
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
        list(map(Cell, table.header, styles, strict=False)),
        [
            list(map(Cell, cells, ["lead" if test["significant"] else "", *styles[1:]], strict=False))
            for test, cells in zip(study.t_tests, table.cells(), strict=True)
        ],
        "t-tests",
        Table(keys, [tuple(map(test.get, keys)) for test in study.t_tests]),
    )
    return Section("Paired t-tests", [grid])
