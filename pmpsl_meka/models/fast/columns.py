"""Reading a feature's codes from a dense or a sparse table."""

from .arrays import Array, Record, Scratch
from .compiling import signed, step
from .gathering import item_row
from .table import CodedTable

#: With more listed rows than this for each row wanted, bisecting is quicker than going through them all.
_LISTED_PER_ROW = 16


@step
def is_sparse(table: CodedTable) -> bool:
    return len(table.firsts) > 0


@step
def code_at(table: CodedTable, feature: int, row: int) -> int:
    if not is_sparse(table):
        return table.codes[feature, row]
    low, high = table.firsts[feature], table.firsts[feature + 1]
    while low < high:
        middle = (low + high) >> 1
        if table.listed[middle] == row:
            return table.listed_codes[middle]
        low, high = (middle + 1, high) if table.listed[middle] < row else (low, middle)
    return table.zeros[feature]


@step
def load(table: CodedTable, scratch: Scratch, feature: int, items: Array) -> int:
    """The line of ``scratch.codes`` that then holds the feature's code for each of ``items``."""
    if not is_sparse(table):
        return feature
    codes, first, last = scratch.codes[0], table.firsts[feature], table.firsts[feature + 1]
    if last - first > _LISTED_PER_ROW * len(items):
        for item in items:
            codes[item_row(item)] = code_at(table, feature, signed(item_row(item)))
        return 0
    for item in items:
        codes[item_row(item)] = table.zeros[feature]
    for place in range(first, last):
        codes[table.listed[place]] = table.listed_codes[place]
    return 0


@step
def plainly_zero(table: CodedTable, search: Record, searched: Array, feature: int) -> bool:
    """Whether a quick look shows that a sparse feature is 0 in all rows of the node, as most are.

    ``searched`` is the number of the last search that had each row.
    """
    first, last = table.firsts[feature], table.firsts[feature + 1]
    if last - first > _LISTED_PER_ROW * search.rows:
        return False
    found = False
    for place in range(first, last):
        found |= searched[table.listed[place]] == search.number
    return not found
