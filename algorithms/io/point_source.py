"""Sample points as a job is given them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as dataclass_field

import numpy as np

from ..classes.class_table import ClassTable
from ..classes.values import ClassStyles
from ..core.errors import UnsuitableInput
from ..core.language import tr


@dataclass(frozen=True)
class Points:
    """Sample points, each with the class that was found there.

    Parameters
    ----------
    x, y : Each point's position, or NaN where it has none.
    values : Each point's label, or `None` where it has none yet.
    crs : WKT, or a code such as "EPSG:4326".
    classes : A class table that turns the labels into classes.
    name : What messages and reports call the points.
    class_styles : Names and colours, by label.
    path, field : The file and its field from which the labels were read.
    attributes : The points' fields, by name. Those of a designed sample give its strata.

    Examples
    --------
    >>> points = Points([16.37, 16.41], [48.21, 48.19], ["Forest", "Water"], "EPSG:4326")
    """

    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[object]
    crs: str = ""
    classes: ClassTable | None = None
    name: str = "points"
    class_styles: ClassStyles = dataclass_field(default_factory=dict)
    path: str = ""
    field: str = ""
    attributes: Mapping[str, Sequence[object]] = dataclass_field(default_factory=dict)

    def __post_init__(self) -> None:
        if len({*map(len, (self.x, self.y, self.values, *self.attributes.values()))}) > 1:
            raise UnsuitableInput(
                tr("“{layer}” needs one x, one y and one value for each point.", layer=self.name)
            )

    @property
    def positions(self) -> tuple[np.ndarray, np.ndarray]:
        return np.asarray(self.x, float), np.asarray(self.y, float)

    def column(self, name: str) -> Sequence[object] | None:
        """The attribute of that lower-case name, whatever its case, or `None`."""
        return next((each for own, each in self.attributes.items() if own.lower() == name), None)
