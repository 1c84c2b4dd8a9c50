"""Building a Java classifier on the cores that the caller has. Callers are marked ``calls_java``."""

import math
from typing import Any

from ..core.errors import InputError
from ..core.memory import without_collection
from ..core.parallel import cores, parallel_map
from .jvm import java_class
from .words import layers


# JPype answers each of Java's collections with a full one of Python's, which takes long among many proteins.
@without_collection()
def train(classifier: Any, instances: Any) -> None:
    _refuse_endless(classifier, instances.classIndex())
    if cores() > 1 and classifier.getClass().getName() == "meka.classifiers.multilabel.RAkEL":
        _train_rakel(classifier, instances)
    else:
        classifier.buildClassifier(instances)


def _refuse_endless(classifier: Any, labels: int) -> None:
    """Mulan's RAkEL draws until it has enough different subsets, even if there are not that many."""
    for layer in layers(classifier):
        if layer.getClass().getSimpleName() == "MULAN":
            method = str(layer.getMethod())
            count, size = {"RAkEL1": (10, labels // 2), "RAkEL2": (2 * labels, 3)}.get(method, (0, 0))
            if math.comb(labels, size) < count:
                raise InputError(
                    f"MULAN -S {method} would never end: {labels} labels have no {count} subsets of {size}"
                )


def _train_rakel(rakel: Any, instances: Any) -> None:
    """The steps of ``RAkEL.buildClassifier``, with its independent members built side by side.

    The forest's ``-num-slots`` would do for forests alone, and its threads keep Python alive after Ctrl-C.
    """
    from jpype import JInt

    rakel.testCapabilities(instances)
    tools, table = java_class("meka.core.SuperLabelUtils"), java_class("weka.core.Instances")
    random, count = java_class("java.util.Random")(rakel.getSeed()), rakel.getM()
    subsets = [tools.get_k_subset(instances.classIndex(), rakel.getK(), random) for _ in range(count)]
    members = java_class("weka.classifiers.AbstractClassifier").makeCopies(rakel.getClassifier(), count)

    # JPype would find the class of such an array by its name, in the wrong loader if others started Java.
    headers = java_class("java.lang.reflect.Array").newInstance(table.class_, count)

    def train_member(at: int) -> None:
        part = tools.makePartitionDataset(instances, subsets[at], rakel.getP(), rakel.getN())
        members[at].buildClassifier(part)
        headers[at] = table(part, 0)

    parallel_map(train_member, range(count))
    fitted = {"kMap": JInt[:, :](subsets), "m_Classifiers": members, "m_InstancesTemplates": headers}
    for name, value in fitted.items():
        field = java_class("meka.classifiers.multilabel.RAkELd").class_.getDeclaredField(name)
        field.setAccessible(True)
        field.set(rakel, value)
