"""Short ways to declare parameters, and the pair of maps that most tools take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorLayer,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from ..algorithms import SlicSettings
from ..algorithms.frontend import tr
from .outputs.formats import TableDestination

RASTER = QgsProcessing.SourceType.TypeRaster
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
POINTS = QgsProcessing.SourceType.TypeVectorPoint
ROWS = QgsProcessing.SourceType.TypeVector


def advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def _helped(parameter: Parameter, help: str) -> Parameter:
    parameter.setHelp(help)
    return parameter


def _shown_as(parameter: Parameter, wrapper: str, *layers: str) -> Parameter:
    """Dialogs show it with this class of `dialogs`, whose choices come from those parameters."""
    path = f"{__package__}.dialogs.{wrapper}"
    parameter.setMetadata({"widget_wrapper": {"class": path, "layers": list(layers)}})
    return parameter


def map_layer(name: str, title: str, help: str = "", optional: bool = False) -> Parameter:
    return _helped(
        QgsProcessingParameterMapLayer(name, title, None, optional, [RASTER, POLYGONS]), help
    )


def map_layers(name: str, title: str, help: str = "") -> Parameter:
    kind = QgsProcessing.SourceType.TypeMapLayer
    return _helped(QgsProcessingParameterMultipleLayers(name, title, kind), help)


def raster(name: str, title: str, help: str = "", optional: bool = False) -> Parameter:
    return _helped(QgsProcessingParameterRasterLayer(name, title, None, optional), help)


def features(name: str, title: str, kind: Any, help: str = "", optional: bool = False) -> Parameter:
    return _helped(QgsProcessingParameterFeatureSource(name, title, [kind], None, optional), help)


def text(name: str, title: str, help: str = "", default: str | None = None) -> Parameter:
    return _helped(QgsProcessingParameterString(name, title, default, optional=True), help)


def switch(name: str, title: str, help: str = "", default: bool = False) -> Parameter:
    return _helped(QgsProcessingParameterBoolean(name, title, default), help)


def choice(
    name: str, title: str, options: Sequence[str], help: str = "", several: Sequence[int] = ()
) -> Parameter:
    """The first option is the default. With `several`, those are, and any number may be chosen."""
    return _helped(
        QgsProcessingParameterEnum(name, title, list(options), bool(several), list(several) or 0),
        help,
    )


def integer(name: str, title: str, default: int | None, help: str = "") -> Parameter:
    """From 1 up. One without a default is optional."""
    kind = QgsProcessingParameterNumber.Type.Integer
    return _helped(
        QgsProcessingParameterNumber(name, title, kind, default, default is None, 1), help
    )


def number(
    name: str, title: str, default: float | None, help: str = "", most: float | None = None
) -> Parameter:
    """From 0 up. One without a default is optional."""
    kind = QgsProcessingParameterNumber.Type.Double
    parameter = QgsProcessingParameterNumber(name, title, kind, default, default is None, 0)
    if most is None:
        parameter.setMetadata({"widget_wrapper": {"decimals": 9 if default is None else 4}})
    else:
        parameter.setMaximum(most)
    return _helped(parameter, help)


def raster_output(name: str, title: str, on: bool = True) -> Parameter:
    return QgsProcessingParameterRasterDestination(name, title, None, True, on)


def table(name: str, title: str, kind: Any = ROWS, on: bool = True) -> Parameter:
    """A dialog makes and opens it only if it is `on`. One that a report shows should not be."""
    return TableDestination(name, title, kind, None, True, on)


def file_output(name: str, title: str, file_filter: str, on: bool = True) -> Parameter:
    return QgsProcessingParameterFileDestination(name, title, file_filter, None, True, on)


def report() -> Iterator[Parameter]:
    yield advanced(text("TITLE", tr("Title of the report")))
    yield file_output("REPORT", tr("Report"), "HTML files (*.html *.htm)")


def matrix_and_classes(on: bool = False) -> Iterator[Parameter]:
    yield table("MATRIX", tr("Confusion matrix"), on=on)
    yield table("CLASSES", tr("Scores by class"), on=on)


def area() -> Parameter:
    return features(
        "AREA",
        tr("Study area"),
        POLYGONS,
        tr("Only cells whose centre is inside count."),
        optional=True,
    )


def present(*layers: str) -> Parameter:
    """Its list shows the classes of the parameters `layers`, or else of the pair."""
    parameter = text(
        "PRESENT",
        tr("Present classes, such as 1,2,90-95"),
        tr(
            "The classes that mean present, by number or name; all others are absent. For two "
            "maps of 0 and one other class, blank means all but 0."
        ),
    )
    return _shown_as(parameter, "class_picker.ClassPicker", *(layers or ("REFERENCE", "PREDICTED")))


def class_list(name: str, title: str, help: str, layer: str) -> Parameter:
    """Some of the classes of the parameter `layer`."""
    return _shown_as(text(name, title, help), "class_picker.ClassPicker", layer)


def resampling() -> Parameter:
    return advanced(
        choice(
            "RESAMPLING",
            tr("Resampling"),
            [tr("Cell centre"), tr("Majority")],
            tr(
                "Majority gives a cell the commonest class of a finer raster, and the lowest "
                "class of a tie."
            ),
        )
    )


def class_field(name: str, title: str, layer: str) -> Parameter:
    """A field of the parameter `layer`."""
    # A field parameter whose parent holds a raster crashes QGIS.
    help = tr(
        "A field of polygons, or a column of a raster's attribute table. Polygons without one are "
        "class 1, and their gaps class 0."
    )
    return _shown_as(text(name, title, help), "drop_downs.FieldDropDown", layer)


def band(name: str, title: str, layer: str) -> Parameter:
    """A band of the parameter `layer`."""
    # A band parameter warns when its parent holds polygons.
    help = tr("Without it, the band that the layer's style shows, or else the first.")
    return advanced(_shown_as(integer(name, title, None, help), "drop_downs.BandDropDown", layer))


def class_table(name: str, title: str) -> Parameter:
    help = tr(
        "A table with the columns value and class, and optionally label and color; or a legend."
    )
    parameter = QgsProcessingParameterVectorLayer(name, title, [ROWS], None, True)
    return advanced(_helped(parameter, help))


def is_table(parameter: Parameter) -> bool:
    """Whether it takes rows that need no geometry, and so may come as any delimited file."""
    return parameter.type() in ("vector", "source") and parameter.dataTypes() == [ROWS]


def reading_of(side: str, title: str) -> Iterator[Parameter]:
    """How to read the map `side`."""
    yield class_table(f"{side}_CLASSES", tr("{map}: class table", map=title))
    yield advanced(
        text(
            f"{side}_EMPTY",
            tr("{map}: class of empty cells", map=title),
            tr(
                "The class that nodata, or a gap between polygons, stands for; or the word unknown."
            ),
        )
    )
    yield band(f"{side}_BAND", tr("{map}: band", map=title), side)


def pair() -> Iterator[Parameter]:
    yield map_layer(
        "REFERENCE", tr("Reference map"), tr("The raster or polygons to compare against.")
    )
    yield class_field("REFERENCE_FIELD", tr("Class field of the reference"), "REFERENCE")
    yield map_layer("PREDICTED", tr("Predicted map"), tr("The raster or polygons to judge."))
    yield class_field("PREDICTED_FIELD", tr("Class field of the prediction"), "PREDICTED")
    yield area()
    yield from reading_of("REFERENCE", tr("Reference"))
    yield from reading_of("PREDICTED", tr("Prediction"))
    yield from map_settings()


def exclude() -> Parameter:
    return advanced(
        map_layer(
            "EXCLUDE",
            tr("Exclude"),
            tr("Polygons, or a raster's non-zero cells, to leave out of every score."),
            optional=True,
        )
    )


def nodata() -> Parameter:
    return advanced(
        text(
            "NODATA",
            tr("Nodata values, such as 0,255"),
            tr("Values that are empty in all maps; or the word none, if all values are classes."),
        )
    )


def legends() -> Parameter:
    options = [tr("Match by name, then by code, and check"), tr("Take the codes as they are")]
    return advanced(choice("LEGENDS", tr("Legends"), options))


def map_settings() -> Iterator[Parameter]:
    """How maps are laid on one grid and read. `area` goes with these."""
    yield exclude()
    yield nodata()
    yield legends()
    yield advanced(
        choice(
            "GRID",
            tr("Grid"),
            [tr("The finer map's"), tr("The reference's"), tr("The prediction's")],
        )
    )
    yield resampling()
    yield advanced(
        number(
            "CELL_SIZE",
            tr("Cell size"),
            None,
            tr("Replaces the grid's cell size, in the units of its CRS."),
        )
    )
    yield advanced(
        choice(
            "EXTENT",
            tr("Extent"),
            [tr("Automatic"), tr("The reference's"), tr("The overlap")],
            tr(
                "Automatic is the reference's, or the overlap if there is no study area and the "
                "prediction's bounds cover under a tenth of the reference."
            ),
        )
    )
    yield advanced(
        choice(
            "WEIGHT",
            tr("Weigh scores by"),
            [tr("Automatic"), tr("Cells"), tr("Area")],
            tr("Automatic is area where the largest cell is over 1.1 times the smallest."),
        )
    )


def slic() -> Iterator[Parameter]:
    defaults = SlicSettings()
    yield integer(
        "STEP",
        tr("Step, in cells"),
        defaults.step,
        tr("The distance between seeds, and so about the width of a segment."),
    )
    yield number(
        "COMPACTNESS",
        tr("Compactness"),
        defaults.compactness,
        tr(
            "The difference in value that weighs as much as one step. Higher gives squarer "
            "segments."
        ),
    )
    yield switch(
        "ADAPTIVE",
        tr("Adaptive compactness"),
        tr("Each segment uses the largest value distance within one step of its centre."),
    )
    yield choice(
        "DISTANCE",
        tr("Distance between values"),
        [tr("Euclidean"), tr("Manhattan"), tr("Jensen-Shannon")],
        tr("Jensen-Shannon suits bands that are shares or probabilities."),
    )
