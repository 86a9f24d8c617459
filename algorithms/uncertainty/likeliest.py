"""Probabilities as a map of their most likely class, and what the pass makes of its blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ..align.maps import Map
from ..classes.categorical import Categorical
from ..classes.scheme import ClassScheme
from ..classes.values import MOST_CLASSES, Class, Gap, is_class
from ..core.counting import highest_plane, look_up, narrowest, tally
from ..core.grid import Grid, Window
from ..core.runner import Runner
from ..metrics.crosstab import Kind
from ..pipeline.block_pass import Block, Reducer, Stack, Task
from ..pipeline.thumbnail import Sampler
from .probabilities import Probabilities
from .scores import FINE_BINS, entropy, fine_bins, quadratic_score


@dataclass(frozen=True)
class Likeliest(Categorical):
    """A block whose codes are the most likely of K classes, K if empty, or K + 1 if a stray.

    `shares` are the probabilities, as (K, rows, columns), and `scores` their quadratic scores.
    """

    shares: Any = field(default=None)
    scores: Any = field(default=None)


class LikeliestMap(Map):
    """Probabilities on a part of their own grid. `entries` has the class of each plane."""

    reaches_grid = True

    def __init__(
        self, bands: Probabilities, grid: Grid, scheme: ClassScheme, entries: Sequence[Class]
    ) -> None:
        self._bands, self.scheme = bands, scheme
        self._palette = (*entries, Gap.UNKNOWN, Gap.UNKNOWN)
        # The pass must not renumber the palette, which may yet gain an entry for outside.
        self.most_classes = max(MOST_CLASSES, len(self._palette) + 1)
        self._corner = bands.file.grid.around(*grid.to_world(np.array([0.5]), np.array([0.5])))

    def read(self, window: Window) -> Likeliest:
        shares, valid, strays = self._bands.read(window.moved(self._corner))
        codes = np.maximum(highest_plane(shares), ~valid * np.uint16(len(shares))) + strays
        codes = codes.astype(narrowest(len(self._palette)))
        return Likeliest(codes, self._palette, None, shares, quadratic_score(shares))

    def close(self) -> None:
        self._bands.file.close()


class ScoreSums(Reducer):
    """Adds up the scores of the stack's last map, and marks its classes against any reference.

    `by_class` has four rows, by most likely class: the cells, the sum of their scores, those that
    the reference classes, and those that are right. `bins` are the `fine_bins` of the marked cells.
    With `by_presence`, a class is right if it is as present or absent as the reference's.
    """

    def __init__(self, classes: int, by_presence: bool) -> None:
        self._classes, self._by_presence = classes, by_presence

    def start(self, stack: Stack, runner: Runner) -> Task:
        self.by_class, self.strays = np.zeros((4, self._classes)), 0
        self.bins = np.zeros((3, FINE_BINS))
        return partial(_sums, self._classes, self._by_presence)

    def reduce(self, window: Window, part: tuple[np.ndarray, Any]) -> None:
        by_code, bins = part
        self.by_class += by_code[:, : self._classes]
        self.strays += int(by_code[0, self._classes + 1])
        self.bins += bins


class Pictures(Reducer):
    """Small copies of what some tasks draw. `fills` gives each picture's blank value."""

    def __init__(self, tasks: Mapping[str, Task], fills: Mapping[str, Any]) -> None:
        self._tasks, self._fills = tasks, fills

    def start(self, stack: Stack, runner: Runner) -> Task:
        self._sampler = Sampler(stack.frame.grid, len(self._tasks))
        fills = {name: self._fills[name] for name in self._tasks}
        self.maps = {name: self._sampler.blank(fill, fill.dtype) for name, fill in fills.items()}
        return partial(_sampled, self._sampler, self._tasks)

    def reduce(self, window: Window, part: dict[str, np.ndarray]) -> None:
        for name, sample in part.items():
            self._sampler.paste(self.maps[name], window, sample)


def draw_scores(block: Block) -> np.ndarray:
    likeliest = _likeliest(block)
    return likeliest.scores + _blank(likeliest)


def draw_entropy(block: Block) -> np.ndarray:
    likeliest = _likeliest(block)
    return entropy(likeliest.shares) + _blank(likeliest)


def draw_classes(stored: np.ndarray, block: Block) -> np.ndarray:
    """`stored` has the value to write for each plane, and last that for nodata."""
    return stored.take(_likeliest(block).codes, mode="clip")


def _likeliest(block: Block) -> Likeliest:
    """The block of probabilities, with the cells beyond the study area marked as such."""
    first, last = block.stored[0], block.stored[-1]
    if not isinstance(last, Likeliest):  # It is all outside, and was not read.
        shares = np.zeros((2, *block.window.shape), np.float32)
        codes = np.full(block.window.shape, np.iinfo(np.uint16).max)
        return Likeliest(codes, (), None, shares, shares[0])
    if first is last or Gap.OUTSIDE not in first.palette:
        return last
    return last.painted(first.each(lambda entry: entry is Gap.OUTSIDE, bool), Gap.OUTSIDE)


def _blank(likeliest: Likeliest) -> np.ndarray:
    """0 where there are probabilities, and NaN elsewhere."""
    is_scored = likeliest.codes < len(likeliest.shares)
    return look_up(np.array([np.nan, 0], np.float32), is_scored.view(np.uint8))


def _sums(classes: int, by_presence: bool, block: Block) -> tuple[np.ndarray, Any]:
    by_code, bins = np.zeros((4, classes + 3)), np.zeros(1)
    if not isinstance(block.stored[-1], Likeliest):
        return by_code, bins
    likeliest = _likeliest(block)
    codes, scores, size = likeliest.codes, likeliest.scores, classes + 3
    by_code[:2] = [tally(codes, size, each) for each in (None, scores.astype(float))]
    if len(block.stored) > 1:
        pair = block.pair()
        known, predicted = pair.flags(is_class)
        right = pair.kinds == Kind.SAME
        if by_presence and block.meaning.presence:
            right = np.equal(*pair.flags(block.meaning.presence))
        checked = pair.paint(known & predicted)
        correct = pair.paint(right)[checked]
        by_code[2:] = [np.bincount(codes[checked], each, size) for each in (None, correct)]
        bins = fine_bins(scores[checked], correct)
    return by_code, bins


def _sampled(sampler: Sampler, tasks: Mapping[str, Task], block: Block) -> dict[str, np.ndarray]:
    return {name: sampler.sample(block.window, draw(block)) for name, draw in tasks.items()}
