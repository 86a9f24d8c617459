import statistics

import numpy as np
import pytest

from map_agreement.algorithms.sampling.estimators import Strata


def stehman(sizes, strata, y, x):
    """The ratio and its standard error, by the paper's variances and covariance."""
    groups = [(size, y[strata == h], x[strata == h]) for h, size in enumerate(sizes)]
    whole = sum(size * statistics.mean(xs) for size, _, xs in groups)
    ratio = sum(size * statistics.mean(ys) for size, ys, _ in groups) / whole
    variance = 0
    for size, ys, xs in groups:
        (of_y, both), (_, of_x) = np.cov(ys, xs)
        variance += size**2 * (of_y + ratio**2 * of_x - 2 * ratio * both) / len(ys)
    return ratio, variance**0.5 / whole


@pytest.mark.parametrize("seed", range(10))
def test_a_ratio_and_its_interval_are_stehmans(seed):
    rng = np.random.default_rng(seed)
    sizes, draws = rng.integers(100, 10_000, 4), rng.integers(5, 30, 4)
    strata = np.repeat(np.arange(4), draws)
    # Every other sample has points beyond what is judged, which count with y = x = 0.
    judged = rng.random(strata.size) > 0.3 * (seed % 2)
    x = (rng.random(strata.size) < 0.6) * judged * 1.0
    y = x * (rng.random(strata.size) < 0.7)
    found = Strata(sizes, sizes * 0.09, strata[judged], draws).ratio(y[judged], x[judged])
    ratio, error = stehman(sizes, strata, y, x)
    assert found == pytest.approx((ratio, 1.96 * error), rel=1e-4)
