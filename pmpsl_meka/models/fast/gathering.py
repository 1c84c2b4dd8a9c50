"""A node's rows and classes in the present fold.

A row is held as one number, its item, with its weight and class. A row that joins the bag later weighs 0.
"""

from ...core.jit import unsigned
from .arrays import Array, Scratch
from .compiling import step, trailing_zeros

_LABEL_SHIFT, _WEIGHT_SHIFT = 32, 52


@step
def make_item(row: int, label: int, weight: int) -> int:
    """A bag draws no row anywhere near the 2,047 times that fit."""
    return weight << _WEIGHT_SHIFT | label << _LABEL_SHIFT | row


@step
def item_row(item: int) -> int:
    return unsigned(item & (2**_LABEL_SHIFT - 1))


@step
def item_label(item: int) -> int:
    return item >> _LABEL_SHIFT & (2 ** (_WEIGHT_SHIFT - _LABEL_SHIFT) - 1)


@step
def item_weight(item: int) -> int:
    return item >> _WEIGHT_SHIFT


@step
def item_place(scratch: Scratch, item: int) -> int:
    """Its class's number in the gathered node. That of a row without weight is arbitrary."""
    return scratch.places[unsigned(item_label(item))]


@step
def gather(scratch: Scratch, items: Array) -> None:
    """Number a node's classes from 0, in their order."""
    count = 0
    for first in range(0, len(scratch.labels), 64):
        bits = 0
        for i in range(len(items)):
            offset = item_label(items[i]) - first
            bits |= ((item_weight(items[i]) > 0) & (offset >> 6 == 0)) << (offset & 63)
        while bits:
            label = unsigned(first + trailing_zeros(bits))
            bits &= bits - 1
            scratch.labels[unsigned(count)], scratch.places[label] = label, count
            count += 1
    scratch.search[0].classes = count


@step
def weigh_classes(scratch: Scratch, items: Array) -> None:
    """Note the weight of each of the gathered node's classes, and of the node."""
    weight = 0
    for place in range(scratch.search[0].classes):
        scratch.totals[place] = 0
    for i in range(len(items)):
        scratch.totals[item_place(scratch, items[i])] += item_weight(items[i])
        weight += item_weight(items[i])
    scratch.search[0].weight = weight
