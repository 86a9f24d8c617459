"""Two maps, and the settings by which they are compared."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum

from ..core.errors import InvalidSetting
from ..core.language import tr
from ..io.crs import Operations
from ..io.polygon_source import Polygons
from ..io.source import Source


class GridChoice(IntEnum):
    """The map on whose grid both are compared."""

    FINER = 0
    REFERENCE = 1
    PREDICTED = 2


@dataclass(frozen=True)
class Pair:
    """Two maps, and the rules by which they are laid on one grid.

    `exclude` leaves out its polygons, or a raster's non-zero cells. `majority` gives a cell the
    commonest class of a finer raster. `operations` picks the PROJ pipelines between CRSs.
    """

    reference: Source
    predicted: Source
    area: Polygons | None = None
    exclude: Source | None = None
    grid: GridChoice = GridChoice.FINER
    majority: bool = False
    cell_size: float | None = None
    operations: Operations = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "grid", GridChoice(self.grid))
        if self.cell_size is not None and not 0 < self.cell_size < math.inf:
            raise InvalidSetting(
                tr("The cell size is {size}. Give one above 0, or none.", size=self.cell_size)
            )


def layers_of(pair: Pair) -> list[Source | None]:
    return [pair.reference, pair.predicted, pair.area, pair.exclude]
