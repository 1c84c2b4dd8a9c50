"""What the workflows return."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TypedDict

from .metrics import METRICS, Metrics
from .predictions import Predictions
from .ranking import Ranking
from .state import State
from .table import Table, Tabular, percent

WITHOUT_COMPONENT = "without component terms"


@dataclass(eq=False)
class Run(Tabular):
    """One model's result on one data set.

    :ivar predictions: None for Meka's output below verbosity 5, which has no rows
    :ivar voted: the classifier's own choices, where the evidence has a say in ``predictions``
    :ivar dataset: what was evaluated, and ``method`` with which classifier
    :ivar fold_sizes: how many of the predictions each fold made
    :ivar published: the authors' figures for the same k and rows
    :ivar identical_rows: the rows predicted as the authors' file has them
    :ivar published_curve: the authors' absolute true for each k
    :ivar views: the metrics when held-out proteins lose part of their evidence, by caption
    :ivar baselines: other methods on the same folds, by name
    :ivar record: the content of ``run.json``
    """

    name: str
    metrics: Metrics
    predictions: Predictions | None = field(default=None, repr=False)
    folder: Path | None = None
    voted: Predictions | None = field(default=None, repr=False)
    dataset: str = ""
    method: str = ""
    fold_sizes: tuple[int, ...] = field(default=(), repr=False)
    k: int | None = None
    trees: int | None = None
    base: str | None = None
    published: Metrics | None = None
    identical_rows: int | None = None
    published_curve: dict[int, float] = field(default_factory=dict, repr=False)
    views: dict[str, Metrics] = field(default_factory=dict)
    baselines: dict[str, Metrics] = field(default_factory=dict)
    mean_features: float | None = None
    notes: list[str] = field(default_factory=list, repr=False)
    record: State = field(default_factory=dict, repr=False)

    @property
    def without_component(self) -> Metrics | None:
        """The metrics when held-out proteins lose their cellular-component terms."""
        return self.views.get(WITHOUT_COMPONENT)

    @cached_property
    def by_fold(self) -> list[Metrics]:
        """Each fold's metrics; none for one fold or a jackknife, which have no spread to show."""
        if self.predictions is None or not 1 < len(self.fold_sizes) < len(self.predictions):
            return []
        spans, retrieval = pairwise([0, *accumulate(self.fold_sizes)]), self.metrics.retrieval is not None
        return [Metrics.of(self.predictions.select(range(*span)), retrieval) for span in spans]

    def table(self) -> Table:
        return Study([self]).table()

    def to_dict(self) -> dict[str, object]:
        extras = {
            "dataset": self.dataset or None,
            "method": self.method or None,
            "k": self.k,
            "trees": self.trees,
            "base": self.base,
            "folder": self.folder and str(self.folder),
            "published": self.published and self.published.to_dict(),
            "without_component": self.without_component and self.without_component.to_dict(),
            "views": {name: _scores(metrics) for name, metrics in self.views.items()} or None,
            "baselines": {name: _scores(metrics) for name, metrics in self.baselines.items()} or None,
            "mean_features": self.mean_features,
            "verified_folds": self.record.get("verified_folds"),
        }
        reproduction = {"identical_rows": self.identical_rows} if self.published_curve else {}
        present = {key: value for key, value in extras.items() if value is not None}
        return {"name": self.name, **_scores(self.metrics), **reproduction, **present}

    def lines(self) -> list[tuple[str, Metrics]]:
        """This run's metrics and all that they are shown beside, each with its caption."""
        beside = {"published": self.published, **self.views, **self.baselines}
        return [(self.name, self.metrics), *((f"  {name}", found) for name, found in beside.items() if found)]


def _scores(metrics: Metrics) -> dict[str, object]:
    labels = {name: label.to_dict() for name, label in metrics.labels.items()}
    return {
        "rows": metrics.rows,
        "metrics": metrics.to_dict(),
        "labels": labels,
        "meka_metrics": metrics.meka.to_dict(),
    }


class TTest(TypedDict):
    """Whether treatment ``b`` gains on ``a`` in F over the folds, at a ``location`` or, for None, overall."""

    a: str
    b: str
    location: str | None
    gain: float
    t: float | None
    p: float | None
    significant: bool


@dataclass(eq=False)
class Study(Tabular):
    """The runs of one command, in ascending k for each data set.

    :ivar free_of_choice: for each search, the metrics when no row helps to choose its own setting
    :ivar ranking: for several files or classifiers, how the classifiers rank
    :ivar t_tests: for ``text``, the paired t-tests between the treatments
    """

    runs: list[Run]
    folder: Path | None = None
    notes: list[str] = field(default_factory=list)
    t_tests: list[TTest] = field(default_factory=list)
    free_of_choice: dict[str, Metrics] = field(default_factory=dict)
    ranking: Ranking | None = None

    def searches(self) -> dict[str, list[Run]]:
        """Each series of runs that differ only in k and the number of trees, by name."""
        several_bases = len({run.base for run in self.runs}) > 1
        series: dict[str, list[Run]] = {}
        for run in self.runs:
            if run.k is not None:
                series.setdefault(f"{run.dataset} {run.base}" if several_bases else run.dataset, []).append(
                    run
                )
        return {name: runs for name, runs in series.items() if len(runs) > 1}

    def best(self) -> dict[str, Run]:
        """For each search, the paper's pick: the best absolute true, and the smaller model on a tie."""
        return {
            name: min(runs, key=lambda run: (-(run.metrics.absolute_true or 0), run.k, run.trees))
            for name, runs in self.searches().items()
        }

    def table(self) -> Table:
        """Every run's metrics, with the published ones and the baselines under it."""
        keys = tuple(self.runs[0].metrics.to_dict()) if self.runs else METRICS
        lines = [line for run in self.runs for line in run.lines()]
        lines += [(f"{name}, free of the choice", found) for name, found in self.free_of_choice.items()]
        return Table(("run", *keys), [(name, *map(found.to_dict().get, keys)) for name, found in lines])

    def t_test_table(self) -> Table:
        rows = [
            (
                test["location"] or "overall",
                f"{test['b']} - {test['a']}",
                test["gain"],
                *("-" if figure is None else f"{figure:.3f}" for figure in (test["t"], test["p"])),
                "yes" if test["significant"] else "no",
            )
            for test in self.t_tests
        ]
        return Table(("location", "treatments", "gain in F", "t", "p", "p < 0.05"), rows)

    def findings(self) -> list[str]:
        """What the tables do not show, a sentence each."""
        sentences = []
        for run in self.runs:
            if run.identical_rows is not None:
                sentences.append(
                    f"{run.name}: {run.identical_rows:,} of {run.metrics.rows:,} rows "
                    "equal the authors' predictions."
                )
            if run.mean_features is not None:
                sentences.append(
                    f"{run.name}: {run.mean_features:,.1f} features for each protein, on average."
                )
        if checked := sum(run.record.get("verified_folds", 0) for run in self.runs):
            sentences.append(f"Folds run again in Meka, all with the same votes: {checked:,}.")
        for name, run in self.best().items():
            best = " and ".join(
                f"the best {words} is {value}" for words, value in self._choices(name).items()
            )
            sentences.append(f"{name}: {best}, with absolute true {percent(run.metrics.absolute_true)}%.")
        return sentences

    def _choices(self, search: str) -> dict[str, int | None]:
        runs, best = self.searches()[search], self.best()[search]
        settings = {"k": "k", "number of trees": "trees"}
        varied = {words: key for words, key in settings.items() if len({getattr(r, key) for r in runs}) > 1}
        return {words: getattr(best, key) for words, key in varied.items()}

    def to_dict(self) -> dict[str, object]:
        """What ``--json`` prints."""
        extras = {
            "best_k": {name: run.k for name, run in self.best().items()},
            "best_trees": {name: run.trees for name, run in self.best().items()},
            "free_of_choice": {name: _scores(metrics) for name, metrics in self.free_of_choice.items()},
            "ranking": self.ranking and self.ranking.to_dict(),
            "t_tests": self.t_tests,
            "folder": self.folder and str(self.folder),
        }
        present = {key: value for key, value in extras.items() if value}
        return {"runs": [run.to_dict() for run in self.runs], **present, "notes": self.notes}

    def __str__(self) -> str:
        return str(self.table())
