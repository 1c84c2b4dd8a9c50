"""The paper's sets as cases and experiments, and our runs beside what it published."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..core.metrics import Metrics
from ..core.options import Learning, Reading, Source, Splitting
from ..core.predictions import Predictions
from ..core.results import Run, Study
from ..evaluation.cases import Cases
from ..evaluation.experiment import Experiment
from ..evaluation.folds import JACKKNIFE, fold_cases, tested_rows
from ..evaluation.loading import load_cases, table_cases
from ..evaluation.planning import plan
from ..evaluation.study import Conduct
from .benchmarks import BENCHMARKS, LEAK_SENTENCE, Benchmark, benchmark, recognize


def any_cases(data: Source, reading: Reading, tested: bool = True) -> Cases:
    """The cases of DATA, which may be the name of one of the paper's sets. A file so named is ``./human``."""
    if isinstance(data, str) and data.lower() in BENCHMARKS:
        paper_set = benchmark(data)
        cases = replace(table_cases(paper_set.load(), paper_set.arff_path(), reading), name=data, source=data)
    else:
        cases = load_cases(data, reading, tested)
    return replace(cases, notes=[LEAK_SENTENCE, *cases.notes]) if tested and paper_set_of(cases) else cases


def paper_set_of(cases: Cases) -> Benchmark | None:
    return recognize(cases.inputs["data"])


def with_real_names(cases: Cases) -> Cases:
    """The authors' files call their locations cat1, cat2 and so on."""
    known = paper_set_of(cases)
    return replace(cases, locations=known.locations) if known and cases.training_rows == len(cases) else cases


def experiments_on(
    cases: Cases, splitting: Splitting, learning: Learning, as_paper: bool = False
) -> list[Experiment]:
    """One for each classifier. The paper's sets have their own θ, and ``as_paper`` their k and jackknife."""
    known = paper_set_of(cases)
    folding = fold_cases(cases, splitting, learning.seed or 0, JACKKNIFE if as_paper else 10)
    return plan(
        cases, folding, learning, known.k if known and as_paper else None, known.theta if known else None
    )


@dataclass
class Reproduction(Conduct):
    """Sets each run beside the authors' result, which is fetched first so that it cannot fail last."""

    authors: dict[Experiment, Predictions | None] = field(default_factory=dict)

    def study(self, experiments: Sequence[Experiment]) -> Study:
        noted = []
        for each in experiments:
            jackknife, parameters = each.folding.settings["cv"] == JACKKNIFE, each.classifier.get_params()
            if not jackknife or parameters["base"] != "forest":
                notes = ["The published figures are the forest's, by the jackknife."]
                each = replace(each, folding=each.folding._replace(notes=notes))
            self.authors[each] = (
                benchmark(each.cases.name).authors_predictions(parameters["k"]) if jackknife else None
            )
            noted.append(each)
        return super().study(noted)

    def annotate(self, experiment: Experiment, run: Run) -> None:
        assert run.predictions is not None
        paper_set, rows = benchmark(run.dataset), tested_rows(experiment.folding.folds).tolist()
        published = paper_set.published()
        run.published_curve = {k: metrics.absolute_true or 0.0 for k, metrics in published.items()}
        if (authors := self.authors[experiment]) is not None:
            theirs = authors.select(rows)
            run.published = Metrics.of(theirs)
            run.identical_rows = int((theirs.predicted == run.predictions.predicted).all(axis=1).sum())
        elif len(rows) == paper_set.rows and run.k is not None:
            run.published = published.get(run.k)
