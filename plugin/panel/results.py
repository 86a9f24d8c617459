"""The temporary layers that the panel adds to a project."""

from __future__ import annotations

from qgis.core import QgsMapLayer, QgsProject, QgsRasterLayer
from qgis.PyQt.QtXml import QDomDocument, QDomElement

# A layer's custom property. It holds the source, so a layer that was made permanent drops out.
_TEMPORARY_SOURCE = "map_agreement/temporary_source"


def temporary_results() -> list[QgsMapLayer]:
    return [*filter(_is_temporary, QgsProject.instance().mapLayers().values())]


def add_result(layer: QgsMapLayer, name: str, group_name: str) -> None:
    """Put it on top, in that group, in place of an earlier result of that name."""
    project = QgsProject.instance()
    root = project.layerTreeRoot()
    group = root.findGroup(group_name)
    if group is None:
        group = root.insertGroup(0, group_name)
    project.removeMapLayers(
        [e.id() for e in temporary_results() if e.name() == name and group.findLayer(e.id())]
    )
    layer.setName(name)
    layer.setCustomProperty(_TEMPORARY_SOURCE, layer.source())
    project.addMapLayer(layer, False)
    # Below any polygons, which a raster would cover.
    polygons = sum(not isinstance(node.layer(), QgsRasterLayer) for node in group.findLayers())
    for node in (group, group.insertLayer(polygons * isinstance(layer, QgsRasterLayer), layer)):
        # QGIS 3.22 unfolds a node only when this changes.
        node.setExpanded(False)
        node.setExpanded(True)
    uncover(layer)


def uncover(layer: QgsMapLayer) -> None:
    """Show a layer, and hide the other results of its kind, which would cover or blur it."""
    rivals = [each for each in temporary_results() if each.type() == layer.type()]
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        if node.layerId() == layer.id():
            node.setItemVisibilityCheckedParentRecursive(True)
        elif node.layer() in rivals:
            node.setItemVisibilityChecked(False)


def leave_out_of_saved_layers(layer: QgsMapLayer, element: QDomElement, _: QDomDocument) -> None:
    """Their files go when QGIS closes, and the project would then open with broken layers."""
    if _is_temporary(layer):
        element.clear()


def leave_out_of_saved_tree(document: QDomDocument) -> None:
    """The same for the layer tree, with any group that this leaves empty."""
    temporary = {layer.id() for layer in temporary_results()}
    nodes = document.elementsByTagName("layer-tree-layer")
    for node in [nodes.at(index).toElement() for index in range(nodes.count())]:
        if node.attribute("id") in temporary:
            group = node.parentNode().toElement()
            group.removeChild(node)
            is_empty = group.elementsByTagName("layer-tree-layer").isEmpty()
            if is_empty and group.parentNode().nodeName() == "layer-tree-group":
                group.parentNode().removeChild(group)


def _is_temporary(layer: QgsMapLayer) -> bool:
    return layer.customProperty(_TEMPORARY_SOURCE) == layer.source()
