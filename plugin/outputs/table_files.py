"""Tables in files. One that goes into a GeoPackage leaves the other layers there as they are."""

from __future__ import annotations

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from osgeo import gdal, ogr
from qgis.core import QgsCoordinateTransformContext, QgsDataSourceUri, QgsVectorFileWriter

from ...algorithms import MapAgreementError, UnwritableOutput
from ...algorithms.frontend import Staging, checked, comma_list, tr, unwritable
from ..parameters import POINTS, POLYGONS, ROWS
from .tables import Layer

_ANY = {".gpkg": "GPKG", ".csv": "CSV", ".xlsx": "XLSX", ".ods": "ODS", ".geojson": "GeoJSON"}
_SHAPES = {**_ANY, ".shp": "ESRI Shapefile", ".fgb": "FlatGeobuf", ".gml": "GML", ".kml": "KML"}
FORMATS = {
    ROWS: _ANY,
    POLYGONS: _SHAPES,
    POINTS: {**_SHAPES, ".gpx": "GPX"},
}
_DATASET_OPTIONS = {"GPX": ["GPX_USE_EXTENSIONS=YES"]}
_LAYER_OPTIONS = {
    "CSV": ["GEOMETRY=AS_WKT", "STRING_QUOTING=IF_NEEDED"],
    "FlatGeobuf": ["SPATIAL_INDEX=NO"],
}
_STYLES = "layer_styles"
_RESERVED = re.compile(rf"(?i)\W|gpkg|sqlite_|rtree_|{_STYLES}$")
_STYLE_COLUMNS = (
    "f_table_catalog",
    "f_table_schema",
    "f_table_name",
    "f_geometry_column",
    "styleName",
    "styleQML",
    "styleSLD",
)


def split_destination(destination: str) -> tuple[str, str]:
    """The path, and the layer if one is named."""
    if destination.startswith("ogr:"):
        uri = QgsDataSourceUri(destination[4:])
        return (uri.database(), uri.table()) if uri.database() else (destination[4:], "")
    path, _, layer = destination.partition("|layername=")
    return path, layer


def _layers(database: Any) -> set[str]:
    return {database.GetLayer(index).GetName() for index in range(database.GetLayerCount())}


class TableFile:
    def __init__(self, destination: str, kind: Any, staging: Staging) -> None:
        path, layer = split_destination(destination)
        self.path = Path(path if Path(path).suffix else path + ".gpkg").resolve()
        self.layer = layer or self.path.stem
        self._driver = FORMATS[kind].get(self.path.suffix.lower(), "")
        if not self._driver:
            raise UnwritableOutput(
                tr(
                    "“{name}” cannot be written in that format. End its name in one of {formats}.",
                    name=self.path.name,
                    formats=comma_list(FORMATS[kind]),
                )
            )
        self.is_database, self.is_in_degrees = (
            self._driver == "GPKG",
            self._driver in ("GPX", "KML"),
        )
        self._qml, self._is_named = "", bool(layer)
        if not self.is_database:
            if layer:
                raise self._bad_name(tr("only a GeoPackage keeps several layers"))
            self.draft = staging.draft(self.path)
            return
        if not layer:
            staging.check_not_read(self.path)
        self._claim_name()
        self.draft = staging.folder_beside(self.path) / self.path.name
        staging.before_moving(self._deliver)

    @property
    def source(self) -> str:
        """What QGIS opens."""
        if self._driver == "GPX":
            return f"{self.path}|layername=waypoints"
        if self.is_database and (self._is_named or _layers(self._open()) - {self.layer, _STYLES}):
            return f"{self.path}|layername={self.layer}"
        return str(self.path)

    def write(self, layer: Layer, features: Any, qml: str) -> None:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName, options.fileEncoding = (
            self._driver,
            self.layer,
            "UTF-8",
        )
        options.datasourceOptions = _DATASET_OPTIONS.get(self._driver, [])
        options.layerOptions = _LAYER_OPTIONS.get(self._driver, [])
        writer = QgsVectorFileWriter.create(
            str(self.draft),
            layer.fields,
            layer.geometry_type,
            layer.crs,
            QgsCoordinateTransformContext(),
            options,
        )
        try:
            if (
                writer.hasError() != QgsVectorFileWriter.WriterError.NoError
                or not all(map(writer.addFeature, features))
                or not writer.flushBuffer()
            ):
                raise unwritable(self.path, writer.errorMessage())
        finally:
            del writer
        self._qml = qml

    @property
    def runs_formulas(self) -> bool:
        return self._driver == "CSV"

    def _claim_name(self) -> None:
        if _RESERVED.match(self.layer):
            if self._is_named:
                raise self._bad_name(tr("a GeoPackage does not allow that name"))
            self.layer = f"table_{self.layer}"
        if self._exists():
            database = self._open()
            tables = database.ExecuteSQL("SELECT name FROM sqlite_master")
            taken = {row.GetField(0).casefold() for row in tables}
            database.ReleaseResultSet(tables)
            if self.layer.casefold() in taken - set(map(str.casefold, _layers(database))):
                raise self._bad_name(tr("a raster or another part of the file has that name"))

    def _bad_name(self, cause: str) -> MapAgreementError:
        return UnwritableOutput(
            tr(
                "The layer “{layer}” cannot be written into “{name}”: {cause}. Choose another "
                "file or layer name.",
                layer=self.layer,
                name=self.path.name,
                cause=cause,
            )
        )

    def _exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def _deliver(self) -> None:
        if not self.draft.exists():
            return
        explain = partial(unwritable, self.path)
        if self._exists():
            database = self._open()
            options = ["-overwrite", "-ds_transaction", "-gt", "unlimited"]
            checked(explain, gdal.VectorTranslate, database, str(self.draft), options=options)
            del database
        else:
            os.replace(self.draft, self.path)
        if self._qml:
            checked(explain, self._store_style, self._open())

    def _open(self) -> Any:
        flags = gdal.OF_VECTOR | gdal.OF_UPDATE | gdal.OF_VERBOSE_ERROR
        return checked(partial(unwritable, self.path), gdal.OpenEx, str(self.path), flags)

    def _store_style(self, database: Any) -> None:
        """As the layer's default, in QGIS's own table: a sidecar would style every layer."""
        styles = database.GetLayerByName(_STYLES) if _STYLES in _layers(database) else None
        if styles is None:
            styles = database.CreateLayer(_STYLES, geom_type=ogr.wkbNone, options=["FID=id"])
            for column in (*_STYLE_COLUMNS, "description", "owner", "ui"):
                styles.CreateField(ogr.FieldDefn(column, ogr.OFTString))
            styles.CreateField(ogr.FieldDefn("useAsDefault", ogr.OFTInteger))
            styles.CreateField(ogr.FieldDefn("update_time", ogr.OFTDateTime))
        name = "Map Agreement"
        for earlier in [row for row in styles if row["f_table_name"] == self.layer]:
            if earlier["styleName"] == name:
                styles.DeleteFeature(earlier.GetFID())
            else:
                earlier["useAsDefault"] = 0
                styles.SetFeature(earlier)
        row = ogr.Feature(styles.GetLayerDefn())
        geometry = database.GetLayerByName(self.layer).GetGeometryColumn()
        for column, value in zip(
            _STYLE_COLUMNS, ("", "", self.layer, geometry, name, self._qml, "")
        ):
            row.SetField(column, value)
        row.SetField("useAsDefault", 1)
        styles.CreateFeature(row)
