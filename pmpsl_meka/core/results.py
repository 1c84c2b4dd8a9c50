"""What the workflows return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .metrics import METRICS, Metrics
from .predictions import Predictions
from .table import Table, percent


@dataclass(eq=False)
class Run:
    """One model's result on one data set.

    :ivar predictions: None for Meka's output below verbosity 5, which has no rows
    :ivar dataset: what was evaluated; runs that differ only in ``k`` or ``base`` share it
    :ivar published: the authors' figures for the same k and rows
    :ivar identical_rows: the rows predicted as the authors' file has them
    :ivar published_curve: the authors' absolute true for each k
    :ivar without_component: the metrics when held-out proteins lose their cellular-component terms
    :ivar baselines: other methods on the same folds, by name
    :ivar record: the content of ``run.json``
    """

    name: str
    metrics: Metrics
    predictions: Predictions | None = field(default=None, repr=False)
    folder: Path | None = None
    dataset: str = ""
    k: int | None = None
    base: str | None = None
    published: Metrics | None = None
    identical_rows: int | None = None
    published_curve: dict[int, float] = field(default_factory=dict, repr=False)
    without_component: Metrics | None = None
    baselines: dict[str, Metrics] = field(default_factory=dict)
    mean_features: float | None = None
    notes: list[str] = field(default_factory=list, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, Any]:
        extras = {
            "dataset": self.dataset or None,
            "k": self.k,
            "base": self.base,
            "folder": self.folder and str(self.folder),
            "published": self.published and self.published.to_dict(),
            "without_component": self.without_component and self.without_component.to_dict(),
            "baselines": {name: _scores(metrics) for name, metrics in self.baselines.items()} or None,
            "mean_features": self.mean_features,
            "verified_folds": self.record.get("verified_folds"),
        }
        reproduction = {"identical_rows": self.identical_rows} if self.published_curve else {}
        present = {key: value for key, value in extras.items() if value is not None}
        return {"name": self.name, **_scores(self.metrics), **reproduction, **present}

    def lines(self) -> list[tuple[str, Metrics]]:
        """This run's metrics and all that they are shown beside, each with its caption."""
        beside = {
            "published": self.published,
            "without component terms": self.without_component,
            **self.baselines,
        }
        return [(self.name, self.metrics), *((f"  {name}", found) for name, found in beside.items() if found)]


def _scores(metrics: Metrics) -> dict[str, Any]:
    labels = {name: label.to_dict() for name, label in metrics.labels.items()}
    return {"rows": metrics.rows, "metrics": metrics.to_dict(), "labels": labels}


@dataclass(eq=False)
class Study:
    """The runs of one command, in ascending k for each data set.

    :ivar t_tests: for ``text``, the paired t-tests between the treatments
    """

    runs: list[Run]
    folder: Path | None = None
    notes: list[str] = field(default_factory=list)
    t_tests: list[dict[str, Any]] = field(default_factory=list)

    def searches(self) -> dict[str, list[Run]]:
        """Each series of runs that differ only in k, by name."""
        several_bases = len({run.base for run in self.runs}) > 1
        series: dict[str, list[Run]] = {}
        for run in self.runs:
            if run.k is not None:
                series.setdefault(f"{run.dataset} {run.base}" if several_bases else run.dataset, []).append(
                    run
                )
        return {name: runs for name, runs in series.items() if len(runs) > 1}

    def best(self) -> dict[str, Run]:
        """For each search, the paper's pick: the best absolute true, and the smaller k on a tie."""
        return {
            name: min(runs, key=lambda run: (-(run.metrics.absolute_true or 0), run.k))
            for name, runs in self.searches().items()
        }

    def table(self) -> Table:
        """Every run's metrics, with the published ones and the baselines under it."""
        keys = tuple(self.runs[0].metrics.to_dict()) if self.runs else METRICS
        lines = [line for run in self.runs for line in run.lines()]
        return Table(("run", *keys), [(name, *map(found.to_dict().get, keys)) for name, found in lines])

    def t_test_table(self) -> Table:
        rows = [
            (
                test["location"] or "overall",
                f"{test['b']} - {test['a']}",
                test["gain"],
                *("-" if test[key] is None else f"{test[key]:.3f}" for key in ("t", "p")),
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
            sentences.append(
                f"{name}: the best k is {run.k}, with absolute true {percent(run.metrics.absolute_true)}%."
            )
        return sentences

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        extras = {
            "best_k": {name: run.k for name, run in self.best().items()},
            "t_tests": self.t_tests,
            "folder": self.folder and str(self.folder),
        }
        present = {key: value for key, value in extras.items() if value}
        return {"runs": [run.to_dict() for run in self.runs], **present, "notes": self.notes}

    def __str__(self) -> str:
        return str(self.table())
