"""A record of a run's inputs and grid, enough to repeat it."""

from __future__ import annotations

import os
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


def provenance(survey: PairCounts, more_settings: dict[str, Any] | None = None) -> dict[str, Any]:
    comparison, pair = survey.comparison, survey.comparison.pair
    layers = {
        "reference": pair.reference,
        "predicted": pair.predicted,
        "area": pair.area,
        "exclude": pair.exclude,
    }
    settings = {
        "grid": pair.grid.name.lower(),
        "resampling": "majority" if pair.majority else "centre",
        "cell_size": pair.cell_size,
        "present": comparison.present or None,
        **(more_settings or {}),
    }
    return {**record(comparison.frame, layers, settings), "outside": survey.outside}


def record(frame: Frame, layers: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    grid = frame.grid
    return {
        "version": version(),
        "inputs": {role: _input(layer) for role, layer in layers.items() if layer},
        "settings": {**settings, "transforms": sorted(set(frame.operations.values()))},
        "grid": {
            "width": grid.width,
            "height": grid.height,
            "geotransform": [float(number) for number in grid.transform],
            "crs": describe(grid.crs).name if grid.crs else None,
            "crs_wkt": grid.crs or None,
            "areas": None if not grid.crs else "ellipsoidal" if frame.areas.vary else "planar",
        },
    }


def _input(layer: Source | Points) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": layer.name}
    facts["source"] = shareable(os.fspath(layer.path)) or None
    if isinstance(layer, Raster):
        facts |= {
            "band": layer.band,
            "use_nodata": layer.use_nodata,
            "extra_nodata": [[plain(span.low), plain(span.high)] for span in layer.nodata],
        }
    else:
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
