"""The accuracy of one map, and the areas of its classes, as estimated from a sample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..classes.values import SUSPECT_SHARE
from ..core.language import tr
from ..core.table import Table, class_type
from ..core.text import comma_list, percent
from ..metrics.crosstab import positions
from ..metrics.scores import Margins, chance_scores
from .estimators import Estimate
from .sample import Sample

# The sample's area and the map's are taken as the same if they differ by less than this share.
_SAME_AREA = 0.01


def lowest_without_error(points: Any) -> Any:
    """The accuracy below which so many points would, 19 times in 20, have shown an error."""
    return 0.05 ** (1 / points)


@dataclass(frozen=True)
class Accuracy:
    """The estimates for the map `side` of a sample. Matrices have mapped classes in rows."""

    sample: Sample
    side: int = 0

    @property
    def labels(self) -> np.ndarray:
        return np.array([style.label for style in self.sample.classes.values()], object)

    @cached_property
    def points(self) -> np.ndarray:
        return self._matrix(None)

    @cached_property
    def proportions(self) -> np.ndarray:
        """The estimated share of the area in each cell of the matrix."""
        shares = self._matrix(self.sample.strata.point_weights())
        return np.where(np.isnan(shares.sum()), np.nan, shares)

    @cached_property
    def overall(self) -> Estimate:
        return self.sample.strata.ratio(self.sample.mapped[self.side] == self.sample.true)

    @cached_property
    def by_class(self) -> dict[str, Estimate]:
        """Each estimate holds arrays over the classes."""
        sample, strata, rows = self.sample, self.sample.strata, []
        for index in range(len(sample.classes)):
            mapped, true = sample.mapped[self.side] == index, sample.true == index
            both, share = mapped & true, strata.ratio(true)
            rows.append(
                (
                    strata.ratio(both, mapped, self._strata_of(index)),
                    strata.ratio(both, true),
                    strata.ratio(2 * both, mapped.astype(int) + true),
                    share,
                    share if self._area_is_counted else strata.mean(true),
                )
            )
        scales = {"precision": 1, "recall": 1, "f1": 1, "percent": 100}
        scales["hectares"] = self.hectares if self._area_is_counted else strata.hectares.sum()
        return {
            name: Estimate(*(scale * np.array(column, float).T))
            for (name, scale), column in zip(scales.items(), zip(*rows))
        }

    @cached_property
    def hectares(self) -> Any:
        """The area that is judged."""
        if self._area_is_counted:
            return self.sample.mapped_sizes[self.side].hectares.sum()
        return self.sample.strata.hectares.sum() * self.sample.strata.mean(1).value

    @property
    def mapped_shares(self) -> np.ndarray:
        """The share of the judged area that the map gives to each class."""
        counted = self.sample.mapped_sizes[self.side].shares
        return counted if self.covers_map else self.proportions.sum(axis=1)

    @cached_property
    def covers_map(self) -> bool:
        """Whether the sample was drawn from the same land as the map's census counts."""
        strata, mapped = self.sample.strata, self.sample.mapped_sizes[self.side]
        by_cells = np.isnan(strata.hectares).any() or np.isnan(mapped.hectares).any()
        drawn, counted = (
            np.sum(each.cells if by_cells else each.hectares) for each in (strata, mapped)
        )
        judged = strata.mean(1)
        slack = _SAME_AREA + 2 * np.nan_to_num(judged.interval)
        return not abs(counted / drawn - np.nan_to_num(judged.value, nan=1)) > slack

    def scores(self) -> dict[str, Any]:
        shares = self.proportions
        margins = Margins(shares.diagonal(), shares.sum(axis=0), shares.sum(axis=1), shares.sum(0))
        return {
            "accuracy": self.overall.value,
            "accuracy_ci": self.overall.interval,
            "accuracy_unweighted": np.trace(self.points) / self.points.sum(),
            "kappa": chance_scores(margins)["kappa"],
        }

    def warnings(self) -> Iterator[str]:
        if (kappa := self.scores()["kappa"]) < 1e-12:
            yield tr(
                "The map agrees with the points no better than chance (kappa {kappa:.2f}). Check "
                "their CRSs and legends.",
                kappa=round(float(kappa), 2) or 0,
            )
        seen, mapped = self.points.sum(axis=0), self.sample.mapped_sizes[self.side].cells > 0
        # Even one stray word is most likely a typing error, or a remark such as "cloud".
        is_text = [isinstance(cls, str) for cls in self.sample.classes]
        if (unmapped := ~mapped & (seen > np.where(is_text, 0, SUSPECT_SHARE * seen.sum()))).any():
            yield tr(
                "These classes of the points never occur on the map, and so count as errors: "
                "{classes}. If they are misspelt or of another legend, give the points a class "
                "table. If they mean no label, list them as nodata values.",
                classes=comma_list(self.labels[unmapped]),
            )
        if not self.covers_map:
            yield tr(
                "The sample was drawn from other land than the map covers. The estimates are for "
                "the part that it was drawn from, and the mapped areas there are estimated too. To "
                "have them counted, give the sample's study area."
            )
        if np.trace(self.points) == seen.sum() and self.overall.interval == 0:
            yield tr(
                "No error was sampled, so the interval comes out as 0, which is no certainty. With "
                "{points:,} points, even a map that is only {lowest} right may show none.",
                points=seen.sum(),
                lowest=percent(lowest_without_error(seen.sum())),
            )
        elif any(self.cautions):
            yield tr(
                "These classes have an interval of 0, which is no certainty: {classes}. It only "
                "means that their points do not vary, as when no error was sampled.",
                classes=comma_list(self.labels[[*map(bool, self.cautions)]]),
            )

    @cached_property
    def cautions(self) -> list[str]:
        """For each class, a sentence that names its intervals of 0; blank if it has none."""
        columns = (
            [f"{n}_ci" * bool(ci == 0) for ci in e.interval] for n, e in self.by_class.items()
        )
        return [
            tr("No certainty: {names} 0 only as the points do not vary", names=comma_list(names))
            if (names := [*filter(None, row)])
            else ""
            for row in zip(*columns)
        ]

    def pair_table(self) -> Table:
        rows, cols = used = np.nonzero(self.points)
        kind, classes = class_type(self.sample.classes), np.array(list(self.sample.classes), object)
        return Table.of(
            {
                "reference": (kind, classes[cols]),
                "predicted": (kind, classes[rows]),
                # A point stands for the cell that it is on.
                "cells": self.points[used],
                "percent": 100 * self.proportions[used],
                "hectares": self.hectares * self.proportions[used],
                "reference_label": (str, self.labels[cols]),
                "predicted_label": (str, self.labels[rows]),
            }
        )

    def scores_by_class(self) -> Table:
        columns: dict[str, Any] = {
            "class": (class_type(self.sample.classes), self.sample.classes),
            "label": (str, self.labels),
        }
        for name, estimate in self.by_class.items():
            columns |= {name: estimate.value, f"{name}_ci": estimate.interval}
        _, cells, hectares = self.sample.mapped_sizes[self.side]
        if not self.covers_map:
            cells, hectares = cells * np.nan, self.hectares * self.mapped_shares
        return Table.of(
            {
                **columns,
                "mapped_cells": (int, cells),
                "mapped_hectares": hectares,
                "mapped_points": self.points.sum(axis=1),
                "reference_points": self.points.sum(axis=0),
                "caution": (str, [each or None for each in self.cautions]),
            }
        )

    @cached_property
    def _area_is_counted(self) -> bool:
        """Where points fell outside what is judged, the census knows its area better than they."""
        strata = self.sample.strata
        return self.covers_map and bool((strata.draws > strata.points).any())

    @cached_property
    def _stratum_classes(self) -> np.ndarray:
        """The one mapped class of each stratum, or -1 where it may have any."""
        sample, found = self.sample, self.sample.stratification
        size, classes = len(found.sizes.entries), list(sample.classes)
        strata = positions(found.of_point, found.sizes.entries)
        mapped = positions(sample.visits.mapped[self.side], classes)
        known = (strata < size) & (mapped < len(classes))
        own = np.full(size, -1)
        own[strata[known]] = mapped[known]
        if (own[strata[known]] != mapped[known]).any():
            return np.full(size, -1)
        # A stratum without a point can only be a class that the others leave unexplained.
        explained = np.bincount(own[own >= 0], found.sizes.cells[own >= 0], len(classes))
        complete = explained == sample.mapped_sizes[self.side].cells
        return np.where((own < 0) & complete[own[own >= 0]].all(), len(classes), own)

    def _strata_of(self, index: int) -> np.ndarray:
        """The strata in which the map may have this class."""
        return (self._stratum_classes == index) | (self._stratum_classes < 0)

    def _matrix(self, weights: np.ndarray | None) -> np.ndarray:
        size = len(self.sample.classes)
        pairs = self.sample.mapped[self.side] * size + self.sample.true
        return np.bincount(pairs, weights, size * size).reshape(size, size)
