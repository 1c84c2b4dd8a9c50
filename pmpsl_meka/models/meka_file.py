"""Meka's own model files. They are Java serialization, so one is opened only when the user asks for that."""

from dataclasses import replace

import numpy as np

from ..core.errors import InputError
from ..core.weka_table import WekaTable
from ..formats.files import PathArg, open_bytes
from ..java import serial
from ..java.jvm import calls_java, explain, java_class
from ..java.words import as_text, refuse_file_options, split_words
from .meka import MekaClassifier


@calls_java
def load_meka_model(path: PathArg) -> MekaClassifier:
    """The fitted classifier in a file of Meka's ``-d`` or of ``save_meka_model``, with a threshold of 0.5.

    Its ``header_`` has the labels and features. Only the classes that models are made of are unpacked.
    """
    content = _read(path)
    try:
        classifier, header = serial.from_bytes(content, 2)
    except (java_class("java.lang.Exception"), java_class("java.lang.LinkageError")) as error:
        if "filter status: REJECTED" in explain(error):
            raise InputError.at(
                path, None, "was not loaded: it holds Java classes or sizes that a Meka model does not need"
            ) from None
        raise InputError.at(
            path, None, f"is not a model of Meka 1.9.7, or is cut off or damaged ({explain(error)[:200]})"
        ) from None
    multi_label = isinstance(classifier, java_class("meka.classifiers.multilabel.MultiLabelClassifier"))
    if not (
        multi_label and isinstance(header, java_class("weka.core.Instances")) and header.classIndex() > 0
    ):
        raise InputError.at(path, None, "holds no multi-label classifier of Meka's with its header")
    try:
        model = MekaClassifier(as_text(classifier))
        refuse_file_options(split_words(model.words))
        table = WekaTable.of(header)
        data = table.dataset(np.arange(header.classIndex()))
    except InputError as error:
        raise InputError.at(path, None, str(error)) from None
    if table.stated < 0:  # Meka has moved the labels to the front, and marked their names
        data = replace(data, locations=tuple(name.removesuffix("-") for name in data.locations))
    return model.take(classifier, data)


def _read(path: PathArg) -> bytes:
    content = bytearray()
    with open_bytes(path) as stream:
        while block := stream.read(2**24):
            content += block
            if not content.startswith(b"\xac\xed"):
                break
            if len(content) > serial.MAX_BYTES:
                raise InputError.at(path, None, "over the limit of 2 GB for Meka's model files, decompressed")
    if not content.startswith(b"\xac\xed"):
        raise InputError.at(path, None, "is not a model file of Meka's, as its -d option writes")
    return bytes(content)
