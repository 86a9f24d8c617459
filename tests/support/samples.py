"""True maps, noisy maps of them, and samples that are labelled from the truth."""

import numpy as np

from .files import CORNER, patchy, vector


def landscape(seed=0, shape=(120, 120)):
    """The truth, with classes 1 to 4 of which the last two are rare, and two maps of it."""
    rng = np.random.default_rng(seed)
    truth = patchy(rng, shape, [1] * 12 + [2] * 5 + [3] * 2 + [4])
    first, second = (
        np.where(rng.random(shape) < share, rng.integers(1, 5, shape), truth)
        for share in (0.2, 0.3)
    )
    return [each.astype(np.uint8) for each in (truth, first, second)]


def cells_under(x, y):
    rows, cols = (CORNER[3] - np.asarray(y)) // 10, (np.asarray(x) - CORNER[0]) // 10
    return rows.astype(int), cols.astype(int)


def points_at(rows, cols, name="points.gpkg", **fields):
    spots = [
        f"POINT({CORNER[0] + 10 * col + 5} {CORNER[3] - 10 * row - 5})"
        for row, col in zip(rows, cols)
    ]
    return vector(name, spots, **{n: np.asarray(each).tolist() for n, each in fields.items()})


def stratified(strata, counts, seed=0):
    """The rows and columns of so many random cells in each of the strata 1, 2 and so on."""
    rng = np.random.default_rng(seed)
    drawn = [
        rng.choice(np.flatnonzero(strata == stratum), count, replace=False)
        for stratum, count in enumerate(counts, 1)
    ]
    return np.unravel_index(np.concatenate(drawn), strata.shape)


def stehman(strata, cells, y, x=1):
    """The ratio of y to x at `cells`, and half its 95% interval, straight from the formula."""
    y, x = (np.broadcast_to(np.asarray(each, float), len(cells[0])) for each in (y, x))
    groups = [((strata == h).sum(), strata[cells] == h) for h in np.unique(strata)]
    total = sum(size * x[own].mean() for size, own in groups)
    value = sum(size * y[own].mean() for size, own in groups) / total
    variance = sum(size**2 * (y - value * x)[own].var(ddof=1) / own.sum() for size, own in groups)
    return [value, 1.96 * variance**0.5 / total]
