"""Made-up studies for the tests of the report."""

import numpy as np

from pmpsl_meka.core.metrics import Metrics
from pmpsl_meka.core.predictions import Predictions, numbered
from pmpsl_meka.core.results import Run, Study

PLACES = ("Nucleus", "Cytoplasm", "Golgi")
TRUE = [[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
SAID = [[1, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [1, 0, 1]]
HOSTILE = (
    "<script>document.title='ran'</script>",
    '"><img src=x onerror=alert(1)>',
    "=1+1",
    r"$\nosuch{x}$",
    "_hidden",
    "细胞核 & {{ 7 * 7 }}",
    "W" * 300,
)
CURVE = {2: 0.5, 3: 0.7, 4: 0.6}


def make_run(name="cells", true=TRUE, said=SAID, places=PLACES, retrieval=False, **fields):
    predictions = Predictions(numbered(len(true)), places, np.array(true, bool), np.array(said, bool))
    return Run(name, Metrics.of(predictions, retrieval), predictions, **{"dataset": "cells"} | fields)


def random_run(places, name="cells", **fields):
    true, flipped = np.random.default_rng(0).random((2, 200, len(places))) < 1 / (len(places) + 1)
    return make_run(name, true, true ^ flipped, places, **fields)


def hostile_study():
    name = HOSTILE[0]
    record = {"options": {name: name}, "inputs": {name: "0" * 64}, "command": name, "java_command": "j" * 400}
    baselines = {other: random_run(HOSTILE).metrics for other in HOSTILE[3:]}
    fields = {"k": 2, "base": HOSTILE[3], "published_curve": CURVE, "baselines": baselines, "record": record}
    return Study([random_run(HOSTILE, name, dataset=name, **fields)], notes=[HOSTILE[1]])
