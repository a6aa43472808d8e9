"""Readings and events as Lab Streaming Layer streams, for labs that record physiology alongside."""

import time
import uuid

import numpy as np
lazy import pylsl

from painscope.errors import PainscopeError
from painscope.models.card import ModelCard
from painscope.predictions.curve import Curve


class Outlet:
    """Anyone on the lab's network can read these streams, so they carry no subject's name."""

    def __init__(self, card: ModelCard) -> None:
        try:
            self._clock = pylsl.local_clock  # The first use imports pylsl.
        except (ImportError, RuntimeError) as error:  # RuntimeError: pylsl without liblsl.
            raise PainscopeError(
                "Lab Streaming Layer is not installed; run pip install pylsl."
            ) from error
        branches = [f"p_{n}" for n in range(1, len(card.level_names))]
        channels = ["face", "level", "intensity", *branches]
        uid, irregular = uuid.uuid4().hex, pylsl.IRREGULAR_RATE
        readings = pylsl.StreamInfo("Painscope", "Pain", len(channels), irregular, "float32", uid)
        readings.set_channel_labels(channels)
        readings.desc().append_child_value("model", card.hash)
        readings.desc().append_child_value("verdict", card.verdict)
        events = pylsl.StreamInfo("Painscope events", "Markers", 1, irregular, "string", uid + "e")
        self._readings, self._events = pylsl.StreamOutlet(readings), pylsl.StreamOutlet(events)

    def frame(self, reading: Curve, arrived_at: float) -> None:
        """Stamped with the frame's arrival, so that the model's delay does not shift it."""
        face = reading.face[0]
        level = reading.level[0] if face else np.nan
        sample = np.array([face, level, reading.intensity[0], *reading.probabilities[0]], float)
        self._readings.push_sample(sample.tolist(), self._clock() - (time.monotonic() - arrived_at))

    def event(self, text: str) -> None:
        self._events.push_sample([text])
