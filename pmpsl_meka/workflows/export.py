"""``export``: ARFF files for Meka's command line and GUI."""

from pathlib import Path
from typing import Annotated

import pmpsl_meka

from ..core import options as o
from .request import Request, command


@command
def export(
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
    cv: o.Cv = None,
    test: o.Test = None,
    test_go: o.TestGo = None,
    split: o.Split = None,
    folds: o.Folds = None,
    shuffle: o.Shuffle = False,
    repeats: o.Repeats = None,
    abstracts: o.AbstractsFile = None,
    weighting: o.Weighting = None,
    min_abstracts: o.MinAbstracts = None,
    k: o.K = None,
    m: o.M = None,
    trees: o.Trees = None,
    base: o.Base = None,
    vote: o.Vote = None,
    meka: o.Meka = None,
    balance: o.Balance = False,
    seed: o.Seed = None,
    threshold: o.Threshold = None,
    out: Annotated[o.File, o.Option("The folder to write.", "DIR")],
    jobs: o.Jobs = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Export":
    """Write ARFF files and java commands for Meka itself.

    They are the files that ``evaluate`` would give Meka, or with ``abstracts`` those of the text treatments.
    """
    request = Request(export, locals())
    from ..evaluation.folds import fold_cases
    from ..evaluation.handover import export_files
    from ..evaluation.planning import plan
    from ..evaluation.text import treatments
    from ..models.abstracts import WordColumns
    from ..paper.reproduction import any_cases, with_real_names

    splitting = request.group(o.Splitting)
    if abstracts is None:
        parts = {"": with_real_names(any_cases(data, request.reading))}
        folding = fold_cases(parts[""], splitting, seed or 0)
    else:
        splitting.refuse("to text", "split", "shuffle", "repeats")
        parts, folding = treatments(data, request.reading, cv, WordColumns)
    plans = {
        name: plan(cases, folding, request.group(o.Learning), several=False)[0]
        for name, cases in parts.items()
    }
    return export_files(plans, Path(out), request.line(), request.listener)
