"""The sections with a figure for each location."""

from collections.abc import Sequence

from ..core.metrics import LABEL_METRICS, LabelMetrics, Metrics
from ..core.predictions import Predictions
from ..core.results import Run
from ..core.table import Table, percent, title
from . import plots
from .blocks import Cell, Grid, Plot, Section

RETRIEVAL = ("precision", "recall", "f")
_MOST_BARS = 30
_MEANINGS = {"sn": "sensitivity", "sp": "specificity", "acc": "accuracy", "mcc": "Matthews correlation"}
_BOX_CAPTION = (
    "Each box spans the middle half of the locations, with the median as a bar; whiskers reach up to 1.5 box "
    "lengths, and rings lie beyond. Further right is better, and each panel has its own scale."
)

Methods = Sequence[tuple[str, Metrics]]


def methods_of(run: Run) -> Methods:
    """The run and all that it is shown beside."""
    return [(name.strip(), metrics) for name, metrics in run.lines()]


def tested_once(run: Run) -> Predictions | None:
    """The run's rows with each protein once, however often repeats have tested it."""
    if run.predictions is None or run.record.get("options", {}).get("repeats", 1) == 1:
        return run.predictions
    return run.predictions.first_turns()


def sizes_of(run: Run) -> dict[str, int]:
    """The proteins of each location, among those that were tested."""
    if (rows := tested_once(run)) is None:
        return {}
    return dict(zip(rows.locations, rows.true.sum(axis=0).tolist(), strict=True))


def sizes_plot(run: Run, file: str) -> Plot:
    sizes = sizes_of(run)
    names = tuple(sorted(sizes, key=lambda name: -sizes[name])[:_MOST_BARS])
    shown = f" The {len(names)} largest of {len(sizes):,} are shown." if len(names) < len(sizes) else ""
    tested = len(tested_once(run) or ())
    return Plot(
        run.dataset or run.name,
        f"The {tested:,} proteins tested, each counted in all of its true locations.{shown}",
        plots.bars(names, tuple(sizes[name] for name in names)),
        file,
    )


def location_section(run: Run, heading: str, prefix: str) -> Section:
    methods = [(name, metrics) for name, metrics in methods_of(run) if metrics.labels]
    meanings = ", ".join(f"{title(key)} is {meaning}" for key, meaning in _MEANINGS.items())
    # The page has room for one other method: the paper's own comparison, if it was run.
    beside = [method for method in methods[1:] if method[0] == "ML-GKR"] or methods[1:2]
    grid = location_grid(
        f"Each location against the rest, in percent: {meanings}. Higher is better.",
        [methods[0], *beside],
        (*RETRIEVAL, *LABEL_METRICS) if run.metrics.retrieval else LABEL_METRICS,
        sizes_of(run),
    )
    grid.file, grid.data = f"{prefix}locations", location_data(methods, sizes_of(run))
    if len(run.metrics.labels) == 1:
        return Section(heading, [grid])
    titles = [f"{title(key)}: {meaning}" for key, meaning in _MEANINGS.items()]
    return Section(heading, [grid], [box_plot(methods, LABEL_METRICS, titles, f"{prefix}boxes")])


def box_plot(methods: Methods, keys: Sequence[str], titles: Sequence[str], file: str) -> Plot:
    samples = []
    for name, metrics in methods:
        figures = [label.to_dict() for label in metrics.labels.values()]
        panels = [tuple(value for row in figures if (value := row.get(key)) is not None) for key in keys]
        samples.append(plots.Sample(name, tuple(panels)))
    return Plot("The spread over locations", _BOX_CAPTION, plots.boxes(tuple(titles), tuple(samples)), file)


def location_grid(caption: str, methods: Methods, keys: Sequence[str], sizes: dict[str, int]) -> Grid:
    """A row for each location, and a group of columns for each method."""

    def group(texts: Sequence[str]) -> list[Cell]:
        return [Cell(texts[0], "divide"), *map(Cell, texts[1:])]

    rows = []
    for location in methods[0][1].labels:
        row = [Cell(location), Cell(f"{sizes[location]:,}" if location in sizes else "-")]
        for _, metrics in methods:
            figures = metrics.labels.get(location, LabelMetrics()).to_dict()
            row += group([percent(figures.get(key)) for key in keys])
        rows.append(row)
    header = [Cell("location"), Cell("proteins"), *group([title(key) for key in keys]) * len(methods)]
    groups = [("", 2), *((name, len(keys)) for name, _ in methods)] if len(methods) > 1 else []
    return Grid(caption, header, rows, groups=groups)


def location_data(methods: Methods, sizes: dict[str, int]) -> Table:
    keys = methods[0][1].label_table().header[1:]
    rows = [
        (name, location, sizes.get(location), *map(label.to_dict().get, keys))
        for name, metrics in methods
        for location, label in metrics.labels.items()
    ]
    return Table(("method", "location", "proteins", *keys), rows)
