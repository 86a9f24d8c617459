"""The part of a QML style that sets up the attribute form and the attribute table."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsValueMapFieldFormatter, QgsXmlUtils
from qgis.PyQt.QtXml import QDomDocument, QDomElement

from ...algorithms.frontend import Form


def write_form(form: Form, document: QDomDocument, root: QDomElement) -> None:
    def add(parent: QDomElement, tag: str, **attributes: str) -> QDomElement:
        element = parent.appendChild(document.createElement(tag)).toElement()
        for name, value in attributes.items():
            element.setAttribute(name, value)
        return element

    def widget(field: str, kind: str, config: dict[str, Any]) -> None:
        editor = add(add(fields, "field", name=field), "editWidget", type=kind)
        add(editor, "config").appendChild(QgsXmlUtils.writeVariant(config, document))

    fields, editable = add(root, "fieldConfiguration"), add(root, "editable")
    columns = add(add(root, "attributetableconfig"), "columns")
    for field, labels in form.choices.items():
        # Without a first entry for null, merely opening the form would choose a value.
        entries = [{"": QgsValueMapFieldFormatter.NULL_VALUE}]
        entries += [{label: str(value)} for value, label in labels.items()]
        widget(field, "ValueMap", {"map": entries})
    for field in form.hidden:
        widget(field, "Hidden", {})
        add(columns, "column", name=field, type="field", hidden="1", width="-1")
    for field in form.read_only:
        add(editable, "field", name=field, editable="0")
