"""What ``train`` learns and ``predict`` uses, to and from the plain data of a model file."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..core.datasets import Floats
from ..core.errors import InputError
from ..core.state import State, nest, numbers, part_of, require, strings
from ..formats.files import PathArg
from ..formats.model_file import read_model, write_model

if TYPE_CHECKING:
    from ..features.encoder import GOEncoder
    from .fast import Forests
    from .text import TextClassifier


@dataclass(frozen=True, eq=False)
class Voter:
    """RAkEL's forests, with each location's threshold and its number of ``possible`` votes."""

    forests: "Forests"
    thresholds: Floats
    possible: Floats

    def to_state(self) -> dict[str, Any]:
        return {"thresholds": self.thresholds, "possible": self.possible, **self.forests.to_arrays()}

    @classmethod
    def from_state(cls, state: State, labels: int) -> "Voter":
        from .fast import Forests

        forests = Forests.from_arrays(state)
        require(forests.class_labels.shape[2] == labels, "class_labels")
        return cls(forests, numbers(state, "thresholds", labels), numbers(state, "possible", labels))


@dataclass(eq=False)
class TrainedModel:
    """A model of abstracts has ``text``; others have ``voter``, with ``encoder`` or an ARFF's ``columns``.

    :ivar trained_on: the accessions of the training proteins
    :ivar settings: the options that it was trained with, and ``inputs`` the checksums of its files
    :ivar term_names: the names of the encoder's terms, if it was trained with an ontology
    :ivar successors: old GO ids, and those of the encoder's terms that they stand for
    """

    locations: tuple[str, ...]
    trained_on: tuple[str, ...]
    settings: dict[str, Any]
    inputs: dict[str, str]
    voter: Voter | None = None
    encoder: "GOEncoder | None" = None
    columns: tuple[str, ...] = ()
    text: "TextClassifier | None" = None
    term_names: dict[str, str] = field(default_factory=dict)
    successors: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def save(self, path: PathArg) -> None:
        state = {"package_version": __version__} | {
            name: getattr(self, name)
            for name in (
                "locations",
                "trained_on",
                "settings",
                "inputs",
                "columns",
                "term_names",
                "successors",
            )
        }
        for name, part in (("voter", self.voter), ("encoder", self.encoder), ("text", self.text)):
            state |= nest(name, part.to_state() if part else {})
        write_model(path, state)

    @classmethod
    def load(cls, path: PathArg) -> "TrainedModel":
        state = read_model(path)
        try:
            return cls._from_state(state)
        except ValueError as error:
            raise InputError.at(path, None, str(error)) from error

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> "TrainedModel":
        for name in ("settings", "inputs", "term_names", "successors"):
            require(isinstance(state.get(name), dict), name)
        model = cls(
            strings(state.get("locations"), "locations"),
            strings(state.get("trained_on"), "trained_on"),
            state["settings"],
            state["inputs"],
            columns=strings(state.get("columns"), "columns"),
            term_names={term: str(name) for term, name in state["term_names"].items()},
            successors={old: strings(new, "successors") for old, new in state["successors"].items()},
        )
        labels = len(model.locations)
        if text := part_of("text", state):
            from .text import TextClassifier

            model.text = TextClassifier.from_state(text)
            require(len(model.text.classes_) == labels, "locations")
            return model
        model.voter = Voter.from_state(part_of("voter", state), labels)
        if not model.columns:
            from ..features.encodings import make_encoder

            model.encoder = make_encoder(str(model.settings.get("features"))).restore(
                part_of("encoder", state), labels
            )
        require(model.voter.forests.feature_count == (len(model.columns) or labels), "feature_count")
        return model
