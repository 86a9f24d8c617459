"""Polygons as lists of arrays, and the places that they hold by plain ray casting.

A feature is a list of polygons, a polygon a list of rings, and a ring an array of x, y rows.
"""

import numpy as np
from osgeo import osr

from map_agreement.algorithms import Polygons
from map_agreement.algorithms.io.gdal_calls import quietly

from .files import srs, wkb


def star(rng, x, y, radius, vertices):
    angles = (np.arange(vertices) + rng.uniform(0, 1, vertices)) * 2 * np.pi / vertices
    radii = radius * rng.uniform(0.5, 1, vertices)
    return np.c_[x + radii * np.cos(angles), y + radii * np.sin(angles)]


def rectangle(left, bottom, right, top):
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)], float)


def as_wkt(feature):
    def ring(points):
        return "(" + ",".join(f"{x!r} {y!r}" for x, y in [*points, points[0]]) + ")"

    polygons = (",".join(ring(each.tolist()) for each in polygon) for polygon in feature)
    return "MULTIPOLYGON((" + "),(".join(polygons) + "))"


def polygons_of(features, crs="", values=None, **options):
    return Polygons.from_wkb([wkb(as_wkt(each)) for each in features], values, crs=crs, **options)


def moved(source, target, x, y):
    """PROJ's answer for each point, and NaN where it has none."""
    with quietly():
        transformation = osr.CoordinateTransformation(srs(source), srs(target))
        points = np.array(transformation.TransformPoints(np.c_[x.ravel(), y.ravel()].tolist()))
    return np.where(np.isfinite(points), points, np.nan).T[:2].reshape(2, *x.shape)


def holds(feature, x, y):
    held = np.zeros(x.shape, bool)
    for polygon in feature:
        inside = np.zeros(x.shape, bool)
        for ring in polygon:
            for (x1, y1), (x2, y2) in zip(ring, np.roll(ring, -1, axis=0)):
                if y1 != y2:
                    inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * (x2 - x1) / (y2 - y1))
        held |= inside
    return held
