"""A table of the true level of each frame, for scoring a model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from painscope.errors import PainscopeError
from painscope.study.tables.cells import folded, is_missing, number
from painscope.study.tables.matching import VideoIndex, ambiguous, some
from painscope.study.tables.table import read_table, refuse

UNKNOWN = -1
MAX_FRAME = 10_000_000
_ROLES = ("video", "frame", "level")


def read_frame_truth[T](
    path: Path, videos: VideoIndex[T], level_names: Sequence[str], notes: list[str] | None = None
) -> dict[T, np.ndarray]:
    """Each video's training levels by frame, counted from 0, with UNKNOWN where none is given.

    An array ends at the last frame that the table names. Rows about other videos are passed over,
    and mentioned in `notes`.
    """
    table = read_table(path, _ROLES)
    columns = table.columns(_ROLES)
    at_video, at_frame, at_level = (table.header.index(columns[role]) for role in _ROLES)
    matches = videos.find_all(cells[at_video] for _, cells in table.rows)
    levels = {text: _level(text, level_names) for text in {c[at_level] for _, c in table.rows}}
    truth: dict[T, dict[int, int]] = {}
    faults = []
    for line, cells in table.rows:
        found, frame, level = matches[cells[at_video]], cells[at_frame], levels[cells[at_level]]
        index = int(frame) if frame.isdecimal() and len(frame) < 10 else number(frame)
        if len(found) > 1:
            faults.append((line, ambiguous(cells[at_video])))
        elif not cells[at_video]:
            faults.append((line, "the video is empty; fill in every row."))
        elif not found or level == UNKNOWN:
            continue
        # 1,000 and 1.000 may be a thousand or one.
        elif index is None or index % 1 or not 0 <= index < MAX_FRAME or _grouped(frame):
            faults.append((line, f"'{frame}' is not a frame number; write digits only, from 0."))
        elif level is None:
            top = len(level_names) - 1
            faults.append((line, f"'{cells[at_level]}' is not a level; use 0 to {top}."))
        elif truth.setdefault(found[0], {}).setdefault(int(index), level) != level:
            faults.append((line, f"frame {frame} has a second, different level; keep one."))
    refuse(table.name, faults)
    if not truth:
        raise PainscopeError(f"{table.name} gives levels for none of these videos; check it.")
    if all(min(frames) == 1 and len(frames) == max(frames) > 1 for frames in truth.values()) and (
        not any(number(cells[at_frame]) == 0 for _, cells in table.rows)
    ):
        raise PainscopeError(f"{table.name} counts its frames from 1; count them from 0.")
    if notes is not None and (unknown := [name for name, found in matches.items() if not found]):
        notes.append(f"Videos in {table.name} that are not in the study: {some(unknown)}.")
    return {video: _dense(by_frame) for video, by_frame in truth.items()}


def _grouped(text: str) -> bool:
    return text[-4:-3] in (",", ".")


def _level(text: str, level_names: Sequence[str]) -> int | None:
    if is_missing(text):
        return UNKNOWN
    for level, name in enumerate(level_names):
        if number(text) == level or (number(text) is None and folded(text) == folded(name)):
            return level
    return None


def _dense(by_frame: dict[int, int]) -> np.ndarray:
    levels = np.full(max(by_frame) + 1, UNKNOWN, np.int8)
    levels[list(by_frame)] = list(by_frame.values())
    return levels
