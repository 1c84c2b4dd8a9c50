"""``text``: the second paper's experiment, from abstracts to locations in three treatments."""

from typing import Annotated

import pmpsl_meka

from ..core import options as o
from .request import Request, command


@command
def text(
    proteins: Annotated[
        o.Source, o.Option("Proteins with locations and PubMed ids.", "PROTEINS", reads=True)
    ],
    *,
    abstracts: o.AbstractsFile = None,
    weighting: o.Weighting = None,
    min_abstracts: o.MinAbstracts = None,
    ontology: o.OntologyFile = None,
    location_map: o.LocationMap = None,
    cv: o.Cv = None,
    seed: o.Seed = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Study":
    """Run the second paper's experiment on abstracts.

    It cross-validates the three treatments, and compares them by paired t-tests.
    """
    request = Request(text, locals())
    from ..evaluation.experiment import Experiment
    from ..evaluation.text import TextConduct, treatments
    from ..models.abstracts import TextRule

    parts, folding = treatments(proteins, request.reading, cv)
    experiments = [
        Experiment(name, cases, folding, TextRule(cases.settings["weighting"]))
        for name, cases in parts.items()
    ]
    return request.conduct(TextConduct).study(experiments)
