"""A raster of class probabilities, on whatever scale they were stored."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..classes.patterns import Range
from ..classes.selection import Selection, parse_classes
from ..classes.values import MOST_CLASSES, Class, ClassStyle, as_class
from ..core.errors import Answer, InvalidSetting, LimitExceeded, Question
from ..core.grid import Window
from ..core.language import tr
from ..core.runner import Runner
from ..core.text import comma_list
from ..io.bands import data_bands
from ..io.reader import RasterFile
from .band_sums import probability_bands, suspected_label, usual_total
from .certainty import OVERSHOOT, check_certainty, find_certainty, level_counts, out_of_range

_JUDGED_CELLS = 2**12


class Probabilities:
    """A band for each class, or one band for class 1 against class 0.

    The nth of these `bands` is class n, unless `classes` or whole numbers as band names say
    otherwise. `certain` is what a probability of 1 is stored as, or `None` for bands that add up
    to nothing usual.
    """

    def __init__(
        self,
        file: RasterFile,
        runner: Runner,
        *,
        bands: str = "",
        classes: Sequence[Class] = (),
        certain: float | None = None,
        nodata: Sequence[Range] = (),
    ) -> None:
        self.name, self.file = file.source.name, file
        self.bands = self._offered = self._listed_bands(bands)
        self._is_certain_nodata = False
        if len(self.bands) > 1:
            is_settled = bool(bands) or len(classes) == len(self.bands)
            self.certain = self._read_sums(nodata, is_settled, runner.part(0, 0))
        else:
            file.source = file.source.with_nodata(nodata)
            self.certain = self._read_scale(certain, runner)

        self._names = [file.band_names[band - 1] for band in self.bands]
        self.is_numbered = not len(classes)
        self.classes = self._classes([as_class(cls) for cls in classes])
        names = ["", *self._names] if self.is_single else self._names
        self.class_styles = {cls: ClassStyle(name) for cls, name in zip(self.classes, names)}
        for cls, given in zip(self.classes[self.is_single :], classes):
            if isinstance(cls, str):
                self.class_styles[cls] = ClassStyle(str(given).strip())

    @property
    def is_single(self) -> bool:
        return len(self.bands) == 1

    def read(self, window: Window) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probabilities that sum to 1, as (classes, rows, columns), and two masks of cells.

        The first has those with probabilities, and all others hold 0. The second has those that
        were left out for a value above certainty.
        """
        values, valid = self._values(window)
        strays = np.zeros(window.shape, bool)
        if self.certain and self.is_single:
            strays = values[0] > self.certain * self._reach
            values = np.minimum(values, self.certain, out=values)
            values = np.concatenate([(self.certain - values) * valid, values])
        totals = values.sum(axis=0)
        if self.certain and not self.is_single and totals.max() > self.certain * OVERSHOOT:
            highest = values.max(axis=0)
            is_filled = (totals > 1.5 * self.certain) & (highest >= self.certain)
            strays = is_filled | (highest > self.certain * OVERSHOOT)
        if strays.any():
            values[:, strays] = totals[strays] = 0
        valid = totals > 0
        values /= totals + ~valid
        return values, valid, strays & (not self._is_certain_nodata)

    def notes(self) -> Iterator[str]:
        if extra := [band for band in self._offered if band not in self.bands]:
            yield tr(
                "These bands of “{layer}” are left out, since the others add up to certainty "
                "without them: {bands}.",
                layer=self.name,
                bands=comma_list(extra),
            )
        if self.is_single:
            yield tr("The single band is read with {certain:g} as certainty.", certain=self.certain)
        elif self._is_certain_nodata:
            yield tr(
                "The bands add up to {certain:g}, so that value alone is not nodata.",
                certain=self.certain,
            )
        elif not self.certain:
            yield tr(
                "The bands add up to no usual total. Each cell's values are scaled to add to 1."
            )

    @property
    def _reach(self) -> float:
        """How many times certainty a single band's value may be, and still count as that."""
        return OVERSHOOT if self.file.dtype.kind == "f" or self.file.is_scaled else 1

    def _values(self, window: Window) -> tuple[np.ndarray, Any]:
        stored, valid = self.file.read_bands(window, self.bands)
        with np.errstate(over="ignore"):
            values = stored.astype(np.float32, copy=False)
        if valid is not None:
            values[:, ~valid] = 0
        for extreme in (values.min(), values.max()):
            if not 0 <= extreme < np.inf:
                raise out_of_range(self.name, float(extreme))
        return values, True if valid is None else valid

    def _level_counts(self, window: Window) -> np.ndarray:
        return level_counts(self._values(window)[0])

    def _read_scale(self, given: float | None, runner: Runner) -> float:
        blocks = self.file.grid.window.blocks(*self.file.block_for(2, runner))
        counts: Any = sum(part for _, part in runner.map(self._level_counts, blocks))
        if not given:
            return find_certainty(counts, self._reach, self.name)
        check_certainty(counts, given * self._reach, self.name)
        return given

    def _read_sums(self, nodata: Sequence[Range], is_settled: bool, runner: Runner) -> float | None:
        """Find the stack's total, and by it the bands and the nodata values that count."""
        file = self.file
        given, declared = file.source, file.nodata_as_read(self.bands[0])

        def keep_as_probabilities(*values: float) -> bool:
            """Take these values out of nodata, and tell whether the last was in it."""
            is_declared = [math.isclose(declared, value, rel_tol=1e-3) for value in values]
            kept = [span for span in nodata if not any(map(span.covers, values))]
            source = replace(given, use_nodata=False) if any(is_declared) else given
            file.source = source.with_nodata(kept)
            return is_declared[-1] or any(span.covers(values[-1]) for span in nodata)

        # One impossible class must not empty a cell. Those with nothing but 0 are empty anyway.
        keep_as_probabilities(0)
        cells = self._sample(runner)
        if not cells.size:  # Each cell may be certain of its class.
            file.source = replace(given, use_nodata=False)
            cells = self._sample(runner)
        if not is_settled:
            kept = probability_bands(cells)
            self.bands, cells = [self.bands[index] for index in kept], cells[kept]
        total = usual_total(cells)
        if not (total or is_settled) and (label := suspected_label(cells)) is not None:
            raise self._label_or_probability(self.bands[label])
        self._is_certain_nodata = keep_as_probabilities(0, total or 0) and bool(total)
        return total

    def _sample(self, runner: Runner) -> np.ndarray:
        cells = self.file.sample(self.bands, _is_telling, runner)
        return cells[:, :: max(cells.shape[1] // _JUDGED_CELLS, 1)].astype(float)

    def _listed_bands(self, listed: str) -> list[int]:
        bands, patterns = data_bands(self.file), parse_classes(listed, ())
        if listed:
            every = range(1, self.file.bands + 1)
            chosen = Selection(patterns)
            bands = [*filter(chosen, every)]
            if not patterns or not all(any(chosen.finds(p, b) for b in every) for p in patterns):
                raise InvalidSetting(
                    tr(
                        "“{layer}” lacks some of the bands {listed}. List bands from 1 to {bands}.",
                        layer=self.name,
                        listed=listed,
                        bands=self.file.bands,
                    )
                )
        if len(bands) > MOST_CLASSES:
            raise LimitExceeded(
                tr(
                    "“{layer}” has more than {most:,} bands. Keep one for each class.",
                    layer=self.name,
                    most=MOST_CLASSES,
                )
            )
        return bands

    def _classes(self, given: list[Any]) -> list[Any]:
        bands = len(self.bands)
        named = [as_class(name) for name in self._names]
        if not given and bands > 1 and len({cls for cls in named if isinstance(cls, int)}) == bands:
            given, self.is_numbered = named, False
        classes = [0] * (bands == 1) + (given or list(range(1, bands + 1)))
        if len(set(classes) - {None}) != max(bands, 2) or len(classes) != max(bands, 2):
            raise InvalidSetting(
                tr(
                    "“{layer}” has {bands} bands of probabilities. List one class for each, all "
                    "different.",
                    layer=self.name,
                    bands=bands,
                )
            )
        return classes

    def _label_or_probability(self, suspect: int) -> Question:
        others = ",".join(str(band) for band in self.bands if band != suspect)
        every = ",".join(map(str, self.bands))
        return Question(
            tr(
                "Band {band} of “{layer}” looks like classes, not like probabilities, and the "
                "bands add up to no usual total.",
                band=suspect,
                layer=self.name,
            ),
            "BANDS",
            [
                Answer(tr("Leave band {band} out", band=suspect), {"BANDS": others}),
                Answer(tr("All bands are probabilities"), {"BANDS": every}),
            ],
            tr(
                "Under the advanced parameters, list the bands of probabilities: {others} or "
                "{every}.",
                others=others,
                every=every,
            ),
        )


def _is_telling(cells: np.ndarray) -> np.ndarray:
    """A cell that is the same in all bands may be fill, and says nothing of their sum."""
    return (cells != cells[0]).any(axis=0) & np.isfinite(cells).all(axis=0)
