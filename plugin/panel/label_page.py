"""Label: draw a sample of the prediction, label its points, and estimate the accuracy."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayerStyle, QgsProject, QgsVectorFileWriter
from qgis.PyQt.QtCore import pyqtSlot
from qgis.PyQt.QtWidgets import QFileDialog, QSpinBox, QWidget

from ...algorithms import SampleSettings
from ...algorithms.frontend import figure, percent, sample_fields, tr
from .labeller import Labeller
from .pairing import PREDICTED, SIDES
from .results import temporary_results
from .runs import Row, Run
from .sample import Sample, is_sample, is_temporary
from .session import TEMPORARY, Session
from .widgets import Button, LayerBox, Note, Table, column, form, open_file, row, section


class LabelPage(QWidget):
    def __init__(self, session: Session, canvas: Any) -> None:
        super().__init__()
        self._session, self._canvas = session, canvas
        self._hidden: list[str] = []
        self._report = ""
        self.labeller: Labeller | None = None

        self.hint = Note()
        self.samples = LayerBox(is_sample, tr("Choose a sample…"))
        self.samples.chosen.connect(self._choose)
        self.size = QSpinBox()
        self.size.setRange(10, 100_000)
        self.size.setSingleStep(50)
        self.size.setValue(300)
        self.draw = Button(
            tr("Draw a new sample…"),
            self._draw,
            tr("Run “Design a sample”, which draws points at random within each class of the map."),
        )
        self.start = Button(tr("Start labelling"), self._start)
        self.stop = Button(tr("Stop labelling"), self.leave)
        self._choosing = section(
            tr("Sample"),
            self.hint,
            form({tr("Points"): self.size}),
            self.draw,
            form({tr("Sample"): self.samples}),
            self.start,
        )
        self._labelling = section(tr("Labelling"), self.stop)
        self._labelling.hide()

        self.estimate = Button(
            tr("Estimate"), self._estimate, tr("Run “Accuracy from points” on the labels so far.")
        )
        self.report = Button(tr("Report"), lambda: open_file(self._report), tr("Open the report."))
        self.accuracy, self.warnings = Note(), Note(warns=True)
        self.classes = Table(tr("Estimated areas"))
        self._estimates = section(
            tr("Accuracy"),
            row(self.estimate, self.report),
            self.accuracy,
            self.classes,
            self.warnings,
        )
        self.setLayout(column(self._choosing, self._labelling, self._estimates))
        session.reset.connect(self._forget)
        session.changed.connect(self._refresh)
        session.runs.changed.connect(self._enable)
        QgsProject.instance().layersWillBeRemoved["QStringList"].connect(self._let_go)

    def leave(self) -> None:
        """Stop labelling, and show the layers that were hidden for it."""
        if self.labeller:
            self.labeller.finish()
            self.labeller = None
            self._show_layers(self._hidden, True)
            self._labelling.hide()
            self._choosing.show()
            self.start.setFocus()

    def _sample(self) -> Any:
        layer = QgsProject.instance().mapLayer(self._session.setup.sample)
        return layer if layer is not None and layer.isValid() and is_sample(layer) else None

    def _choose(self, layer_id: str) -> None:
        self._forget()
        self._session.update(sample=layer_id)

    def _forget(self) -> None:
        self.leave()
        self._session.runs.cancel("pointaccuracy")
        self._report = ""
        self.accuracy.say()
        self.warnings.say()
        self.classes.show_rows([], [])

    def _refresh(self) -> None:
        setup = self._session.setup
        self.samples.show_layer(setup.sample)
        layer = setup.layer(PREDICTED)
        self.hint.say(
            tr("Choose the map to judge under “Set up”, as the prediction. No reference is needed.")
            if layer is None
            else tr("Judge “{layer}” by points that you label over imagery.", layer=layer.name())
        )
        self._enable()

    def _enable(self) -> None:
        has_map = self._session.setup.layer(PREDICTED) is not None
        has_sample = self._sample() is not None
        self.draw.setEnabled(has_map)
        self.start.setEnabled(has_sample)
        self.estimate.setEnabled(has_map and has_sample)
        self.report.setEnabled(bool(self._report))

    def _ask_for_file(self) -> str:
        """A GeoPackage that does not exist yet, since an earlier one may hold labels."""
        folder = Path(QgsProject.instance().homePath() or Path.home())
        names = (f"sample{f'_{number}' * (number > 1)}.gpkg" for number in range(1, 10_000))
        free = next(folder / name for name in names if not (folder / name).exists())
        chosen, _ = QFileDialog.getSaveFileName(
            self,
            tr("Save the sample and its labels as"),
            str(free),
            "GeoPackage (*.gpkg)",
            options=QFileDialog.Option.DontConfirmOverwrite,
        )
        path = chosen and re.sub(r"(?i)(\.gpkg)?$", ".gpkg", chosen, count=1)
        if path and Path(path).exists():
            self._session.say(
                tr("“{name}” exists, and may hold labels. Choose a new name.", name=Path(path).name)
            )
            return ""
        return path

    def _draw(self, path: str = "") -> None:
        def show(run: Run) -> None:
            layer, project = run.layer("OUTPUT"), QgsProject.instance()
            layer.setName(Path(path).stem)
            project.addMapLayer(layer, False)
            project.layerTreeRoot().insertLayer(0, layer)
            self._choose(layer.id())
            self._session.say("\n\n".join(run.feedback.warnings))
            self.start.setFocus()

        if path := path or self._ask_for_file():
            setup, size = self._session.setup, self.size.value()
            # The tool's minimum for each class could use up a small sample, or exceed it.
            classes = sum(not entry.nodata for entry in setup.pairing.of(PREDICTED))
            minimum = min(max(size // (2 * classes or 1), 2), SampleSettings().minimum)
            parameters = setup.prediction_parameters()
            parameters |= {"SIZE": size, "MINIMUM": minimum, "OUTPUT": path}
            self._session.run("sampledesign", parameters, show, again=lambda: self._draw(path))

    def _start(self) -> None:
        layer = self._sample()
        if layer is None:
            return
        if is_temporary(layer):
            problem = tr(
                "“{layer}” is a temporary layer, so its labels would be lost when QGIS closes.",
                layer=layer.name(),
            )
            return self._session.say(problem, {tr("Save it and start…"): self._save_sample})
        sample = Sample(layer)
        if not sample.points:
            return self._session.say(tr("“{layer}” has no points.", layer=layer.name()))
        self._session.say("")
        self._hide_maps(layer)
        self.labeller = Labeller(self._session, self._canvas, sample)
        self._labelling.layout().insertWidget(1, self.labeller)
        self._choosing.hide()
        self._labelling.show()
        self.labeller.setFocus()

    def _save_sample(self) -> None:
        if not (path := self._ask_for_file()) or (layer := self._sample()) is None:
            return
        options, style = QgsVectorFileWriter.SaveVectorOptions(), QgsMapLayerStyle()
        options.driverName = "GPKG"
        context = QgsProject.instance().transformContext()
        error, cause, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(layer, path, context, options)
        if error != QgsVectorFileWriter.WriterError.NoError:
            return self._session.say(cause)
        style.readFromLayer(layer)
        layer.rollBack()  # Any edits are in the file now.
        layer.setDataSource(path, layer.name(), "ogr")
        style.writeToLayer(layer)
        layer.saveNamedStyle(str(Path(path).with_suffix(".qml")))
        self._start()

    def _hide_maps(self, sample: Any) -> None:
        """Whoever sees the mapped class tends to agree with it. The point would cover its cell."""
        maps = [self._session.setup.layer(side) for side in SIDES]
        shown = QgsProject.instance().layerTreeRoot().checkedLayers()
        sources = {each.source() for each in (sample, *maps, *temporary_results()) if each}
        self._hidden = [layer.id() for layer in shown if layer.source() in sources]
        self._show_layers(self._hidden, False)

    def _show_layers(self, layers: list[str], shown: bool) -> None:
        for node in QgsProject.instance().layerTreeRoot().findLayers():
            if node.layerId() in layers:
                node.setItemVisibilityChecked(shown)

    @pyqtSlot("QStringList")
    def _let_go(self, layers: list[str]) -> None:
        if self.labeller and self.labeller.sample.layer.id() in layers:
            self.leave()

    def _estimate(self) -> None:
        setup = self._session.setup
        parameters = setup.prediction_parameters() | {
            "POINTS": setup.sample,
            "FIELD": sample_fields.REFERENCE,
            **dict.fromkeys(("REPORT", "CLASSES"), TEMPORARY),
        }
        self._session.run("pointaccuracy", parameters, self._show_estimate, again=self._estimate)

    def _show_estimate(self, run: Run) -> None:
        accuracy, interval, count = run["ACCURACY"], run["ACCURACY_CI"], run["POINTS_USED"]
        self._report = run["REPORT"]
        if accuracy is None:
            self.accuracy.say(tr("{count:,} points are too few for an estimate.", count=count))
        else:
            self.accuracy.say(
                tr(
                    "The accuracy is {accuracy}, from {count:,} points.",
                    accuracy=percent(accuracy) + (f" ± {percent(interval)}" if interval else ""),
                    count=count,
                ),
                tr("Each ± is a 95% interval.") * bool(interval),
            )
        self.classes.show_rows([tr("Class"), tr("True area")], [*map(_area, run.rows("CLASSES"))])
        self.warnings.say(*run.feedback.warnings)
        self._enable()
        self._session.revealed.emit(self._estimates)


def _area(cls: Row) -> tuple[str, str]:
    name, unit = ("percent", "%") if cls["hectares"] is None else ("hectares", " ha")
    digits = int((cls[name] or 0) < 100)
    amounts = [figure(cls[each], digits) for each in (name, f"{name}_ci") if cls[each] is not None]
    return cls["label"], " ± ".join(amounts) + unit if amounts else figure(None)
