"""Mulan's XML list of the attributes that are labels."""

from xml.parsers import expat

from ..core import limits
from ..core.errors import InputError
from .files import PathArg, open_bytes

_MAX_BYTES = 10 * 2**20


def read_label_names(path: PathArg) -> list[str]:
    """The labels' names, at any depth of their hierarchy."""
    names: list[str] = []
    parser = expat.ParserCreate(namespace_separator=" ")

    def fault(cause: str) -> InputError:
        return InputError.at(path, parser.CurrentLineNumber, cause)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(" ")[2] != "label":
            return
        if "name" not in attributes:
            raise fault("a label has no name")
        if len(names) == limits.MAX_LABELS:
            raise fault(f"there are more labels than the limit of {limits.MAX_LABELS:,}")
        names.append(attributes["name"])

    def refuse_entity(*_: object) -> None:
        raise fault("a list of labels may declare no entities")

    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    with open_bytes(path) as stream:
        content = stream.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise InputError.at(path, None, f"over the limit of {_MAX_BYTES // 2**20} MB for a list of labels")
    try:
        parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        raise fault(f"is not Mulan's XML list of labels: {str(error).partition(': line')[0]}") from None
    if not names:
        raise InputError.at(path, None, 'names no labels: Mulan lists each as <label name="..."/>')
    return names
