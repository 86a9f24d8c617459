"""Scores in moving windows."""
