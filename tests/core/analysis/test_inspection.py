import numpy as np
import pytest

import oppcore as oc
from oppcore.analysis.inspection import local_models


def test_pieces_of_a_curve_over_decades_are_drawn_evenly_on_its_scale():
    dose = np.logspace(-3, 3, 80)
    x, heights = local_models(oc.OppositeLearner(n_clusters=8).fit(dose, dose / (1 + dose)), 9)
    assert np.allclose(np.diff(np.log(x), 2), 0) and np.abs(heights - x / (1 + x)).max() < 0.01
    assert (x.min(), x.max()) == pytest.approx((1e-3, 1e3))


@pytest.mark.parametrize("method", ["fcm", "selm", "ets"])
def test_pieces_of_mined_rules_lie_along_the_true_opposites(method):
    x, heights = local_models(oc.OppositeLearner(method, n_clusters=12).fit(*oc.get_problem("f4").sample(300)), 21)
    assert np.isfinite(heights).mean() > 0.4
    assert np.nanmedian(np.abs(heights - np.sqrt(np.abs(1 + 1e6 - x**2)))) < (50 if method == "selm" else 10)
