import numpy as np
import pytest
import skfuzzy
from scipy.spatial.distance import pdist

import oppcore as oc


def blobs(n, count, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, 3))[rng.integers(count, size=n)] * 6 + rng.normal(size=(n, 3))


@pytest.mark.parametrize("m", [1.5, 2, 3])
def test_same_clusters_as_scikit_fuzzy_from_the_same_start(m):
    X = blobs(300, 4)
    start = np.random.default_rng(1).dirichlet(np.ones(4), 300).T
    centers, memberships, _, _, objectives, *_ = skfuzzy.cmeans(X.T, 4, m, 1e-9, 5000, init=start)
    ours = oc.fuzzy_cmeans(X, 4, m, tol=1e-10, init=start)
    theirs_order, our_order = np.argsort(centers[:, 0]), np.argsort(ours.centers[:, 0])
    assert np.allclose(ours.centers[our_order], centers[theirs_order], atol=1e-6)
    assert np.allclose(ours.memberships.T[our_order], memberships[theirs_order], atol=1e-6)
    assert ours.objective == pytest.approx(objectives[-1])


def test_its_own_start_on_many_rows_is_as_good_as_scikit_fuzzys():
    X = blobs(3000, 8)
    objectives = skfuzzy.cmeans(X.T, 8, 2, 1e-5, 5000, init=np.random.default_rng(1).random((8, 3000)))[4]
    assert oc.fuzzy_cmeans(X, 8, random_state=0).objective <= 1.02 * objectives[-1]


def test_a_warm_start_at_the_answer_stops_at_once():
    X = blobs(200, 3)
    assert oc.fuzzy_cmeans(X, 3, init=oc.fuzzy_cmeans(X, 3, tol=1e-9, random_state=0).centers).n_iter == 1


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_scale_and_duplicates(scale):
    X = np.repeat([[0, 5], [1, 5], [3, 5]], 10, axis=0) * scale
    assert np.allclose(np.sort(oc.fuzzy_cmeans(X, 3, random_state=0).centers[:, 0]) / scale, [0, 1, 3], atol=1e-6)
    assert np.isfinite(oc.fuzzy_cmeans(X, 7, random_state=0).memberships).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"n_clusters": 9}, "only 3"), ({"m": 1}, "m is 1"), ({"init": [[1, 2]]}, "init"), ({"X": [1, np.nan]}, "NaN")],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        oc.fuzzy_cmeans(**{"X": [1, 2, 3], "n_clusters": 2, **options})


def many_columns():
    return 8 * np.eye(50)[np.arange(500) % 10] + np.random.default_rng(0).normal(size=(500, 50))


def finds_the_ten_groups(labels):
    return (
        len(set(labels)) == 10 and np.mean(labels.reshape(-1, 10) == np.median(labels.reshape(-1, 10), axis=0)) > 0.98
    )


def test_collapsed_clusters_are_reported_with_an_m_that_parts_them():
    with pytest.warns(UserWarning, match="collapsed") as said:
        oc.fuzzy_cmeans(many_columns(), 10, random_state=0)
    m = float(str(said[0].message).rpartition("m = ")[2].rstrip("."))
    assert finds_the_ten_groups(oc.fuzzy_cmeans(many_columns(), 10, m, random_state=0).memberships.argmax(axis=1))


def test_two_groups_that_collapse_apart_are_reported_too():
    X = many_columns() + 100 * (np.arange(500) % 2)[:, None]
    with pytest.warns(UserWarning, match="collapsed"):
        oc.fuzzy_cmeans(X, 10, random_state=0)


@pytest.mark.filterwarnings("error")
def test_tight_clusters_beside_a_wide_one_have_not_collapsed():
    X = np.concatenate([np.repeat([0, 1e-4, 0.01, 0.0101], 10**4), [5, 9]])
    assert np.sort(oc.fuzzy_cmeans(X, 3, init=[0, 0.01, 7]).centers[:, 0])[:2] == pytest.approx([0, 0.01], abs=0.001)


@pytest.mark.parametrize("first", [500, 10])
def test_fcm_keeps_its_rules_apart_in_many_columns(first):
    X = many_columns()
    y = X[:, 20]
    model = oc.FCMRegressor(10).fit(X[:first], y[:first])
    for start in range(first, 500, 5):
        model.partial_fit(X[start : start + 5], y[start : start + 5])
    centers = model.rules_.centers
    assert pdist(centers).min() > 2 and len(set(centers.argmax(axis=1))) >= (10 if first == 500 else 8)
