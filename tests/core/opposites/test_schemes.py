import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oppcore as oc

outputs = st.lists(st.floats(-1e6, 1e6), min_size=2, max_size=30).filter(lambda y: max(y) > min(y))


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [("T1", [10, 9, 7, 0]), ("T2", [5, 6, 8, 5]), ("T3", [7, 6, 4, 0]), ("wrap", [5, 6, 8, 5])],
)
def test_worked_by_hand(scheme, expected):
    values = [0, 1, 3, 10]  # the mean is 3.5, so T3 would send 10 to −3 and falls back to T1
    assert oc.opposite_outputs(values, scheme).tolist() == expected
    assert oc.type1_opposite(values, [(0, 10)], scheme).ravel().tolist() == expected


def test_t2_is_clipped_where_wrap_stays_a_half_turn():
    assert oc.opposite_outputs([100, 104, 110], "T2").tolist() == [100, 100, 105]
    assert oc.opposite_outputs([100, 104, 110], "wrap").tolist() == [105, 109, 105]


def test_t2_without_a_positive_maximum_points_to_wrap():
    with pytest.raises(ValueError, match=r"-1 here.*wrap"):
        oc.opposite_outputs([-5, -1], "T2")
    with pytest.raises(ValueError, match="wrap"):
        oc.type1_opposite([[1, -7]], [(0, 2), (-15, -5)], "T2")


def test_a_fixed_input_is_its_own_opposite():
    assert oc.type1_opposite([[1, 4]], [(0, 2), (4, 4)], "wrap").tolist() == [[0, 4]]


@given(outputs, st.sampled_from(["T1", "T3", "wrap"]))
def test_opposites_stay_in_range(y, scheme):
    opposite = oc.opposite_outputs(y, scheme)
    assert min(y) <= opposite.min() <= opposite.max() <= max(y)


@given(outputs)
def test_t1_twice_is_the_identity(y):
    assert np.allclose(oc.opposite_outputs(oc.opposite_outputs(y), samples=y), y, rtol=0, atol=1e-8)
