"""Classifiers in the words of Meka's command line: a class, then its options."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..core.errors import InputError
from .jvm import calls_java, explain, java_class

_PACKAGES = tuple(
    f"meka.classifiers.multilabel.{part}"
    for part in ("", "meta.", "incremental.", "incremental.meta.", "neurofuzzy.")
)
_ILLEGAL = "Illegal options:"
# Every class of Weka 3.9.7 and Meka 1.9.7 that a classifier's options can name and that opens a file of the
# user's choice, with the flags that make it do so. The searches can set any property of any class.
_FILE_FLAGS = {
    "weka.attributeSelection.ClassifierSubsetEval": "H",
    "weka.classifiers.bayes.BayesNet": "B",
    "weka.classifiers.bayes.net.BIFReader": "B",
    "weka.classifiers.bayes.net.BayesNetGenerator": "B F",
    "weka.classifiers.bayes.net.EditableBayesNet": "B",
    "weka.classifiers.bayes.net.search.fixed.FromFile": "B",
    "weka.classifiers.meta.CostSensitiveClassifier": "C N",
    "weka.classifiers.meta.Vote": "P",
    "weka.classifiers.misc.InputMappedClassifier": "L",
    "weka.filters.unsupervised.attribute.KernelFilter": "F",
    "meka.classifiers.multilabel.neurofuzzy.ARAMNetworkfast": "Rt",
    "meka.classifiers.multilabel.neurofuzzy.WvARAM": "NA Rt",
}
_ALWAYS_FILE_FLAGS = frozenset(
    [
        "model",
        "serialized",
        "stopwords",
        "dictionary",
        "log-file",
        "test-set",
        "initial-test-set",
        "subsequent-test-set",
        "search",
    ]
)
_FILE_CLASSES = (
    "weka.classifiers.misc.SerializedClassifier",
    "weka.classifiers.functions.supportVector.PrecomputedKernelMatrixKernel",
    "weka.filters.unsupervised.attribute.FixedDictionaryStringToWordVector",
)
_FOREIGN_CLASS = re.compile(
    r"(?!(weka|meka)\.)[a-z]\w*(\.\w+)*\.[A-Z][\w$]*|.*\.(scripting|gui|converters)\..*"
)


def as_text(classifier: Any) -> Any:
    """A classifier of python-weka-wrapper3 or of Java as its class and options; anything else as it is."""
    java = getattr(classifier, "jobject", classifier)
    if not hasattr(java, "buildClassifier"):
        return classifier
    return join_words([java.getClass().getName(), *getattr(java, "getOptions", tuple)()])


@calls_java
def split_words(text: str) -> list[str]:
    """Split as Weka does, which knows only double quotes."""
    try:
        return [str(word) for word in java_class("weka.core.Utils").splitOptions(str(text))]
    except java_class("java.lang.Exception") as error:
        raise InputError(f"{text}: {error.getMessage()}") from None


@calls_java
def join_words(words: Sequence[str]) -> str:
    from jpype import JString

    return str(java_class("weka.core.Utils").joinOptions(JString[:](words)))


def base_words(base: str) -> list[str]:
    """The options that give a classifier this base learner."""
    name, *options = split_words(base) or [""]
    return ["-W", name, *(["--", *options] if options else [])]


def _find(name: str) -> Any:
    try:
        return java_class(name)
    except TypeError, ValueError, java_class("java.lang.LinkageError"), java_class("java.lang.Exception"):
        return None


@calls_java
def full_name(name: str) -> str:
    """The class that ``name`` stands for: ``BR``, ``meta.BaggingML``, ``BaggingML`` or a whole name."""
    for prefix in (*_PACKAGES, "meka.classifiers.", ""):
        if (kind := _find(prefix + name)) is None:
            continue
        multi_label = issubclass(kind, java_class("meka.classifiers.multilabel.MultiLabelClassifier"))
        if not multi_label or ".multitarget." in prefix + name:
            raise InputError(f"{name} is not one of Meka's multi-label classifiers")
        return prefix + name
    raise InputError(f"Meka has no class {name}")


def build(words: Sequence[str]) -> Any:
    """An unfitted Java classifier. Some classes would pass over options that they do not know."""
    from jpype import JString

    name, *options = words
    unused = JString[:](options)
    try:
        classifier = java_class(name).class_.getConstructor().newInstance()
        classifier.setOptions(unused)
    except java_class("java.lang.Exception") as error:
        if not str(error.getMessage()).startswith(_ILLEGAL):
            raise InputError(f"{' '.join(words)}: {explain(error)}") from None
        unused = str(error.getMessage()).removeprefix(_ILLEGAL).split()
    if unknown := " ".join(str(word) for word in unused if str(word)):
        raise InputError(f"{name} or its base learner does not know the options: {unknown}")
    return classifier


def layers(classifier: Any) -> Iterator[Any]:
    """A Java classifier, its base learner, the base learner of that, and so on."""
    while classifier is not None:
        yield classifier
        enhancer = isinstance(classifier, java_class("weka.classifiers.SingleClassifierEnhancer"))
        classifier = classifier.getClassifier() if enhancer else None


@calls_java
def with_seed(words: Sequence[str], seed: int) -> list[str]:
    """These words with a seed for each layer that takes one: Weka's get one more, as their default is 1."""
    parts: list[list[str]] = [[]]
    for word in words:
        parts.append([]) if word == "--" else parts[-1].append(word)
    seeded = False
    for depth, layer in enumerate(layers(build(words))):
        if (flag := _seed_flag(layer)) is None:
            continue
        parts += [[] for _ in range(depth + 1 - len(parts))]
        name = layer.getClass().getName()
        if flag in parts[depth]:
            raise InputError(f"--seed would overrule the {flag} of {name}: give one or the other")
        parts[depth] += [flag, str(seed if _is_mekas(layer) else seed + 1)]
        seeded = True
        if not _is_mekas(layer):  # Weka's ensembles seed their members
            break
    if not seeded:
        raise InputError(f"--seed has no effect on {' '.join(words)}, which takes no seed")
    return [word for part in parts for word in ("--", *part)][1:]


def _is_mekas(layer: Any) -> bool:
    return str(layer.getClass().getName()).startswith("meka.")


def _seed_flag(layer: Any) -> str | None:
    if not (isinstance(layer, java_class("weka.core.Randomizable")) or _is_mekas(layer)):
        return None
    for option in layer.listOptions():
        if str(option.name()) == "":  # the base learner's options follow
            break
        if "seed" in str(option.description()).lower():
            return str(option.synopsis()).split()[0]
    return None


def refuse_file_options(words: Sequence[str]) -> None:
    """Refuse words that would have Meka open a file or run a script, before any class has seen them."""
    # A value may hold further options in quotes, and Weka takes the end of a class's name for the class.
    parts = {part for word in words for part in re.split(r"""[\s"']|\\[tnr]|\\""", word) if part}
    flags = set(_ALWAYS_FILE_FLAGS)
    names = [part for part in parts if len(part) > 1]
    for name, own in _FILE_FLAGS.items():
        flags.update(own.split() if name.endswith(tuple(names)) else ())
    for part in sorted(parts):
        opens = part in names and any(name.endswith(part) for name in _FILE_CLASSES)
        if opens or part.lstrip("-") in flags or _FOREIGN_CLASS.fullmatch(part):
            raise InputError(
                f"a model file cannot hold a classifier with {part[:80]}, which may open files or run code"
            )
