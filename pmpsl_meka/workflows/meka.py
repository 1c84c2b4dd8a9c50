"""``meka``: Meka's own command line, on our runner."""

from typing import Annotated

import pmpsl_meka

from ..core import options as o
from .request import Request, command

Class = Annotated[
    str,
    o.Option("A multi-label classifier, such as meka.classifiers.multilabel.BR or meta.BaggingML.", "CLASS"),
]
Arguments = Annotated[
    object,
    o.Option(
        "Its options, and Meka's -t -T -x -R -s -C -split-percentage -split-number -i -threshold -verbosity "
        "-predictions -d -l.",
        "ARGUMENTS",
        verbatim=True,
    ),
]


@command
def meka(
    classifier: Class,
    *arguments: Arguments,
    engine: o.Engine = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.MekaStudy":
    """Run a command line of Meka's unchanged, with Meka's defaults, on all cores.

    The options of pmpsl come before CLASS.
    """
    from ..evaluation.meka.command import MekaConduct
    from ..evaluation.meka.flags import command_words

    conduct = Request(meka, locals()).conduct(MekaConduct)
    return conduct.carry_out(command_words(classifier, arguments), fast=engine == "fast")
