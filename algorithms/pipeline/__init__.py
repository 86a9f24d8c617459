"""The one pass over aligned maps, and the result that comes of it."""
