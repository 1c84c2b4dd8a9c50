"""``predict``: locations for new proteins, from a model."""

from typing import Annotated, Union

import pmpsl_meka

from ..core import options as o
from .request import Request, command

Model = Annotated[
    Union[o.File, "pmpsl_meka.TrainedModel"],
    o.Option(
        "A file from train, or animal, plant, fungus, gram-negative or gram-positive.", "MODEL", reads=True
    ),
]


@command
def predict(
    model: Model,
    query: Annotated[
        o.Source, o.Option("Any file that gives proteins' sequences or GO terms.", "QUERY", reads=True)
    ],
    *,
    go: o.Go = None,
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
    language_model: o.LanguageModel = None,
    abstracts: o.AbstractsFile = None,
    min_confidence: Annotated[
        float | None, o.Option("Withhold calls less likely than this to be right.", "X")
    ] = None,
    background: Annotated[
        o.Source | None,
        o.Option("Test the query's locations for enrichment against these proteins.", "FILE", reads=True),
    ] = None,
    meka_model: Annotated[
        o.File | None,
        o.Option("Vote with this file of Meka's, which is Java serialization.", "FILE", reads=True),
    ] = None,
    out: Annotated[
        o.File | None, o.Option("The table to write: .tsv, .csv, .xlsx, .gz, or - to print it.", "FILE")
    ] = None,
    report: Annotated[
        o.File | None, o.Option("Also write a page to send to a colleague.", "FILE.html")
    ] = None,
    jobs: o.Jobs = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Calls":
    """Predict locations, and write the table to --out."""
    reading = Request(predict, locals()).reading
    from ..evaluation.calling import call_queries, open_model, with_meka_model
    from ..evaluation.outputs import protect
    from ..formats.tsv import write_tsv

    inputs = {
        "model": model,
        "query": query,
        "background": background,
        "meka_model": meka_model,
        **reading.inputs(),
    }
    protect([(out, "data"), (report, "a page")], inputs.values())
    if meka_model is None:
        trained = open_model(model, language_model)
    else:
        trained = with_meka_model(model, meka_model, language_model)
    calls = call_queries(trained, query, background, reading, min_confidence)
    if out is not None:
        write_tsv(out, calls.header(), calls.each_row())
    if report is not None:
        from ..report.inputs import write_page

        write_page(report, calls, trained, inputs)
    return calls
