"""Polygons, extents and the edge of the globe, seen from a grid in any CRS."""
