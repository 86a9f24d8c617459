"""Running tools, and reading the layers that they give."""

import processing
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsVectorLayer,
)

from .files import UTM

MEMORY = "TEMPORARY_OUTPUT"


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    def pushWarning(self, text):
        self.lines.append(f"Warning: {text}")

    def reportError(self, text, fatalError=False):
        self.lines.append(f"Error: {text}")


def run_tool(tool, context=None, feedback=None, **parameters):
    log = feedback or Log()
    plain = {
        name: value.__fspath__() if hasattr(value, "__fspath__") else value
        for name, value in parameters.items()
    }
    results = processing.run(f"mapagreement:{tool}", plain, feedback=log, context=context)
    return {**results, "log": "\n".join(log.lines)}


def load_results(tool, feedback=None, **parameters):
    """The layers that Processing loads into the project, by name."""
    name = tool if not isinstance(tool, str) else f"mapagreement:{tool}"
    processing.runAndLoadResults(name, parameters, feedback=feedback or Log())
    return {layer.name(): layer for layer in QgsProject.instance().mapLayers().values()}


def as_layer(output):
    return QgsVectorLayer(output) if isinstance(output, str) else output


def rows(output):
    layer = as_layer(output)
    names = layer.fields().names()
    return [
        {
            name: value if isinstance(value, (int, float, str)) else None
            for name, value in zip(names, feature.attributes())
        }
        for feature in layer.getFeatures()
    ]


def pairs(output):
    """The cells of a matrix by (reference, predicted)."""
    return {(row["reference"], row["predicted"]): row["cells"] for row in rows(output)}


def legend(layer):
    layer = QgsRasterLayer(layer) if isinstance(layer, str) else layer
    return dict(layer.renderer().legendSymbologyItems())


def memory_layer(shapes, values, kind="Polygon", field="string"):
    layer = QgsVectorLayer(f"{kind}?crs={UTM}&field=Cover:{field}", "drawn", "memory")
    for shape, value in zip(shapes, values):
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(shape))
        feature.setAttributes([value])
        assert layer.dataProvider().addFeature(feature)
    return layer


def times_ten(stored):
    """A virtual raster."""
    recipe = QgsRasterDataProvider.VirtualRasterParameters()
    used = QgsRasterDataProvider.VirtualRasterInputLayers()
    used.name, used.uri, used.provider = "r", stored.source(), "gdal"
    recipe.crs, recipe.extent = stored.crs(), stored.extent()
    recipe.width, recipe.height = stored.width(), stored.height()
    recipe.formula, recipe.rInputLayers = '"r@1" * 10', [used]
    source = QgsRasterDataProvider.encodeVirtualRasterProviderUri(recipe)
    return QgsRasterLayer(source, "tens", "virtualraster")
