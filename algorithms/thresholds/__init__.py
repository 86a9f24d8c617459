"""How well a continuous map tells present from absent, and where to cut it."""
