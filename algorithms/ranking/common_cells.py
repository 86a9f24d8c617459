"""The cells of a block at which every map has a class, and the maps in shared codes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..classes.categorical import Categorical
from ..classes.values import Entry, Gap, in_order, is_class
from ..core.counting import look_up, narrowest
from ..metrics.crosstab import positions

# Comparing with this many codes is as fast as looking each cell up.
_FEW_CODES = 4


def gaps_of(block: Categorical) -> np.ndarray | None:
    """Where a map has no class; `None` if its palette has no gap."""
    codes = [code for code, entry in enumerate(block.palette) if not is_class(entry)]
    if len(codes) > _FEW_CODES:
        return block.each(lambda entry: not is_class(entry), np.uint8).view(bool)
    return reduce(np.logical_or, (block.codes == code for code in codes)) if codes else None


def count_gaps(maps: Sequence[Categorical]) -> np.ndarray:
    """How many of the maps have no class in each cell."""
    count = np.zeros(maps[0].codes.shape, np.uint8)
    for gaps in map(gaps_of, maps):
        if gaps is not None:
            count += gaps.view(np.uint8)
    return count


def shared_codes(maps: Sequence[Categorical]) -> tuple[np.ndarray, tuple[Entry, ...]]:
    """Planes (maps, rows, columns) of codes into one palette, which has no repeats."""
    entries = dict.fromkeys(entry for each in maps for entry in each.palette)
    # In the order in which a raster's palette has them.
    palette = (*(gap for gap in Gap if gap in entries), *in_order(filter(is_class, entries)))
    planes = np.empty((len(maps), *maps[0].codes.shape), narrowest(len(palette)))
    for plane, each in zip(planes, maps):
        table = positions(each.palette, palette).astype(planes.dtype)
        # Mostly the palettes differ only in where they start, and adding beats looking up.
        if (np.diff(table.astype(int)) == 1).all():
            np.add(each.codes, table[0], out=plane, casting="unsafe")
        else:
            plane[:] = look_up(table, each.codes)
    return planes, palette
