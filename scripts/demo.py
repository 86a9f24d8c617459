"""Make a sample pair of maps, compare them through Processing, and print the scores."""

from __future__ import annotations

import sys
from pathlib import Path

import numpy as np

from .headless import processing_with_plugin
from .samples import terrain, write_raster

SHAPE = (420, 600)
LEGEND = {
    1: ("Water", "#3b78b5"),
    2: ("Wetland", "#7cc4c0"),
    3: ("Farmland", "#e6d58a"),
    4: ("Grassland", "#a3c46c"),
    5: ("Forest", "#2f6b3a"),
}


def sample_maps() -> tuple[np.ndarray, np.ndarray]:
    """A 10 m survey, and a 30 m model of it that errs in places and has holes of 0."""
    rng = np.random.default_rng(4)
    height = terrain(rng, SHAPE, (110, 47, 19, 7, 3))
    edges = [-1.3, -0.8, 0.1, 0.6]
    reference = 1 + np.digitize(height, edges)
    predicted = 1 + np.digitize(
        height
        + 0.16 * terrain(rng, SHAPE, (130, 41, 13)) ** 3 / 2
        + 0.08 * terrain(rng, SHAPE, (9, 4)),
        edges,
    )
    predicted[terrain(rng, SHAPE, (70, 23, 9)) > 1.9] = 0
    return reference.astype("uint8"), predicted[1::3, 1::3].astype("uint8")


def sample_pair(folder: Path) -> dict[str, str]:
    reference, predicted = sample_maps()
    return {
        "REFERENCE": write_raster(folder / "survey.tif", reference, 10, 0, LEGEND),
        "PREDICTED": write_raster(folder / "model.tif", predicted, 30, 0, LEGEND),
    }


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    wet = {"PRESENT": "Water,Wetland"}
    runs = [
        (
            "compare",
            {},
            {
                "REPORT": "report.html",
                "JSON": "report.json",
                "OUTPUT": "match.tif",
                "MATRIX": "matrix.csv",
                "CLASSES": "classes.csv",
            },
        ),
        ("statusmap", {}, {"OUTPUT": "status.tif"}),
        (
            "confusionsurface",
            wet,
            {"OUTPUT": "presence.tif", "OUTPUT_CLASSES": "class_surface.tif"},
        ),
        ("focalpyramid", wet, {"OUTPUT_F1": "f1_pyramid.tif", "REPORT": "pyramid.html"}),
        ("hotspots", {}, {"OUTPUT": "hotspots.gpkg", "POINTS": "places_to_visit.gpkg"}),
    ]
    with processing_with_plugin() as processing:
        from map_agreement.algorithms.classes.styles import Legend, Swatch
        from map_agreement.algorithms.measures.catalogue import measures
        from map_agreement.plugin.outputs.styles import raster_qml

        pair = sample_pair(folder)
        legend = Legend(tuple(Swatch(value, *look) for value, look in LEGEND.items()))
        for path in pair.values():
            Path(path).with_suffix(".qml").write_text(raster_qml(legend), encoding="utf-8")
        results = {
            tool: processing.run(
                f"mapagreement:{tool}",
                {**pair, **settings, **{name: str(folder / file) for name, file in files.items()}},
            )
            for tool, settings, files in runs
        }
        print("A 30 m model against a 10 m survey\n")
        for name in ("match", "match_corrected", "ncbm", "cbm1", "cbm2", "kappa", "match_ceiling"):
            print(f"  {measures()[name].title:<36}{results['compare'][name.upper()]:.4f}")
    print(f"\nThe maps, tables and reports are in {folder}")
    print("Open report.html in a browser, and drag any .tif or .gpkg into QGIS.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
