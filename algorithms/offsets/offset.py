"""A move of the prediction by whole cells, in map units and in words."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..align.cell_lengths import cell_lengths
from ..core.grid import Grid
from ..core.language import tr
from ..core.text import distance, short_figure


@dataclass(frozen=True)
class Offset:
    """The move, in `rows` and `cols` of the grid, that puts the prediction in its place.

    `at_limit` says that no longer move was tried in that direction.
    """

    grid: Grid
    rows: int = 0
    cols: int = 0
    at_limit: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows or self.cols)

    @property
    def xy(self) -> tuple[float, float]:
        """What to add to the prediction's coordinates, in the units of the grid's CRS."""
        _, across, skew_x, _, skew_y, down = self.grid.transform
        x, y = self.cols * across + self.rows * skew_x, self.cols * skew_y + self.rows * down
        return x + 0.0, y + 0.0

    def scores(self) -> dict[str, float]:
        return dict(zip(("offset_x", "offset_y"), self.xy))

    def move_in_words(self) -> str:
        """Such as "60 m west and 30 m north"."""
        return self._in_words(*self.xy)

    def warning(self, layer: str) -> str:
        """Where the prediction lies as seen from its place, which is the opposite of the move."""
        x, y = self.xy
        words = {"layer": layer, "error": self._in_words(-x, -y)}
        place = (
            tr("“{layer}” lies {error} of its place, or more than was tried.", **words)
            if self.at_limit
            else tr("“{layer}” lies about {error} of its place.", **words)
        )
        remedy = tr(
            "That lowers the scores. Check its CRS and georeferencing, or move it by {x} in x and "
            "{y} in y, in the grid's map units.",
            x=f"{x:.8g}",
            y=f"{y:.8g}",
        )
        return f"{place} {remedy}"

    def _in_words(self, x: float, y: float) -> str:
        sides = tr("east") if x > 0 else tr("west"), tr("north") if y > 0 else tr("south")
        legs = [
            f"{_length(abs(units), metres / size)} {side}"
            for units, side, metres, size in zip(
                (x, y), sides, cell_lengths(self.grid), self.grid.cell_size
            )
            if abs(units) > size / 1000
        ]
        return tr("{first} and {second}", first=legs[0], second=legs[1]) if legs[1:] else legs[0]


def _length(units: float, metres_a_unit: float) -> str:
    if math.isnan(metres_a_unit):
        return tr("{length} map units", length=short_figure(float(f"{units:.3g}")))
    return distance(units * metres_a_unit)
