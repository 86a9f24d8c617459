"""Speed and memory, beside peers and in the same run. Linux only."""
