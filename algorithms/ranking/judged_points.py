"""How many candidates are right at each point of a sample, as a layer and as a picture."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..classes.vector_styles import Categories, Category
from ..core.table import Geometries, Table, class_type
from ..geometry import wkb
from ..io.crs import as_wkt
from ..metrics.crosstab import passing
from ..sampling.sample import Sample
from .vote_maps import CellValues, count_legend

_PICTURE_SIDE = 840


@dataclass(frozen=True)
class JudgedPoints:
    """A candidate is right where it has the point's class or, `by_presence`, its presence."""

    sample: Sample
    by_presence: bool

    @cached_property
    def right(self) -> np.ndarray:
        true, mapped = self.sample.true, self.sample.mapped
        if self.by_presence:
            present = passing(list(self.sample.classes), self.sample.meaning.selection)
            true, mapped = present[true], present[mapped]
        return (mapped == true).sum(axis=0)

    @property
    def voters(self) -> int:
        return len(self.sample.mapped)

    @property
    def amounts(self) -> Counter[int]:
        return Counter(self.right.tolist())

    def table(self) -> Table:
        classes = list(self.sample.classes)
        true = [classes[index] for index in self.sample.true]
        shapes = [*map(wkb.point, *self._places())]
        return Table.of(
            {
                "true_class": (class_type(classes), true),
                "true_label": (str, [self.sample.classes[cls].label for cls in true]),
                "n_right": self.right,
            },
            Geometries(shapes, as_wkt(self.sample.visits.points.crs), points=True),
        )

    def style(self) -> Categories:
        swatches = count_legend(self.amounts, self.voters, right=True).swatches
        # A point's category is the lowest count of its row of the legend.
        cases = " ".join(
            f'WHEN "n_right" >= {each.value} THEN {each.value}' for each in swatches[::-1]
        )
        return Categories(f"CASE {cases} END", tuple(Category(*each[:3]) for each in swatches))

    def thumbnail(self) -> np.ndarray:
        """The grid in small, with a square for each point. Those with fewer right lie on top."""
        grid, points = self.sample.frame.grid, self.sample.visits.points
        project = self.sample.frame.target.projection_from(points.name, points.crs)
        cols, rows = grid.to_cell(*project(*self._places()))
        scale = _PICTURE_SIDE / max(grid.window.shape)
        picture = np.full(
            [max(round(scale * side), 1) for side in grid.window.shape],
            CellValues().nodata,
            np.uint8,
        )
        reach = int(np.clip(_PICTURE_SIDE / 6 / np.sqrt(self.right.size), 1, 7))
        for row, col, right in zip(
            (scale * rows).astype(int), (scale * cols).astype(int), self.right
        ):
            square = picture[
                tuple(slice(max(at - reach, 0), max(at + reach + 1, 0)) for at in (row, col))
            ]
            square[:] = square.clip(max=right)
        return picture

    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        points, used = self.sample.visits.points, self.sample.visits.used
        return np.asarray(points.x, float)[used], np.asarray(points.y, float)[used]
