"""What Java and Weka do that decides Meka's votes: random numbers, hashes, printing and logarithms.

The generator's functions are plain Python that the fast engine's kernels also compile, so they take a state
and return the next one.
"""

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

import numpy as np

from ..core.datasets import Features, Floats, Indices

#: From here up, the digits that Java prints for a number are no longer the shortest that identify it.
PRINTABLE_LIMIT = 2.0**53
#: Weka's ``Utils.gr`` takes a gain of this many bits or fewer for none.
SMALLEST_GAIN = 1e-6

_MULTIPLIER = 0x5DEECE66D
_STATE_MASK = 2**48 - 1
_INT_MASK = 2**32 - 1
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "\\'\"%"} | {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1e": r"\u001E"}
)


def random_state(seed: int) -> int:
    """The state of ``new java.util.Random(seed)``."""
    return (seed ^ _MULTIPLIER) & _STATE_MASK


def advance(state: int) -> int:
    """The generator's next state. A kernel's product overflows, which leaves the low 48 bits right."""
    return (state * _MULTIPLIER + 11) & _STATE_MASK


def next_int(state: int) -> tuple[int, int]:
    """``nextInt()``, and the new state."""
    state = advance(state)
    return signed_int(state >> 16), state


def next_below(state: int, bound: int) -> tuple[int, int]:
    """``nextInt(bound)``, and the new state. Java draws again where the remainder would be biased."""
    while True:
        state = advance(state)
        bits = state >> 17
        if bound & (bound - 1) == 0:
            return (bound * bits) >> 31, state
        value = bits % bound
        if bits - value + bound <= 2**31:
            return value, state


def next_bag_row(state: int, rows: int) -> tuple[int, int]:
    """The row that Weka's bagging draws with ``nextDouble()``, and the new state.

    Weka uses the alias method, where rounding can leave a sliver at the end of a row's share to row 0.
    """
    first = advance(state)
    second = advance(first)
    point = rows * ((((first >> 22) << 27) + (second >> 21)) * 2.0**-53)
    row = int(point)
    return (row if point < rows * (1.0 / rows) + row else 0), second


def java_shuffle(count: int, state: int) -> tuple[list[int], int]:
    """The numbers below ``count`` as Meka shuffles labels and Weka rows, and the new state."""
    order = list(range(count))
    for i in range(count - 1, 0, -1):
        j, state = next_below(state, i + 1)
        order[i], order[j] = order[j], order[i]
    return order, state


@lru_cache(maxsize=64)
def label_subsets(labels: int, k: int, m: int, seed: int, cover: bool = False) -> Indices:
    """RAkEL's m subsets: the first k labels, sorted, after each of m shuffles by one ``java.util.Random``.

    :param cover: go on drawing, as a larger m would, until no label is left out
    """
    state = random_state(int(seed))
    subsets: list[list[int]] = []
    left_out = set(range(labels if cover else 0))
    while len(subsets) < m or left_out:
        order, state = java_shuffle(labels, state)
        subsets.append(sorted(order[:k]))
        left_out.difference_update(subsets[-1])
    return np.array(subsets, dtype=np.intp)


def features_per_node(features: int) -> int:
    """How many features a node of Weka's RandomTree tries at least: floor(log2(features)) + 1."""
    return features.bit_length()


def number_text(number: float) -> str:
    """A number below ``PRINTABLE_LIMIT`` as Weka prints it in a row.

    That is its shortest digits, or if those have over six decimals, its exact value with halves rounded up.
    Python would round 1/128 to even. A negative number keeps its sign when it rounds to zero.
    """
    text = repr(number)
    if "e" in text or len(text) - text.index(".") > 7:
        text = f"{Decimal(number).quantize(Decimal('1e-6'), ROUND_HALF_UP):f}"
    return text.rstrip("0").rstrip(".")


def quoted(text: str) -> str:
    """A category as Weka prints it."""
    escaped = text.translate(_ESCAPES)
    return f"'{escaped}'" if escaped != text or text in ("", "?") or set(text) & set("{}, ") else text


def row_text_start(positions: Sequence[int], number: int, sparse: bool) -> str:
    """A row's text up to the end of its class, which has this ``number``. A sparse row leaves out each 0."""
    if not sparse:
        return quoted(str(list(positions)))
    return f"{{0 {quoted(str(list(positions)))}" if number else "{"


def features_text(features: Features, row: int) -> str:
    """The rest of a row's text, with a comma before each value."""

    def text(feature: int, value: float) -> str:
        categories = features.columns[feature].categories
        return number_text(value) if categories is None else quoted(categories[int(value)])

    if not features.sparse:
        return "".join(f",{text(*cell)}" for cell in enumerate(features.values[row].tolist()))
    listed = slice(*features.values.indptr[row : row + 2])
    cells = zip(features.values.indices[listed].tolist(), features.values.data[listed].tolist(), strict=True)
    return "".join(f",{feature + 1} {text(feature, value)}" for feature, value in cells) + "}"


def string_hash(text: str) -> tuple[int, int]:
    """Java's hash and length of a string, which both go by UTF-16 units."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2").tolist()
    return polynomial_hash(units, 0), len(units)


def polynomial_hash(items: Iterable[int], start: int) -> int:
    """Java's hash of a string's characters, which starts at 0, or of an int array, which starts at 1."""
    for item in items:
        start = (31 * start + item) & _INT_MASK
    return signed_int(start)


def joined_hash(head: int, tail: int, tail_length: int) -> int:
    """The hash of two strings joined, from the hash of each."""
    return signed_int(head * pow(31, tail_length, 2**32) + tail)


def signed_int(number: int) -> int:
    """The low 32 bits as a Java int."""
    return ((number + 2**31) & _INT_MASK) - 2**31


@lru_cache(maxsize=4)
def whole_logs(largest: int) -> Floats:
    """``Math.log`` of 1 to ``largest``, after a 0 for 0.

    Java's results are the nearest floats; C libraries miss by a bit now and then, first at 9,170, and that
    bit can decide between two splits. So these are summed in whole numbers, from the series of
    ln(n) - ln(n - 1) = 2 atanh(1 / (2n - 1)).
    """
    one = 1 << 112
    logs, total = [0.0, 0.0], 0
    for n in range(2, largest + 1):
        odd = 2 * n - 1
        power, divisor = 2 * one // odd, 1
        while power:
            total += power // divisor
            power //= odd * odd
            divisor += 2
        logs.append(total / one)
    return np.array(logs)


class UnrepeatableOrder(Exception):
    """Java orders two keys of equal hash in a tree by their identity, which differs from run to run."""


def hash_map_order(hashes: Sequence[int]) -> list[int]:
    """The order in which a ``java.util.HashMap`` lists distinct keys that were put in with these hashes.

    Meka numbers its classes so, which decides ties and the order of floating-point sums. The table doubles
    when three quarters full. A bucket's ninth key doubles a table of under 64 buckets too, and in a larger
    one turns the bucket into a tree.
    """
    spread = [signed_int(code ^ ((code & _INT_MASK) >> 16)) for code in hashes]
    table = [_Bucket(spread) for _ in range(16)]
    for key, code in enumerate(spread):
        bucket = table[code % len(table)]
        bucket.add(key)
        if len(bucket.keys) > 8 and bucket.root is None:
            if len(table) < 64:
                table = _doubled(table)
            else:
                bucket.become_tree()
        if key >= len(table) * 3 // 4:
            table = _doubled(table)
    return [key for bucket in table for key in bucket.keys]


def _doubled(table: list["_Bucket"]) -> list["_Bucket"]:
    return [bucket.half(len(table), bit) for bit in (0, len(table)) for bucket in table]


class _Node:
    def __init__(self, key: int) -> None:
        self.key = key
        self.red = True
        self.children: dict[bool, _Node] = {}

    def has_red(self, side: bool) -> bool:
        return side in self.children and self.children[side].red

    def lift(self, side: bool) -> "_Node":
        """Rotate the child on ``side`` into this node's place."""
        child = self.children.pop(side)
        if (not side) in child.children:
            self.children[side] = child.children[not side]
        child.children[not side] = self
        return child

    def rebalanced(self, side: bool) -> "_Node":
        """This subtree of a red-black tree after mending two red nodes in a row on ``side``."""
        child = self.children[side]
        if not (child.red and (child.has_red(False) or child.has_red(True))):
            return self
        self.red = True
        if self.has_red(not side):
            child.red = self.children[not side].red = False
            return self
        if child.has_red(not side):
            self.children[side] = child.lift(not side)
        self.children[side].red = False
        return self.lift(side)


class _Bucket:
    """Keys in listing order. As a tree it lists its root first, and a new key right after its parent."""

    def __init__(self, hashes: Sequence[int]) -> None:
        self.hashes = hashes
        self.keys: list[int] = []
        self.root: _Node | None = None

    def add(self, key: int) -> None:
        if self.root is None:
            self.keys.append(key)
        else:
            self.keys.insert(self.keys.index(self._plant(self.root, key)) + 1, key)
            self._list_first(self.root.key)

    def become_tree(self) -> None:
        self.root = _Node(self.keys[0])
        self.root.red = False
        for key in self.keys[1:]:
            self._plant(self.root, key)
        self._list_first(self.root.key)

    def half(self, mask: int, bit: int) -> "_Bucket":
        """One of the two buckets that this one becomes. A part of a tree with over six keys is a new tree."""
        half = _Bucket(self.hashes)
        half.keys = [key for key in self.keys if self.hashes[key] & mask == bit]
        if self.root is not None and len(half.keys) == len(self.keys):
            return self
        if self.root is not None and len(half.keys) > 6:
            half.become_tree()
        return half

    def _list_first(self, key: int) -> None:
        self.keys.remove(key)
        self.keys.insert(0, key)

    def _plant(self, root: _Node, key: int) -> int:
        """Put a key in the tree, and return the key that it was hung under."""
        path = []
        node: _Node | None = root
        while node is not None:
            if self.hashes[key] == self.hashes[node.key]:
                raise UnrepeatableOrder
            path.append((node, self.hashes[key] > self.hashes[node.key]))
            node = node.children.get(path[-1][1])
        subtree = _Node(key)
        for node, side in reversed(path):
            node.children[side] = subtree
            subtree = node.rebalanced(side)
        subtree.red = False
        self.root = subtree
        return path[-1][0].key
