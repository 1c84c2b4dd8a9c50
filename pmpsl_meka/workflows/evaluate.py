"""``evaluate`` and ``demo``: how well a classifier does on a user's data."""

from collections.abc import Sequence
from pathlib import Path

import pmpsl_meka

from ..core import options as o
from .request import Request, command

EXAMPLE = Path(__file__).resolve().parents[1] / "example"


@command
def evaluate(
    data: o.Data,
    *more: o.Data,
    go: o.Go = None,
    labels: o.Labels = None,
    using: o.Using = None,
    features: o.Encoding = None,
    language_model: o.LanguageModel = None,
    location_map: o.LocationMap = None,
    ontology: o.OntologyFile = None,
    aspects: o.Aspects = None,
    evidence: o.Codes = None,
    min_score: o.MinScore = None,
    id_column: o.IdColumn = None,
    go_column: o.GoColumn = None,
    sequences: o.Sequences = None,
    reference: o.Reference = None,
    reference_go: o.ReferenceGo = None,
    min_identity: o.MinIdentity = None,
    min_coverage: o.MinCoverage = None,
    cv: o.Cv = None,
    test: o.Test = None,
    test_go: o.TestGo = None,
    split: o.Split = None,
    folds: o.Folds = None,
    shuffle: o.Shuffle = False,
    repeats: o.Repeats = None,
    engine: o.Engine = None,
    verify: o.Verify = None,
    k: o.K = None,
    m: o.M = None,
    trees: o.Trees = None,
    base: o.Base = None,
    vote: o.Vote = None,
    meka: o.Meka = None,
    balance: o.Balance = False,
    seed: o.Seed = None,
    threshold: o.Threshold = None,
    baselines: o.Baselines = False,
    theta: o.Theta = None,
    measure: o.Measure = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Study":
    """Cross-validate, or train and test, on your data.

    Several files, or several classifiers, are ranked in one table.
    """
    return _evaluate(Request(evaluate, locals()), [data, *more])


@command
def demo(
    *,
    cv: o.Cv = None,
    features: o.Encoding = None,
    engine: o.Engine = None,
    verify: o.Verify = None,
    k: o.K = None,
    m: o.M = None,
    trees: o.Trees = None,
    base: o.Base = None,
    vote: o.Vote = None,
    meka: o.Meka = None,
    balance: o.Balance = False,
    seed: o.Seed = None,
    baselines: o.Baselines = False,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Study":
    """Run the whole chain on the bundled example: 600 human proteins."""
    request = Request(demo, {**locals(), "go": EXAMPLE / "annotations.tsv"})
    return _evaluate(request, [EXAMPLE / "locations.tsv"], "example")


def _evaluate(request: Request, data: Sequence[o.Source], name: str | None = None) -> "pmpsl_meka.Study":
    from ..core.ranking import measure_name
    from ..evaluation.cases import named_apart
    from ..evaluation.study import Conduct
    from ..paper.reproduction import any_cases, experiments_on

    measure = measure_name(request.values.get("measure") or "absolute true")
    if len(data) > 1 and request.reading.test is not None:
        raise pmpsl_meka.InputError("--test goes with one DATA file")
    splitting, learning = request.group(o.Splitting), request.group(o.Learning)
    loaded = named_apart([any_cases(source, request.reading) for source in data], name)
    experiments = [each for cases in loaded for each in experiments_on(cases, splitting, learning)]
    return request.conduct(Conduct, measure).study(experiments)
