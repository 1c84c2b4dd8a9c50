"""Each of Java's rules beside the JVM itself."""

import numpy as np
import pytest
from fast_tables import AWKWARD
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pmpsl_meka.java.jvm import calls_java, java_class
from pmpsl_meka.models import java_rules


@calls_java
def java_order(hashes):
    """An Integer is its own hash."""
    table = java_class("java.util.HashMap")()
    for key, code in enumerate(hashes):
        table.put(java_class("java.lang.Integer")(code), str(key))
    return [int(str(key)) for key in table.values()]


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.integers(1, 250), st.sampled_from([0, 3, 5, 6, 7, 8, 10, 20]))
def test_hash_map_order_with_crowded_buckets(seed, count, shift):
    rng = np.random.default_rng(seed)
    hashes = list(
        dict.fromkeys((rng.integers(-500, 500, count) << shift | rng.integers(2, size=count)).tolist())
    )
    assert java_rules.hash_map_order(hashes) == java_order(hashes)


def test_equal_hashes_have_an_order_only_outside_trees():
    assert java_rules.hash_map_order([7] * 8) == list(range(8))
    with pytest.raises(java_rules.UnrepeatableOrder):
        java_rules.hash_map_order([7] * 11)


@calls_java
def weka_texts(numbers):
    return [str(java_class("weka.core.Utils").doubleToString(number, 6)) for number in numbers]


LIMIT = java_rules.PRINTABLE_LIMIT
HALVES = st.integers(-(10**13), 10**13).map(lambda n: (10 * n + 5) / 1e7)
DYADIC = st.builds(lambda n, bits: n / 2**bits, st.integers(-(10**15), 10**15), st.integers(0, 30))


@given(st.lists(st.floats(-LIMIT, LIMIT) | st.floats(-1e-5, 1e-5) | HALVES | DYADIC, min_size=10))
@example([*AWKWARD, 0.9999995, 100.0, 5e-324, LIMIT - 1])
def test_numbers_print_as_in_weka(numbers):
    assert [java_rules.number_text(number) for number in numbers] == weka_texts(numbers)


@given(st.integers(-(2**33), 2**33), st.lists(st.integers(1, 64) | st.integers(2**30, 2**31 - 1)))
@calls_java
def test_random_numbers(seed, bounds):
    java, state = java_class("java.util.Random")(seed), java_rules.random_state(seed)
    for bound in bounds:
        below, state = java_rules.next_below(state, bound)
        whole, state = java_rules.next_int(state)
        row, state = java_rules.next_bag_row(state, 1000)
        assert (below, whole, row) == (java.nextInt(bound), java.nextInt(), int(1000 * java.nextDouble()))


@calls_java
def test_logarithms_are_javas_to_the_last_bit():
    log = java_class("java.lang.Math").log
    assert java_rules.whole_logs(150_000)[1:].tolist() == [log(float(n)) for n in range(1, 150_001)]


@given(st.integers(1, 60), st.integers(1, 8), st.integers(1, 12), st.integers(-5, 5))
def test_covering_subsets_are_those_of_the_least_m_that_leaves_no_label_out(labels, k, m, seed):
    subsets = java_rules.label_subsets(labels, k, m, seed, cover=True)
    assert subsets.tolist() == java_rules.label_subsets(labels, k, len(subsets), seed).tolist()
    assert len(np.unique(subsets)) == labels
    assert len(subsets) == m or (len(subsets) > m and len(np.unique(subsets[:-1])) < labels)


@given(st.text("ab ?{},'\"\\%\t\n\r\x1e", max_size=3) | st.text())
@calls_java
def test_categories_print_and_hash_as_in_weka(text):
    assert java_rules.quoted(text) == str(java_class("weka.core.Utils").quote(text))
    java = java_class("java.lang.String")(text)
    assert java_rules.string_hash(text) == (java.hashCode(), java.length())
