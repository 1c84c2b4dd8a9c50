"""``score`` and ``compare``: results that were made earlier, here or by the Java tooling."""

from typing import Annotated, Union

import pmpsl_meka

from ..core import options as o
from .request import command

_RESULT = "Meka's output or -predictions file, one of the authors' CSV files, or a run folder."
Result = Union[o.File, "pmpsl_meka.Run", "pmpsl_meka.Study"]


@command
def score(
    *sources: Annotated[Result, o.Option(_RESULT, "FILE", reads=True)],
    labels: o.LabelCount = None,
    test: Annotated[
        o.File | None,
        o.Option("For a -predictions file: the ARFF file with the true labels.", "FILE", reads=True),
    ] = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Study":
    """Give the metrics of an earlier result."""
    from ..evaluation.ranking import rank_methods
    from ..paper.results import read_runs

    if not sources:
        raise pmpsl_meka.InputError("give at least one result to score")
    runs = [run for source in sources for run in read_runs(source, labels, test)]
    study = pmpsl_meka.Study(runs, notes=list(dict.fromkeys(note for run in runs for note in run.notes)))
    cells = {(run.method, run.dataset) for run in runs if run.method and run.metrics.accuracy is not None}
    if len(cells) == len(runs) and len({method for method, _ in cells}) > 1:
        study.ranking = rank_methods(runs)
    return study


@command
def compare(
    a: Annotated[Result, o.Option(_RESULT, "A", reads=True)],
    b: Annotated[Result, o.Option("Another.", "B", reads=True)],
    *,
    labels: o.LabelCount = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Comparison":
    """Set two results side by side; the command exits with 1 if they differ."""
    from ..evaluation.comparison import compare_runs
    from ..evaluation.stored import on_equal_terms
    from ..paper.results import one_run

    return compare_runs(*on_equal_terms(one_run(a, labels), one_run(b, labels)))
