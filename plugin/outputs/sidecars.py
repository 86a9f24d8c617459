"""The style beside a file. QGIS finds it by the stem, which other datasets may share."""

from __future__ import annotations

import itertools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from ...algorithms.frontend import Draft, Staging, tr, writing

_RASTERS = {".tif", ".tiff", ".img", ".nc", ".asc", ".png", ".vrt", ".jp2", ".bil", ".sdat"}
_VECTORS = {".shp", ".gpkg", ".geojson", ".fgb", ".gml", ".kml", ".gpx"}
_CHECKSUM = re.compile(rb"(.*)<!-- checksum (\w+) -->\n", re.DOTALL)


def save_style(qml: str, draft: Draft, staging: Staging) -> Iterator[str]:
    """Write it beside the draft, unless it would restyle another dataset. Yields any warning."""
    style, own = draft.target.with_suffix(".qml"), draft.target.suffix.lower()
    signature = f"<!-- Map Agreement's style for the {own} file -->"
    outputs = {each.target for each in staging.drafts}
    with writing(style):
        rivals = {
            ending
            for ending in (_RASTERS | _VECTORS) - {own}
            for path in map(style.with_suffix, (ending, ending.upper()))
            if path in outputs or path.exists()
        }
        earlier = style.read_bytes() if style.is_file() else b""
        if earlier:
            is_free = not rivals or signature.encode() in earlier
        else:
            # A vector layer ignores a raster's style, but a raster is spoilt by a vector's.
            is_free = not (rivals - _VECTORS if own in _RASTERS else rivals)
        if is_free:
            draft.path.with_suffix(".qml").write_bytes(_sealed(f"{qml}{signature}\n".encode()))
        if keep := is_free and earlier and not _is_sealed(earlier):
            copy = _unused_path(style)
            draft.path.with_name(copy.name).write_bytes(earlier)
    if keep:
        yield tr(
            "“{name}” has a new style. The one that was saved for it is kept as “{copy}”.",
            name=draft.target.name,
            copy=copy.name,
        )
    if not is_free:
        yield tr(
            "No style is saved beside “{name}”. It shares its stem with another dataset, and QGIS "
            "gives both one .qml file. For a saved style, choose another name.",
            name=draft.target.name,
        )


def _sealed(style: bytes) -> bytes:
    """With a checksum, by which a later run knows that nobody has edited it."""
    return style + b"<!-- checksum %08x -->\n" % zlib.crc32(style)


def _is_sealed(style: bytes) -> bool:
    parts = _CHECKSUM.fullmatch(style)
    return bool(parts and _sealed(parts[1]) == style)


def _unused_path(style: Path) -> Path:
    paths = (style.with_suffix(f".earlier-{number}.qml") for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
