"""A node's rows as entries: (value, class, weight) in ascending order of one feature's value."""

from ...core.jit import unsigned
from .arrays import CELLS, CLASS_SHIFT, CODE_SHIFT, FIELD_MASK, Array, Record, Scratch, Tree
from .columns import is_sparse, load, plainly_zero
from .compiling import signed, step, trailing_zeros
from .table import CodedTable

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
def gather(tree: Tree, scratch: Scratch, node: Record) -> None:
    """Collect a node's rows in the bag, its classes, and a bit for each of its rows that is held out soon."""
    search, fold = scratch.search[0], tree.progress[0].fold
    count = upcoming = 0
    for position in range(node.start, node.end):
        row = tree.order[unsigned(position)]
        weight, label = tree.weights[row], tree.labels[row]
        scratch.rows[unsigned(count)] = row
        count += weight > 0
        if not scratch.tally[label] and weight:
            scratch.marks[label >> 6] |= unsigned(1) << unsigned(label & 63)
        scratch.tally[label] += weight
        upcoming |= 1 << min(unsigned(row - fold), unsigned(63))
    search.rows, search.upcoming = count, upcoming
    _number_classes(scratch)


@step
def _number_classes(scratch: Scratch) -> None:
    """Renumber the classes in the tally from 0, in their order, and clear it."""
    search = scratch.search[0]
    search.classes = search.weight = 0
    for word in range(len(scratch.tally) // 64 + 1):
        bits, scratch.marks[word] = scratch.marks[word], 0
        while bits:
            found = 64 * word + signed(trailing_zeros(bits))
            bits &= bits - unsigned(1)
            scratch.labels[search.classes], scratch.places[found] = found, search.classes
            scratch.totals[search.classes] = scratch.tally[found]
            search.weight += scratch.tally[found]
            search.classes += 1
            scratch.tally[found] = 0


@step
def tag_rows(table: CodedTable, tree: Tree, scratch: Scratch) -> None:
    """Look up each row's class and weight once, for all the features to come."""
    for i in range(scratch.search[0].rows):
        row = scratch.rows[i]
        scratch.tags[i] = scratch.places[tree.labels[row]] << CLASS_SHIFT | tree.weights[row]
    if is_sparse(table):
        scratch.search[0].number += 1
        for i in range(scratch.search[0].rows):
            scratch.searched[scratch.rows[i]] = scratch.search[0].number


@step
def list_entries(table: CodedTable, scratch: Scratch, feature: int, entries: Array) -> int:
    """Fill ``entries`` for one feature, and return their number."""
    search = scratch.search[0]
    if is_sparse(table) and plainly_zero(table, scratch, feature):
        for label in range(search.classes):
            entries[label] = table.zeros[feature] << CODE_SHIFT | label << CLASS_SHIFT | scratch.totals[label]
        return search.classes
    codes = scratch.codes[load(table, scratch, feature, scratch.rows[: search.rows])]
    values = table.starts[feature + 1] - table.starts[feature]
    class_bits = _bit_length(search.classes - 1)
    if values << class_bits <= min(CELLS, _CELLS_PER_ROW * search.rows):
        return _count_cells(scratch, codes, values, class_bits, entries)
    for i in range(search.rows):
        entries[i] = codes[scratch.rows[i]] << CODE_SHIFT | scratch.tags[i]
    if search.rows <= _FEW_ROWS:
        _insertion_sort(entries, search.rows)
    else:
        for shift in range(0, _bit_length(values - 1), _RADIX_BITS):
            _radix_pass(scratch, entries, search.rows, CODE_SHIFT + shift)
    return search.rows


@step
def _count_cells(scratch: Scratch, codes: Array, values: int, class_bits: int, entries: Array) -> int:
    """With few values, add up the weights of each value and class, then visit only the cells in use."""
    for i in range(scratch.search[0].rows):
        tag = scratch.tags[i]
        cell = codes[scratch.rows[i]] << class_bits | tag >> CLASS_SHIFT
        scratch.cells[unsigned(cell)] += weight_of(tag)
    count = 0
    for word in range(((values << class_bits) + 63) >> 6):
        bits = _cells_in_use(scratch.cells, 64 * word)
        while bits:
            cell = 64 * word + signed(trailing_zeros(bits))
            bits &= bits - unsigned(1)
            weight, scratch.cells[unsigned(cell)] = scratch.cells[unsigned(cell)], 0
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
def _radix_pass(scratch: Scratch, entries: Array, count: int, shift: int) -> None:
    """Sort stably by the digit that starts at bit ``shift``."""
    starts, last_digit = scratch.cells, 2**_RADIX_BITS - 1
    for i in range(count):
        scratch.spare[i] = entries[i]
        starts[entries[i] >> shift & last_digit] += 1
    total = 0
    for digit in range(last_digit + 1):
        starts[digit], total = total, total + starts[digit]
    for i in range(count):
        digit = scratch.spare[i] >> shift & last_digit
        entries[starts[digit]] = scratch.spare[i]
        starts[digit] += 1
    for digit in range(last_digit + 1):
        starts[digit] = 0
