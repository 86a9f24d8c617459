import numpy as np
import pytest

from map_agreement.algorithms.focal.equilibrium import equilibrium
from map_agreement.algorithms.focal.metrics import Level, Series

DOUBLINGS = [3, 7, 15, 31, 63, 127]


def series(means, metric="f1", windows=DOUBLINGS):
    return Series(None, "", metric, {w: Level(1, 1, mean, 0) for w, mean in zip(windows, means)})


@pytest.mark.parametrize(
    ("means", "side", "expected"),
    [
        ([0.1, 0.5, 0.51, 0.52, 0.53, 0.54], 300, 7),
        # A pause is no equilibrium, unless the move that ends it passes half the map.
        ([0.69, 0.69, 0.7, 0.78, 0.78, 0.78], 300, 31),
        ([0.69, 0.69, 0.7, 0.7, 0.7, 0.78], 254, None),
        ([0.69, 0.69, 0.7, 0.7, 0.7, 0.78], 253, 3),
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 300, None),
        ([0.1, 0.5, 0.5, None, None, None], 300, 7),
        ([0.1, 0.5, None, None, None, None], 300, None),
        ([None] * 6, 300, None),
    ],
)
def test_the_rule(means, side, expected):
    assert equilibrium([series(means)], 0.02, side) == expected


def test_the_skill_score_is_judged_only_when_alone():
    skill = series([0.1, 0.3, 0.6, 0.9, 0.91, 0.92], "fss")
    assert equilibrium([skill], 0.02, 300) == 31
    assert equilibrium([skill, series([0.5] * 6)], 0.02, 300) == 3


@pytest.mark.parametrize("seed", range(30))
def test_against_the_definition(seed):
    rng, windows = np.random.default_rng(seed), list(range(3, 100, 2))
    means = 0.5 + rng.normal(0, 0.05 / np.array(windows) ** 0.7, (2, len(windows))).cumsum(1)
    side = int(rng.integers(99, 220))
    ends = {w: 2 * w + 1 for w in windows if 2 * w + 1 in windows}

    def is_calm(w):
        stretch = means[:, windows.index(w) : windows.index(ends[w]) + 1]
        return all(abs(mean - row[0]) <= 0.02 for row in stretch for mean in row)

    settled = [
        w
        for w in ends
        if is_calm(w) and all(is_calm(v) for v in ends if v > w and ends[v] <= side / 2)
    ]
    found = equilibrium([series(row, windows=windows) for row in means], 0.02, side)
    assert found == min(settled, default=None)
