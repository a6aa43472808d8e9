"""The rest-face policy that training, validation, prediction and the monitor share.

Apart from `choose_rest_source`, everything here works on embeddings, (frames, model.width), of
frames that have a face.
"""

from collections.abc import Callable, Sized
from dataclasses import dataclass, replace

import numpy as np

from painscope.models.model import PainModel
from painscope.models.ridge_head import OUTPUT_THRESHOLD, RidgeOutput
from painscope.predictions.curve import RestSource, levels_of, sigmoid
from painscope.predictions.scoring import frame_logits, intensity_of

_MAX_FRAME_COUNT = 4000
_MIN_LEVEL_DIFFERENCE = 0.5  # In levels. Anything less may be noise.
_LASTING_FRACTION = 0.25  # Of the frames: more than a passing expression.
_PAINED_FRACTION = 0.45  # Of the scale: above this, a face is not taken for rest.
# Of a typical painful clip's peak: for a face that never relaxes, and one that does so briefly.
_LASTING_PAIN_FRACTION, _USUAL_PAIN_FRACTION = 0.45, 0.3
# With one level of pain, `_PAINED_FRACTION` is a low bar, and without the background an unsafe one.
_STRICT_LASTING_PAIN_FRACTION = 0.7
_UNCERTAIN_LEVEL = 0.25
MIN_APPEARANCE_FRAMES = 8


@dataclass(frozen=True)
class Rest:
    #: None for someone who is never seen at rest, and who is then scored without a rest face.
    face: np.ndarray | None
    source: RestSource
    #: True where the video alone cannot tell `face` from pain that never lets up.
    is_uncertain: bool = False
    #: The rest face for frames in which glasses have been put on or taken off.
    changed_face: np.ndarray | None = None

    def select_faces(self, model: PainModel, embeddings: np.ndarray) -> np.ndarray | None:
        """Return what to subtract from `embeddings`: one face, one for each frame, or None."""
        if self.face is None or self.changed_face is None:
            return self.face
        has_changed = find_appearance_change(model, embeddings, self.face)
        return np.where(has_changed[:, None], self.changed_face, self.face)


def choose_rest_source[T: Sized](
    *, auto: Callable[[], T], marked: Callable[[], T] | None, rated: Callable[[], T] | None = None
) -> tuple[RestSource, T]:
    """Return the first source that has frames: those a user marked, those rated 0, or all."""
    if marked and len(frames := marked()):
        return "marked", frames
    if rated and len(frames := rated()):
        return "rated", frames
    return "auto", auto()


def estimate_rest(
    model: PainModel,
    *,
    auto: Callable[[], np.ndarray],
    marked: Callable[[], np.ndarray] | None = None,
    rated: Callable[[], np.ndarray] | None = None,
) -> Rest:
    """Return a subject's rest face for prediction. Each source is evaluated only if needed.

    Ratings must not reach predictions. Only a format 1 model uses `rated`, since its stored
    results depend on that.
    """
    if model.unaided is None:
        return Rest(None, "auto")
    rated = rated if rated and model.card.format_version == 1 else None
    source, frames = choose_rest_source(auto=auto, marked=marked, rated=rated)
    if not len(frames):
        return Rest(None, "auto")
    return _find_rest(model, frames) if source == "auto" else Rest(np.median(frames, 0), source)


def check_capture(model: PainModel, embeddings: np.ndarray, *, is_confirmed: bool) -> Rest | None:
    """Return the rest face in a live capture, or None if the capture looks like pain.

    `is_confirmed` says that a user started the capture, and so saw the person at ease. Otherwise
    even mild pain must not become the new 0.
    """
    rest = _find_rest(model, embeddings)
    if rest.face is None or not (is_confirmed or _predict_level(model, rest.face, None) == 0):
        return None
    return Rest(rest.face, "marked", rest.is_uncertain and not is_confirmed)


def find_appearance_change(
    model: PainModel, embeddings: np.ndarray, face: np.ndarray
) -> np.ndarray:
    """Return which frames have glasses where `face` has none, or the reverse."""
    return _differs(model, embeddings, face, RidgeOutput.GLASSES)


def adapt_rest(model: PainModel, rest: Rest, embeddings: np.ndarray) -> Rest:
    """Return `rest` with a second face for the frames of one clip whose appearance has changed."""
    if rest.face is None:
        return rest
    changed = embeddings[find_appearance_change(model, embeddings, rest.face)]
    if len(changed) < MIN_APPEARANCE_FRAMES:
        return rest
    face = _find_rest(model, changed).face
    if face is not None:
        # The old rest face tolerates most glasses. Where it does not, the absolute network must
        # agree that the change is not pain.
        level = _predict_level(model, face, rest.face)
        if level == 0 or (level == 1 and _predict_level(model, face, None) == 0):
            return replace(rest, changed_face=face, is_uncertain=rest.is_uncertain or level > 0)
    return replace(rest, is_uncertain=True)


def _find_rest(model: PainModel, embeddings: np.ndarray) -> Rest:
    """Start from the median face, which is wrong for someone who is mostly or always in pain."""
    embeddings = embeddings[:: 1 + len(embeddings) // _MAX_FRAME_COUNT]
    for output in (RidgeOutput.GLASSES, RidgeOutput.OBSTRUCTION):
        middle = np.quantile(embeddings, 0.5, axis=0, method="lower")
        embeddings = embeddings[~_differs(model, embeddings, middle, output)]
    # The fraction of frames that is more than a blink or a tracking error.
    brief = min(max(8 / len(embeddings), 0.02), 0.08)
    usual = np.median(embeddings, axis=0)
    calmer = _find_calmer_face(model, embeddings, usual, brief)
    face = usual if calmer is None else calmer
    # A lined face can look pained at rest. But one that climbs most of the scale cannot have
    # started high on it, and one that keeps settling back from peaks is likely settling to rest.
    rise = np.quantile(intensity_of(frame_logits(model, embeddings, face)), 1 - brief)
    absolute_level = _predict_absolute_intensity(model, face)
    level = absolute_level - (max(0, rise - 0.5) if calmer is None else 0)
    max_level = model.network.branches
    lowest = np.quantile(embeddings, brief, axis=0)
    is_strict = max_level == 1 or not model.has_background
    min_fraction = _STRICT_LASTING_PAIN_FRACTION if is_strict else _LASTING_PAIN_FRACTION
    has_climbed = rise >= 0.75 * max_level
    if (
        level > _PAINED_FRACTION * max_level
        and not has_climbed
        and _confirms_pain(model, lowest, min_fraction)
    ):
        return Rest(None, "auto", is_uncertain=True)
    return Rest(face, "auto", is_uncertain=absolute_level > _UNCERTAIN_LEVEL and not has_climbed)


def _confirms_pain(model: PainModel, face: np.ndarray, min_fraction: float) -> bool:
    """Whether the ridge head puts `face` above `min_fraction` of a typical painful clip's peak.

    Another camera or an older face raises the absolute estimate too, and taking that for pain
    would mark a whole calm clip. A format 1 model has no ridge head to ask.
    """
    if model.absolute_ridge is None:
        return True
    typical_peak = (model.network.branches + 1) / 2 / model.network.branches
    if not model.has_background:  # The head has then seen no faces but the study's own.
        min_fraction *= 1.5
    column = model.get_columns(is_relative=False).ridge.start + RidgeOutput.PAIN
    return bool(face[column] > min_fraction * typical_peak)


def _find_calmer_face(
    model: PainModel, embeddings: np.ndarray, usual: np.ndarray, brief: float
) -> np.ndarray | None:
    """Return the rest face of someone whose usual face is in pain, if they are ever out of it."""
    levels = _compute_relative_levels(model, embeddings, usual)
    floor, low = np.quantile(levels, [brief, _LASTING_FRACTION])
    if floor > -_MIN_LEVEL_DIFFERENCE:
        return None
    calmer = np.median(embeddings[levels < floor + _MIN_LEVEL_DIFFERENCE], axis=0)
    # A passing smile can lie below the rest face too, so a short calm needs a second opinion.
    fall = _predict_absolute_intensity(model, usual) - _predict_absolute_intensity(model, calmer)
    is_confirmed = fall > _MIN_LEVEL_DIFFERENCE and _confirms_pain(
        model, usual, _USUAL_PAIN_FRACTION
    )
    return calmer if low < -_MIN_LEVEL_DIFFERENCE or is_confirmed else None


def _differs(
    model: PainModel, embeddings: np.ndarray, face: np.ndarray, output: RidgeOutput
) -> np.ndarray:
    if model.ridge is None:
        return np.zeros(len(embeddings), bool)
    column = model.get_columns(is_relative=True).ridge.start + output
    return np.abs(embeddings[:, column] - face[column]) > OUTPUT_THRESHOLD


def _predict_level(model: PainModel, face: np.ndarray, rest: np.ndarray | None) -> int:
    return int(levels_of(sigmoid(frame_logits(model, face[None], rest)))[0])


def _predict_absolute_intensity(model: PainModel, face: np.ndarray) -> float:
    return float(intensity_of(frame_logits(model, face[None], None))[0])


def _compute_relative_levels(
    model: PainModel, embeddings: np.ndarray, face: np.ndarray
) -> np.ndarray:
    """Return levels above `face`, negative below it. Branch k fires at k - 1/2."""
    at_rest = frame_logits(model, face[None], face)
    rise = frame_logits(model, embeddings, face, is_linear=True) - at_rest
    thresholds = np.arange(model.network.branches) + 0.5
    return (rise / -np.minimum(at_rest, -1) * thresholds).mean(axis=1)
