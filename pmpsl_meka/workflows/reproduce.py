"""``reproduce``: the paper's experiments, beside what it published."""

from typing import Annotated

import pmpsl_meka

from ..core import options as o
from .request import Request, command


@command
def reproduce(
    *datasets: Annotated[str, o.Option("Any of gneg, human, animal and euk. Default: all.", "SET")],
    rows: o.Rows = None,
    cv: o.Cv = None,
    engine: o.Engine = None,
    verify: o.Verify = None,
    k: o.K = None,
    m: o.M = None,
    trees: o.Trees = None,
    base: o.Base = None,
    vote: o.Vote = None,
    seed: o.Seed = None,
    baselines: o.Baselines = False,
    theta: o.Theta = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    listener: o.Hearer = None,
) -> "pmpsl_meka.Study":
    """Rerun the paper's experiments, beside its figures."""
    request = Request(reproduce, locals())
    from ..paper.benchmarks import BENCHMARKS, benchmark
    from ..paper.reproduction import Reproduction, any_cases, experiments_on

    splitting, learning = request.group(o.Splitting), request.group(o.Learning)
    names = dict.fromkeys(benchmark(name).name for name in datasets or BENCHMARKS)
    plans = [
        experiments_on(any_cases(name, o.Reading()), splitting, learning, as_paper=True) for name in names
    ]
    return request.conduct(Reproduction).study([each for plan in plans for each in plan])
