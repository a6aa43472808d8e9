"""The rest face of the person being watched: given beforehand, or captured live."""

from collections.abc import Callable

import numpy as np

from painscope.models.model import PainModel
from painscope.predictions.rest import (
    MIN_APPEARANCE_FRAMES,
    Rest,
    adapt_rest,
    check_capture,
    find_appearance_change,
)

CAPTURE_S = 3.0
_ADAPT_S = 1.0
_LONGEST_STEP_S = 0.5

_CAPTURING = "Capturing the rest face: ask the person to relax and face the camera."
_CAPTURED = "The rest face was captured."
_UNCERTAIN = "It may show mild pain; capture it again once the person is at ease."
_ADAPTED = "Glasses were put on or taken off, so a second rest face was captured."
_REFUSED = "The captured face looks like pain, so it was not taken as rest."
_WITHOUT = "Readings are rougher without one; capture it again once the person is at ease."


class LiveRest:
    """Until there is a rest face, and if the capture looks like pain, frames are read without."""

    def __init__(self, model: PainModel, tell: Callable[[str, str], object]) -> None:
        self.rest = Rest(None, "auto")
        self.sentence = "This model needs no rest face."
        self._model, self._tell = model, tell
        self._given = self._asked = False
        self._capture: list[np.ndarray] | None = None
        self._captured_s = self._last_s = 0.0
        self._changed: list[tuple[float, np.ndarray]] = []

    def give(self, rest: Rest, origin: str) -> None:
        self.rest, self._given = rest, True
        self._say("rest loaded", f"The rest face is from {origin}.")

    def capture(self, *, asked: bool = False) -> None:
        """`asked` is for a capture that a user starts, who can see that the person is at ease."""
        self._asked = asked
        if self._model.unaided is not None:
            self._capture, self._captured_s, self.sentence = [], 0.0, _CAPTURING

    def follow_new_pick(self) -> None:
        """A captured face may be someone else's now. A given one is the named subject's."""
        if not self._given:
            self.rest = Rest(None, "auto")
            self.capture()

    def see(self, embedding: np.ndarray, time_s: float) -> None:
        if self._capture is None:
            self._follow_appearance(embedding, time_s)
            return
        if self._capture:
            self._captured_s += min(time_s - self._last_s, _LONGEST_STEP_S)
        self._capture.append(embedding)
        self._last_s = time_s
        if self._captured_s < CAPTURE_S and len(self._capture) < 1000:
            return
        rest = check_capture(self._model, np.stack(self._capture), is_confirmed=self._asked)
        self._capture = None
        if rest is not None:
            self.rest, self._given = rest, False
            warning = _UNCERTAIN if rest.is_uncertain else ""
            self.sentence = f"{_CAPTURED} {warning}".strip()
            self._tell("rest captured", warning)
        else:
            then = _WITHOUT if self.rest.face is None else "The earlier one is kept."
            self._say("rest refused", f"{_REFUSED} {then}")

    def _follow_appearance(self, embedding: np.ndarray, time_s: float) -> None:
        """Take a second rest face once a change of appearance has lasted for `_ADAPT_S`."""
        rest = self.rest
        if rest.face is None or rest.changed_face is not None:
            return
        if not find_appearance_change(self._model, embedding[None], rest.face)[0]:
            self._changed.clear()
            return
        self._changed.append((time_s, embedding))
        if time_s - self._changed[0][0] >= _ADAPT_S and len(self._changed) >= MIN_APPEARANCE_FRAMES:
            self.rest = adapt_rest(self._model, rest, np.stack([e for _, e in self._changed]))
            self._changed.clear()
            if self.rest.changed_face is not None:
                self._say("rest captured", _ADAPTED)

    def _say(self, event: str, sentence: str) -> None:
        self.sentence = sentence
        self._tell(event, sentence)
