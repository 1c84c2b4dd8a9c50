"""Generated tables for the fast engine's tests, each kind with a trap of its own."""

import numpy as np
from hypothesis import strategies as st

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


def refitted(model, X, Y, rows):
    """The jackknife by its definition."""
    fits = (model.fit(np.delete(X, row, 0), np.delete(Y, row, 0)).decision_function(X[[row]]) for row in rows)
    return np.concatenate(list(fits))
