"""Errors, grids, tables, counting and running blocks: tools that know nothing of maps."""
