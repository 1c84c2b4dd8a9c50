"""Ranks of methods over files, Friedman's test and Nemenyi's critical difference (Demšar, 2006)."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.meka_metrics import MEASURES
from ..core.metrics import Metrics
from ..core.ranking import ALPHA, DIRECTIONS, Entry, Friedman, Ranking, Standings, measure_name
from ..core.results import Run

STANDARD = (
    "absolute true",
    "Accuracy",
    "Hamming loss",
    "F1 (micro averaged)",
    "F1 (macro averaged by label)",
    "One error",
    "Rank loss",
    "Avg precision",
    "AUROC (macro averaged)",
)


def rank_methods(runs: Sequence[Run], measure: str | None = None) -> Ranking:
    """Rank the runs' methods on their files by ``measure``, else absolute true, and by the standard ones."""
    cells = {(run.method, run.dataset): run for run in runs}
    if not cells or len(cells) < len(runs):
        raise InputError("to be ranked, each method needs one run on each file, and each file its own name")
    chosen = measure_name(measure or STANDARD[0])
    found = [_standings(name, cells) for name in dict.fromkeys((chosen, *STANDARD))]
    return Ranking({each.measure: each for each in found if each.average_ranks or each.measure == chosen})


def _value(metrics: Metrics, name: str) -> Any:
    return metrics.meka[name] if name in MEASURES else getattr(metrics, name.replace(" ", "_"))


def _by_fold(run: Run, name: str) -> list[float]:
    """Nothing where the folds cannot give the measure: a fold of one row has no macro F1 worth the name."""
    if len(run.by_fold) < 2 or any(fold.rows == 1 for fold in run.by_fold):
        return []
    values = [_value(fold, name) for fold in run.by_fold]
    return [] if None in values else values


def _entries(name: str, runs: dict[str, Run]) -> dict[str, Entry]:
    """One file's figures. They are means over folds for all methods or for none, to be comparable."""
    whole = {
        method: value for method, run in runs.items() if (value := _value(run.metrics, name)) is not None
    }
    folds = {method: _by_fold(runs[method], name) for method in whole}
    if not all(folds.values()):
        return {method: Entry(value) for method, value in whole.items()}
    return {method: Entry(float(np.mean(x)), float(np.std(x, ddof=1))) for method, x in folds.items()}


def _standings(name: str, cells: dict[tuple[str, str], Run]) -> Standings:
    from scipy.stats import rankdata

    methods, datasets = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    by_file = {
        dataset: _entries(name, {method: run for (method, on), run in cells.items() if on == dataset})
        for dataset in datasets
    }
    ranked = [method for method in methods if any(method in entries for entries in by_file.values())]
    ranks = []
    for entries in by_file.values():
        if entries and len(entries) == len(ranked):
            # Rounding keeps equal figures tied where they were summed in different orders.
            means = np.array([entries[method].mean for method in ranked]).round(12)
            ranks.append(rankdata(-DIRECTIONS[name] * means))
            for method, rank in zip(ranked, ranks[-1].tolist(), strict=True):
                entries[method] = entries[method]._replace(rank=rank)
    averages = zip(ranked, np.mean(ranks, axis=0).tolist(), strict=True) if ranks else ()
    return Standings(
        name,
        {method: {on: entries.get(method, Entry()) for on, entries in by_file.items()} for method in methods},
        dict(sorted(averages, key=lambda pair: pair[1])),
        _friedman(np.array(ranks)) if len(ranks) > 1 and len(ranked) > 1 else None,
    )


def _friedman(ranks: Floats) -> Friedman:
    from scipy.stats import binomtest, friedmanchisquare

    files, methods = ranks.shape
    critical = _nemenyi_quantile(methods) * math.sqrt(methods * (methods + 1) / (6 * files))
    if np.ptp(ranks) == 0:
        return Friedman(files, 0.0, 1.0, critical)
    if methods == 2:
        wins, losses = (int(count) for count in (ranks == 1).sum(axis=0))
        statistic, p_value = (wins - losses) ** 2 / (wins + losses), binomtest(wins, wins + losses).pvalue
    else:
        statistic, p_value = friedmanchisquare(*ranks.T)
    return Friedman(files, max(float(statistic), 0.0), float(p_value), critical)


@cache
def _nemenyi_quantile(methods: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - ALPHA, methods, np.inf)) / math.sqrt(2)
