"""A clip's episodes or ratings as tiers in an ELAN document."""

import mimetypes
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

lazy from pympi import Eaf

from painscope import __version__
from painscope.export.readings import caveat
from painscope.export.sheets import xml_text
from painscope.files import replacing
from painscope.predictions.curve import Curve, count_gaps
from painscope.predictions.episodes import find_episodes, runs
from painscope.study import Clip
from painscope.study.labels import ClipRatings
from painscope.study.ratings import Rating
from painscope.study.scale import Scale
from painscope.video.timing import frame_ends

#: Start and end in seconds from the clip's first frame, and the annotation's text.
Span = tuple[float, float, str]
Tiers = Mapping[str, Sequence[Span]]


def episode_tiers(curve: Curve) -> Tiers:
    ends_s = frame_ends(curve.time_s)
    episodes = find_episodes(curve)
    names = curve.model.level_names
    return {
        "pain episodes": [(e.onset_s, e.offset_s, names[e.level]) for e in episodes],
        "pain peaks": [(e.peak_s, ends_s[e.peak_frame], f"{e.intensity:.2f}") for e in episodes],
        # Without this tier, a stretch with no face would look like one with no pain.
        "face not seen": [(curve.time_s[a], ends_s[b - 1], "gap") for a, b in runs(~curve.face)],
        "gap reason": sorted(
            (curve.time_s[start], ends_s[stop - 1], reason)
            for reason in count_gaps([curve])
            for start, stop in runs(curve.gap_reason == reason)
        ),
        "model": [(0, ends_s[-1], caveat(curve))],
    }


def rating_tiers(rated: ClipRatings, scale: Scale, duration_s: float) -> Tiers:
    def span(rating: Rating) -> Span:
        value = rating.value
        text = f"cannot rate ({rating.reason})" if value is None else scale.describe(value)
        return 0, duration_s, f"{text}; {rating.note}" if rating.note else text

    tiers = {f"rating by {rating.rater}": [span(rating)] for rating in rated.ratings}
    return {**tiers, "adjudicated": [span(rated.ruling)]} if rated.ruling else tiers


def write_elan(out: Path, clip: Clip, tiers: Tiers, origin_s: float, link_video: bool) -> None:
    """`origin_s` is where the clip starts in its video, on whose timeline the tiers lie."""
    document = Eaf(author=f"Painscope {__version__}")
    document.remove_tier("default")
    document.adocument |= {
        "DATE": datetime.now(UTC).isoformat(timespec="seconds"),
        "VERSION": "3.0",
        "FORMAT": "3.0",
        "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
    }
    video = clip.footage.path
    if link_video and video.is_file():
        kind = mimetypes.guess_type(video.name)[0] or ""
        document.add_linked_file(
            video.as_uri(), _relative(video, out), kind if kind.startswith("video") else "video/*"
        )
    for name, spans in tiers.items():
        document.add_tier(xml_text(name), part=xml_text(clip.subject))
        end_ms = 0
        for start_s, end_s, text in spans:
            # ELAN counts in milliseconds, and allows neither an empty span nor an overlap.
            start_ms = max(end_ms, round((origin_s + float(start_s)) * 1000))
            end_ms = max(start_ms + 1, round((origin_s + float(end_s)) * 1000))
            document.add_annotation(xml_text(name), start_ms, end_ms, xml_text(text))
    document.timeslots = dict(sorted(document.timeslots.items(), key=lambda slot: slot[1]))
    document.properties = [("lastUsedAnnotationId", str(document.maxaid))]
    with replacing(out) as partial:
        document.to_file(partial)


def _relative(video: Path, out: Path) -> str | None:
    folder = out.resolve().parent
    if video.drive != folder.drive:
        return None
    relative = xml_text(Path(os.path.relpath(video, folder)).as_posix())
    return relative if relative.startswith("../") else f"./{relative}"
