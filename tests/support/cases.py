"""Random pairs of maps on one grid, and random ways to run them."""

from map_agreement.algorithms import Pair, Raster, Runner

from .brute import with_none
from .files import patchy, raster

HOLE = 9


def random_runner(rng):
    return Runner(threads=int(rng.integers(1, 4)), block=tuple(rng.integers(2, 14, 2).tolist()))


def random_pair(rng, classes=(0, 1, 2, 3), **placing):
    """The pair, and both maps' cells. Each has every class, and holes."""
    shape = tuple(rng.integers(9, 26, 2))
    maps = [patchy(rng, shape, [*classes, *classes, HOLE], rng.integers(1, 5)) for _ in range(2)]
    for values in maps:
        values[0, : len(classes)] = classes
    files = [
        Raster(raster(name, values, "uint8", HOLE, **placing))
        for name, values in zip(("r.tif", "p.tif"), maps)
    ]
    return Pair(*files), *(with_none(values, HOLE) for values in maps)
