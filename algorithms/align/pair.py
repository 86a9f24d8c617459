"""The maps to compare, and the settings by which they are laid on one grid and read."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import IntEnum

from ..classes.selection import ClassList
from ..core.errors import InvalidSetting
from ..core.language import tr
from ..core.text import as_list_text
from ..io.crs import Operations
from ..io.polygon_source import Polygons
from ..io.source import Source


class GridChoice(IntEnum):
    """The map on whose grid all are compared."""

    FINER = 0
    REFERENCE = 1
    PREDICTED = 2


class Extent(IntEnum):
    """Where maps are compared. The automatic choice is the reference's extent, or the overlap if
    there is no study area and the prediction's bounds cover under a tenth of the reference.
    """

    AUTOMATIC = 0
    REFERENCE = 1
    OVERLAP = 2


class Legends(IntEnum):
    """How classes are paired: by name, then by code, with checks; or by their codes alone."""

    BY_NAME = 0
    BY_CODE = 1


class Weight(IntEnum):
    """What scores are shares of. The automatic choice is area where the largest cell is over 1.1
    times the smallest, and else cells.
    """

    AUTOMATIC = 0
    CELLS = 1
    AREA = 2


@dataclass(frozen=True)
class MapSettings:
    """How any number of maps are laid on one grid and read.

    Parameters
    ----------
    area : The study area. Only cells whose centre is inside count.
    exclude : Polygons, or a raster's non-zero cells, to leave out.
    grid : The map whose cells and CRS are used.
    majority : Give a cell the commonest class of a finer raster, not the class at its centre.
    cell_size : Replaces the grid's cell size, in the units of its CRS.
    operations : PROJ pipelines by source and target CRS, where PROJ's own choice will not do.
    nodata : Values that are empty in all maps, such as [0, 255]; or "none" if all are classes.
    legends : Whether classes are paired by name or by code.
    weight : Whether scores are shares of cells or of area.
    extent : Whether the reference's whole extent counts, or only the overlap.
    """

    area: Polygons | None = None
    exclude: Source | None = None
    grid: GridChoice = GridChoice.FINER
    majority: bool = False
    cell_size: float | None = None
    operations: Operations = field(default_factory=dict)
    nodata: ClassList = ""
    legends: Legends = Legends.BY_NAME
    weight: Weight = Weight.AUTOMATIC
    extent: Extent = Extent.AUTOMATIC

    def __post_init__(self) -> None:
        for name, convert in (
            ("grid", GridChoice),
            ("legends", Legends),
            ("weight", Weight),
            ("extent", Extent),
            ("nodata", as_list_text),
        ):
            object.__setattr__(self, name, convert(getattr(self, name)))
        if self.cell_size is not None and not 0 < self.cell_size < math.inf:
            raise InvalidSetting(
                tr("The cell size is {size}. Give one above 0, or none.", size=self.cell_size)
            )


@dataclass(frozen=True)
class _TwoMaps:
    reference: Source
    predicted: Source


@dataclass(frozen=True)
class Pair(MapSettings, _TwoMaps):
    """A `reference` and a `predicted` map, followed by any of the `MapSettings`.

    Examples
    --------
    >>> pair = Pair(Raster("survey.tif"), Raster("model.tif"), nodata=[255])
    """

    @property
    def sources(self) -> list[Source | None]:
        """Everything that is read."""
        return [self.reference, self.predicted, self.area, self.exclude]
