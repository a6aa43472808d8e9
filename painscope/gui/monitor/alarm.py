"""The two alert sounds: five quick high notes for pain, two slow low ones for a fault."""

import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PySide6.QtCore import QBuffer, QObject, Signal
from PySide6.QtWidgets import QApplication
lazy from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices

from painscope.predictions.alerts import Alert, Kind

_SAMPLE_RATE = 44_100
_PAIN_EVERY_S, _FAULT_EVERY_S = 3.0, 10.0


def tune(pain: bool) -> np.ndarray:
    """Samples as int16. A pitch of 0 is a pause."""
    pitches, note_s = ([880, 880, 1175, 0, 880, 1175], 0.17) if pain else ([440, 330], 0.4)
    time_s = np.arange(int(note_s * _SAMPLE_RATE)) / _SAMPLE_RATE
    envelope = np.clip(np.minimum(time_s, 0.8 * note_s - time_s) / 0.015, 0, 1)
    # Overtones carry through a small speaker, and help a listener find where a sound comes from.
    notes = [
        envelope * sum(np.sin(2 * np.pi * pitch * n * time_s) / n for n in (1, 2, 3))
        for pitch in pitches
    ]
    return (np.concatenate(notes) * (18_000 if pain else 12_000)).astype(np.int16)


class Alarm(QObject):
    #: True for pain, False for a fault.
    sounded = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._samples = QBuffer(self)
        self._sink: QAudioSink | None = None
        self._last: tuple[bool, float] | None = None

    @cached_property
    def _loads(self) -> bool:
        try:
            _ = QMediaDevices  # Resolves the lazy import.
        except ImportError:  # It needs system libraries that the rest of the window does not.
            return False
        return True

    @property
    def audible(self) -> bool:
        if not self._loads:
            return False
        return bool(QMediaDevices.audioOutputs())

    def follow(self, alerts: Sequence[Alert]) -> None:
        """Call often. Repeats while any alert is unacknowledged; pain comes first."""
        unheard = {alert.kind for alert in alerts if not alert.acknowledged}
        if not unheard:
            self._last = None
            return
        pain, now = Kind.PAIN in unheard, time.monotonic()
        every_s = _PAIN_EVERY_S if pain else _FAULT_EVERY_S
        if self._last is None or self._last[0] != pain or now - self._last[1] > every_s:
            self._last = (pain, now)
            self.sound(pain)

    def sound(self, pain: bool) -> None:
        self.sounded.emit(pain)
        if not self.audible:
            QApplication.beep()
            return
        if self._sink is not None:
            self._sink.stop()
            self._sink.deleteLater()
        shape = QAudioFormat()
        shape.setSampleRate(_SAMPLE_RATE)
        shape.setChannelCount(1)
        shape.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._samples.close()
        self._samples.setData(tune(pain).tobytes())
        self._samples.open(QBuffer.OpenModeFlag.ReadOnly)
        self._sink = QAudioSink(shape, self)  # A new one each time follows the default speaker.
        self._sink.start(self._samples)
