"""The examples of docs/choosing.md run as they are written."""

import re

from scripts.headless import ROOT
from support.files import raster


def test_the_examples():
    maps = {
        "survey": [1, 1, 0, 0],
        "forest": [1, 0, 0, 0],
        "boosted": [1, 1, 1, 0],
        "network": [0, 1, 1, 0],
    }
    for name, values in maps.items():
        raster(f"{name}.tif", [values])
    raster("depth.tif", [[2, 0.5, 0.25, -1]], "float32", -1)
    page, names = (ROOT / "docs" / "choosing.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert (names["ranking"].scores["best"], names["cut"].scores["threshold"]) == (
        "boosted.tif",
        0.5,
    )
