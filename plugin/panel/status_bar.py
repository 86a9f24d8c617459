"""The foot of the panel: the progress of the runs, and any message or question."""

from __future__ import annotations

from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QProgressBar, QPushButton, QWidget

from ...algorithms.frontend import tr
from .session import Choices, Session
from .widgets import Button, Note, Scroller, column, row

_TICK_MILLISECONDS = 100


class StatusBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._runs = session.runs
        self.progress, self.cancel = QProgressBar(), QPushButton(tr("Cancel"))
        self.cancel.clicked.connect(self._runs.cancel_all)
        self.progress.setTextVisible(False)
        self._running, self.message = Note(), Note(warns=True)
        self.answers: list[Button] = []
        self._notice = QWidget()
        self._notice.setLayout(column(self.message))
        self._notice.layout().setContentsMargins(0, 0, 0, 0)
        self._scroller = Scroller(self._notice, most_height=260)
        self.setLayout(column(self._scroller, self._running, row(self.progress, self.cancel)))
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._show_progress)
        self._runs.changed.connect(self._show_progress)
        session.notice.connect(self._show_notice)
        self._show_notice("", {})

    def _show_notice(self, message: str, choices: Choices) -> None:
        for button in self.answers:
            button.hide()
            button.deleteLater()
        self.message.say(message)
        self.answers = [Button(caption, action) for caption, action in choices.items()]
        for button in self.answers:
            self._notice.layout().addWidget(button)
            button.show()
        self._scroller.setVisible(bool(message))
        self._scroller.updateGeometry()
        self._show_progress()
        if self.answers:
            self.answers[0].setFocus()

    def _show_progress(self) -> None:
        runs = list(self._runs.active.values())
        self._running.say(", ".join(run.tool.displayName() for run in runs))
        self.progress.setVisible(bool(runs))
        self.cancel.setVisible(bool(runs))
        self.setVisible(bool(runs or self.message.text()))
        if runs:
            self.progress.setValue(int(runs[-1].feedback.progress()))
            self._timer.start(_TICK_MILLISECONDS)
        else:
            self._timer.stop()
