"""From counts of cells to scores and agreement maps."""
