"""A node's rows as entries: (value, class, weight) in ascending order of one feature's value."""

from typing import TYPE_CHECKING

from ...core.jit import unsigned
from .arrays import Array, Scratch
from .columns import load
from .compiling import signed, step, trailing_zeros
from .table import CodedTable

if TYPE_CHECKING:
    from .sorting import Sorter

#: An entry is one number that holds a value's code, a class and a weight, and sorts by the code.
CODE_SHIFT, CLASS_SHIFT, FIELD_MASK = 40, 20, 2**20 - 1
#: Counters in the table of values by classes. A node that would need more is sorted instead.
CELLS = 2**15
_RADIX_BITS = 6
_FEW_ROWS = 24
#: With more cells than this for each row, sorting the rows is quicker than looking through the cells.
_CELLS_PER_ROW = 20


@step
def code_of(entry: int) -> int:
    return entry >> CODE_SHIFT


@step
def class_of(entry: int) -> int:
    return (entry >> CLASS_SHIFT) & FIELD_MASK


@step
def weight_of(entry: int) -> int:
    return entry & FIELD_MASK


@step
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@step
def list_entries(sorter: "Sorter", table: CodedTable, scratch: Scratch, feature: int, entries: Array) -> int:
    """Fill ``entries`` for one feature, and return their number."""
    search = scratch.search[0]
    codes = scratch.codes[load(table, scratch, feature, sorter.rows[: search.rows])]
    values = table.starts[feature + 1] - table.starts[feature]
    class_bits = _bit_length(search.classes - 1)
    if values << class_bits <= min(CELLS, _CELLS_PER_ROW * search.rows):
        return _count_cells(sorter, scratch, codes, values, class_bits, entries)
    for i in range(search.rows):
        entries[i] = codes[unsigned(sorter.rows[i])] << CODE_SHIFT | sorter.tags[i]
    if search.rows <= _FEW_ROWS:
        _insertion_sort(entries, search.rows)
    else:
        for shift in range(0, _bit_length(values - 1), _RADIX_BITS):
            _radix_pass(sorter, entries, search.rows, CODE_SHIFT + shift)
    return search.rows


@step
def _count_cells(
    sorter: "Sorter", scratch: Scratch, codes: Array, values: int, class_bits: int, entries: Array
) -> int:
    """With few values, add up the weights of each value and class, then visit only the cells in use."""
    for i in range(scratch.search[0].rows):
        tag = sorter.tags[i]
        cell = codes[unsigned(sorter.rows[i])] << class_bits | tag >> CLASS_SHIFT
        sorter.cells[unsigned(cell)] += weight_of(tag)
    count = 0
    for word in range(((values << class_bits) + 63) >> 6):
        bits = _cells_in_use(sorter.cells, 64 * word)
        while bits:
            cell = 64 * word + signed(trailing_zeros(bits))
            bits &= bits - unsigned(1)
            weight, sorter.cells[unsigned(cell)] = sorter.cells[unsigned(cell)], 0
            label = cell & ((1 << class_bits) - 1)
            entries[unsigned(count)] = cell >> class_bits << CODE_SHIFT | label << CLASS_SHIFT | weight
            count += 1
    return count


@step
def _cells_in_use(cells: Array, first: int) -> int:
    """A bit for each of 64 cells. This compiles to a few vector instructions."""
    bits = unsigned(0)
    for bit in range(64):
        bits |= unsigned(cells[unsigned(first + bit)] != 0) << unsigned(bit)
    return bits


@step
def _insertion_sort(entries: Array, count: int) -> None:
    """Sort with minima and maxima, since mispredicted branches would cost more than the extra steps."""
    for i in range(1, count):
        entry = entries[i]
        for j in range(i):
            entries[j], entry = min(entries[j], entry), max(entries[j], entry)
        entries[i] = entry


@step
def _radix_pass(sorter: "Sorter", entries: Array, count: int, shift: int) -> None:
    """Sort stably by the digit that starts at bit ``shift``."""
    starts, last_digit = sorter.cells, 2**_RADIX_BITS - 1
    for i in range(count):
        sorter.spare[i] = entries[i]
        starts[entries[i] >> shift & last_digit] += 1
    total = 0
    for digit in range(last_digit + 1):
        starts[digit], total = total, total + starts[digit]
    for i in range(count):
        digit = sorter.spare[i] >> shift & last_digit
        entries[starts[digit]] = sorter.spare[i]
        starts[digit] += 1
    for digit in range(last_digit + 1):
        starts[digit] = 0
