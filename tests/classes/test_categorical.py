from collections import Counter

import numpy as np
import pytest

from map_agreement.algorithms.classes.categorical import encode
from map_agreement.algorithms.classes.values import Gap
from map_agreement.algorithms.core import counting
from map_agreement.algorithms.core.counting import count_keys, look_up, tally
from map_agreement.algorithms.geometry.connected_components import connected_components, painted
from support.brute import flood_fill
from support.files import patchy

TYPES = [
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int32",
    "int64",
    "uint64",
    "float32",
    "float64",
]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("seed", range(12))
def test_codes_give_back_the_values(dtype, seed):
    rng = np.random.default_rng(seed)
    limits = np.iinfo(dtype if "int" in dtype else "int16")
    pools = [
        [0, 1, 2],
        [2, 3],
        [limits.min, limits.max, 0],
        [limits.max - 1, limits.max],
        range(max(limits.min, -200), min(limits.max, 400) + 1),
        [100, 120],
    ]
    values = patchy(rng, (30, 40), np.array(pools[seed % 6], dtype), 1 + seed % 3 * 8)
    valid = rng.random(values.shape) > 0.2 if seed >= 6 else None
    categorical = encode(values, valid)
    expected = (
        values.astype(object)
        if valid is None
        else np.where(valid, values.astype(object), Gap.EMPTY)
    )
    assert np.array(categorical.palette, object)[categorical.codes].tolist() == expected.tolist()


@pytest.mark.parametrize("value", [0.5, np.inf, -3.4e38])
def test_a_value_that_is_not_whole_has_no_code_unless_it_is_empty(value):
    values = np.array([[1, value]], "float32")
    assert encode(values, None) is None
    assert encode(values, np.array([[True, False]])).each(str, object).tolist() == [
        ["1", "Gap.EMPTY"]
    ]


@pytest.mark.parametrize("size", [1, 30])
@pytest.mark.parametrize("weighted_by", [(60, 1), (60, 90)])
def test_tallies_equal_plain_counting(size, weighted_by):
    rng = np.random.default_rng(size)
    codes, weights = (
        patchy(rng, (60, 90), np.arange(7, dtype="uint8"), size),
        rng.random(weighted_by),
    )
    assert tally(codes, 8).tolist() == [(codes == code).sum() for code in range(8)]
    assert tally(codes, 8, weights) == pytest.approx(
        [((codes == code) * weights).sum() for code in range(8)]
    )
    for keys in (codes.astype(int), codes.astype(int) * 10**12):
        assert dict(zip(*count_keys(keys))) == Counter(keys.ravel())


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_pieces_equal_a_flood_fill(seed, diagonal):
    rng = np.random.default_rng(seed)
    cells = rng.integers(-1, 1 + seed % 2, rng.integers(1, 25, 2))
    runs = connected_components(cells, diagonal)
    labels = painted(runs, runs.owners, cells.shape)
    found = [set(zip(*np.nonzero(labels == label))) for label in range(labels.max() + 1)]
    assert found == flood_fill(cells, diagonal)


@pytest.mark.parametrize("shape", [(3, 5), (400, 401), (401, 401)])
def test_looking_up_equals_indexing(shape):
    rng = np.random.default_rng(0)
    table, codes = rng.integers(0, 256, 100, "uint8"), rng.integers(0, 100, shape, "uint8")
    assert (look_up(table, codes) == table[codes]).all()
    assert (look_up(table, codes.T) == table[codes.T]).all()


@pytest.mark.parametrize("sorts_fast", [False, True])
@pytest.mark.parametrize("size", [2, 16, 17, 256, 257, 9216, 2**16, 2**16 + 1])
@pytest.mark.parametrize("shape", [(512, 512), (363, 363)])
def test_large_blocks_are_counted_and_looked_up_exactly(size, shape, sorts_fast, monkeypatch):
    monkeypatch.setattr(counting, "_SORTS_FAST", sorts_fast)
    rng = np.random.default_rng(size)
    table = rng.integers(0, 256, size).astype("uint8")
    for used in ([0, size - 1, *rng.integers(0, size, 9)], np.arange(size)):
        codes = rng.choice(used, shape).astype(counting.narrowest(size))
        assert (tally(codes, size) == np.bincount(codes.ravel(), minlength=size)).all()
        assert (look_up(table, codes) == table[codes]).all()
        assert (look_up(table / 2, codes.T) == table[codes.T] / 2).all()
