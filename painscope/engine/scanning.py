"""Finding the subject's face in a study's clips, and caching the crops that training samples."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from threading import Event

import cv2
import numpy as np

from painscope import faces
from painscope.engine.batches import Share, each
from painscope.faces import GREY, CropSpec, DecodeOptions, TrackCache, TrackingResult, stack_batches
from painscope.files import replacing
from painscope.progress import OnProgress, Reporter
from painscope.study import Clip, Study
from painscope.video.frame import Frame
from painscope.video.sources import open_recording
from painscope.video.timing import duration_of
lazy from painscope.engine.cluster import leads

SAMPLE_EVERY_S = 0.115  # About eight frames a second: a wince lasts for several.
_THUMBNAIL_HEIGHT = 72


def scan_study(
    study: Study, *, progress: OnProgress | None = None, cancel: Event | None = None
) -> list[str]:
    """Scan the clips that lack a scan. Returns a sentence for each that could not be read."""
    # A missing video is for relinking to report.
    clips = [c for c in study.clips() if lacks_scan(study, c) and c.footage.path.exists()]
    problems: list[str] = []

    def work(clip: Clip, share: Share) -> None:
        scan_clip(study, clip, share)

    for _ in each("Finding faces", work, clips, Reporter(progress, cancel), problems):
        pass
    return problems


def scan_clip(study: Study, clip: Clip, share: Share, spec: CropSpec = GREY) -> TrackingResult:
    """Return the clip's track and its sampled crops."""
    name = f"crops-{spec.size}-{'colour' if spec.colour else 'grey'}"
    return load_clip_rows(study, clip, name, stack_batches, spec, share, SAMPLE_EVERY_S)


def load_clip_rows(
    study: Study,
    clip: Clip,
    name: str,
    encode: Callable[[Iterator[np.ndarray]], Iterable[np.ndarray]],
    spec: CropSpec,
    share: Share,
    interval_s: float = 0.0,
) -> TrackingResult:
    """`TrackCache.load_rows` for a study's clip, which also keeps its coverage up to date."""
    is_new = lacks_scan(study, clip)
    options = DecodeOptions(share.threads, share.advance)
    result = _get_track_cache(study, clip).load_rows(name, encode, spec, options, interval_s)
    if is_new and leads():
        track = result.track
        duration_s, coverage = duration_of(track.time_s), track.face.mean()
        _write_thumbnail(study, clip)
        study.record_scan(clip, len(track.time_s), duration_s, coverage, track.person_count)
    return result


def lacks_scan(study: Study, clip: Clip) -> bool:
    """Also true once the cache has been cleared, or is from an earlier release."""
    paths = thumbnail_path(study, clip), _get_track_cache(study, clip).track_path
    return clip.frames is None or not all(path.exists() for path in paths)


def thumbnail_path(study: Study, clip: Clip) -> Path:
    return study.clip_cache(clip) / "thumbnail.jpg"


def cached_boxes(study: Study, clip: Clip) -> np.ndarray | None:
    """The face's box in each frame, NaN in gaps; None before a scan."""
    track = _get_track_cache(study, clip).read_track()
    return track.boxes if track else None


def find_faces(frame: Frame) -> list[tuple[float, float, float, float]]:
    """Left, top, right and bottom of every face in one frame, largest first."""
    return [transform.box for transform in faces.find_faces(frame.gray)]


def _get_track_cache(study: Study, clip: Clip) -> TrackCache:
    return TrackCache(study.clip_cache(clip), clip.footage, clip.pick)


def _write_thumbnail(study: Study, clip: Clip) -> None:
    with open_recording(clip.footage.path, threads=1) as recording:
        pixels = next(recording.frames(clip.footage.start_s)).rgb
    scale = _THUMBNAIL_HEIGHT / len(pixels)
    size = (max(1, round(pixels.shape[1] * scale)), _THUMBNAIL_HEIGHT)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    with replacing(thumbnail_path(study, clip), durable=False) as partial:
        partial.write_bytes(cv2.imencode(".jpg", small[..., ::-1])[1].tobytes())
