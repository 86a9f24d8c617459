"""Sample points as a job is given them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..classes.class_table import ClassTable
from ..classes.values import ClassStyles
from ..core.errors import UnsuitableInput
from ..core.language import tr


@dataclass(frozen=True)
class Points:
    """Sample points, each with the class that was found there. A position may be NaN."""

    x: Sequence[float]
    y: Sequence[float]
    values: Sequence[object]
    crs: str = ""
    classes: ClassTable | None = None
    name: str = "points"
    class_styles: ClassStyles = field(default_factory=dict)
    path: str = ""
    field: str = ""

    def __post_init__(self) -> None:
        if not len(self.x) == len(self.y) == len(self.values):
            raise UnsuitableInput(
                tr("“{layer}” needs one x, one y and one value for each point.", layer=self.name)
            )
