"""What a search achieves when no row has a say in the setting that it is tested with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.datasets import Indices
from ..core.metrics import Metrics
from ..core.results import Study
from .experiment import Experiment
from .folds import Fold, tested_rows

_BLOCKS = 10
_SELECTED = (
    "The best setting was selected on the same folds that score it, so its figures are optimistic. In the "
    'line "free of the choice", each fold is scored with the setting that did best on the other folds.'
)


def free_of_choice(study: Study, experiments: Sequence[Experiment]) -> None:
    """Give each of the study's searches that figure."""
    for name, runs in study.searches().items():
        blocks = _blocks(experiments[study.runs.index(runs[0])].folding.folds)
        rivals = [run.predictions for run in runs if run.predictions is not None]
        right = np.array([np.bincount(blocks, rival.correct()) for rival in rivals])
        # Runs are in ascending size, so a tie goes to the smaller model, as in the search itself.
        picks, rows = (
            (right.sum(axis=1, keepdims=True) - right).argmax(axis=0)[blocks],
            np.arange(len(blocks)),
        )
        predicted, scores = (
            np.array([getattr(r, part) for r in rivals])[picks, rows] for part in ("predicted", "scores")
        )
        study.free_of_choice[name] = Metrics.of(replace(rivals[0], predicted=predicted, scores=scores))
    if study.free_of_choice:
        study.notes.append(_SELECTED)


def _blocks(folds: Sequence[Fold]) -> Indices:
    """Up to ten blocks of whole folds, or of rows if there is one fold. A repeated row stays in one block."""
    block = np.arange(len(folds[0].order)) % _BLOCKS
    if len(first := [fold for fold in folds if not fold.repeat]) > 1:
        for position, fold in enumerate(first):
            block[fold.test] = position % _BLOCKS
    return block[tested_rows(folds)]
