"""Changing what a study knows about its clips. Each change goes into the audit trail."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from painscope.errors import PainscopeError
from painscope.faces.selection import FaceSelection
from painscope.study.audit import SUBJECT_CHANGED, record
from painscope.study.clip import path_columns
from painscope.study.database import insert, timestamp
from painscope.study.study import Study
from painscope.study.withdrawn import Withdrawn

UNSCANNED = dict.fromkeys(("frames", "duration_s", "coverage", "faces"))


def update_clip(study: Study, clip_id: int, action: str, detail: str, **columns: object) -> bool:
    """Set columns of a clip and note it. False, with nothing noted, if they were so already."""
    assignments = ", ".join(f"{column} = :{column}" for column in columns)
    differs = " OR ".join(f"{column} IS NOT :{column}" for column in columns)
    with study.transaction() as db:
        changed = db.execute(
            f"UPDATE clips SET {assignments} WHERE id = :id AND ({differs})",
            {"id": clip_id, **columns},
        ).rowcount
        if changed:
            record(db, study.actor, action, detail, clip_id)
    return bool(changed)


def set_subjects(study: Study, subjects: Mapping[int, str]) -> int:
    """Give clips, by id, their subjects; return how many changed."""
    changed = 0
    with study.transaction() as db:
        withdrawn = Withdrawn(study)
        for clip_id, typed in subjects.items():
            subject, former = typed.strip(), study.clip(clip_id).subject
            if not subject:
                raise PainscopeError("A subject needs a name or a code; type one.")
            if withdrawn.has_subject(subject):
                raise PainscopeError(f"{subject} has withdrawn from the study; use another code.")
            change = f"{former} to {subject}"
            if update_clip(study, clip_id, SUBJECT_CHANGED, change, subject=subject):
                # Models trained until now know this face by its former subject.
                row = {"clip": clip_id, "subject": former, "until": timestamp()}
                insert(db, "former_subjects", row)
                changed += 1
    return changed


def set_attributes(study: Study, clip_id: int, attributes: Mapping[str, str]) -> bool:
    """Set extra columns such as visit or condition, and keep the others. Empty text clears one."""
    with study.transaction():
        earlier = study.clip(clip_id).attributes
        changes = {key: text for key, text in attributes.items() if text != earlier.get(key, "")}
        merged = {key: text for key, text in (earlier | changes).items() if text}
        detail = "; ".join(f"{key}: {text or 'cleared'}" for key, text in changes.items())
        return update_clip(study, clip_id, "changed columns", detail, attributes=json.dumps(merged))


def set_frame_truth(study: Study, clip_id: int, levels: Sequence[int] | np.ndarray) -> None:
    """Keep the known training level of each frame, -1 where unknown."""
    known = np.asarray(levels)
    if not np.isin(known, range(-1, study.scale.branches + 1)).all():
        raise PainscopeError(f"Frame levels run from 0 to {study.scale.branches}; correct them.")
    with study.transaction() as db:
        changed = db.execute(
            "INSERT INTO frame_truth VALUES (:clip, :levels)"
            " ON CONFLICT (clip) DO UPDATE SET levels = :levels WHERE levels != :levels",
            {"clip": clip_id, "levels": known.astype(np.int8).tobytes()},
        ).rowcount
        if changed:
            record(db, study.actor, "set frame levels", f"{len(known)} frames", clip_id)


def set_pick(study: Study, clip_id: int, pick: FaceSelection | None) -> None:
    """Say which face is the subject's. The clip then needs a new scan."""
    clip = study.clip(clip_id)
    if pick != clip.pick:
        stored = pick and json.dumps([float(number) for number in astuple(pick)])
        detail = f"at {pick.time_s:.2f} s" if pick else "automatic"
        update_clip(study, clip_id, "chose the subject's face", detail, pick=stored, **UNSCANNED)
        shutil.rmtree(study.clip_cache(clip), ignore_errors=True)


def set_rest_span(study: Study, clip_id: int, span: tuple[float, float] | None) -> None:
    """Mark the seconds of a clip in which its subject's face is at rest, or clear the mark."""
    if span and not 0 <= span[0] < span[1]:
        raise PainscopeError("The rest span must end after it starts; move one of the marks.")
    start_s, end_s = map(float, span) if span else (None, None)
    detail = f"{start_s:.2f} to {end_s:.2f} s" if span else "cleared"
    update_clip(
        study, clip_id, "marked the rest face", detail, rest_start_s=start_s, rest_end_s=end_s
    )


def set_video(study: Study, clip_id: int, video: Path) -> None:
    """Point a clip at the place to which its video has moved."""
    update_clip(study, clip_id, "relinked", video.name, **path_columns(study.folder, video))


def remove_clips(study: Study, clip_ids: Iterable[int]) -> None:
    """Take clips out of use. They keep their ratings, and can be restored."""
    with study.transaction():
        for clip_id in clip_ids:
            update_clip(study, clip_id, "removed the clip", "", state="removed")


def restore_clips(study: Study, clip_ids: Iterable[int]) -> int:
    """Put removed or cut clips back in use; return how many were not."""
    with study.transaction():
        return sum(
            update_clip(study, clip_id, "restored the clip", "", state="active")
            for clip_id in clip_ids
        )
