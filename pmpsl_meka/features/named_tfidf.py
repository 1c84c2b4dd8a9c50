"""TF-IDF weights as a table with named columns, for ARFF."""

from dataclasses import dataclass, field
from typing import Any

from ..core.datasets import Column, Features
from .tfidf import TfIdf


@dataclass(eq=False)
class NamedTfIdf(TfIdf):
    """``names`` are those of the counts' columns; only the training rows' own reach the table."""

    names: tuple[str, ...] = field(default=(), repr=False)

    def transform(self, X: Any) -> Features:
        return Features(super().transform(X), tuple(Column(self.names[column]) for column in self.columns_))
