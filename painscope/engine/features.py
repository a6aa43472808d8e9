"""The frozen backbone's features of a study's clips, computed once and cached."""

import zlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from painscope.engine.batches import Share
from painscope.engine.scanning import load_clip_rows
from painscope.faces import TrackingResult
from painscope.learning.augmentation import Augmentation, augment_crops
from painscope.models.backbones import Backbone
from painscope.models.model import digest, feature_maps
from painscope.predictions.reading import iter_feature_maps
from painscope.rows import DiskRows, read_rows, write_rows
from painscope.study import Clip, Study

_CHUNK = 256


class Features:
    def __init__(self, study: Study, backbone: Backbone) -> None:
        self._study, self.backbone = study, backbone
        self._name = f"features-{digest(backbone.state_dict())[:10]}"

    def sampled(
        self,
        clip: Clip,
        scan: TrackingResult,
        share: Share,
        augmentation: Augmentation = Augmentation.PLAIN,
    ) -> DiskRows:
        """Of the frames that the scan sampled, under one augmentation."""
        folder = self._study.clip_cache(clip)
        name = f"{self._name}-{augmentation.name.lower()}"

        def batches() -> Iterator[np.ndarray]:
            rows = augmentation.select_rows(len(scan.rows))
            seed = [zlib.crc32(f"{clip.fingerprint} {clip.footage.start_s}".encode())]
            for start in range(0, len(rows), _CHUNK):
                share.advance(0)
                chunk = rows[start : start + _CHUNK]
                yield feature_maps(
                    self.backbone, augment_crops(scan.rows[chunk], chunk, augmentation, seed)
                )

        cached = read_rows(folder, name)
        return write_rows(folder, name, batches()) if cached is None else cached

    def every_frame(self, clip: Clip, share: Share) -> TrackingResult:
        """The clip's track, and the features of each frame that has a face."""
        encode = partial(iter_feature_maps, self.backbone, thread_count=share.threads)
        name, spec = f"{self._name}-all", self.backbone.style
        return load_clip_rows(self._study, clip, name, encode, spec, share)


def marked_rows(clip: Clip, scan: TrackingResult) -> np.ndarray:
    """Which of the sampled frames lie in the clip's marked rest span."""
    if clip.rest_span is None:
        return np.empty(0, np.int64)
    times = scan.track.time_s[scan.frame_indices]
    start_s, end_s = clip.rest_span
    inside = np.flatnonzero((times >= start_s) & (times < end_s))
    # A span shorter than the sampling interval still has a sample right beside it.
    return inside if len(inside) else np.flatnonzero(np.abs(times - start_s) < 0.1)
