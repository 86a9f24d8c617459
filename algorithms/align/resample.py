"""A raster's classes on another grid, by cell centre or by majority."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Gap
from ..core.counting import narrowest
from ..core.grid import Window
from ..reproject.grid_polygons import halves
from .majority import Read, by_planes, by_runs, voters_across
from .warp import Warp

MOST_SOURCE_CELLS = 2**23


def at_centres(read: Read, warp: Warp, window: Window) -> Categorical:
    """`read` gives a window of the source. Cells that the source does not reach are unknown."""
    if not window.intersection(warp.footprint).cells:
        return Categorical.filled(window.shape, Gap.UNKNOWN)
    centres = None if warp.is_separable else warp.centres(window)
    reach = centres.reach if centres else warp.reach(window)
    needed = reach.intersection(warp.source.window)
    if not needed.cells:
        return Categorical.filled(window.shape, Gap.UNKNOWN)
    if needed.cells > max(MOST_SOURCE_CELLS, 2 * window.cells) and window.cells > 1:
        del centres
        return _in_halves(at_centres, read, warp, window)
    block = read(needed).padded(needed, centres.frame if centres else reach, Gap.UNKNOWN)
    if warp.offset:
        return block
    if not centres:
        rows, cols = warp.cells(window)
        codes = block.codes.take(cols[0] - reach.col, axis=1, mode="wrap")
        return Categorical(codes.take(rows[:, 0] - reach.row, axis=0), block.palette)
    codes, flat = np.empty(window.shape, block.codes.dtype), block.codes.ravel()
    for strip, places in centres.flat_strips():
        flat.take(places, out=codes[strip], mode="wrap")
    return Categorical(codes, block.palette)


def by_majority(read: Read, warp: Warp, window: Window) -> Categorical:
    """The commonest class among the source centres in each cell, and the lowest of a tie.

    Empty cells have no vote. A cell without votes takes what is under its centre.
    """
    around = warp.reach(window.grown(1)).grown(1).intersection(warp.source.window)
    if not around.cells:
        return Categorical.filled(window.shape, Gap.UNKNOWN)
    voters = voters_across(warp, window, around)
    if voters and around.cells <= MOST_SOURCE_CELLS:
        winners = by_planes(read(around), warp, window, around, voters)
    elif voters and window.cells > 1:
        return _in_halves(by_majority, read, warp, window)
    else:
        width = min(around.width, MOST_SOURCE_CELLS // 64)
        winners = by_runs(read, warp, window, around.blocks(MOST_SOURCE_CELLS // 4 // width, width))
    if winners.codes.all():
        return winners
    centres = at_centres(read, warp, window)
    palette = (*winners.palette, *centres.palette)
    others = centres.codes.astype(narrowest(len(palette)))
    others += len(winners.palette)
    others *= winners.codes == 0
    return Categorical(others + winners.codes, palette).shrunk()


def _in_halves(
    resample: Callable[[Read, Warp, Window], Categorical], read: Read, warp: Warp, window: Window
) -> Categorical:
    first, second = (resample(read, warp, half) for half in halves(window))
    return first.concatenated(second, int(window.width > window.height))
