"""The frames file: one row for every decoded frame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from painscope.export.readings import MODEL_COLUMNS, NAME_COLUMNS, write_readings
from painscope.export.sheets import Row
from painscope.faces import GapReason
from painscope.predictions.curve import GAP, Curve
from painscope.progress import SILENT, Reporter

# An hour's weights are near 1e-5 each, and must still sum to 1.
_WEIGHT_DECIMALS = 12
_CHUNK = 4096


def frame_columns(branches: int) -> dict[str, str]:
    """Each column's name and meaning."""
    numbers = range(1, branches + 1)
    return {
        **NAME_COLUMNS,
        "frame": "Index of the frame, from 0.",
        "time_s": "Seconds from the clip's first frame, by the video's own timestamps.",
        "face": "1 if the subject's face was read. If 0, the readings are empty.",
        "level": "The highest branch that fires. 0 means that no pain expression was seen.",
        "level_name": "The level's name on the study's scale.",
        "intensity": f"The expected level, from 0 to {branches}.",
        **{f"p_{n}": f"The probability that branch {n} gives this frame." for n in numbers},
        **{f"weight_{n}": f"Branch {n}'s RGP weight; sums to 1 over a clip." for n in numbers},
        "rest": "Where the rest face came from: marked, rated or auto.",
        **MODEL_COLUMNS,
        "gap_reason": f"Why face is 0: {', '.join(GapReason)}. Empty where face is 1.",
    }


def frame_rows(curve: Curve, first_frame: int = 0) -> Iterator[Row]:
    """The rows under `frame_columns`. A NaN, such as a live frame's weight, is an empty cell."""
    names = np.array([*curve.model.level_names, None], object)  # GAP picks the last.
    for start in range(0, len(curve.time_s), _CHUNK):
        part = slice(start, start + _CHUNK)
        level, face = curve.level[part], curve.face[part]
        yield from zip(
            repeat(curve.video),
            repeat(curve.subject),
            range(first_frame + start, first_frame + start + len(level)),
            _cells(curve.time_s[part], 6),
            face.astype(int).tolist(),
            np.where(level == GAP, None, level).tolist(),  # type: ignore[call-overload]
            names[level].tolist(),
            _cells(curve.intensity[part], 6),
            *_cells(curve.probabilities[part].T, 6),
            *_cells(np.where(face, curve.weights[part].T, np.nan), _WEIGHT_DECIMALS),
            repeat(curve.rest),
            repeat(curve.model.hash),
            repeat(int(curve.trained_on)),
            [reason or None for reason in curve.gap_reason[part].tolist()],
        )


def _cells(values: np.ndarray, decimals: int) -> list:
    cells = values.astype(np.float64).round(decimals).astype(object)
    cells[np.isnan(values)] = None
    return cells.tolist()


def write_frames(
    curves: Iterable[Curve],
    out: Path | str,
    attributes: Sequence[str] | None = None,
    reporter: Reporter = SILENT,
    about: Mapping[str, Any] | None = None,
) -> int:
    """Stream one model's curves to CSV or XLSX, and count them. With none, nothing is written.

    `attributes` are the extra columns to carry; by default, those of the first curve.
    """
    return write_readings(
        "frames", frame_columns, frame_rows, curves, Path(out), attributes, reporter, about
    )
