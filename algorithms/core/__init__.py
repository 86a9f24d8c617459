"""Grids, classes and scores, on numpy alone."""
