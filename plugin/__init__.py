"""Everything that knows QGIS."""
