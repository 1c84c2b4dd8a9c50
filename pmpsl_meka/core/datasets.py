"""Feature tables, with and without labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from . import limits
from .errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Indices = NDArray[np.intp]


class Rows(Protocol):
    """A table of any kind, from which an array of positions or a slice selects rows."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Indices | slice, /) -> Self: ...


class Column(NamedTuple):
    """A feature. A nominal one lists its ``categories``, and its cells hold their positions."""

    name: str
    categories: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of features with all that ARFF can say of them. Indexing selects rows.

    ``values`` is a float array or a SciPy CSR array, with NaN for a missing value. Meka grows other trees
    from sparse rows than from their dense twins, so the form is kept. ``weights`` is None if all are 1.
    """

    values: Any
    columns: tuple[Column, ...]
    weights: Floats | None = None

    @classmethod
    def of(cls, X: Any) -> "Features":
        """``X`` itself, or the features in an array, a data frame, a sparse matrix, a :class:`Dataset`,
        or Weka's ``Instances``, less the labels that their relation name declares."""
        from .weka_table import features_of, java_instances

        if isinstance(X, Features | Dataset):
            return X if isinstance(X, Features) else X.features
        if (instances := java_instances(X)) is not None:
            return features_of(instances)
        try:
            values = X.tocsr().astype(float) if hasattr(X, "tocsr") else np.asarray(X, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"features must be numbers: {error}") from error
        if values.ndim != 2:
            raise InputError(f"features must have the shape (rows, features), not {values.shape}")
        return cls(values, tuple(Column(f"feature{i + 1}") for i in range(values.shape[1])))

    @property
    def sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any) -> "Features":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, values=self.values[rows], weights=weights)

    def row_weights(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def dense(self) -> Floats:
        return self.values.toarray() if self.sparse else self.values

    def followed_by(self, other: "Features") -> "Features":
        """These rows, then those of ``other``, in this table's form."""
        if self.sparse:
            from scipy import sparse

            values = sparse.vstack([self.values, sparse.csr_array(other.values)], format="csr")
        else:
            values = np.vstack([self.values, other.dense()])
        weights = np.concatenate([self.row_weights(), other.row_weights()])
        return replace(self, values=values, weights=None if (weights == 1).all() else weights)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled feature table: what one ARFF file holds. ``labels`` has the shape (rows, locations).

    :ivar ids: the rows' names, if a string attribute gave them
    :ivar unknown: for each cell of ``labels``, whether it was ``?``; None if none was
    """

    name: str
    features: Features
    labels: Bools
    locations: tuple[str, ...]
    ids: tuple[str, ...] | None = None
    unknown: Bools | None = None

    @classmethod
    def of(cls, data: Any, labels: int | Sequence[str] | None = None, *, labelled: bool = True) -> "Dataset":
        """``data`` itself, or a copy of Weka's or python-weka-wrapper3's ``Instances``.

        :param labels: their names, or their number if they come last; by default the relation name's ``-C``
        """
        from .weka_table import WekaTable, java_instances

        if isinstance(data, Dataset):
            return data
        if (instances := java_instances(data)) is None:
            raise InputError(f"{type(data).__name__} holds no labels: give them as y")
        table = WekaTable.of(instances)
        return table.dataset(table.label_columns(labels), labelled)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Any) -> "Dataset":
        ids = self.ids and tuple(np.array(self.ids, dtype=object)[rows])
        unknown = self.unknown[rows] if self.unknown is not None and self.unknown[rows].any() else None
        return replace(self, features=self.features[rows], labels=self.labels[rows], ids=ids, unknown=unknown)

    @property
    def relation(self) -> str:
        """The relation name, from which Meka reads the number of labels after the first colon."""
        return f"{self.name.replace(':', ' ').strip() or 'data'}: -C {len(self.locations)}"

    @property
    def columns(self) -> list[Column]:
        """The labels, then the features, renamed where they bear a label's name."""
        columns = [Column(name, ("0", "1")) for name in self.locations]
        taken = set(self.locations)
        for name, categories in self.features.columns:
            while name in taken:
                name += "_"
            taken.add(name)
            columns.append(Column(name, categories))
        return columns

    def cells(self) -> Any:
        """The values of :attr:`columns`, dense or sparse as the features are."""
        labels = self.labels if self.unknown is None else np.where(self.unknown, np.nan, self.labels)
        if not self.features.sparse:
            return np.hstack([labels, self.features.values], dtype=float)
        from scipy import sparse

        cells = sparse.hstack([sparse.csr_array(labels), self.features.values], format="csr", dtype=float)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        return cells


def as_labels(Y: Any, rows: int) -> Bools:
    """Check that ``Y`` holds a 0 or 1 for each of ``rows`` rows and each label, and return it as booleans."""
    from .weka_table import java_instances

    if isinstance(Y, Dataset) or java_instances(Y) is not None:
        Y = Dataset.of(Y).labels
    labels = np.asarray(Y.toarray() if hasattr(Y, "toarray") else Y)
    if labels.ndim != 2 or len(labels) != rows or not labels.size:
        raise InputError(f"labels must have the shape ({rows} rows, at least one label), not {labels.shape}")
    if labels.shape[1] > limits.MAX_LABELS:
        raise InputError(f"{labels.shape[1]:,} labels are more than the limit of {limits.MAX_LABELS:,}")
    if labels.dtype != bool and (odd := np.argwhere((labels != 0) & (labels != 1))).size:
        row, column = odd[0]
        raise InputError(f"label {column + 1} of row {row + 1} is {labels[row, column]}, not 0 or 1")
    return labels.astype(bool, copy=False)
