"""A recording's sound, kept in step with the picture. Silent where there is no sound device."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
lazy from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer

_DRIFT_S = 0.15
_SETTLING_S = 0.5  # After a jump, the reported position takes a moment to be true.


class Sound(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._media: QMediaPlayer | None = None
        self._looked = False
        self._jumped_at = 0.0

    def load(self, path: Path | None) -> bool:
        """Whether the file's sound can be played. None releases the last file."""
        if path is not None and not self._looked:
            self._looked = True
            self._media = self._find_device()
        if self._media is not None:
            self._media.setSource(QUrl() if path is None else QUrl.fromLocalFile(path.absolute()))
        return self._media is not None and path is not None

    def _find_device(self) -> QMediaPlayer | None:
        try:
            audio_outputs = QMediaDevices.audioOutputs()  # The first use imports QtMultimedia.
        except ImportError:  # It needs system libraries that the rest of the window does not.
            return None
        if not audio_outputs:
            return None
        media = QMediaPlayer(self)
        media.setAudioOutput(QAudioOutput(media))
        return media

    def follow(self, time_s: float, speed: float) -> None:
        """Call often while playing, with the picture's time in the recording."""
        media, now = self._media, time.monotonic()
        if media is None or not media.isSeekable():  # Still loading.
            return
        if media.playbackRate() != speed:
            media.setPlaybackRate(speed)
        drifted = abs(media.position() / 1000 - time_s) > _DRIFT_S * max(speed, 1)
        if not media.isPlaying() or (drifted and now - self._jumped_at > _SETTLING_S):
            self._jumped_at = now
            if time_s * 1000 < media.duration():
                media.setPosition(round(time_s * 1000))
                media.play()

    def pause(self) -> None:
        if self._media is not None and self._media.isPlaying():
            self._media.pause()
