"""Using the panel's widgets as a person does, by mouse and keyboard."""

import time
from pathlib import Path

from qgis.core import QgsApplication, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt, QTimer, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QApplication, QLineEdit

LEFT = Qt.MouseButton.LeftButton
Key = Qt.Key


class Browser(QObject):
    """Stands where the system's browser would, and lists the pages that it is given."""

    def __init__(self):
        super().__init__()
        self.pages = []
        QDesktopServices.setUrlHandler("file", self.visit)

    @pyqtSlot(QUrl)
    def visit(self, url):
        self.pages.append(Path(url.toLocalFile()).read_text(encoding="utf-8"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.002)
    QCoreApplication.processEvents()


def settle():
    wait_until(lambda: not QgsApplication.taskManager().count())


def click(widget, wait=True):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
    if wait:
        settle()


def click_cell(table, row, column):
    assert table.isVisible()
    index = table.model().index(row, column)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
    settle()


def pick(box, caption, wait=True):
    """Two clicks: one opens the drop-down."""
    click(box, wait=False)
    assert box.findText(caption) >= 0
    index = box.model().index(box.findText(caption), 0)
    # Qt takes a release that follows the opening click too soon as part of that click.
    box.view().setCurrentIndex(index)
    QTest.keyClick(box.view(), Key.Key_Return)
    if wait:
        settle()


def pick_entry(menu, caption):
    assert menu.isVisible()
    (action,) = (each for each in menu.actions() if each.text() == caption)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    settle()


def open_tab(panel, title):
    bar = panel.tabs.tabBar()
    index = [bar.tabText(each) for each in range(bar.count())].index(title)
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
    settle()


def press(*keys):
    for key in keys:
        # With no window manager, nothing hands the keyboard back after a pop-up.
        if not QApplication.activePopupWidget():
            (window,) = (w for w in QApplication.topLevelWidgets() if hasattr(w, "panel"))
            QCoreApplication.processEvents()
            QApplication.setActiveWindow(window)
        target = QApplication.activePopupWidget() or QApplication.focusWidget()
        assert target is not None
        QTest.keyClick(target, key)
        settle()


def will_save_as(path):
    """Answer the next file dialog."""

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return QTimer.singleShot(10, answer)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(Path(path).resolve()))
        QTest.keyClick(name, Key.Key_Return)

    QTimer.singleShot(0, answer)


def add(path, name):
    kind = QgsRasterLayer if path.endswith((".tif", ".vrt")) else QgsVectorLayer
    layer = kind(path, name)
    assert layer.isValid()
    return QgsProject.instance().addMapLayer(layer)


def choose_maps(panel, reference, predicted):
    for side, name in (("REFERENCE", reference), ("PREDICTED", predicted)):
        pick(panel.setup.boxes[side], name)


def texts(table):
    return [
        [(item := table.item(row, column)) and item.text() for column in range(table.columnCount())]
        for row in range(table.rowCount())
    ]


def place_of(panel, column, name):
    """The row of the legends in which that class stands."""
    names = [(row[column] or "").partition("\n")[0] for row in texts(panel.setup.legends)]
    return names.index(name)


def correct(panel, column, name, choice):
    click_cell(panel.setup.legends, place_of(panel, column, name), column)
    pick_entry(panel.setup.legends.menu, choice)


def tick_present(panel, column, name):
    click_cell(panel.setup.legends, place_of(panel, column, name), 2)


def answer(panel, caption):
    (button,) = (each for each in panel.status.answers if each.accessibleName() == caption)
    click(button)


def scores(panel):
    from map_agreement.algorithms.frontend import measures

    names = {measure.title: name for name, measure in measures().items()}
    return {names[title]: float(value) for title, value in texts(panel.explore.scores)}


def compare(panel):
    open_tab(panel, "Set up")
    click(panel.setup.compare)
    assert not panel.status.message.text(), panel.status.message.text()
    return scores(panel)
