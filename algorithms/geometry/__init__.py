"""Runs of cells, polygon rings and connected components."""
