"""Adding video that the monitor saved to a study, as clips to rate."""

from collections.abc import Sequence
from pathlib import Path
from threading import Event

from painscope.progress import OnProgress
from painscope.study import Study
from painscope.study.adding import Added, NewClip, add_clips
from painscope.video.footage import Footage
from painscope.video.sources import fingerprint
lazy from painscope.engine.scanning import scan_study


def add_saved_videos(
    study: Study,
    videos: Sequence[Path],
    subject: str,
    *,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Added:
    """The clips arrive unrated: a model's own readings are never labels."""
    entries = [NewClip(Footage(path.resolve()), fingerprint(path), subject) for path in videos]
    added = add_clips(study, entries)
    added.problems += scan_study(study, progress=progress, cancel=cancel)
    return added
