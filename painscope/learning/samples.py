"""What training knows about a subject's clips."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from painscope.learning.augmentation import Augmentation
from painscope.learning.bags import Bag
from painscope.rows import Rows


@dataclass(frozen=True)
class ClipSample:
    """The sampled frames of one clip, as the backbone's features under each augmentation."""

    views: Mapping[Augmentation, Rows]
    label: int | None  # None for a clip that only lends its marked rest span.
    marked: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # Rows at rest.
    truth: np.ndarray | None = None  # Each row's level, -1 where unknown. For φ and γ alone.
    crops: Rows = field(default_factory=lambda: np.empty(0))  # What `plain` was computed from.
    crop_bags: Sequence[Bag] = ()  # What a backbone learns from, in the recipes where it does.
    coverage: float = 1.0  # The fraction of all the clip's frames that are not gaps.

    @property
    def plain(self) -> Rows:
        return self.views[Augmentation.PLAIN]


type SubjectSamples = Sequence[ClipSample]


@dataclass(frozen=True)
class RatedClip:
    """A clip with a label, and its subject's rest face under the augmentations that move it."""

    sample: ClipSample
    label: int
    rest_faces: Mapping[Augmentation, np.ndarray]
