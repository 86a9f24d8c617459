"""Sample points counted against a map, and the tables that are read off them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..classes.styles import complete_styles
from ..classes.values import SUSPECT_SHARE, Class, ClassStyle, ClassStyles, in_order, is_class
from ..core.language import tr
from ..core.table import Table, class_type
from ..core.text import comma_list
from ..metrics.confusion_matrix import SQUARE_METRES_PER_HECTARE
from ..metrics.crosstab import Crosstab, positions
from .estimators import Estimates, stratified_estimates


@dataclass(frozen=True)
class Sample:
    """`points` has mapped classes in rows and true ones in columns. `cells` and `hectares` are
    the size of each class on the map.
    """

    class_styles: dict[Class, ClassStyle]
    points: np.ndarray
    cells: np.ndarray
    hectares: np.ndarray

    @classmethod
    def of(
        cls,
        visits: Mapping[tuple[Any, Any], int],
        mapped: Crosstab,
        cell_area: float,
        class_styles: ClassStyles,
    ) -> Sample:
        """`visits` counts points by mapped and true class, and `mapped` is the map's census."""
        on_map, on_ground = zip(*visits)
        classes = in_order([*filter(is_class, mapped.reference), *on_map, *on_ground])
        points = np.zeros((len(classes), len(classes)), np.int64)
        points[positions(on_map, classes), positions(on_ground, classes)] = list(visits.values())
        mapped = mapped.onto(classes, mapped.predicted)
        areas = mapped.cells * cell_area if mapped.areas is None else mapped.areas
        return cls(
            complete_styles(classes, class_styles),
            points,
            mapped.cells[:, 0],
            areas[:, 0] / SQUARE_METRES_PER_HECTARE,
        )

    @cached_property
    def estimates(self) -> Estimates:
        return stratified_estimates(
            self.points, self.cells if np.isnan(self.hectares).any() else self.hectares
        )

    @property
    def labels(self) -> np.ndarray:
        return np.array([style.label for style in self.class_styles.values()], object)

    def scores(self) -> dict[str, Any]:
        return {
            "accuracy": self.estimates.accuracy.value,
            "accuracy_ci": self.estimates.accuracy.interval,
            "accuracy_unweighted": np.trace(self.points) / self.points.sum(),
            "points_used": self.points.sum(),
        }

    def warnings(self) -> Iterator[str]:
        mapped, visits = self.cells > 0, self.points.sum(axis=1)
        if (
            unmapped := ~mapped & (self.points.sum(axis=0) > SUSPECT_SHARE * self.points.sum())
        ).any():
            yield tr(
                "These classes of the points never occur on the map: {classes}. If the two "
                "legends differ, align them with class tables.",
                classes=comma_list(self.labels[unmapped]),
            )
        if (few := mapped & (visits < 2)).any():
            yield tr(
                "These mapped classes have fewer than two points, so the intervals that depend on "
                "them are null: {classes}. Add points to them.",
                classes=comma_list(self.labels[few]),
            )
        if (none := mapped & (visits == 0)).any():
            yield tr(
                "These mapped classes have no point: {classes}. If they cover under 1% of the "
                "map, the rest stands for them; otherwise the estimates are null.",
                classes=comma_list(self.labels[none]),
            )

    def pair_table(self) -> Table:
        rows, cols = used = np.nonzero(self.points)
        kind, classes = class_type(self.class_styles), np.array(list(self.class_styles), object)
        return Table.of(
            {
                "reference": (kind, classes[cols]),
                "predicted": (kind, classes[rows]),
                # A point stands for the cell that it is on.
                "cells": self.points[used],
                "percent": 100 * self.estimates.proportions[used],
                "hectares": self.hectares.sum() * self.estimates.proportions[used],
                "reference_label": (str, self.labels[cols]),
                "predicted_label": (str, self.labels[rows]),
            }
        )

    def scores_by_class(self) -> Table:
        columns: dict[str, Any] = {
            "class": (class_type(self.class_styles), self.class_styles),
            "label": (str, self.labels),
        }
        for name, estimate, scale in (
            ("precision", self.estimates.precision, 1),
            ("recall", self.estimates.recall, 1),
            ("percent", self.estimates.share, 100),
            ("hectares", self.estimates.share, self.hectares.sum()),
        ):
            columns |= {name: estimate.value * scale, f"{name}_ci": estimate.interval * scale}
        return Table.of(
            {
                **columns,
                "mapped_cells": self.cells,
                "mapped_hectares": self.hectares,
                "mapped_points": self.points.sum(axis=1),
                "reference_points": self.points.sum(axis=0),
            }
        )
