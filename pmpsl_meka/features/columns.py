"""Evidence that is numbers already: the columns of an ARFF file or a data frame."""

from dataclasses import dataclass
from typing import Self, cast

from ..core.datasets import Bools, Column, Features
from ..core.errors import InputError
from ..core.state import State, mapping, strings
from .evidence import Context, Evidence, Reasons, Remark


@dataclass(eq=False, repr=False)
class Columns(Evidence):
    """Hands features on as they are, provided that they have the columns of the training table."""

    learns = False

    def prepare(self, X: object, context: Context | None = None) -> Features:
        return Features.of(getattr(X, "features", X))

    def fit_transform(self, X: object, y: object) -> Features:
        features = self.prepare(X)
        self.columns_ = features.columns
        return features

    def transform(self, X: object) -> Features:
        features = self.prepare(X)
        if features.columns != self.columns_:
            raise InputError("its header differs from that of the model's training file")
        return features

    def explain(self, X: object, called: Bools) -> Reasons:
        return [{}] * len(called)

    def remarks(self, X: object) -> list[Remark]:
        return [Remark()] * len(self.prepare(X))

    def to_state(self) -> State:
        return {
            "names": [column.name for column in self.columns_],
            "categories": {name: list(kinds) for name, kinds in self.columns_ if kinds is not None},
        }

    def restore(self, state: State, labels: int) -> Self:
        nominal = mapping(state, "categories")
        self.columns_ = tuple(
            Column(name, strings(nominal[name], "categories") if name in nominal else None)
            for name in strings(state.get("names"), "names")
        )
        return self


class AsGiven(Columns):
    """Hands prepared rows of any kind to a classifier that takes them itself."""

    def fit_transform(self, X: object, y: object) -> Features:
        return self.transform(X)

    def transform(self, X: object) -> Features:
        return cast(Features, X)
