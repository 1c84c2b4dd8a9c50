"""Generated tables for the fast engine's tests, each kind with a trap of its own."""

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from pmpsl_meka.core.datasets import Column, Features

AWKWARD = [
    0.0,
    -0.0,
    1 / 128,
    -1 / 128,
    1e-9,
    -1e-9,
    5e-7,
    1.5e-6,
    0.1 + 0.2,
    1e7,
    -(2.0**52),
    123456789012.345,
]

CATEGORIES = [
    "",
    "?",
    "a b",
    "a,b",
    "{",
    "it's",
    '"',
    "\\",
    "5%",
    "\t",
    "\x1e",
    "é",
    "🧬",
    *map(str, range(30)),
]

COLUMNS = {
    "binary": lambda rng, signal: (signal > 0.5) * 1.0,
    "few values": lambda rng, signal: np.round(signal * 4) / 4,
    "two decimals": lambda rng, signal: np.round(signal, 2),
    "continuous": lambda rng, signal: signal,
    "negative": lambda rng, signal: -np.round(np.abs(signal) * 1000),
    "constant": lambda rng, signal: np.full(len(signal), 3.0),
    "awkward to print": lambda rng, signal: rng.choice(AWKWARD, len(signal)),
    "no float in between": lambda rng, signal: 1 + np.round(signal * 5) * 2.0**-52,
}


def make_table(seed, rows, labels, columns, noise=0.4, density=0.3, repeats=0):
    """Features that hint at the labels. Row 0 has all labels and row 1 none, so no subset has one class."""
    rng = np.random.default_rng(seed)
    Y = rng.random((rows, labels)) < density
    signals = [Y[:, i % labels] + rng.normal(0, noise, rows) for i in range(len(columns))]
    X = np.column_stack([COLUMNS[kind](rng, signal) for kind, signal in zip(columns, signals, strict=True)])
    X[rng.integers(rows, size=repeats)] = X[rng.integers(rows, size=repeats)]
    Y[0], Y[1] = True, False
    return X, Y


@st.composite
def problems(draw, rows, trees):
    """A table and RAkEL's options. With few trees, one wrong tree shows in the votes."""
    count, labels = draw(rows), draw(st.integers(1, 9))
    X, Y = make_table(
        draw(st.integers(0, 2**32)),
        count,
        labels,
        draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=9)),
        noise=draw(st.sampled_from([0.4, 0.2, 2.0])),
        density=draw(st.sampled_from([0.3, 0.05, 0.5])),
        repeats=draw(st.sampled_from([0, count // 3, 2 * count])),
    )
    options = {
        "k": draw(st.integers(1, labels)),
        "m": draw(st.integers(1, 3)),
        "trees": draw(trees),
        "seed": draw(st.integers(-(2**31), 2**31 - 2)),
    }
    return X, Y, options


@st.composite
def other_forms(draw, problems):
    """A problem with sparse rows, nominal features or both. Some categories are rare or have no row."""
    X, Y, options = draw(problems)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    X = np.tile(X, draw(st.sampled_from([1, 1, 12])))
    sparse, columns = draw(st.booleans()), []
    counts = draw(st.sampled_from([[0, 2, 3, 7], [1, 2], [3, 4], [0, 40], [0] if sparse else [5]]))
    for number, count in enumerate(rng.choice(counts, X.shape[1])):
        names = tuple(rng.permutation(CATEGORIES)[:count].tolist())
        columns.append(Column(f"f{number}", names or None))
        if count:
            X[:, number] = (np.floor(X[:, number] * rng.choice([1, 3, count])) + rng.integers(count)) % count
    X *= rng.random(X.shape) < rng.choice(draw(st.sampled_from([[1], [0.03], [0.01, 0.3, 1]])), X.shape[1])
    return Features(csr_array(X) if sparse else X, tuple(columns)), Y, options


def refitted(model, X, Y, rows):
    """The jackknife by its definition."""
    others = {row: np.delete(np.arange(len(Y)), row) for row in rows}
    return np.concatenate(
        [model.fit(X[others[row]], Y[others[row]]).decision_function(X[[row]]) for row in rows]
    )
