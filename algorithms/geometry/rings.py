"""Polygons as flat arrays of vertices."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.counting import unroll


@dataclass(frozen=True)
class Rings:
    """Ring `i` has the vertices from `offsets[i]` up to `offsets[i + 1]`, at least one.

    `parts` gives each ring's polygon, in which holes alternate with land, and `features` each
    ring's feature, which is the union of its polygons.
    """

    x: np.ndarray
    y: np.ndarray
    offsets: np.ndarray
    parts: np.ndarray
    features: np.ndarray

    def each(self, reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        """A reduction over each ring's vertices."""
        return reduce.reduceat(values, self.offsets[:-1]) if values.size else values

    def chosen(self, rings: np.ndarray) -> Rings:
        vertices, _ = unroll(self.offsets[rings], self.offsets[rings + 1])
        offsets = np.concatenate([[0], np.cumsum(self.offsets[rings + 1] - self.offsets[rings])])
        return Rings(
            self.x[vertices], self.y[vertices], offsets, self.parts[rings], self.features[rings]
        )
