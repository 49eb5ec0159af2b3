"""The Mackey-Glass forecasting task: τ = 17; lags 18, 12, 6 and 0; 85 steps ahead."""

import numpy as np

from oppcore.checks import Array


def mackey_glass(start: float = 1.2, per_unit: int = 10) -> tuple[Array, Array, Array, Array]:
    """3,000 training rows from t = 201 and 500 test rows from t = 5001, by fourth-order Runge-Kutta."""

    def slope(now: float, delayed: float) -> float:
        return 0.2 * delayed / (1 + delayed**10) - 0.1 * now

    step, delay = 1 / per_unit, 17 * per_unit
    x = [0.0] * delay + [start]
    for _ in range(5600 * per_unit):
        now, early, late = x[-1], x[-1 - delay], x[-delay]
        k1 = slope(now, early)
        k2 = slope(now + step / 2 * k1, (early + late) / 2)
        k3 = slope(now + step / 2 * k2, (early + late) / 2)
        x.append(now + step / 6 * (k1 + 2 * k2 + 2 * k3 + slope(now + step * k3, late)))
    series = np.array(x[delay::per_unit])

    def rows(times: np.ndarray) -> tuple[Array, Array]:
        return series[times[:, None] - [18, 12, 6, 0]], series[times + 85]

    return *rows(np.arange(201, 3201)), *rows(np.arange(5001, 5501))


def ndei(predicted: Array, actual: Array) -> float:
    """The root mean square error over the standard deviation."""
    return float(np.sqrt(np.mean((predicted - actual) ** 2)) / actual.std())
