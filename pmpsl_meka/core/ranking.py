"""Several methods on several files: their figures and ranks, and whether they differ beyond chance."""

import re
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, NamedTuple

from .errors import InputError
from .meka_metrics import HIGHER, LOWER, MEASURES, NEITHER, DecimalTable, three_decimals
from .metrics import METRICS
from .table import Table, Tabular, title

if TYPE_CHECKING:
    from pandas import DataFrame

#: The level of the Friedman test and of the critical difference.
ALPHA = 0.05
#: What methods can be ranked by, and which way is better. Meka's accuracy is the paper's.
DIRECTIONS = {
    **{title(key): LOWER if key == "absolute_false" else HIGHER for key in METRICS if key != "accuracy"},
    **{name: m.better for name, m in MEASURES.items() if m.better != NEITHER and not m.per_label},
}
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # or the line break before a row takes them for its own
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def measure_name(given: str) -> str:
    """A measure's name as tables show it, from that name or its attribute's, in any case."""
    names = {_bare(MEASURES[name].key): name for name in DIRECTIONS if name in MEASURES}
    names |= {_bare(name): name for name in DIRECTIONS}
    if _bare(given) not in names:
        raise InputError(f"there is no measure {given!r} to rank by. Choose from: {'; '.join(DIRECTIONS)}")
    return names[_bare(given)]


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


class Entry(NamedTuple):
    """One method on one file. With no ``sd`` over folds, ``mean`` is the figure of all rows together."""

    mean: float | None = None
    sd: float | None = None
    rank: float | None = None

    def __str__(self) -> str:
        return three_decimals(self.mean) + ("" if self.sd is None else f" ± {three_decimals(self.sd)}")


@dataclass(frozen=True)
class Friedman:
    """The test over ``files`` files, and Nemenyi's critical difference between average ranks.

    For two methods, ``p_value`` is the exact sign test's, which Friedman's only approximates.
    """

    files: int
    statistic: float
    p_value: float
    critical_difference: float


@dataclass(frozen=True, repr=False)
class Standings(Tabular):
    """The methods by one measure.

    :ivar entries: by method, then by file
    :ivar average_ranks: of the methods that have the measure, best first, over the files where all have it
    :ivar friedman: None unless two methods are ranked on two files
    """

    measure: str
    entries: dict[str, dict[str, Entry]]
    average_ranks: dict[str, float]
    friedman: Friedman | None

    @property
    def datasets(self) -> list[str]:
        return list(next(iter(self.entries.values())))

    @property
    def heading(self) -> str:
        return self.measure[0].upper() + self.measure[1:]

    def caption(self) -> str:
        spread = any(entry.sd is not None for row in self.entries.values() for entry in row.values())
        better = "Higher" if DIRECTIONS[self.measure] == HIGHER else "Lower"
        return ("Mean ± standard deviation over the folds. " if spread else "") + f"{better} is better."

    def verdict(self) -> str:
        """The test's outcome in words."""
        if (test := self.friedman) is None:
            return "No Friedman test: it needs the figures of two methods or more on two files or more."
        found = "the methods differ" if test.p_value < ALPHA else "no difference is shown"
        if len(self.average_ranks) == 2:
            return f"Sign test over {test.files} files: p = {test.p_value:.3g}, so {found}."
        return (
            f"Friedman test over {test.files} files: chi-square = {test.statistic:.2f}, "
            f"p = {test.p_value:.3g}, so {found}. Nemenyi's critical difference is "
            f"{test.critical_difference:.2f} at the {ALPHA:.0%} level."
        )

    def groups(self) -> list[list[str]]:
        """The longest stretches of methods that the test cannot tell apart, each best first."""
        ranks, test = self.average_ranks, self.friedman
        if test is None or test.p_value >= ALPHA:
            return [list(ranks)]
        groups: list[list[str]] = []
        for at, best in enumerate(ranks.values()):
            near = [name for name in list(ranks)[at:] if ranks[name] - best < test.critical_difference]
            if len(near) > 1 and len(ranks) > 2 and not (groups and near[-1] in groups[-1]):
                groups.append(near)
        return groups

    def table(self) -> Table:
        """A row for each method, and a column for each file."""
        ranks = {method: f"{rank:.2f}" for method, rank in self.average_ranks.items()}
        rows = [(name, *map(str, row.values()), ranks.get(name, "-")) for name, row in self.entries.items()]
        return DecimalTable(("method", *self.datasets, "average rank"), rows)

    def figures(self) -> Table:
        """A row for each method and file, with the numbers in full."""
        rows = [
            (method, dataset, *entry, self.average_ranks.get(method))
            for method, row in self.entries.items()
            for dataset, entry in row.items()
        ]
        return DecimalTable(("method", "dataset", *Entry._fields, "average_rank"), rows)

    def to_frame(self) -> "DataFrame":
        return self.figures().to_frame()

    def best(self, dataset: str) -> list[str]:
        ranks = {method: rank for method, row in self.entries.items() if (rank := row[dataset].rank)}
        return [method for method, rank in ranks.items() if rank == min(ranks.values())]

    def to_dict(self) -> dict[str, object]:
        return {
            "higher_is_better": DIRECTIONS[self.measure] == HIGHER,
            "methods": {
                method: {dataset: entry._asdict() for dataset, entry in row.items()}
                for method, row in self.entries.items()
            },
            "average_ranks": self.average_ranks,
            "friedman": self.friedman and asdict(self.friedman),
        }

    def to_latex(self) -> str:
        """A ``table`` that needs no package, with each file's best in bold."""
        header, rows = self.table()
        lines = [[_latex(str(cell)) for cell in row] for row in (header, *rows)]
        for column, dataset in enumerate(self.datasets, 1):
            best = self.best(dataset)
            for line, method in zip(lines[1:], self.entries, strict=True):
                line[column] = f"\\textbf{{{line[column]}}}" if method in best else line[column]
        if len(header) > max(len(lines), 6):  # a page holds many more rows than columns
            lines = [list(column) for column in zip(*lines, strict=True)]
        head, *body = (" & ".join(line) + r" \\" for line in lines)
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                f"\\caption{{{_latex(f'{self.heading}. {self.caption()} {self.verdict()}')}}}",
                f"\\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}",
                *(r"\hline", head, r"\hline", *body, r"\hline"),
                r"\end{tabular}",
                "\\end{table}\n",
            ]
        )

    def __repr__(self) -> str:
        return f"{self.heading}. {self.caption()}\n{self.table()}\n\n{self.verdict()}"


def _latex(text: str) -> str:
    printable = " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())
    escaped = printable.translate(str.maketrans(_LATEX))
    return re.sub("-(?=-)", "-{}", escaped).replace("±", r"$\pm$")  # two hyphens would join into a dash


@dataclass(frozen=True, repr=False)
class Ranking(Tabular):
    """The standings by the chosen measure, which comes first, and by the standard ones.

    ``ranking["Rank loss"]`` gives those by one. With no measure named, a method uses the chosen one.
    """

    standings: dict[str, Standings]

    def __getitem__(self, measure: str | None) -> Standings:
        name = next(iter(self.standings)) if measure is None else measure_name(measure)
        if name not in self.standings:
            raise InputError(f"the methods were not ranked by {name}: choose it as the measure")
        return self.standings[name]

    def table(self, measure: str | None = None) -> Table:
        return self[measure].table()

    def to_frame(self, measure: str | None = None) -> "DataFrame":
        return self[measure].to_frame()

    def to_latex(self, measure: str | None = None) -> str:
        return self[measure].to_latex()

    def to_dict(self) -> dict[str, object]:
        measures = {name: standings.to_dict() for name, standings in self.standings.items()}
        return {"measure": self[None].measure, "measures": measures}

    def __repr__(self) -> str:
        return repr(self[None])
