"""Reading rasters, polygons and coordinate reference systems with GDAL."""
