"""Java's serialization, the form of Meka's own model files. Callers are marked ``calls_java``."""

from collections.abc import Sequence
from typing import Any

from .jvm import java_class

#: The most that one Java array holds.
MAX_BYTES = 2**31 - 9
_MAX_DEPTH = 20_000
# These would open other files, or unpack further objects out of the filter's sight.
_REFUSED = """
    weka.classifiers.misc.** weka.classifiers.scripting.** weka.classifiers.evaluation.output.**
    weka.classifiers.functions.supportVector.PrecomputedKernelMatrixKernel weka.classifiers.pmml.**
    weka.core.SerializedObject weka.core.Debug* weka.core.converters.** weka.core.scripting.**
    weka.core.xml.** weka.core.pmml.** weka.core.packageManagement.** weka.core.stopwords.WordsFromFile
    weka.core.stopwords.RegExpFromFile weka.filters.supervised.attribute.AddClassification
    weka.filters.unsupervised.attribute.AddCluster
    weka.filters.unsupervised.attribute.FixedDictionaryStringToWordVector
"""
_ALLOWED = """
    meka.classifiers.** meka.core.** meka.filters.** mulan.classifier.** mulan.data.**
    mulan.transformations.**
    weka.attributeSelection.** weka.classifiers.** weka.clusterers.** weka.core.** weka.estimators.**
    weka.filters.** Jama.* no.uib.cipr.matrix.** gnu.trove.** org.kramerlab.**
    java.lang.Boolean java.lang.Byte java.lang.Character java.lang.Double java.lang.Enum java.lang.Float
    java.lang.Integer java.lang.Long java.lang.Number java.lang.Object java.lang.Short java.lang.String
    java.lang.StringBuffer java.io.File java.util.ArrayList java.util.Arrays$ArrayList java.util.BitSet
    java.util.HashMap java.util.HashSet java.util.Hashtable java.util.LinkedHashMap java.util.LinkedHashSet
    java.util.LinkedList java.util.Map$Entry java.util.Random java.util.Stack java.util.TreeMap
    java.util.TreeSet java.util.Vector java.util.concurrent.atomic.*
"""


def to_bytes(objects: Sequence[Any]) -> bytes:
    buffer = java_class("java.io.ByteArrayOutputStream")()
    java_class("weka.core.SerializationHelper").writeAll(buffer, objects)
    return memoryview(buffer.toByteArray()).tobytes()


def from_bytes(content: bytes, count: int, trusted: bool = False) -> list[Any]:
    """The first ``count`` objects. Unless ``trusted``, Java throws at any class that models do not need."""
    stream = java_class("weka.core.SerializationHelper").getObjectInputStream(
        java_class("java.io.ByteArrayInputStream")(content)
    )
    if not trusted:
        # An array's items are in the file, but a hash table may ask for some more room than it fills.
        limits = [f"maxdepth={_MAX_DEPTH}", f"maxarray={len(content) + 2**16}"]
        pattern = [*limits, *(f"!{name}" for name in _REFUSED.split()), *_ALLOWED.split(), "!*"]
        stream.setObjectInputFilter(
            java_class("java.io.ObjectInputFilter$Config").createFilter(";".join(pattern))
        )
    return [stream.readObject() for _ in range(count)]
