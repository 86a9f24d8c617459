"""The commonest class of a finer raster in each cell.

Where a cell holds few source cells, these are laid out as planes, with one voter of each cell in
each plane, and the planes are compared. Otherwise votes are counted by runs.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry, Gap, in_order, is_class
from ..core.counting import count_keys, look_up, narrowest, run_heads, sum_by_key
from ..core.grid import Window, mesh
from ..io.crs import period
from ..metrics.crosstab import positions
from .warp import Warp

Read = Callable[[Window], Categorical]

MOST_PLANES = 144
_CACHED_BYTES = 2**19
_VOTES_AT_A_TIME = 2**17


def voters_across(warp: Warp, window: Window, around: Window) -> tuple[int, int] | None:
    """The most source rows and columns that a cell spans; `None` unless that is few, and sure."""
    cols, rows = mesh(window, 5)
    steps = np.array([[0, 1, 0], [0, 0, 1]])[..., None, None]
    places = np.array(warp.exact(cols + steps[0], rows + steps[1]))
    spans = np.abs(places[:, 1:] - places[:, :1]).sum(axis=1).reshape(2, -1)
    if np.isnan(spans).any() or warp.source_globe.has_edge:
        return None
    wraps = period(warp.source.crs) and around.width == warp.source.width
    if not warp.is_separable and (wraps or (spans.max(axis=1) > 1.1 * spans.min(axis=1)).any()):
        return None
    wide, tall = (math.ceil(1.1 * side) for side in spans.max(axis=1))
    return (tall, wide) if tall * wide <= MOST_PLANES else None


def by_planes(
    block: Categorical, warp: Warp, window: Window, around: Window, voters: tuple[int, int]
) -> Categorical:
    """The winners of `block`, which covers `around`. A cell without votes has code 0."""
    # The lowest class gets the highest code, and so wins a tie.
    classes = in_order(filter(is_class, block.palette))[::-1]
    recode = (positions(block.palette, classes) + 1) % (len(classes) + 1)
    # An even number of bytes is looked up twice as fast.
    even = np.append(block.codes, block.codes[0, : around.cells % 2])
    votes = look_up(recode.astype(narrowest(len(classes) + 1)), even)
    votes = votes[: around.cells].reshape(around.shape)
    if warp.is_separable:
        codes = _mode(_gathered(votes, warp, window, around), len(classes) + 1)
    else:
        planes, frame = _scattered(votes, warp, window, around, voters)
        codes = _mode(planes[(slice(None), *window.within(frame).slices)], len(classes) + 1)
    return Categorical(codes, (Gap.UNKNOWN, *classes))


def _gathered(votes: np.ndarray, warp: Warp, window: Window, around: Window) -> np.ndarray:
    rows, cols = warp.inverse.cells(around)
    down = _members(rows[:, 0] - window.row, window.height)
    across = _members(cols[0] - window.col, window.width)
    columns = np.pad(votes, (0, 1)).take(across, axis=1, mode="wrap")
    planes = columns.transpose(1, 0, 2)[:, down]
    return planes.reshape(-1, *window.shape)


def _members(owners: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` owners, a column of the places that it owns, filled up with one more."""
    places = np.flatnonzero((owners >= 0) & (owners < count))
    places = places[np.argsort(owners[places], kind="stable")]
    owner = owners[places]
    turn = np.arange(places.size) - np.searchsorted(owner, owner)
    members = np.full((turn.max(initial=0) + 1, count), owners.size)
    members[turn, owner] = places
    return members


def _scattered(
    votes: np.ndarray, warp: Warp, window: Window, around: Window, voters: tuple[int, int]
) -> tuple[np.ndarray, Window]:
    """The planes, and the window that they cover. No two voters of a cell share a plane."""
    centres, (tall, wide) = warp.inverse.centres(around), voters
    frame = centres.frame.union(window)
    inner = centres.frame.within(frame)
    planes = np.zeros((tall * wide, *frame.shape), votes.dtype)
    by_row = around.rows % tall * wide * frame.cells + inner.row * frame.width + inner.col
    by_col = (around.cols % wide * frame.cells).astype(np.int32)
    for rows, (across, down) in centres.strips():
        down *= frame.width
        down += across
        down += by_col
        planes.reshape(-1)[down + by_row[rows, None]] = votes[rows]
    return planes, frame


def _mode(planes: np.ndarray, size: int) -> np.ndarray:
    """Over the planes, the commonest code from 1 up to `size`, and the highest of a tie; or 0."""
    count, height, width = planes.shape
    best = np.zeros((height, width), narrowest((count + 1) * size))
    step = max(1, _CACHED_BYTES // (count * width))
    for top in range(0, height, step):
        some = np.ascontiguousarray(planes[:, top : top + step])
        for first, plane in enumerate(some):
            # The first plane that has a code sees all of its votes.
            votes = (some[first:] == plane).view(np.uint8).sum(axis=0, dtype=np.uint8)
            votes *= plane != 0
            keys = np.multiply(votes, size, dtype=best.dtype)
            keys += plane
            np.maximum(best[top : top + step], keys, out=best[top : top + step])
    return (best - best // size * size).astype(planes.dtype)


def by_runs(read: Read, warp: Warp, window: Window, parts: list[Window]) -> Categorical:
    """The winners of these `parts` of the source. A cell without votes has code 0."""
    ballots = [_votes(read(part), warp, part, window) for part in parts]
    classes = in_order(entry for palette, *_ in ballots for entry in palette if is_class(entry))
    codes, size = np.zeros(window.cells, narrowest(len(classes) + 1)), len(classes)
    if any(votes.size for *_, votes in ballots):
        keys = [
            cell * size + positions(palette, classes)[code] for palette, cell, code, _ in ballots
        ]
        found, votes = sum_by_key(np.concatenate(keys), np.concatenate([v for *_, v in ballots]))
        cells, ranks = np.divmod(found, size)
        starts = np.flatnonzero(run_heads(cells))
        codes[cells[starts]] = 1 + -np.maximum.reduceat(votes * size - ranks, starts) % size
    return Categorical(codes.reshape(window.shape), (Gap.UNKNOWN, *classes))


def _votes(
    block: Categorical, warp: Warp, part: Window, window: Window
) -> tuple[tuple[Entry, ...], np.ndarray, np.ndarray, np.ndarray]:
    """The palette of a source block, and how many of its cells vote for a code in each cell."""
    if (beyond := warp.source_globe.beyond(part)) is not None:
        block = block.painted(beyond, Gap.OUTSIDE)
    size, frame = len(block.palette), window.grown(1)
    tallies = []
    for strip in part.blocks(max(64, _VOTES_AT_A_TIME // part.width // 64 * 64), part.width):
        rows, cols = warp.inverse.cells(strip)
        rows = rows.clip(frame.row, frame.bottom - 1).astype(np.int64) - frame.row
        cols = cols.clip(frame.col, frame.right - 1).astype(np.int64) - frame.col
        keys = rows * (frame.width * size) + cols * size
        keys += block.codes[strip.within(part).slices]
        tallies.append(count_keys(keys))
    keys, votes = map(np.concatenate, zip(*tallies))
    cells, codes = np.divmod(keys, size)
    rows, cols = np.divmod(cells, frame.width)
    counted = np.array([is_class(entry) for entry in block.palette])[codes]
    counted &= (rows > 0) & (rows <= window.height) & (cols > 0) & (cols <= window.width)
    cells = (rows - 1) * window.width + cols - 1
    return block.palette, cells[counted], codes[counted], votes[counted]
