"""The slices of a pyramid, as named bands of rasters and as small pictures."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import LimitExceeded
from ..core.grid import Grid
from ..core.language import tr
from ..core.runner import Runner
from ..measures.catalogue import measures
from ..output.outputs import Outputs
from ..output.raster_writer import RasterWriter
from ..pipeline.thumbnail import Sampler
from .levels import BLOCK, Levels

MOST_BANDS = 4096
MOST_PICTURED_CLASSES = 8
MOST_PICTURED_WINDOWS = 4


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
        parts = [measures()[self.metric].title, self.label, window_title(self.window, cell_metres)]
        return ", ".join(filter(None, parts))


def window_title(window: int, cell_metres: float) -> str:
    cells = tr("{window} × {window} cells", window=window)
    metres = window * cell_metres
    if math.isnan(metres):
        return cells
    size = f"{metres / 1000:,.4g} km" if metres >= 10_000 else f"{metres:.4g} m"
    return f"{cells} ({size})"


class Slices:
    """Draws the `slices` whose metric has a raster in `outputs`, or is to be `pictured`."""

    def __init__(
        self,
        slices: Sequence[Slice],
        pictured: Sequence[str],
        grid: Grid,
        cell_metres: float,
        outputs: Outputs,
        runner: Runner,
    ) -> None:
        self._sampler = Sampler(grid)
        self._bands: dict[Slice, tuple[RasterWriter, int]] = {}
        for metric in dict.fromkeys(
            each.metric for each in slices if f"output_{each.metric}" in outputs
        ):
            bands = [each for each in slices if each.metric == metric]
            if len(bands) > MOST_BANDS:
                raise LimitExceeded(
                    tr(
                        "A raster would have {bands:,} bands, and the limit is {most:,}. Ask for "
                        "fewer slices or classes.",
                        bands=len(bands),
                        most=MOST_BANDS,
                    )
                )
            outputs.require_space(grid, "float32", len(bands))
            titles = [each.title(cell_metres) for each in bands]
            writer = outputs.raster(
                f"output_{metric}", grid, runner.block or BLOCK, "float32", np.nan, titles
            )
            for number, each in enumerate(bands, 1):
                writer.tag(number, each.metadata())
                self._bands[each] = writer, number
        windows = sorted({each.window for each in slices})
        spread = {
            windows[i]
            for i in np.linspace(0, len(windows) - 1, MOST_PICTURED_WINDOWS).round().astype(int)
            if windows
        }
        classes = [None, *dict.fromkeys(each.cls for each in slices if each.cls is not None)][
            : MOST_PICTURED_CLASSES + 1
        ]
        self.pictures = {
            each: self._sampler.blank(np.nan, np.float32)
            for each in slices
            if each.metric in pictured and each.window in spread and each.cls in classes
        }

    def draw(self, levels: Levels, cls: Any, metrics: Sequence[str], runner: Runner) -> None:
        wanted = {
            (s.metric, s.window): s
            for s in (*self._bands, *self.pictures)
            if s.cls == cls and s.metric in metrics
        }
        metrics, sizes = (
            sorted({metric for metric, _ in wanted}),
            sorted({size for _, size in wanted}),
        )
        for (block, size), planes in levels.surfaces(metrics, sizes, runner):
            for metric, plane in zip(metrics, planes):
                each = wanted.get((metric, size))
                if each in self._bands:
                    writer, number = self._bands[each]
                    writer.write(block, plane, number)
                if each in self.pictures:
                    self._sampler.paste(
                        self.pictures[each], block, self._sampler.sample(block, plane)
                    )
