"""A clip: some footage of one subject, and where its video is now."""

import json
import os
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path

from painscope.faces.selection import FaceSelection
from painscope.video.footage import Footage

POOR_COVERAGE = 0.8


@dataclass(frozen=True)
class Clip:
    id: int
    uid: str  # The same in every copy of the study.
    name: str
    footage: Footage
    fingerprint: str
    subject: str
    attributes: dict[str, str] = field(default_factory=dict, hash=False)
    pick: FaceSelection | None = None
    rest_span: tuple[float, float] | None = None  # Seconds from the clip's first frame.
    # What the face scan found; None before it has run.
    frames: int | None = None
    duration_s: float | None = None
    coverage: float | None = None  # The share of frames with the subject's face.
    faces: int | None = None

    @property
    def poorly_covered(self) -> bool:
        return self.coverage is not None and self.coverage < POOR_COVERAGE

    @property
    def flags(self) -> list[str]:
        """What someone should look at before relying on this clip's readings."""
        flags = []
        if self.poorly_covered:
            flags.append("poor face coverage" if self.coverage else "no face")
        if (self.faces or 0) > 1 and self.pick is None:
            flags.append("several faces")
        return flags


def clip_from_row(folder: Path, row: sqlite3.Row) -> Clip:
    return Clip(
        id=row["id"],
        uid=row["uid"],
        name=row["name"],
        footage=Footage(locate(folder, row), row["start_s"], row["end_s"]),
        fingerprint=row["fingerprint"],
        subject=row["subject"],
        attributes=json.loads(row["attributes"]),
        pick=FaceSelection(*json.loads(row["pick"])) if row["pick"] else None,
        rest_span=None if row["rest_end_s"] is None else (row["rest_start_s"], row["rest_end_s"]),
        frames=row["frames"],
        duration_s=row["duration_s"],
        coverage=row["coverage"],
        faces=row["faces"],
    )


def path_columns(folder: Path, video: Path) -> dict[str, str]:
    """Relative, for a study that moves with its videos; absolute, for one that moves alone."""
    same_drive = video.drive == folder.drive
    relative = Path(os.path.relpath(video, folder)) if same_drive else video
    return {"relative_path": relative.as_posix(), "absolute_path": str(video)}


def locate(folder: Path, row: sqlite3.Row) -> Path:
    beside, absolute = os.path.normpath(folder / row["relative_path"]), row["absolute_path"]
    # A study that has not moved asks the disk nothing, which matters on a network share.
    if beside != absolute and not Path(beside).exists() and Path(absolute).exists():
        return Path(absolute)
    return Path(beside)
