"""A raster's classes on another grid, by cell centre or by majority."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry, Gap, in_order, is_class
from ..core.counting import count_keys, look_up, narrowest, run_heads, sum_by_key
from ..core.grid import Window
from ..metrics.crosstab import positions
from .warp import Warp

Read = Callable[[Window], Categorical]

MOST_SOURCE_CELLS = 2**23
# Cells located at a time: few enough for the processor's cache.
LOCATED_CELLS = 2**17


def at_centres(read: Read, warp: Warp, window: Window) -> Categorical:
    """`read` gives a window of the source. Cells that the source does not reach are unknown."""
    if not window.intersection(warp.footprint).cells:
        return Categorical.filled(window.shape, Gap.UNKNOWN)
    strips = [] if warp.offset else [window] if warp.is_separable else _strips(window)
    located = [warp.cells(strip) for strip in strips]
    reach = window.moved(warp.offset) if warp.offset else _bounds(located)
    needed = reach.intersection(warp.source.window)
    if not needed.cells:
        return Categorical.filled(window.shape, Gap.UNKNOWN)
    if needed.cells > max(MOST_SOURCE_CELLS, 2 * window.cells):
        del located
        return _in_halves(read, warp, window)
    block = read(needed).padded(needed, reach, Gap.UNKNOWN)
    if warp.offset:
        return block
    if warp.is_separable:
        rows, cols = located[0]
        codes = block.codes.take(cols[0] - reach.col, axis=1, mode="wrap")
        return Categorical(codes.take(rows[:, 0] - reach.row, axis=0), block.palette)
    flat = block.codes.ravel()
    parts = [look_up(flat, _flat_index(rows, cols, reach)) for rows, cols in located]
    return Categorical(np.concatenate(parts), block.palette)


def by_majority(read: Read, warp: Warp, window: Window) -> Categorical:
    """The commonest class among the source centres in each cell, and the lowest of a tie.

    Empty cells have no vote. A cell without votes takes what is under its centre.
    """
    around = _bounds([warp.cells(window.grown(1))]).grown(1).intersection(warp.source.window)
    width = min(max(around.width, 1), MOST_SOURCE_CELLS // 64)
    shape = MOST_SOURCE_CELLS // 4 // width, width
    ballots = [_votes(read(part), warp, part, window) for part in around.blocks(*shape)]
    classes = in_order(entry for palette, *_ in ballots for entry in palette if is_class(entry))
    if not classes:
        return at_centres(read, warp, window)
    keys, votes = sum_by_key(
        np.concatenate(
            [
                cell * len(classes) + positions(palette, classes)[code]
                for palette, cell, code, _ in ballots
            ]
        ),
        np.concatenate([votes for *_, votes in ballots]),
    )
    cells, ranks = np.divmod(keys, len(classes))
    codes = np.full(window.cells, len(classes), narrowest(len(classes) + 1))
    if keys.size:
        starts = np.flatnonzero(run_heads(cells))
        codes[cells[starts]] = -np.maximum.reduceat(votes * len(classes) - ranks, starts) % len(
            classes
        )
    codes = codes.reshape(window.shape)
    voteless = codes == len(classes)
    if not voteless.any():
        return Categorical(codes, tuple(classes))
    centres = at_centres(read, warp, window)
    palette = (*classes, *centres.palette)
    codes = codes.astype(narrowest(len(palette)))
    codes[voteless] += centres.codes[voteless]
    return Categorical(codes, palette).shrunk()


def _votes(
    block: Categorical, warp: Warp, part: Window, window: Window
) -> tuple[tuple[Entry, ...], np.ndarray, np.ndarray, np.ndarray]:
    """The palette of a source block, and how many of its cells vote for a code in each cell."""
    if (beyond := warp.source_globe.beyond(part)) is not None:
        block = block.painted(beyond, Gap.OUTSIDE)
    size, frame = len(block.palette), window.grown(1)
    tallies = []
    for strip in _strips(part):
        rows, cols = warp.inverse.cells(strip)
        rows, cols = rows.clip(frame.row, frame.bottom - 1), cols.clip(frame.col, frame.right - 1)
        keys = _flat_index(rows, cols, frame).astype(np.int64, copy=False) * size
        keys += block.codes[strip.within(part).slices]
        tallies.append(count_keys(keys))
    keys, votes = map(np.concatenate, zip(*tallies))
    cells, codes = np.divmod(keys, size)
    rows, cols = np.divmod(cells, frame.width)
    counted = np.array([is_class(entry) for entry in block.palette])[codes]
    counted &= (rows > 0) & (rows <= window.height) & (cols > 0) & (cols <= window.width)
    cells = (rows - 1) * window.width + cols - 1
    return block.palette, cells[counted], codes[counted], votes[counted]


def _strips(window: Window) -> list[Window]:
    return window.blocks(max(64, LOCATED_CELLS // window.width // 64 * 64), window.width)


def _bounds(located: list[tuple[np.ndarray, np.ndarray]]) -> Window:
    return Window.between(
        min(rows.min() for rows, _ in located),
        min(cols.min() for _, cols in located),
        max(rows.max() for rows, _ in located) + 1,
        max(cols.max() for _, cols in located) + 1,
    )


def _flat_index(rows: np.ndarray, cols: np.ndarray, window: Window) -> np.ndarray:
    return (rows - window.row) * window.width + (cols - window.col)


def _in_halves(read: Read, warp: Warp, window: Window) -> Categorical:
    axis = int(window.width > window.height)
    shape = list(window.shape)
    shape[axis] = -(-shape[axis] // 2)
    first, second = (at_centres(read, warp, half) for half in window.blocks(*shape))
    return first.concatenated(second, axis)
