"""Moving points between coordinate reference systems, always as easting and northing."""

from __future__ import annotations

import math
import re
import struct
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from osgeo import gdal, ogr, osr

from ..core.errors import CrsError, MapAgreementError
from ..core.language import tr
from .gdal_calls import quietly

# PROJ pipelines by source and target CRS. Each takes and gives easting first, as QGIS's do.
Operations = Mapping[tuple[str, str], str]

_per_thread = threading.local()


class Crs(NamedTuple):
    name: str
    # A full circle of longitude in the CRS's units; 0 unless the CRS is geographic.
    turn: float = 0.0
    # Metres in a unit of length; NaN unless the CRS has such units.
    metres: float = math.nan
    # The lon/lat CRS beneath, if any, and its ellipsoid.
    geographic: str = ""
    semi_major: float = math.nan
    semi_minor: float = math.nan


def _parsed(crs: str) -> Any:
    reference = osr.SpatialReference()

    with quietly():
        try:
            failed = reference.SetFromUserInput(crs)
            reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        except RuntimeError:
            failed = True
    if failed:
        raise CrsError(
            tr("“{crs}” is not a CRS. Give WKT, or a code such as EPSG:4326.", crs=crs[:80])
        )
    return reference


def as_wkt(crs: str) -> str:
    """Blank for no CRS, which a GeoPackage spells as a CRS called "Undefined"."""
    if re.match(r'(?i)\w+\["Undefined( geographic| Cartesian)? SRS"', crs):
        return ""
    return crs and (crs if "[" in crs else _parsed(crs).ExportToWkt(["FORMAT=WKT2"]))


@lru_cache(maxsize=64)
def describe(crs: str) -> Crs:
    if not crs:
        return Crs(tr("no CRS"))
    reference = _parsed(crs)
    with quietly():
        name, code = reference.GetName(), reference.GetAuthorityCode(None)
        name = tr("a CRS without a name") if name in ("unknown", "unnamed", "", None) else name
        name += f" ({reference.GetAuthorityName(None)}:{code})" if code else ""
        if not (reference.IsGeographic() or reference.IsProjected()):
            return Crs(name, metres=reference.GetLinearUnits())
        angular = reference.IsGeographic()
        return Crs(
            name,
            round(math.tau / reference.GetAngularUnits(), 6) if angular else 0.0,
            math.nan if angular else reference.GetLinearUnits(),
            reference.CloneGeogCS().ExportToWkt(["FORMAT=WKT2"]),
            reference.GetSemiMajor(),
            reference.GetSemiMinor(),
        )


def _reversed(pipeline: str) -> str:
    head, *steps = pipeline.split("+step") if "+step" in pipeline else ("+proj=pipeline", pipeline)
    flipped = (s.replace("+inv", "") if "+inv" in s.split() else "+inv " + s for s in steps[::-1])
    return " +step ".join([head, *flipped])


@dataclass(frozen=True)
class Projection:
    """From the CRS of one named layer to that of another."""

    source: str
    target: str
    layers: tuple[str, str]
    operation: str = ""

    @classmethod
    def between(
        cls, source: tuple[str, str], target: tuple[str, str], operations: Operations
    ) -> Projection:
        """`source` and `target` are each a layer's name and CRS."""
        if bool(source[1]) != bool(target[1]):
            lacking, other = (target, source) if source[1] else (source, target)
            raise CrsError(
                tr(
                    "“{lacking}” has no CRS, while “{other}” is in {crs}. Set its CRS in the "
                    "layer's properties, or with the tool “Assign projection”.",
                    lacking=lacking[0],
                    other=other[0],
                    crs=describe(other[1]).name,
                )
            )
        forward = operations.get((source[1], target[1]), "")
        backward = operations.get((target[1], source[1]), "")
        operation = forward or (backward and _reversed(backward))
        return cls(source[1], target[1], (source[0], target[0]), operation)

    @property
    def inverse(self) -> Projection:
        operation = self.operation and _reversed(self.operation)
        return Projection(self.target, self.source, self.layers[::-1], operation)

    @property
    def is_identity(self) -> bool:
        return self.source == self.target

    def __call__(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points in the target CRS, and NaN for those that have no place in it."""
        if self.is_identity or not x.size:
            return x, y
        transformation, points = self._transformation(), np.stack([x.ravel(), y.ravel()], axis=1)
        # One point that fails sends all the slow way, so those that have failed are kept out.
        given = np.isfinite(x + y).ravel()
        with quietly():
            if given.all():
                points = _transform(points, transformation)
            elif given.any():
                points[given] = _transform(points[given], transformation)
        points = np.where(np.isfinite(points) & given[:, None], points, np.nan)
        return points[:, 0].reshape(x.shape), points[:, 1].reshape(x.shape)

    def failure(self, cause: str = "") -> MapAgreementError:
        return CrsError(
            tr(
                "Coordinates cannot be transformed between “{first}” in {source} and “{second}” "
                "in {target}{cause}. Check that each layer has the right CRS, and that any datum "
                "grid which the transform needs is installed.",
                first=self.layers[0],
                source=describe(self.source).name,
                second=self.layers[1],
                target=describe(self.target).name,
                cause=cause and f" ({cause.partition('`')[0].strip()[:200]})",
            )
        )

    def _transformation(self) -> Any:
        # A transformation must stay on the thread that made it.
        if not hasattr(_per_thread, "transformation"):
            _per_thread.transformation = lru_cache(maxsize=16)(Projection._create)
        cached: Callable[[Projection], Any] = _per_thread.transformation
        return cached(self)

    def _create(self) -> Any:
        options = osr.CoordinateTransformationOptions()
        if self.operation:
            options.SetOperation(self.operation)
        ends = (None, None) if self.operation else (_parsed(self.source), _parsed(self.target))
        with quietly():
            try:
                transformation = osr.CreateCoordinateTransformation(*ends, options)
            except RuntimeError as error:
                raise self.failure(str(error)) from None
            if transformation is None:
                raise self.failure(gdal.GetLastErrorMsg())
        return transformation


def _transform(points: np.ndarray, transformation: Any) -> np.ndarray:
    # As a line, the points reach PROJ five times as fast as in a list, but all fail if one does.
    header = struct.pack("<BII", 1, ogr.wkbLineString, len(points))
    line = ogr.CreateGeometryFromWkb(header + points.astype(float).tobytes())
    try:
        if line.Transform(transformation) == ogr.OGRERR_NONE:
            line.FlattenTo2D()
            return np.frombuffer(line.ExportToWkb(ogr.wkbNDR), offset=len(header)).reshape(-1, 2)
    except RuntimeError:
        pass
    return _transform_each(points, transformation)


def _transform_each(points: np.ndarray, transformation: Any) -> np.ndarray:
    try:
        return np.array(transformation.TransformPoints(points.tolist()))[:, :2]
    except RuntimeError:  # Before GDAL 3.7, where the host has switched exceptions on.
        if len(points) == 1:
            return np.full((1, 2), np.nan)
        halves = np.array_split(points, 2)
        return np.concatenate([_transform_each(half, transformation) for half in halves])


@lru_cache(maxsize=64)
def period(crs: str) -> float:
    """How far x runs before the world repeats, as in lon/lat and Mercator; else 0."""
    facts = describe(crs)
    if facts.turn or not facts.geographic:
        return facts.turn
    lon, lat = np.meshgrid([-170, -130, 10, 50], [-20, 0, 60])
    degree = describe(facts.geographic).turn / 360
    try:
        x, y = Projection(facts.geographic, crs, ("", ""))(lon * degree, lat * degree)
    except CrsError:
        return 0.0
    halves = np.abs(x[:, 2:] - x[:, :2])
    is_cylindrical = np.ptp(halves) < 1e-9 * halves.max() and np.allclose(y, y[:, :1])
    return 2 * float(halves[0, 0]) if is_cylindrical else 0.0


def near_longitude(x: np.ndarray, middle: float, turn: float) -> np.ndarray:
    """The same longitudes, within half a circle of `middle`. Unchanged if `turn` is 0."""
    return x - turn * np.floor((x - middle) / turn + 0.5) if turn else x


def to_degrees(crs: str, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """WGS 84 longitudes and latitudes; NaN where the CRS is not tied to the Earth."""
    if describe(crs).geographic:
        with suppress(MapAgreementError):
            longitude, latitude = Projection(crs, as_wkt("EPSG:4326"), ("", ""))(x, y)
            return near_longitude(longitude, 0, 360), latitude
    return np.full(x.shape, np.nan), np.full(x.shape, np.nan)
