"""Why maps differ: an offset between them, near and far misses, and fuzzy similarity."""
