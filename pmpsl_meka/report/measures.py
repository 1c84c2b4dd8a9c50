"""The sections on Meka's measures, and on how methods rank by them."""

import re
from collections.abc import Sequence

from ..core.meka_metrics import LOWER, MEASURES, side_by_side
from ..core.metrics import Metrics
from ..core.ranking import Ranking, Standings
from ..core.results import Run
from ..core.table import Table
from . import plots
from .blocks import Cell, Grid, Plot, Section
from .locations import Methods, methods_of

#: More runs than this get a table for each data set.
_MOST_COLUMNS = 6


def measures_section(shown: Sequence[Run], runs: Sequence[Run]) -> Section:
    """The ``shown`` runs side by side, or a single one beside its baselines. The file has all ``runs``."""
    groups: dict[str, list[tuple[str, Metrics]]] = {}
    by_file = len(shown) > _MOST_COLUMNS
    for run in shown:
        name = run.method if by_file and run.method else run.name
        columns = methods_of(run) if len(shown) == 1 else [(name, run.metrics)]
        groups.setdefault(run.dataset * by_file, []).extend(columns)
    grids = [grid for title, columns in groups.items() if (grid := _measures_grid(title, columns)).rows]
    names = [name for name, measure in MEASURES.items() if not measure.per_label]
    data = [
        (run.name, method, *(metrics.meka[name] for name in names))
        for run in runs
        for method, metrics in methods_of(run)
    ]
    for grid in grids[:1]:
        grid.data = Table(("run", "method", *names), data)
    return Section("Meka's measures", grids)


def _measures_grid(title: str, columns: Methods) -> Grid:
    table = side_by_side([(name, metrics.meka) for name, metrics in columns if metrics.meka.table().rows])
    return Grid(
        "Under Meka's names and to its three decimals; ↓ marks those where lower is better.",
        [Cell(name) for name in table.header],
        [
            [Cell(name + ("\xa0↓" if MEASURES[name].better == LOWER else "")), *map(Cell, figures)]
            for name, *figures in table.cells()
        ],
        "meka-measures",
        style="snug",
        title=title,
    )


def ranking_sections(ranking: Ranking | None) -> list[Section]:
    if ranking is None:
        return []
    chosen, *others = ranking.standings.values()
    return [_ranked("Methods compared", [chosen]), _ranked("Methods by other measures", others)]


def _ranked(heading: str, measures: Sequence[Standings]) -> Section:
    section = Section(heading)
    for standings in measures:
        name = "-".join(re.findall(r"[a-z0-9]+", standings.measure.lower()))
        section.grids.append(_standings_grid(standings, f"ranking-{name}"))
        if test := standings.friedman:
            ranks, groups = tuple(standings.average_ranks.items()), tuple(map(tuple, standings.groups()))
            image = plots.critical_difference(ranks, groups, test.critical_difference)
            caption = (
                "Average ranks, the best at the left. A bar joins methods that the test cannot tell apart."
            )
            section.plots.append(Plot(standings.heading, caption, image, f"critical-difference-{name}"))
    return section


def _standings_grid(standings: Standings, file: str) -> Grid:
    table, best = standings.table(), [standings.best(dataset) for dataset in standings.datasets]
    rows = [
        [
            Cell(method),
            *(
                Cell(text.replace("± ", "±\xa0"), "lead" if method in winners else "")
                for text, winners in zip(texts, best, strict=True)
            ),
            Cell(rank, "divide"),
        ]
        for method, *texts, rank in table.cells()
    ]
    header = [*map(Cell, table.header[:-1]), Cell(table.header[-1], "divide")]
    caption = f"{standings.caption()} The best is in bold. {standings.verdict()}"
    data, latex = standings.figures(), standings.to_latex()
    return Grid(caption, header, rows, file, data, style="spread", title=standings.heading, latex=latex)
