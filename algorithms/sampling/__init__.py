"""Sample points: their design, and the estimates that they give."""
