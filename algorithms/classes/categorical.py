"""A block of a map as small codes into a palette, whatever its classes and data type."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..core.counting import distinct, look_up, narrowest, run_heads, run_lengths, tally
from ..core.grid import Window
from .values import Entry, Gap, nearly_whole

# Up to this size, unused palette entries cost less than renumbering the cells would.
SMALL_PALETTE = 128
WIDEST_RANGE = 2**16 - 1
_SAMPLED_EVERY = 1009

_Block = TypeVar("_Block", bound="Categorical")


@dataclass(frozen=True)
class Categorical:
    """A block of a map: cell `i` holds `palette[codes[i]]`. Entries may repeat or be unused.

    For polygons, `features` has the numbers of those that cover a cell here, and of those that
    overlap a polygon of another class.
    """

    codes: np.ndarray
    palette: tuple[Entry, ...]
    features: tuple[np.ndarray, np.ndarray] | None = None

    @classmethod
    def filled(cls, shape: tuple[int, ...], entry: Entry) -> Categorical:
        return cls(np.zeros(shape, np.uint8), (entry,))

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        return tally(self.codes, len(self.palette), weights)

    def each(self, convert: Callable[[Any], Any], dtype: Any) -> np.ndarray:
        """`convert` of every cell's entry."""
        return look_up(np.array([convert(entry) for entry in self.palette], dtype), self.codes)

    def painted(self: _Block, mask: np.ndarray, entry: Entry) -> _Block:
        """This block with `entry` wherever `mask` is true."""
        if not mask.any():
            return self
        code = narrowest(len(self.palette) + 1).type(len(self.palette))
        paint = mask.astype(code.dtype) * code
        return replace(self, codes=np.maximum(self.codes, paint), palette=(*self.palette, entry))

    def renamed(self, old: Entry, new: Entry) -> Categorical:
        if old == new:
            return self
        return replace(self, palette=tuple(new if e == old else e for e in self.palette))

    def mapped(self, convert: Callable[[Any], Entry]) -> Categorical:
        """This block with `convert` applied to the classes that really occur in it."""
        palette: list[Entry] = [Gap.UNKNOWN] * len(self.palette)
        for code in np.flatnonzero(self.counts()).tolist():
            entry = self.palette[code]
            palette[code] = entry if isinstance(entry, Gap) else convert(entry)
        return Categorical(self.codes, tuple(palette)).shrunk()

    def shrunk(self) -> Categorical:
        """This block with repeats dropped from its palette, if that is large."""
        if len(self.palette) <= SMALL_PALETTE:
            return self
        index: dict[Entry, int] = {}
        recode = [index.setdefault(entry, len(index)) for entry in self.palette]
        return Categorical(
            look_up(np.array(recode, narrowest(len(index))), self.codes), tuple(index)
        )

    def padded(self, window: Window, outer: Window, entry: Entry) -> Categorical:
        """This block, which covers `window`, with `entry` around it to fill `outer`."""
        if window == outer:
            return self
        codes = np.full(outer.shape, len(self.palette), narrowest(len(self.palette) + 1))
        codes[window.within(outer).slices] = self.codes
        return Categorical(codes, (*self.palette, entry), self.features)

    def concatenated(self, other: Categorical, axis: int) -> Categorical:
        palette = self.palette + other.palette
        shifted = other.codes.astype(narrowest(len(palette)))
        shifted += len(self.palette)
        return Categorical(np.concatenate([self.codes, shifted], axis), palette).shrunk()


def not_whole(values: Any) -> Any:
    """Where floats cannot be classes: they are fractional, or beyond any integer type."""
    return (np.rint(values) != values) | (np.abs(values) >= 2.0**63)


def rounded(values: np.ndarray) -> np.ndarray:
    """Floats, with those made whole that are so but for rounding."""
    return np.where(nearly_whole(values), np.rint(values), values)


def encode(values: np.ndarray, valid: np.ndarray | None) -> Categorical | None:
    """Code the valid cells by their value and the rest as empty; `None` if any is not whole."""
    whole = _as_integers(values, valid)
    if whole is None:
        return None
    if valid is not None:
        whole = whole * valid
    lowest, highest = int(whole.min()), int(whole.max())
    if highest - lowest >= WIDEST_RANGE:
        codes, palette = _code_scattered(whole)
    else:
        codes, palette = _code_range(whole, lowest, highest, valid is not None)
    if valid is None:
        return Categorical(codes, palette)
    codes = codes.astype(narrowest(len(palette) + 1))
    codes += 1
    codes *= valid
    return Categorical(codes, (Gap.EMPTY, *palette))


def _as_integers(values: np.ndarray, valid: np.ndarray | None) -> np.ndarray | None:
    if values.dtype.kind != "f":
        return values
    # Measurements mostly give themselves away in a few cells.
    few = np.s_[::_SAMPLED_EVERY]
    if not_whole(values.ravel()[few][True if valid is None else valid.ravel()[few]]).any():
        return None
    for dtype in (np.int32, np.int64):
        with np.errstate(invalid="ignore"):
            whole = values.astype(dtype)
        changed = whole.astype(values.dtype) != values
        # Some processors saturate on overflow, and the limit may round back to the input.
        changed |= whole == np.iinfo(dtype).max
        changed = changed if valid is None else changed & valid
        first = changed.argmax()
        if not changed.flat[first]:
            return whole
        if not_whole(values.flat[first]):
            break
    return None


def _code_range(
    whole: np.ndarray, lowest: int, highest: int, masked: bool
) -> tuple[np.ndarray, tuple[int, ...]]:
    if 0 < lowest <= max(2, highest // 8) and highest < SMALL_PALETTE and not masked:
        lowest = 0  # A few unused entries are cheaper than a subtraction.
    size = highest - lowest + 1
    dtype = narrowest(size)
    codes = whole.astype(dtype, copy=False)
    if lowest:
        codes = codes - dtype.type(lowest % 2 ** (8 * dtype.itemsize))
    if size <= SMALL_PALETTE:
        return codes, tuple(range(lowest, highest + 1))
    used = np.flatnonzero(tally(codes, size))
    recode = np.zeros(size, narrowest(used.size))
    recode[used] = np.arange(used.size)
    return look_up(recode, codes), tuple(lowest + code for code in used.tolist())


def _code_scattered(whole: np.ndarray) -> tuple[np.ndarray, tuple[int, ...]]:
    starts = np.flatnonzero(run_heads(whole))
    heads = whole.ravel()[starts]
    values = distinct(heads)
    codes = np.searchsorted(values, heads).astype(narrowest(values.size))
    cells = np.repeat(codes, run_lengths(starts, whole.size)).reshape(whole.shape)
    return cells, tuple(values.tolist())
