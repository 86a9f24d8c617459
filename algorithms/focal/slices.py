"""The slices of a pyramid, as named bands of rasters and as pictures for the report."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import LimitExceeded
from ..core.grid import Grid, Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import distance
from ..measures.catalogue import measures
from ..output.outputs import Outputs
from ..output.raster_writer import RasterWriter
from ..pipeline.thumbnail import Sampler
from .levels import Levels, block_shape
from .metrics import MAPPED_METRICS

MOST_BANDS = 4096
# With more pictures in a report, each would be too coarse to print.
MOST_PICTURES, MOST_PICTURED_WINDOWS = 16, 4


class Slice(NamedTuple):
    """What a band shows. Its fields, in upper case, are the band's metadata in the file."""

    metric: str
    window: int
    cls: Any = None
    label: str = ""

    @classmethod
    def from_metadata(cls, items: Mapping[str, str]) -> Slice | None:
        if not items.get("WINDOW", "").isdecimal():
            return None
        return cls(
            items.get("METRIC", ""),
            int(items["WINDOW"]),
            items.get("CLASS"),
            items.get("LABEL", ""),
        )

    def metadata(self) -> dict[str, str]:
        of_class = {} if self.cls is None else {"CLASS": str(self.cls), "LABEL": self.label}
        return {"METRIC": self.metric, "WINDOW": str(self.window), **of_class}

    def title(self, cell_metres: float) -> str:
        parts = [measures()[self.metric].title, self.label, _window_title(self.window, cell_metres)]
        return ", ".join(filter(None, parts))


def _window_title(window: int, cell_metres: float) -> str:
    cells = tr("{window} × {window} cells", window=window)
    return cells if math.isnan(cell_metres) else f"{cells} ({distance(window * cell_metres)})"


def raster_name(metric: str) -> str:
    """The name of the output that holds a metric's slices."""
    return f"output_{metric}"


class Slices:
    """Draws the `slices` whose metric has a raster in `outputs`, and some that are `pictured`.

    `pictures` then holds a sample of each of the latter.
    """

    def __init__(
        self,
        slices: Sequence[Slice],
        pictured: Sequence[str],
        grid: Grid,
        cell_metres: float,
        outputs: Outputs,
        runner: Runner,
    ) -> None:
        self._bands: dict[Slice, tuple[RasterWriter, int]] = {}
        block = block_shape(grid.window, runner)
        self._blocks = grid.window.blocks(*block)
        for metric in MAPPED_METRICS:
            if (name := raster_name(metric)) in outputs:
                bands = [each for each in slices if each.metric == metric]
                _check_band_count(len(bands))
                outputs.require_space(grid, "float32", len(bands))
                titles = [each.title(cell_metres) for each in bands]
                writer = outputs.raster(name, grid, block, "float32", np.nan, titles)
                for number, each in enumerate(bands, 1):
                    writer.tag(number, each.metadata())
                    self._bands[each] = writer, number
        shown = _worth_picturing([each for each in slices if each.metric in pictured])
        self._sampler = Sampler(grid, pictures=len(shown))
        self.pictures = {each: self._sampler.blank(np.nan, np.float32) for each in shown}

    @property
    def is_wanted(self) -> bool:
        return bool(self._bands or self.pictures)

    def draw(self, levels: Levels, cls: Any, metrics: Sequence[str], runner: Runner) -> None:
        """Draw the slices of one class, which are those that `levels` can give."""
        banded, pictured = (
            [each for each in slices if each.cls == cls and each.metric in metrics]
            for slices in (self._bands, self.pictures)
        )
        work = [
            (block, size)
            for size in sorted({each.window for each in banded + pictured})
            for block in self._blocks
        ]
        task = partial(_scores, levels, self._sampler, banded, pictured)
        for (block, _), (planes, samples) in runner.map(task, work):
            for each, plane in planes.items():
                writer, number = self._bands[each]
                writer.write(block, plane, number)
            for each, sample in samples.items():
                self._sampler.paste(self.pictures[each], block, sample)


def _scores(
    levels: Levels,
    sampler: Sampler,
    banded: Sequence[Slice],
    pictured: Sequence[Slice],
    work: tuple[Window, int],
) -> list[dict[Slice, np.ndarray]]:
    """One block at one size: all its scores for the `banded`, and a sample for the `pictured`."""
    block, size = work
    sums = levels.sums(block, size)
    sample = np.stack([sampler.sample(block, plane) for plane in sums]) if pictured else sums
    return [
        {s: MAPPED_METRICS[s.metric].scores(part, levels.drop) for s in slices if s.window == size}
        for slices, part in ((banded, sums), (pictured, sample))
    ]


def _worth_picturing(slices: Sequence[Slice]) -> list[Slice]:
    """As many as fit: by giving up all but each class's last metric, then sizes, then classes."""
    sizes = sorted({each.window for each in slices})
    last_metric = {each.cls: each.metric for each in slices}
    count = np.clip(MOST_PICTURES // max(len(last_metric), 1), 1, MOST_PICTURED_WINDOWS)
    # The middle size of each of `count` equal stretches.
    spread = {sizes[int((part + 0.5) * len(sizes) / count)] for part in range(count) if sizes}
    shown = [each for each in slices if each.window in spread]
    if len(shown) > MOST_PICTURES:
        shown = [each for each in shown if each.metric == last_metric[each.cls]]
    return shown[:MOST_PICTURES]


def _check_band_count(bands: int) -> None:
    if bands > MOST_BANDS:
        raise LimitExceeded(
            tr(
                "A raster would have {bands:,} bands, and the limit is {most:,}. Ask for fewer "
                "slices or classes.",
                bands=bands,
                most=MOST_BANDS,
            )
        )
