"""``train``: a model from proteins, from abstracts or from an ARFF file."""

from typing import Annotated

import pmpsl_meka

from ..core import options as o
from .request import Request, command


@command
def train(
    data: o.Data,
    *,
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
    abstracts: o.AbstractsFile = None,
    treatment: o.Treatment = None,
    weighting: o.Weighting = None,
    min_abstracts: o.MinAbstracts = None,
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
    meka_model: Annotated[
        o.File | None, o.Option("Also write Meka's own model file, for its GUI.", "FILE")
    ] = None,
    out: Annotated[o.File | None, o.Option("The model file to write.", "MODEL")] = None,
    jobs: o.Jobs = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Training":
    """Train a model on all of the data, and write it to --out."""
    request = Request(train, locals())
    from ..evaluation.outputs import protect
    from ..evaluation.training import train_on
    from ..paper.reproduction import any_cases

    protect([(out, "a model"), (meka_model, "a model")], [data, labels, *request.reading.inputs().values()])
    cases = any_cases(data, request.reading, tested=False)
    training = train_on(cases, request.group(o.Learning), meka_model, request.listener)
    if out is not None:
        training.model.save(out)
    return training
