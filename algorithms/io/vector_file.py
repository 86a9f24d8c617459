"""A layer of a vector file, read in batches of features."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from xml.etree import ElementTree

from osgeo import gdal, ogr

from ..core.language import tr
from .gdal_calls import checked
from .paths import FilePath, unreadable

# The WKB of some features, and the class attribute of each if there is one.
Batch = tuple[Sequence[bytes], Sequence[object]]

BATCH_FEATURES = 4096
# The field that names the folder of each feature of a KML file.
FOLDER_FIELD = "folder"
_STREAMED_TYPES = (ogr.OFTInteger, ogr.OFTInteger64, ogr.OFTReal, ogr.OFTString)


class VectorFile:
    """An open layer, which messages call `name`.

    With an `encoding`, a Shapefile's texts are read by that, whatever the file declares.
    """

    def __init__(
        self, path: FilePath, layer: int | str | None, name: str, encoding: str = ""
    ) -> None:
        self._explain, self._encoding = partial(unreadable, name), encoding
        source = (layer is None and all_folders(path)) or os.fspath(path)
        flags, options = gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR, ["ENCODING="] if encoding else []
        self._dataset = checked(self._explain, gdal.OpenEx, source, flags, open_options=options)
        self._layer = self._dataset.GetLayer(layer or 0)
        if self._layer is None:
            raise self._explain(tr("it has no layer {layer}", layer=layer or 0))
        self._columns = {column.name: column for column in self._layer.schema}
        self.fields = tuple(self._columns)
        crs = self._layer.GetSpatialRef()
        self.crs = crs.ExportToWkt(["FORMAT=WKT2"]) if crs else ""

    def streams(self, field: str) -> bool:
        """Whether OGR's Arrow stream, which came with GDAL 3.6, gives this field as it is."""
        column = self._columns.get(field)
        is_plain = column and column.type in _STREAMED_TYPES and not column.GetDomainName()
        return hasattr(self._layer, "GetArrowStreamAsNumPy") and bool(is_plain or not field)

    def batches(self, field: str = "", condition: str = "") -> Iterator[Batch]:
        """The features that meet an SQL condition, with the values of any `field`."""
        checked(self._explain, self._layer.SetAttributeFilter, condition or None)
        if not condition:  # Some drivers would test it on the fields that they had skipped.
            self._layer.SetIgnoredFields([name for name in self.fields if name != field])
        # Streams were new before GDAL 3.8, and a filter that they overlooked would go unseen.
        streamed = self.streams(field) and (not condition or int(gdal.VersionInfo()) >= 3080000)
        batches = self._streamed(field) if streamed else self._one_by_one(field)
        while batch := checked(self._explain, next, batches, None):
            yield batch

    def _streamed(self, field: str) -> Iterator[Batch]:
        # Ids are left in: without them, GDAL 3.6 can lose the geometries of a GeoPackage.
        options = [f"MAX_FEATURES_IN_BATCH={BATCH_FEATURES}"]
        geometry = self._layer.GetGeometryColumn() or "wkb_geometry"
        with self._layer.GetArrowStreamAsNumPy(options) as stream:
            for columns in stream:
                shapes = columns[geometry].tolist() if geometry in columns else []
                if not all(shapes):
                    shapes = [shape or b"" for shape in shapes]
                values = columns[field].tolist() if field else []
                if field and self._columns[field].type == ogr.OFTString:
                    texts = {value: self._text(value) for value in set(values)}
                    values = [*map(texts.__getitem__, values)]
                yield shapes, values

    def _one_by_one(self, field: str) -> Iterator[Batch]:
        features = iter(self._layer.GetNextFeature, None)
        while some := list(itertools.islice(features, BATCH_FEATURES)):
            shapes = [feature.GetGeometryRef() for feature in some]
            yield (
                [
                    b"" if each is None else bytes(each.ExportToIsoWkb(ogr.wkbNDR))
                    for each in shapes
                ],
                [self._text(feature[field]) for feature in some] if field else [],
            )

    def _text(self, value: Any) -> Any:
        """GDAL hands over undecoded text as bytes, or as text with surrogates."""
        raw = value.encode(errors="surrogateescape") if isinstance(value, str) else value
        return raw.decode(self._encoding or "utf-8", "replace") if isinstance(raw, bytes) else raw


def all_folders(path: FilePath) -> str:
    """For a KML file with folders, a source that joins them into one layer; otherwise blank."""
    path = os.fspath(path)
    if not path.lower().endswith((".kml", ".kmz")):
        return ""
    flags = gdal.OF_VECTOR | gdal.OF_VERBOSE_ERROR
    dataset = checked(partial(unreadable, os.path.basename(path)), gdal.OpenEx, path, flags)
    names = [dataset.GetLayer(index).GetName() for index in range(dataset.GetLayerCount())]
    if len(names) < 2:
        return ""
    root = ElementTree.Element("OGRVRTDataSource")
    union = ElementTree.SubElement(root, "OGRVRTUnionLayer", name="folders")
    for name in names:
        layer = ElementTree.SubElement(union, "OGRVRTLayer", name=name)
        ElementTree.SubElement(layer, "SrcDataSource").text = path
    ElementTree.SubElement(union, "SourceLayerFieldName").text = FOLDER_FIELD
    return ElementTree.tostring(root, "unicode").replace("|", "&#124;")  # QGIS splits at bars.
