"""Classification uncertainty."""

from __future__ import annotations

from collections.abc import Iterator

from ...algorithms import Result, Runner, measure_uncertainty
from ...algorithms.frontend import tr
from .. import parameters as declare
from ..inputs.inputs import Inputs
from ..outputs.destinations import Destinations
from ..tool import About, Tool


class Uncertainty(Tool):
    ID = "uncertainty"
    GROUP = "unreferenced"
    SCORES = ("mqs", "slope", "intercept", "r2")

    def about(self) -> About:
        return About(
            tr("Classification uncertainty"),
            tr("probability,entropy,quadratic score,confidence,soft classification"),
            tr(
                "Maps how unsure a classifier is, from a raster with a band of probabilities "
                "for each class. They may be shares, percentages or scaled integers. A single "
                "band is one class against the rest.\n\n"
                "Use it to find doubtful places without a reference. With one, it also fits "
                "accuracy against the quadratic score, to show whether the classifier's "
                "confidence can be trusted."
            ),
        )

    def parameters(self) -> Iterator[declare.Parameter]:
        yield declare.raster("INPUT", tr("Class probabilities"))
        yield declare.map_layer("REFERENCE", tr("Reference map"), optional=True)
        yield declare.class_field(
            "REFERENCE_FIELD", tr("Class field of the reference"), "REFERENCE"
        )
        yield declare.area()
        yield declare.advanced(
            declare.text(
                "BANDS",
                tr("Bands of probabilities, such as 1-4"),
                tr("Without it, all but a mask or a band of labels, which their sums reveal."),
            )
        )
        yield declare.advanced(
            declare.text(
                "BAND_ORDER",
                tr("Class of each band, such as 10,20,30"),
                tr(
                    "Without it, band 1 is class 1, and so on, unless the bands are named after "
                    "classes."
                ),
            )
        )
        yield declare.advanced(
            declare.number(
                "CERTAIN",
                tr("Value for certainty in a single band"),
                None,
                tr(
                    "Without it, the first of 1, 100, 255, 1000, 10000 and 65535 that suits "
                    "the typical cell. Cells above it are left out."
                ),
            )
        )
        yield from declare.reading_of("REFERENCE", tr("Reference"))
        yield declare.nodata()
        yield declare.legends()
        yield from declare.report()
        yield declare.raster_output("OUTPUT", tr("Quadratic score"))
        yield declare.raster_output("OUTPUT_ENTROPY", tr("Entropy"), on=False)
        yield declare.raster_output("OUTPUT_CLASS", tr("Most likely class"), on=False)
        yield declare.table("CLASSES", tr("Uncertainty by class"), on=False)

    def job(self, inputs: Inputs, outputs: Destinations, runner: Runner) -> Result:
        return measure_uncertainty(
            inputs.raster("INPUT"),
            reference=inputs.map("REFERENCE"),
            area=inputs.polygons("AREA"),
            bands=inputs["BANDS"],
            classes=inputs["BAND_ORDER"].split(",") if inputs["BAND_ORDER"] else (),
            certain=inputs["CERTAIN"],
            nodata=inputs["NODATA"],
            legends=inputs["LEGENDS"],
            operations=inputs.operations,
            output=outputs["OUTPUT"],
            output_entropy=outputs["OUTPUT_ENTROPY"],
            output_class=outputs["OUTPUT_CLASS"],
            report=outputs["REPORT"],
            title=inputs["TITLE"],
            runner=runner,
        )
