"""Writing a table as a file of its own, or as a layer of a draft GeoPackage."""

from __future__ import annotations

import codecs
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsCoordinateTransformContext,
    QgsDataSourceUri,
    QgsFeature,
    QgsVectorFileWriter,
)

from ...algorithms.frontend import unwritable, writing
from .tables import Layer

_DATASET_OPTIONS = {"GPX": ["GPX_USE_EXTENSIONS=YES"]}
_LAYER_OPTIONS = {
    "CSV": ["GEOMETRY=AS_WKT", "STRING_QUOTING=IF_NEEDED"],
    "ESRI Shapefile": ["ENCODING=UTF-8"],
    "FlatGeobuf": ["SPATIAL_INDEX=NO"],
}
_CHUNK_BYTES = 2**24


def split_destination(destination: str) -> tuple[Path, str]:
    """The path, a GeoPackage's if it has no ending, and the layer if one is named."""
    if destination.startswith("ogr:"):
        uri = QgsDataSourceUri(destination[4:])
        path, layer = (uri.database(), uri.table()) if uri.database() else (destination[4:], "")
    else:
        path, _, layer = destination.partition("|layername=")
    return Path(path if Path(path).suffix else path + ".gpkg"), layer


def write_file(path: Path, driver: str, layer: Layer, features: Iterable[QgsFeature]) -> None:
    """Through memory, since most of OGR's drivers do not report a write that fails."""
    folder = f"/vsimem/map-agreement-{uuid.uuid4().hex}"
    with writing(path), ExitStack() as stack:
        gdal.Mkdir(folder, 0o700)
        stack.callback(gdal.RmdirRecursive, folder)
        options = _LAYER_OPTIONS.get(driver, [])
        write_layer(f"{folder}/{path.name}", driver, path.stem, layer, features, options)
        for name in gdal.ReadDir(folder):
            with path.with_name(name).open("wb") as file:
                if driver == "CSV" and not all(map(bytes.isascii, _chunks(f"{folder}/{name}"))):
                    file.write(codecs.BOM_UTF8)  # Without it, Excel garbles accents.
                file.writelines(_chunks(f"{folder}/{name}"))


def write_layer(
    path: str,
    driver: str,
    name: str,
    layer: Layer,
    features: Iterable[QgsFeature],
    layer_options: Sequence[str],
) -> None:
    """Adds the layer `name` to the file, if there is one. Call it within `writing`."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = driver, name, "UTF-8"
    options.datasourceOptions = _DATASET_OPTIONS.get(driver, [])
    options.layerOptions = list(layer_options)
    if gdal.VSIStatL(path):
        actions = QgsVectorFileWriter.ActionOnExistingFile
        options.actionOnExistingFile = actions.CreateOrOverwriteLayer
    writer = QgsVectorFileWriter.create(
        path, layer.fields, layer.geometry_type, layer.crs, QgsCoordinateTransformContext(), options
    )
    try:
        if (
            writer.hasError() != QgsVectorFileWriter.WriterError.NoError
            or not all(map(writer.addFeature, features))
            or not writer.flushBuffer()
        ):
            raise unwritable(path, writer.errorMessage())
    finally:
        del writer


def _chunks(path: str) -> Iterator[bytes]:
    file = gdal.VSIFOpenL(path, "rb")
    try:
        while chunk := gdal.VSIFReadL(1, _CHUNK_BYTES, file):
            yield bytes(chunk)
    finally:
        gdal.VSIFCloseL(file)
