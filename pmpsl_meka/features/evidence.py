"""What every kind of evidence does, so that no command needs to know which kind it holds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

from sklearn.base import TransformerMixin

from ..core.datasets import Bools, Features, Floats, Rows
from ..core.estimator import Classifier, Estimator
from ..core.listener import Listener
from ..core.ontology import Ontology
from ..core.state import State

#: For each row, and each label index that was called, what speaks most for it, in words for a reader.
Reasons = list[dict[int, list[str]]]


@dataclass(frozen=True)
class Context:
    """What a command was given beside the proteins. ``ontology`` is None for the shipped one."""

    ontology: Ontology | None = None
    listener: Listener = field(default_factory=Listener)


class Remark(NamedTuple):
    """The ``evidence`` that a row was judged by and its ``case``, or the ``excuse`` for having none."""

    evidence: str = ""
    case: str = ""
    excuse: str = ""


class Evidence(TransformerMixin, Estimator, ABC, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns what is known of a protein into one number for each location.

    It learns from labels, so fitting it on proteins that are later tested leaks their locations. For the same
    reason ``fit_transform(X, Y)`` is not ``fit(X, Y).transform(X)``: it encodes each training protein without
    its own label, so that training features look like those of a new protein.

    ``X`` is a list of proteins, or what :meth:`prepare` made of one. No row's result depends on other rows.
    """

    #: The fields of :class:`Protein` that it reads. A query needs one of them.
    reads: ClassVar[tuple[str, ...]] = ()
    #: False if features are the same whatever it was fitted on, so that folds can share them.
    learns: ClassVar[bool] = True

    @abstractmethod
    def prepare(self, X: object, context: Context | None = None) -> Rows:
        """The work that needs no labels and no fit, done once for all folds. Its result passes unchanged."""

    @abstractmethod
    def fit_transform(self, X: object, y: object) -> Floats | Features:
        """Fit on 0/1 labels of the shape (proteins, locations), and give the training proteins' features."""

    def fit(self, X: object, y: object) -> Self:
        self.fit_transform(X, y)
        return self

    @abstractmethod
    def transform(self, X: object) -> Floats | Features:
        """The features that go to the classifier."""

    def probabilities(self, X: object) -> Floats | None:
        """Each location's calibrated chance, from evidence that estimates it."""
        return None

    def certainty(self, X: object, called: Bools) -> Floats | None:
        """For each row, the calibrated chance that exactly the ``called`` locations are right."""
        return None

    def supported(self, X: object) -> Bools | None:
        """Where :meth:`explain` has a reason, of the shape (rows, locations). Only those are called."""
        return None

    @abstractmethod
    def explain(self, X: object, called: Bools) -> Reasons: ...

    @abstractmethod
    def remarks(self, X: object) -> list[Remark]: ...

    def rule(self) -> Classifier | None:
        """A classifier of its own, if its features are not meant for Meka."""
        return None

    def views(self, rows: Rows) -> Mapping[str, Rows]:
        """The same prepared rows as poorer queries would be, by caption. ``evaluate`` scores each too."""
        return {}

    @abstractmethod
    def to_state(self) -> State:
        """All that was learned, as arrays of numbers and values that JSON can hold."""

    @abstractmethod
    def restore(self, state: State, labels: int) -> Self:
        """Take on the fit that :meth:`to_state` described, checking every part of it."""
