"""From several people's ratings to one label per clip."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from painscope.study.ratings import Rating, adjudications, current_ratings
from painscope.study.scale import Scale
lazy from painscope.study.study import Study


@dataclass(frozen=True)
class ClipRatings:
    """What the raters say about one clip, and the ruling on it if there is one."""

    ratings: list[Rating]
    ruling: Rating | None = None

    @property
    def value(self) -> int | None:
        """The adjudicated rating, else the median; None for a clip that cannot be rated."""
        return self.ruling.value if self.ruling else median_rating(self.ratings)

    @property
    def disputed(self) -> bool:
        """Whether raters differ, counting "cannot rate" as an answer. A ruling leaves it so."""
        return len({rating.value for rating in self.ratings}) > 1

    @property
    def unsettled(self) -> bool:
        return self.ruling is None and self.disputed

    def describe(self, scale: Scale) -> list[str]:
        """A line for each rater, and one for the ruling."""
        lines = [f"{rating.rater}: {rating.describe(scale)}" for rating in self.ratings]
        if self.ruling:
            lines.append(f"Adjudicated by {self.ruling.rater}: {self.ruling.describe(scale)}")
        return lines

    @property
    def spread(self) -> int:
        values = [rating.value for rating in self.ratings if rating.value is not None]
        return max(values) - min(values) if values else 0


def median_rating(ratings: Iterable[Rating]) -> int | None:
    """A median between two ratings rounds up, since a label is the worst pain in its clip."""
    values = [rating.value for rating in ratings if rating.value is not None]
    return math.ceil(statistics.median(values)) if values else None


def ratings_by_clip(study: Study) -> dict[int, ClipRatings]:
    """By clip id, for the clips that anyone has answered."""
    with study.db.reading():
        ratings, rulings = current_ratings(study), adjudications(study)
    grouped: dict[int, list[Rating]] = defaultdict(list)
    for rating in ratings:
        grouped[rating.clip_id].append(rating)
    return {
        clip_id: ClipRatings(grouped[clip_id], rulings.get(clip_id))
        for clip_id in sorted({*grouped, *rulings})
    }


def agreed_ratings(study: Study) -> dict[int, int]:
    """One value on the study's scale by clip id, for the clips that have one."""
    values = {clip_id: rated.value for clip_id, rated in ratings_by_clip(study).items()}
    return {clip_id: value for clip_id, value in values.items() if value is not None}
