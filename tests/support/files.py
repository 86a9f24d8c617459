"""Writing and reading small test files."""

from pathlib import Path

import numpy as np
from osgeo import gdal, gdal_array, ogr, osr

from map_agreement.algorithms.io.gdal_calls import close

UTM = "EPSG:32633"
# 10 m cells near the central meridian, where the projection keeps areas.
CORNER = (500_000, 10, 0, 5_000_000, 0, -10)


def srs(crs):
    reference = osr.SpatialReference()
    reference.SetFromUserInput(crs)
    reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return reference


def cells_of(size, left=0, top=0):
    """The transform of cells of `size` metres, starting some metres from the usual corner."""
    return (CORNER[0] + left, size, 0, CORNER[3] - top, 0, -size)


def raster(name, values, dtype=None, nodata=None, transform=CORNER, crs=UTM, options=(), edit=None):
    """Write a GeoTIFF. `edit` is called with its first band."""
    values = np.asarray(values, dtype or getattr(values, "dtype", "int16"))
    if dtype is None and values.dtype == np.int64 and abs(values).max() < 2**31:
        values = values.astype(np.int32)
    planes = values.reshape(-1, *values.shape[-2:])
    kind = gdal_array.NumericTypeCodeToGDALTypeCode(values.dtype)
    if values.dtype == np.int8 and kind == gdal.GDT_Byte:
        options = [*options, "PIXELTYPE=SIGNEDBYTE"]
    path = str(Path(name).resolve())
    dataset = gdal.GetDriverByName("GTiff").Create(
        path, *values.shape[:-3:-1], len(planes), kind, list(options)
    )
    dataset.SetGeoTransform([float(number) for number in transform])
    if crs:
        dataset.SetSpatialRef(srs(crs))
    if edit:
        edit(dataset.GetRasterBand(1))
    for number, plane in enumerate(planes, 1):
        if nodata is not None:
            dataset.GetRasterBand(number).SetNoDataValue(nodata)
        dataset.GetRasterBand(number).WriteArray(np.ascontiguousarray(plane))
    close(dataset)
    return path


def read(path):
    return gdal.Open(str(path)).ReadAsArray()


def box(left, top, right, bottom):
    """A rectangle in columns and rows of the usual grid."""
    (x0, x1), (y0, y1) = (
        (CORNER[0] + 10 * np.array([left, right])),
        (CORNER[3] - 10 * np.array([top, bottom])),
    )
    return f"POLYGON(({x0} {y0},{x1} {y0},{x1} {y1},{x0} {y1},{x0} {y0}))"


def vector(name, shapes, crs=UTM, kind=ogr.wkbUnknown, layer="shapes", **fields):
    """Write WKT shapes, with a list of values for each field."""
    path = Path(name).resolve()
    driver = ogr.GetDriverByName({".shp": "ESRI Shapefile", ".gpkg": "GPKG"}[path.suffix])
    dataset = ogr.Open(str(path), 1) if path.exists() else driver.CreateDataSource(str(path))
    if kind == ogr.wkbUnknown:
        kind = ogr.CreateGeometryFromWkt(shapes[0]).GetGeometryType()
    target = dataset.CreateLayer(layer, srs(crs) if crs else None, kind)
    for field, values in fields.items():
        kinds = {int: ogr.OFTInteger64, float: ogr.OFTReal, str: ogr.OFTString}
        target.CreateField(ogr.FieldDefn(field, kinds[type(values[0])]))
    target.StartTransaction()
    for index, shape in enumerate(shapes):
        feature = ogr.Feature(target.GetLayerDefn())
        if shape:
            feature.SetGeometry(ogr.CreateGeometryFromWkt(shape))
        for field, values in fields.items():
            feature[field] = values[index]
        target.CreateFeature(feature)
    target.CommitTransaction()
    close(dataset)
    return str(path)


def text_file(name, content):
    Path(name).write_bytes(content.encode())
    return str(Path(name).resolve())


def patchy(rng, shape, classes, size=3):
    """A random map of square patches."""
    coarse = rng.choice(classes, [-(-side // size) for side in shape])
    return coarse.repeat(size, 0).repeat(size, 1)[: shape[0], : shape[1]]


def burn(shape_wkt, shape, transform=CORNER):
    """The cells that GDAL puts inside a shape."""
    target = gdal.GetDriverByName("MEM").Create("", shape[1], shape[0])
    target.SetGeoTransform([float(number) for number in transform])
    vectors = ogr.GetDriverByName("Memory").CreateDataSource("")
    layer = vectors.CreateLayer("shape")
    feature = ogr.Feature(layer.GetLayerDefn())
    feature.SetGeometry(ogr.CreateGeometryFromWkt(shape_wkt))
    layer.CreateFeature(feature)
    gdal.RasterizeLayer(target, [1], layer, burn_values=[1])
    return target.ReadAsArray() > 0


def wkb(shape_wkt):
    return bytes(ogr.CreateGeometryFromWkt(shape_wkt).ExportToIsoWkb(ogr.wkbNDR))


def named(name, values, names, **options):
    """A byte raster whose value `i` is called `names[i]`."""
    values = np.atleast_2d(values)
    return raster(name, values, "uint8", edit=lambda band: band.SetCategoryNames(names), **options)
