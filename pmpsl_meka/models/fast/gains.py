"""Weka's own gain of a split, to the last bit, which settles splits that are too close to call."""

import math

from ...core.jit import unsigned
from .arrays import Array, Record, Scratch
from .compiling import signed, step

LN2 = math.log(2)


@step
def add_branch(xlogx: Array, scratch: Scratch, rest: bool, after: float) -> float:
    """Add the terms of the weights in ``scratch.lower``, or of the rest of the node's, in Weka's order."""
    total = 0
    for label in range(scratch.search[0].classes):
        weight = scratch.totals[label] - scratch.lower[label] if rest else scratch.lower[label]
        after += xlogx[weight]
        total += signed(weight)
    return after - xlogx[unsigned(total)]


@step
def both_branches(xlogx: Array, scratch: Scratch) -> float:
    return add_branch(xlogx, scratch, True, add_branch(xlogx, scratch, False, 0.0))


@step
def weigh_node(xlogx: Array, scratch: Scratch) -> None:
    """Note the node's entropy in bits."""
    search, before = scratch.search[0], 0.0
    for label in range(search.classes):
        before -= xlogx[scratch.totals[label]]
    search.entropy = (before + xlogx[unsigned(search.weight)]) / (search.weight * LN2)


@step
def compete(search: Record, after: float, feature: int, code: int) -> bool:
    """Take the split after ``code`` if it is the best so far. Ties go to the first feature and value.

    ``after`` is the sum of its branches' terms.
    """
    gain = search.entropy - -after / (search.weight * LN2)
    earlier = (feature < search.feature) | (feature == search.feature) & (code < search.low)
    better = (gain > search.gain) | (gain == search.gain) & earlier
    search.feature = feature if better else search.feature
    search.low = code if better else search.low
    search.gain = max(gain, search.gain)
    return better
