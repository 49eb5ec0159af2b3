"""The two priors for f, against dense algebra, finite differences and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern

from oppcore.stats.differences import Differences
from oppcore.stats.kernels import Kernel, Likelihood
from oppcore.stats.nodes import Observations
from oppcore.stats.process import Process

seeds = st.integers(0, 10**6)


def make_observations(rng, count=25):
    points = rng.uniform(-0.5, 0.5, (count, 2))
    return Observations(points, rng.normal(size=count), np.arange(count), np.zeros(count), rng.uniform(1, 2, count))


@given(seeds, st.integers(2, 3))
def test_banded_smoothing_gives_the_dense_fit_and_its_leave_one_out_errors(seed, order):
    rng = np.random.default_rng(seed)
    u, y, noise = np.cumsum(rng.uniform(0.02, 0.1, 14)), rng.normal(size=14), rng.uniform(0.1, 1, 14)
    differences = Differences(u, y, np.arange(0), order)
    variances = rng.uniform(0.01, 1, 14 - order)
    D = np.zeros((14 - order, 14))
    D[np.arange(14 - order), differences.nodes] = differences.weights
    assert np.allclose(D @ u ** (order - 1), 0)

    def solve_dense(weights):
        return np.linalg.solve(np.diag(weights) + D.T / variances @ D, weights * y)

    solution = differences.solve(noise, variances / differences.unit_variances)
    assert np.allclose(y - noise * solution.scores, solve_dense(1 / noise))
    residuals = [y[row] - solve_dense((np.arange(14) != row) / noise)[row] for row in range(14)]
    assert np.allclose(solution.scores / solution.precisions, residuals)


@given(seeds)
def test_the_process_has_scikit_learns_posterior_and_leave_one_out_errors(seed):
    rng = np.random.default_rng(seed)
    observations, lengths, off = make_observations(rng), rng.uniform(0.2, 2, 2), 1e-30
    logs = np.log([0.25, off, off, 2, 0.5, 0.1, off, 1, lengths[0], off, lengths[1], off])
    process = Process(observations, replace(Kernel.list_starts(2)[0], logs=logs))

    def fit_reference(rows):
        kernel = 2 * RBF(lengths) + 0.5 * Matern(lengths, nu=1.5) + DotProduct(3)
        reference = GaussianProcessRegressor(kernel, alpha=0.1 * observations.relative[rows], optimizer=None)
        return reference.fit(observations.points[rows], observations.values[rows])

    points = rng.uniform(-0.5, 0.5, (10, 2))
    means, deviations = fit_reference(np.s_[:]).predict(points, return_std=True)
    assert np.allclose(process.predict(points), [means, deviations**2], atol=1e-6)
    expected = observations.values[0] - fit_reference(np.s_[1:]).predict(observations.points[:1])[0]
    assert process.leave_one_out[0][0] == pytest.approx(expected, abs=1e-6)


@given(seeds)
def test_the_gradient_is_that_of_the_deviance(seed):
    rng = np.random.default_rng(seed)
    observations = make_observations(rng)
    kernel = Kernel.list_starts(2)[0].with_serial_noise().with_direction(rng.normal(size=2))
    steps = 1e-4 * np.eye(len(kernel.logs))
    above, below = (
        np.array([Likelihood(replace(kernel, logs=logs), observations).deviance for logs in kernel.logs + sign * steps])
        for sign in (1, -1)
    )
    assert np.allclose(Likelihood(kernel, observations).differentiate()[0], (above - below) / 2e-4, atol=1e-3)
