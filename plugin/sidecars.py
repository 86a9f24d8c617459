"""The style beside a file. QGIS finds it by the stem, which other datasets may share."""

from __future__ import annotations

from pathlib import Path

from .styles import SIGNATURE

_RASTERS = (".tif", ".tiff", ".img", ".nc", ".asc", ".png", ".vrt", ".jp2", ".bil", ".sdat")
_VECTORS = (".shp", ".gpkg", ".csv", ".geojson", ".fgb", ".gml", ".kml", ".gpx", ".xlsx", ".ods")


def is_free_for_style(target: Path) -> bool:
    """Whether a style beside `target` would leave every other dataset as it looks now."""
    style, own = target.with_suffix(".qml"), target.suffix.lower()
    if not style.is_file():
        rivals: tuple[str, ...] = _RASTERS if own in _RASTERS else _VECTORS
    elif SIGNATURE.encode() in style.read_bytes():
        return True
    else:
        rivals = _RASTERS + _VECTORS
    endings = (case for ending in rivals if ending != own for case in (ending, ending.upper()))
    return not any(target.with_suffix(ending).exists() for ending in endings)
