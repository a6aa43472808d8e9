"""Reading footage with a model: faces to embeddings, then embeddings to a curve."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from painscope.faces import DecodeOptions, Track, TrackCache, stack_batches, track_subject
from painscope.models.backbones import Backbone
from painscope.models.device import batch_size
from painscope.models.model import PainModel, feature_maps
from painscope.parallel import read_ahead
from painscope.predictions.curve import Curve
from painscope.predictions.rest import Rest, adapt_rest
from painscope.predictions.scoring import score
from painscope.video.footage import Footage


@dataclass(frozen=True)
class Embedded:
    """All that is kept of a pass over some footage."""

    track: Track
    embeddings: np.ndarray  # (frames with a face, model.width)


def iter_feature_maps(
    backbone: Backbone, crops: Iterator[np.ndarray], thread_count: int
) -> Iterator[np.ndarray]:
    """Yield the backbone's output for `crops` in batches, using `thread_count` cores."""
    device = backbone.device
    batches = stack_batches(crops, batch_size(device))
    if thread_count > 1 or device.type != "cpu":
        batches = read_ahead(batches)
    torch.set_num_threads(max(1, thread_count - 1))
    for batch in batches:
        yield feature_maps(backbone, batch)


def embed_footage(
    model: PainModel, footage: Footage, options: DecodeOptions, cache_directory: Path | None = None
) -> Embedded:
    """A finished pass is kept in `cache_directory`, if given, and read back from there."""

    def encode(crops: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        maps = iter_feature_maps(model.backbone, crops, options.thread_count)
        return chain([np.empty((0, model.width), np.float32)], map(model.embed_maps, maps))

    spec = model.backbone.style
    if cache_directory is None:
        return Embedded(
            *track_subject(footage, None, lambda c: np.concatenate(list(encode(c))), spec, options)
        )
    track, _, rows = TrackCache(cache_directory, footage).load_rows(
        "embeddings", encode, spec, options
    )
    return Embedded(track, rows[:])


def make_curve(
    model: PainModel,
    embedded: Embedded,
    rest: Rest,
    *,
    video: str,
    subject: str,
    trained_on: bool,
    attributes: dict[str, str],
    picked: bool = False,
) -> Curve:
    track, face = embedded.track, embedded.track.face
    probabilities = np.full((len(face), model.network.branches), np.nan, np.float32)
    weights, intensity = probabilities.copy(), probabilities[:, 0].copy()
    notes = [track.decode_warning] if track.decode_warning else []
    if not face.any():
        notes.append(f"No face was found in {video}.")
    else:
        embeddings = embedded.embeddings
        rest = adapt_rest(model, rest, embeddings)
        probabilities[face], intensity[face], weights[face] = score(
            model, embeddings, rest.select_faces(model, embeddings)
        )
        if rest.is_uncertain:
            notes.append(_describe_uncertain_rest(rest, video))
        if track.person_count > 1 and not picked:
            notes.append(
                f"{video} shows several faces; check that the one in view most is the subject."
            )
    return Curve(
        video=video,
        subject=subject,
        time_s=track.time_s,
        boxes=track.boxes,
        gap_reason=track.gap_reasons,
        probabilities=probabilities,
        intensity=intensity,
        weights=weights,
        rest=rest.source,
        needs_rest_face=rest.is_uncertain and bool(face.any()),
        model=model.card,
        trained_on=trained_on,
        notes=notes,
        attributes=attributes,
    )


def _describe_uncertain_rest(rest: Rest, video: str) -> str:
    if rest.face is None:
        return (
            f"The face in {video} looks pained throughout, so it was read without a rest face; "
            "give one if this is how the person looks at rest."
        )
    return (
        f"The video {video} cannot tell this person's rest face from pain that never lets up, "
        "which would read as 0; mark or give a rest face."
    )
