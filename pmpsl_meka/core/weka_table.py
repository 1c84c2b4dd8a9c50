"""The contents of Weka's ``Instances``, and which of their columns are labels.

The Java object is only asked for values, so nothing here starts Java, and it may come from any JVM class
loader: ours or python-weka-wrapper3's.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from . import limits
from .datasets import Bools, Column, Dataset, Features, Floats, Indices
from .errors import InputError

# Weka's filters add their names to the relation name, with no space before them.
_STATED = re.compile(r":(?:.*? )??-[Cc] +(-?\d{1,9})(?: |$|-weka\.|-meka\.)")


class Origin:
    """Where a table came from, for error messages. This one is for ``Instances`` in memory."""

    def header_fault(self, cause: str) -> InputError:
        return InputError(cause)

    def row_fault(self, row: int, cause: str) -> InputError:
        return InputError(f"row {row + 1}: {cause}")

    def column_fault(self, name: str, cause: str) -> InputError:
        return InputError(cause)


def java_instances(X: Any) -> Any:
    """The Java object, if ``X`` is Weka's ``Instances`` or python-weka-wrapper3's, else None."""
    java = getattr(X, "jobject", X)
    return java if hasattr(type(java), "attributeToDoubleArray") else None


@dataclass(frozen=True, eq=False)
class WekaTable:
    """Numeric and nominal ``columns``, labels among them. A string attribute has become the ``ids``."""

    relation: str
    columns: tuple[Column, ...]
    cells: Any
    weights: Floats | None
    ids: tuple[str, ...] | None
    origin: Origin

    @classmethod
    def of(cls, instances: Any, origin: Origin | None = None, weighted: bool = True) -> "WekaTable":
        """:param weighted: False if no row has a weight; asking for each takes longer than parsing a file"""
        origin = origin or Origin()
        attributes = [instances.attribute(at) for at in range(instances.numAttributes())]
        naming = next((at for at, attribute in enumerate(attributes) if attribute.isString()), None)
        kept = [at for at in range(len(attributes)) if at != naming]
        columns = tuple(_column(attributes[at], origin) for at in kept)
        sparse = not instances.isEmpty() and "Sparse" in type(instances.get(0)).__name__
        cells = sparse_cells(instances) if sparse else dense_cells(instances)
        ids = None
        if naming is not None:
            ids = _ids(attributes[naming], np.asarray(instances.attributeToDoubleArray(naming)), origin)
            cells = cells[:, kept]
        weights = np.array([row.weight() for row in instances]) if weighted else np.ones(1)
        relation = str(instances.relationName())
        return cls(relation, columns, cells, None if (weights == 1).all() else weights, ids, origin)

    @property
    def stated(self) -> int:
        """The ``-C`` of the relation name: n for the first n columns, -n for the last n, 0 for none."""
        return int(found[1]) if (found := _STATED.search(self.relation)) else 0

    def label_columns(self, labels: int | Sequence[str] | None = None) -> Indices:
        """The positions of the labels, given their names, their number at the end, or nothing."""
        if labels is not None and not isinstance(labels, Integral):
            return self._named(labels)  # type: ignore[arg-type]
        count, stated = int(labels or 0), self.stated
        if count < 0 or (count and not stated):
            return self.ends(-abs(count))
        if not stated:
            raise self.origin.header_fault(
                "no labels are declared. Put their number in the relation name, as in 'name: -C 14', or give "
                "--labels 14 if they are the last 14 attributes, or --labels FILE.xml with Mulan's list"
            )
        if count not in (0, abs(stated)):
            raise self.origin.header_fault(
                f"the relation name says -C {stated}, but {count} labels were asked for. "
                f"If the relation name is out of date, give --labels=-{count} for the last {count} attributes"
            )
        if count != stated or not self._could_be_labels(self.ends(-count)):
            return self.ends(stated)
        if self._could_be_labels(self.ends(count)):
            raise self.origin.header_fault(
                f"the relation name says -C {count}, the first {count} attributes, but --labels {count} "
                f"means the last. Leave --labels out for the first, or give --labels=-{count} for the last"
            )
        return self.ends(-count)

    def ends(self, count: int) -> Indices:
        """The first ``count`` positions, or with a negative number the last."""
        width = len(self.columns)
        if abs(count) >= width:
            raise self.origin.header_fault(
                f"{abs(count)} labels leave no features, since there are {width} attributes"
            )
        return np.arange(count) if count > 0 else np.arange(width + count, width)

    def _named(self, names: Sequence[str]) -> Indices:
        positions = {column.name: at for at, column in enumerate(self.columns)}
        if absent := [name for name in names if name not in positions]:
            raise self.origin.header_fault(f"no attribute has the name of the label {absent[0]!r}")
        if not 0 < len(set(names)) < len(positions):
            raise self.origin.header_fault("the labels must be some of the attributes, and not all")
        return np.unique([positions[name] for name in names])

    def _could_be_labels(self, positions: Indices) -> bool:
        try:
            self._labels(positions, labelled=False)
        except InputError:
            return False
        return True

    def features(self, without: Indices | Sequence[int] = ()) -> Features:
        kept = np.setdiff1d(np.arange(len(self.columns)), without)
        return Features(self.cells[:, kept], tuple(self.columns[at] for at in kept), self.weights)

    def dataset(self, labels: Indices, labelled: bool = True) -> Dataset:
        """With the columns at these positions as labels, which may be missing unless ``labelled``."""
        values = self._labels(labels, labelled)
        missing: Bools = np.isnan(values)
        return Dataset(
            self.relation.partition(":")[0],
            self.features(without=labels),
            values == 1,
            tuple(self.columns[at].name for at in labels),
            self.ids,
            missing if missing.any() else None,
        )

    def _labels(self, positions: Indices, labelled: bool) -> Floats:
        if len(positions) > limits.MAX_LABELS:
            raise self.origin.header_fault(
                f"{len(positions):,} labels are more than the limit of {limits.MAX_LABELS:,}"
            )
        columns = [self.columns[at] for at in positions]
        for name, categories in columns:
            # Meka reads a label by its position among the categories, so {1,0} would be read inverted.
            if categories not in (None, ("0", "1")):
                declared = ",".join(categories or ())[:60]
                raise self.origin.column_fault(
                    name, f"label {name!r} must be declared {{0,1}}, not {{{declared}}}"
                )
            if ";" in name:
                raise self.origin.column_fault(
                    name, f"label {name!r} has a ';', which separates locations in our tables"
                )
        values = Features(self.cells[:, positions], ()).dense()
        odd = (values != 0) & (values != 1) & (labelled | ~np.isnan(values))
        if odd.any():
            row, column = np.argwhere(odd)[0]
            found = "missing" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
            raise self.origin.row_fault(row, f"label {columns[column].name!r} is {found}, but must be 0 or 1")
        return values


def features_of(instances: Any) -> Features:
    """All columns but the labels that the relation name declares."""
    table = WekaTable.of(instances)
    if not table.stated and instances.classIndex() >= 0:
        raise InputError(
            "these Instances have a class attribute, but no -C in their relation name says which are the "
            "labels: use Dataset.of(instances, labels)"
        )
    return table.features(without=table.label_columns() if table.stated else ())


def _column(attribute: Any, origin: Origin) -> Column:
    name = str(attribute.name())
    if attribute.weight() != 1:
        raise origin.column_fault(name, f"{name!r} has an attribute weight, which is not supported")
    if attribute.isNominal():
        return Column(name, tuple(str(attribute.value(i)) for i in range(attribute.numValues())))
    if attribute.isString():
        raise origin.column_fault(name, f"{name!r} is a second string attribute: only one can name the rows")
    if attribute.type() != attribute.NUMERIC:
        raise origin.column_fault(
            name,
            f"{name!r} is a {attribute.typeToString(attribute)} attribute: only numeric and nominal ones can "
            "be used",
        )
    return Column(name)


def _ids(attribute: Any, positions: Floats, origin: Origin) -> tuple[str, ...]:
    ids: dict[str, None] = {}
    for row, at in enumerate(positions):
        name = str(attribute.value(int(at))) if at < attribute.numValues() else ""
        if not name.strip() or name in ids:
            found = f"{name[:60]!r} is repeated" if name in ids else "is missing here"
            raise origin.row_fault(
                row, f"the string attribute {str(attribute.name())!r} names the rows, but {found}"
            )
        ids[name] = None
    return tuple(ids)


def dense_cells(instances: Any) -> Floats:
    columns = [np.asarray(instances.attributeToDoubleArray(i)) for i in range(instances.numAttributes())]
    return np.column_stack(columns)


def sparse_cells(instances: Any) -> Any:
    from scipy.sparse import csr_array

    values: list[float] = []
    positions: list[int] = []
    starts = [0]
    for instance in instances:
        stored = range(instance.numValues())
        values.extend(map(instance.valueSparse, stored))
        positions.extend(map(instance.index, stored))
        starts.append(len(values))
    shape = (len(starts) - 1, instances.numAttributes())
    return csr_array(
        (np.array(values, dtype=float), np.array(positions, dtype=np.int32), starts), shape=shape
    )
