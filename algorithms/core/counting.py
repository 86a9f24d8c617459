"""Fast counting. Maps are patchy, so counting runs of equal cells beats counting cells."""

from __future__ import annotations

import numpy as np

# Below this mean length, finding the runs costs more than it saves.
SHORTEST_USEFUL_RUN = 10
# From this many cells, tables of 65,536 entries pay off.
_MANY_CELLS = 2**17
# Cells worked on at a time: numpy widens indices to 8 bytes, and these stay in the cache.
_CHUNK = 2**16
# Up to this many codes, a comparison for each is faster than a histogram.
_FEW_CODES = 16
_SAMPLED_EVERY = 101
# From version 2, numpy sorts with vector instructions, and so faster than it counts.
_SORTS_FAST = np.lib.NumpyVersion(np.__version__) >= "2.0.0"


def narrowest(size: int) -> np.dtype:
    """The smallest unsigned type for codes from 0 to `size` - 1."""
    return np.min_scalar_type(max(size - 1, 0))


def run_heads(cells: np.ndarray) -> np.ndarray:
    """A flat mask of the cells that start a run. Runs end with their row."""
    flat = cells.ravel()
    heads = np.empty(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=heads[1:])
    heads[:: max(cells.shape[-1], 1)] = True
    return heads


def run_lengths(starts: np.ndarray, size: int) -> np.ndarray:
    return np.diff(starts, append=size)


def useful_runs(cells: np.ndarray) -> np.ndarray | None:
    """Where runs start, if they are long enough. Some rows mostly show that they are not."""
    for rows in (cells[::16], cells) if cells.ndim == 2 else (cells,):
        heads = run_heads(rows)
        if np.count_nonzero(heads) * SHORTEST_USEFUL_RUN >= heads.size:
            return None
    return np.flatnonzero(heads)


def run_weights(weights: np.ndarray, starts: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The sum of `weights` over each run. There is a weight for each cell or for each row."""
    if weights.shape == shape:
        return np.add.reduceat(weights.ravel(), starts)
    return weights.ravel()[starts // shape[1]] * run_lengths(starts, shape[0] * shape[1])


def tally(codes: np.ndarray, size: int, weights: np.ndarray | None = None) -> np.ndarray:
    """How often each code below `size` occurs or, with `weights`, their sum for each code."""
    flat, starts = codes.ravel(), useful_runs(codes)
    if weights is not None:
        if starts is None:
            return np.bincount(flat, np.broadcast_to(weights, codes.shape).ravel(), size)
        return np.bincount(flat[starts], run_weights(weights, starts, codes.shape), size)
    if starts is None:
        return _histogram(flat, size)
    return np.bincount(flat[starts], run_lengths(starts, flat.size), size).astype(np.int64)


def _histogram(codes: np.ndarray, size: int) -> np.ndarray:
    """`bincount` of flat codes below `size`. That is slow for each item, so it is given fewer."""
    if codes.size >= _MANY_CELLS:
        if size <= _FEW_CODES:
            return np.array([np.count_nonzero(codes == code) for code in range(size)], np.int64)
        even = codes.size & ~1
        twos = _count_in_twos(codes[:even].astype(narrowest(size), copy=False), size)
        if twos is not None:
            twos[codes[even:]] += 1
            return twos
    return np.bincount(codes, minlength=size).astype(np.int64, copy=False)


def _count_in_twos(codes: np.ndarray, size: int) -> np.ndarray | None:
    """Count neighbouring codes as one number of twice the width; `None` if that gains nothing."""
    if codes.dtype == np.uint8:
        twos = np.bincount(codes.view(np.uint16), minlength=2**16).reshape(256, 256)[:size, :size]
        return twos.sum(axis=0, dtype=np.int64) + twos.sum(axis=1, dtype=np.int64)
    if codes.dtype != np.uint16 or not _SORTS_FAST:
        return None
    some = codes.view(np.uint32)[::_SAMPLED_EVERY]
    if 3 * distinct(some).size > some.size:
        return None
    ordered = np.sort(codes.view(np.uint32))
    starts = np.flatnonzero(run_heads(ordered))
    repeats = run_lengths(starts, ordered.size).repeat(2)
    return np.bincount(ordered[starts].view(np.uint16), repeats, size).astype(np.int64)


def look_up(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`table[codes]`, without the bounds check."""
    if codes.size < _MANY_CELLS:
        return table.take(codes, mode="wrap")
    found = np.empty(codes.shape, table.dtype)
    source, target = codes.ravel(), found.ravel()
    if table.dtype == codes.dtype == np.uint8 and codes.size % 2 == 0:  # Two cells at a time.
        full = np.resize(table, 256).astype(np.uint16)
        table = full[:, None] << 8 | full
        source, target = source.view(np.uint16), target.view(np.uint16)
    for start in range(0, source.size, _CHUNK):
        part = np.s_[start : start + _CHUNK]
        table.take(source[part], out=target[part], mode="wrap")
    return found


def distinct(values: np.ndarray) -> np.ndarray:
    """The distinct values, ascending."""
    ordered = np.sort(values, axis=None)
    return ordered[run_heads(ordered)]


def sum_by_key(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, ascending, and the sum of the positive weights of each."""
    wide = np.promote_types(weights.dtype, np.int64)
    if not keys.size:
        return keys, weights.astype(wide)
    lowest = keys.min()
    if keys.max() - lowest < 4 * keys.size:
        sums = np.bincount(keys - lowest, weights)
        used = np.flatnonzero(sums > 0)
        return used + lowest, sums[used].astype(wide)
    order = np.argsort(keys)
    starts = np.flatnonzero(run_heads(keys[order]))
    return keys[order[starts]], np.add.reduceat(weights[order], starts, dtype=wide)


def count_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, ascending, and how often each occurs."""
    starts = np.flatnonzero(run_heads(keys))
    return sum_by_key(keys.ravel()[starts], run_lengths(starts, keys.size))


def unroll(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of every range, and beside each the index of its range."""
    lengths = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(lengths.size), lengths)
    return np.arange(owners.size) + (starts - np.cumsum(lengths) + lengths)[owners], owners


def highest_plane(values: np.ndarray) -> np.ndarray:
    """The index of the highest plane, and the first of equals. Faster than `argmax`."""
    highest, index = values.max(axis=0), np.zeros(values.shape[1:], np.uint16)
    searching = np.ones(index.shape, bool)
    for plane in values[:-1]:
        searching &= plane != highest
        index += searching
    return index
