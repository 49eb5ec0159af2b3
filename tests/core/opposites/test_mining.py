import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import oppcore as oc


def papers_loop(y, scheme):
    low, high, mean = min(y), max(y), np.mean(y)
    partners = []
    for this in y:
        if scheme == "T2":
            wanted = (this + (low + high) / 2) % high
        elif scheme == "T3" and low <= 2 * mean - this <= high:
            wanted = 2 * mean - this
        else:
            wanted = low + high - this
        least = np.inf
        for j, that in enumerate(y):
            if abs(wanted - that) < least:
                least, partner = abs(wanted - that), j
        partners.append(partner)
    return partners


ties = st.integers(-4, 9).map(float)
lost_in_rounding = st.sampled_from([0, 1e-9, 2e-9, 3e-9, -1e-9, 1, 1 + 1e-9, 4e11, 1e12])


@settings(max_examples=400)
@given(
    st.one_of([st.lists(kind, min_size=2, max_size=40) for kind in (ties, lost_in_rounding, st.floats(-1e9, 1e9))]),
    st.sampled_from(["T1", "T2", "T3"]),
)
def test_equals_the_papers_double_loop(y, scheme):
    assume(max(y) > min(y) and (scheme != "T2" or max(y) > 0))
    assert oc.mine_opposites(y, scheme).tolist() == papers_loop(y, scheme)


def test_a_long_run_of_levels_that_round_to_the_same_distance():
    y = [*np.random.default_rng(0).permutation(200) * 1e-9, 1e12, 9e11]
    assert oc.mine_opposites(y).tolist() == papers_loop(y, "T1")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1], "Too few"),
        ([2, 2], "constant"),
        ([1, np.nan], "NaN in row 1"),
        ([[[1, 2], [3, 4]]], "shape"),
        ("ab", "numbers"),
    ],
)
def test_bad_outputs(y, message):
    with pytest.raises(ValueError, match=message):
        oc.mine_opposites(y)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_many_rows_with_repeats_get_the_partners_that_comparing_every_pair_gives(n_outputs):
    Y = np.random.default_rng(0).integers(0, 257, (40_000, n_outputs)) / 256
    Y[:2], some = [[0], [1]], slice(None, None, 400)
    Y[2:, -1] = np.round(Y[2:, 0] * Y[2:, -1] * 256) / 256
    assert np.array_equal(oc.mine_opposites(Y)[some], cdist(1 - Y[some], Y, "sqeuclidean").argmin(axis=1))
