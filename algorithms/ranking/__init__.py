"""Several maps scored on the same cells, and whether their differences are clear."""
