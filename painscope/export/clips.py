"""The clips table: each clip's agreed rating beside a summary of the model's reading."""

from painscope.export.readings import MODEL_COLUMNS, NAME_COLUMNS, VERDICT_COLUMN
from painscope.export.sheets import Cell
from painscope.predictions.curve import Curve
from painscope.predictions.episodes import find_episodes, peak_frame
from painscope.study import Clip
from painscope.study.labels import ClipRatings
from painscope.study.scale import Scale
from painscope.study.tables.labels import label_number
from painscope.video.timing import frame_durations

_DECIMALS = 4
_STUDY_COLUMNS = {
    **NAME_COLUMNS,
    "label": "The adjudicated rating, else the raters' median. Empty if unrated or unratable.",
    "label_name": "That rating's name on the study's scale.",
    "raters": "How many raters gave a rating.",
    "frames": "How many frames the clip has.",
    "duration_s": "The clip's length in seconds.",
    "face_coverage": "The share of frames in which the subject's face was read.",
}


def clip_columns(branches: int | None) -> dict[str, str]:
    """With no model, and so no `branches`, only what the study itself knows."""
    if branches is None:
        return dict(_STUDY_COLUMNS)
    return {
        **_STUDY_COLUMNS,
        "level": "The highest level that the model reads. Empty if it saw no face.",
        "level_name": "That level's name on the model's scale.",
        "peak_time_s": "When the most intense frame at that level appears.",
        "peak_intensity": "The expected level at that frame.",
        "mean_intensity": "The mean expected level over the frames with a face.",
        **{f"time_level_{n}_s": f"Seconds at level {n} or above." for n in range(1, branches + 1)},
        "episodes": "How many episodes of pain expression the clip has.",
        "rest": "Where the rest face came from: marked, rated or auto.",
        **MODEL_COLUMNS,
        **VERDICT_COLUMN,
        "needs_rest_face": "1 if the video cannot tell the rest face from pain that never lets up.",
    }


def clip_summary(
    clip: Clip, rated: ClipRatings | None, scale: Scale, curve: Curve | None
) -> dict[str, Cell]:
    """Cells by column. What is not known is left out, and is never 0."""
    cells: dict[str, Cell] = {
        "video": clip.name,
        "subject": clip.subject,
        "raters": sum(rating.value is not None for rating in rated.ratings) if rated else 0,
        "frames": clip.frames,
        "duration_s": clip.duration_s,
        "face_coverage": clip.coverage,
    }
    if rated and rated.value is not None:
        cells["label"] = label_number(rated.value, scale)
        cells["label_name"] = scale.points[rated.value].name
    if curve is not None:
        cells |= _reading(curve)
    return {k: round(float(v), _DECIMALS) if isinstance(v, float) else v for k, v in cells.items()}


def _reading(curve: Curve) -> dict[str, Cell]:
    durations = frame_durations(curve.time_s)
    cells: dict[str, Cell] = {
        "frames": len(durations),
        "duration_s": float(durations.sum()),
        "face_coverage": float(curve.face.mean()),
        "rest": curve.rest,
        "needs_rest_face": int(curve.needs_rest_face),
        "model": curve.model.hash,
        "trained_on": int(curve.trained_on),
        "verdict": curve.model.verdict,
    }
    if curve.clip_level is None:
        return cells
    peak, levels = peak_frame(curve), range(1, len(curve.model.level_names))
    return {
        **cells,
        "level": curve.clip_level,
        "level_name": curve.model.level_names[curve.clip_level],
        "peak_time_s": float(curve.time_s[peak]),
        "peak_intensity": float(curve.intensity[peak]),
        "mean_intensity": float(curve.intensity[curve.face].mean()),
        **{f"time_level_{n}_s": float(durations[curve.level >= n].sum()) for n in levels},
        "episodes": len(find_episodes(curve)),
    }
