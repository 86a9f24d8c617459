"""The file formats of tables, and what the dialogs offer."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessing, QgsProcessingParameterFeatureSink

# OGR's driver for each ending.
_ANY = {".gpkg": "GPKG", ".csv": "CSV", ".xlsx": "XLSX", ".ods": "ODS", ".geojson": "GeoJSON"}
_SHAPES = {**_ANY, ".shp": "ESRI Shapefile", ".fgb": "FlatGeobuf", ".gml": "GML", ".kml": "KML"}
_BY_KIND = {
    QgsProcessing.SourceType.TypeVector: _ANY,
    QgsProcessing.SourceType.TypeVectorPolygon: _SHAPES,
    QgsProcessing.SourceType.TypeVectorPoint: {**_SHAPES, ".gpx": "GPX"},
}


def table_formats(kind: Any) -> dict[str, str]:
    """The driver for each ending that a table of plain rows, polygons or points may have."""
    return _BY_KIND[kind]


def extensions(kind: Any) -> list[str]:
    return [ending.lstrip(".") for ending in table_formats(kind)]


class TableDestination(QgsProcessingParameterFeatureSink):
    """Its file dialog offers only the formats that can hold its kind of table."""

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return extensions(self.dataType())
