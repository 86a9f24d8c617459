"""The dock panel. It computes nothing itself: it runs the Processing tools."""
