"""Reading, aligning and writing maps block by block, with GDAL."""
