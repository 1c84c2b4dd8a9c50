"""What Meka's command line prints and writes, made by Meka's own classes from our scores."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.datasets import Bools, Dataset, Floats
from ...formats.files import PathArg, writing
from ...java.instances import to_instances
from ...java.jvm import calls_java, java_class
from ..folds import tested_rows
from ..thresholds import calibrate
from .experiment import MekaExperiment
from .flags import Flags

_SAVERS = {".csv": "CSVSaver", ".json": "JSONSaver", ".xrff": "XRFFSaver"}


@calls_java
def printed(experiment: MekaExperiment, flags: Flags, scores: Floats) -> str:
    """Meka's report, without the fitted classifier's description of itself."""
    from jpype import JDouble, JInt

    tested = experiment.data[tested_rows(experiment.folding.folds)]
    true = tested.labels.astype(np.int32)
    if tested.unknown is not None:
        true[tested.unknown] = -1
    kind = java_class("meka.core.Result")
    result = kind(len(tested.locations))
    for said, truth in zip(np.ascontiguousarray(scores), true, strict=True):
        result.predictions.add(JDouble[:](said))
        result.actuals.add(JInt[:](truth))
    for name, text in _info(experiment, flags, scores).items():
        result.setInfo(name, text)
    if (true >= 0).any():
        result.output = kind.getStats(result, str(flags.verbosity))
    times = zip(("Build Time", "Test Time", "Total Time"), experiment.seconds(), strict=True)
    for name, value in (*_sizes(experiment).items(), *times):
        result.setValue(name, float(value))
    return str(result.toString()).rstrip()


def _info(experiment: MekaExperiment, flags: Flags, scores: Floats) -> dict[str, str]:
    data, classifier = experiment.data, experiment.java_classifier()
    info = {
        "Classifier": classifier.getClass().getName(),
        "Options": f"[{', '.join(map(str, classifier.getOptions()))}]",
        "Dataset": data.name,
        "Number of labels (L)": str(len(data.locations)),
        "Type": ("MT" if experiment.multi_target else "ML") + ("-CV" if flags.cross_validates else ""),
    }
    if not experiment.multi_target:
        asked = flags.threshold
        found = calibrate(asked, scores, data.labels[experiment.folding.folds[0].train]).tolist()
        texts = [str(java_class("java.lang.Double").toString(value)) for value in found]
        info["Threshold"] = (
            texts[0] if asked == "PCut1" or isinstance(asked, float) else f"[{', '.join(texts)}]"
        )
    return info | {"Verbosity": str(flags.verbosity)}


def _sizes(experiment: MekaExperiment) -> dict[str, float]:
    """Under -x, Meka gives the whole file's size, and the mean of the folds' labels per row."""
    folds, counts = experiment.folding.folds, experiment.data.labels.sum(axis=1)
    rows, total = len(counts), counts.sum()
    tested = [(len(fold.held), counts[fold.test].sum()) for fold in folds]
    trained = [(total - own) / (rows - size) if size < rows else np.nan for size, own in tested]
    return {
        "Number of training instances": rows if len(folds) > 1 else rows - tested[0][0],
        "Number of test instances": sum(size for size, _ in tested),
        "Label cardinality (train set)": sum(trained) / len(folds),
        "Label cardinality (test set)": sum(own / size for size, own in tested) / len(folds),
    }


@calls_java
def write_predicted(path: PathArg, rows: Dataset, predicted: Bools) -> None:
    """The rows with ``predicted`` for their labels. As in Meka, the name's ending decides the format."""
    instances = to_instances(replace(rows, labels=predicted, unknown=None))
    if rows.ids is not None:
        _add_ids(instances, rows.ids)
    ending = Path(str(path).lower().removesuffix(".gz")).suffix
    saver = java_class(f"weka.core.converters.{_SAVERS.get(ending, 'ArffSaver')}")()
    buffer = java_class("java.io.ByteArrayOutputStream")()
    saver.setInstances(instances)
    saver.setDestination(buffer)
    saver.writeBatch()
    with writing(path) as stream:
        stream.write(memoryview(buffer.toByteArray()).tobytes())


def _add_ids(instances: Any, ids: tuple[str, ...]) -> None:
    name, at = "id", instances.numAttributes()
    while instances.attribute(name) is not None:
        name += "_"
    instances.insertAttributeAt(java_class("weka.core.Attribute")(name, True), at)
    instances.attribute(at).addStringValue("")  # a sparse row would omit the first string
    for row, text in zip(instances, ids, strict=True):
        row.setValue(at, text)
