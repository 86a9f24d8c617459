"""The style beside a file. QGIS finds it by the stem, which other datasets may share."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

_RASTERS = {".tif", ".tiff", ".img", ".nc", ".asc", ".png", ".vrt", ".jp2", ".bil", ".sdat"}
_VECTORS = {".shp", ".gpkg", ".geojson", ".fgb", ".gml", ".kml", ".gpx"}


def save_style(qml: str, draft: Path, target: Path, outputs: Collection[Path]) -> bool:
    """Write it beside the draft of `target`, unless it would change how another dataset looks."""
    style, own = target.with_suffix(".qml"), target.suffix.lower()
    signature = f"<!-- Map Agreement's style for the {own} file -->\n"
    rivals = {
        ending
        for ending in (_RASTERS | _VECTORS) - {own}
        for path in map(target.with_suffix, (ending, ending.upper()))
        if path in outputs or path.exists()
    }
    if style.is_file():
        is_free = not rivals or signature.strip().encode() in style.read_bytes()
    else:
        # A vector layer ignores a raster's style, but a raster is spoilt by a vector's.
        is_free = not (rivals - _VECTORS if own in _RASTERS else rivals)
    if is_free:
        draft.with_suffix(".qml").write_text(qml + signature, encoding="utf-8")
    return is_free
