"""Exports that are one file for each clip: ELAN documents, timelines and videos."""

from collections.abc import Iterable
from pathlib import Path

from painscope.engine.exporting.selection import Selection
from painscope.errors import Cancelled, PainscopeError
from painscope.export import elan
from painscope.export.destination import check_destinations, clip_files
from painscope.predictions.curve import Curve
from painscope.study import Clip
from painscope.study.labels import ClipRatings
from painscope.video.seeking import FrameSeeker
from painscope.video.timing import duration_of
lazy from painscope.export.overlay import write_overlay
lazy from painscope.export.timeline import write_timeline


def export_clip_files(job: Selection, out: Path) -> None:
    names = [clip.name for clip in job.shown.values()]
    paths = dict(zip(job.shown, clip_files(out, names, len(names) == 1), strict=True))
    check_destinations(job.study, list(paths.values()))
    rated = job.ratings()
    work: Iterable[tuple[Clip, Curve | None]] = (
        job.curves() if job.card else [(c, None) for c in job.clips if c.id in rated]
    )
    for done, (clip, curve) in enumerate(work, 1):
        try:
            _write_clip_file(job, paths[clip.id], clip, curve, rated.get(clip.id))
            job.result.files.append(paths[clip.id])
        except PainscopeError as error:
            if isinstance(error, Cancelled):
                raise
            job.result.problems.append(str(error))
        job.reporter.update("Writing files", done, len(paths if job.card else rated))


def _write_clip_file(
    job: Selection, path: Path, clip: Clip, curve: Curve | None, rated: ClipRatings | None
) -> None:
    if curve is not None and job.what == "timeline":
        return write_timeline(path, curve)
    if curve is not None and job.what == "video":
        return write_overlay(path, clip.footage, curve, job.reporter)
    origin_s, duration_s = _span(clip)
    if curve is not None:
        tiers = elan.episode_tiers(curve)
    else:
        tiers = elan.rating_tiers(rated or ClipRatings([]), job.study.scale, duration_s)
    elan.write_elan(path, job.shown[clip.id], tiers, origin_s, not job.names.coded)


def _span(clip: Clip) -> tuple[float, float]:
    """Where a clip's first frame lies in its video, and how long the clip is."""
    if clip.duration_s is not None and not clip.footage.start_s:
        return 0.0, clip.duration_s
    with FrameSeeker(clip.footage) as frames:
        return frames.origin_s, duration_of(frames.times)
