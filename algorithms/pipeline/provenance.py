"""A record of a run's inputs and grid, enough to repeat it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ..align.frame import Frame
from ..core.table import plain
from ..core.version import version
from ..io.crs import as_wkt, describe
from ..io.paths import shareable
from ..io.point_source import Points
from ..io.polygon_source import Polygons
from ..io.raster_source import Raster
from ..io.source import Source
from .pair_counts import PairCounts


def comparison_provenance(counts: PairCounts, more_settings: Mapping[str, Any]) -> dict[str, Any]:
    comparison, given = counts.comparison, counts.comparison.settings
    layers = {
        "reference": comparison.sources[0],
        "predicted": comparison.sources[counts.side],
        "area": given.area,
        "exclude": given.exclude,
    }
    settings = {
        "grid": given.grid.name.lower(),
        "resampling": "majority" if given.majority else "centre",
        "cell_size": given.cell_size,
        "present": comparison.reading.present or None,
        "nodata": comparison.reading.nodata or None,
        "legends": given.legends.name.lower(),
        "weight": "area" if comparison.by_area else "cells",
        "extent": "overlap" if comparison.frame.target.is_overlap else "reference",
        **more_settings,
    }
    record = provenance(comparison.frame, layers, settings)
    return {**record, "outside": counts.outside, "extent_note": comparison.extent_note or None}


def provenance(
    frame: Frame | None, layers: Mapping[str, Any], settings: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """`layers` gives the source, or `None`, for each role, such as "reference"."""
    transforms = sorted(set(frame.target.operations.values())) if frame else []
    return {
        "version": version(),
        "inputs": {role: _input(layer) for role, layer in layers.items() if layer},
        "settings": {**(settings or {}), "transforms": transforms},
        "grid": frame and _grid(frame),
    }


def _grid(frame: Frame) -> dict[str, Any]:
    grid = frame.grid
    return {
        "width": grid.width,
        "height": grid.height,
        "geotransform": [float(number) for number in grid.transform],
        "crs": describe(grid.crs).name if grid.crs else None,
        "crs_wkt": grid.crs or None,
        "areas": None if not grid.crs else "ellipsoidal" if frame.areas.vary else "planar",
    }


def _input(layer: Source | Points) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": layer.name}
    facts["source"] = shareable(os.fspath(layer.path)) or None
    if isinstance(layer, Raster):
        facts |= {
            "band": layer.band,
            "use_nodata": layer.uses_nodata_of(layer.band),
            "extra_nodata": [
                [plain(span.low), plain(span.high)] for span in layer.nodata_of(layer.band)
            ],
        }
    facts["field"] = layer.field or None
    if isinstance(layer, Polygons):
        facts |= {"filter": layer.filter or None, "features": layer.count}
    facts["empty"] = getattr(layer, "empty", None)
    facts["crs"] = describe(as_wkt(layer.crs)).name if layer.crs else None
    facts["class_table"] = layer.classes and {
        "name": layer.classes.name,
        "rows": [
            {"value": rule.text, "class": rule.target, **rule.style._asdict()}
            for rule in layer.classes.rules
        ],
    }
    return facts
