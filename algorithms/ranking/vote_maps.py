"""The maps of the votes as rasters and thumbnails, with their legends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..classes.categorical import Categorical
from ..classes.styles import Legend, Ramp, Swatch, complete_styles
from ..classes.values import Class, ClassStyle, ClassStyles, Entry, in_order, is_class
from ..core import colors
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..metrics.surfaces import with_shares
from ..output.outputs import Outputs
from ..pipeline.block_pass import Stack
from ..pipeline.thumbnail import Sampler
from .votes import NOT_COMPARED, TIE

# Counts between none and all share at most this many rows of a legend.
MOST_STEPS = 6
_TIE_COLOR = "#111111"


@dataclass(frozen=True)
class CellValues:
    """How a map's classes are stored: as themselves or, with `numbers`, as those.

    The type's highest value is nodata, and the next a tie.
    """

    dtype: str = "uint8"
    numbers: dict[Class, int] = field(default_factory=dict)

    @classmethod
    def for_classes(cls, classes: Collection[Class]) -> CellValues:
        for dtype in ("uint8", "uint16", "int32"):
            if all(map(cls(dtype).holds, classes)):
                return cls(dtype)
        numbers = {each: number for number, each in enumerate(in_order(classes), 1)}
        return cls(cls.for_classes([len(numbers)]).dtype, numbers)

    @property
    def nodata(self) -> int:
        return int(np.iinfo(self.dtype).max)

    def holds(self, cls: Class) -> bool:
        if self.numbers or not isinstance(cls, int):
            return cls in self.numbers
        return np.iinfo(self.dtype).min <= cls < self.nodata - 1

    def __call__(self, entry: Any) -> int:
        if is_class(entry) and self.holds(entry):
            return self.numbers.get(entry, entry)
        return self.nodata - (entry is TIE)


class Drawn(NamedTuple):
    """Of one block: the weight of each entry, and the cells and their sample, where wanted."""

    amounts: dict[Entry, Any]
    cells: np.ndarray | None
    sample: np.ndarray | None


class Pen(NamedTuple):
    """The part of a `VoteMap` that goes to the workers."""

    values: CellValues
    writes: bool
    sampler: Sampler | None

    def draw(self, block: Categorical, window: Window, weights: np.ndarray | None) -> Drawn:
        amounts = Counter[Entry]()
        for entry, amount in zip(block.palette, block.counts(weights).tolist()):
            if amount and entry is not NOT_COMPARED:
                amounts[entry] += amount

        def painted(codes: np.ndarray) -> np.ndarray:
            return Categorical(codes, block.palette).each(self.values, self.values.dtype)

        return Drawn(
            amounts,
            painted(block.codes) if self.writes else None,
            painted(self.sampler.sample(window, block.codes)) if self.sampler else None,
        )


class VoteMap:
    """The raster output `name` if it is wanted, a `thumbnail` if `pictured`, and the `amounts`."""

    def __init__(self, outputs: Outputs, name: str, pictured: bool) -> None:
        self._outputs, self._name, self._pictured = outputs, name, pictured
        self.is_wanted = pictured or name in outputs

    def start(self, stack: Stack, runner: Runner, values: CellValues) -> Pen:
        grid, writes = stack.frame.grid, self._name in self._outputs
        self.values, self.amounts, self._sampler = values, Counter[Entry](), Sampler(grid)
        if self._pictured:
            self.thumbnail = self._sampler.blank(values.nodata, values.dtype)
        if writes:
            block = stack.block_shape(runner)
            self._writer = self._outputs.raster(
                self._name, grid, block, values.dtype, values.nodata
            )
        return Pen(values, writes, self._sampler if self._pictured else None)

    @property
    def classes(self) -> list[Class]:
        return in_order(filter(is_class, self.amounts))

    def add(self, window: Window, drawn: Drawn) -> None:
        self.amounts.update(drawn.amounts)
        if drawn.cells is not None:
            self._writer.write(window, drawn.cells)
        if drawn.sample is not None:
            self._sampler.paste(self.thumbnail, window, drawn.sample)


def consensus_swatches(consensus: VoteMap, known: ClassStyles) -> list[tuple[Swatch, Any]]:
    """Each with its amount."""
    styles: dict[Any, ClassStyle] = complete_styles(consensus.classes, known)
    styles |= {TIE: ClassStyle(tr("Tie"), _TIE_COLOR)} if TIE in consensus.amounts else {}
    return [(Swatch(consensus.values(e), *styles[e]), consensus.amounts[e]) for e in styles]


def count_legend(amounts: Counter[Any], most: int, right: bool, steps: int = MOST_STEPS) -> Legend:
    """For how many of `most` maps are `right`, or else agree, from the fewest up."""
    least = 0 if right else 1
    between = np.arange(least + 1, most)
    groups = [each.tolist() for each in np.array_split(between, steps) if each.size]
    shades = Ramp(colors=(colors.ORANGE, colors.YELLOW, "#a6d49a")).colors_at(
        np.linspace(0, 1, len(groups)) if len(groups) > 1 else np.array([0.5])
    )
    swatches = [Swatch(least, tr("None is right") if right else tr("All differ"), colors.RED)]
    for group, color in zip(groups, shades):
        count = f"{group[0]}\N{EN DASH}{group[-1]}" if len(group) > 1 else group[0]
        label = (
            tr("{count} of {all} right", count=count, all=most)
            if right
            else tr("{count} of {all} agree", count=count, all=most)
        )
        swatches.append(Swatch(group[0], label, color, len(group)))
    swatches.append(Swatch(most, tr("All are right") if right else tr("All agree"), colors.GREEN))
    return with_shares(
        [(s, sum(amounts[s.value + step] for step in range(s.values))) for s in swatches]
    )
