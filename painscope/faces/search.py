"""When to run the face detector, and with which configs. It costs as much as 20 tracked frames."""

from collections.abc import Iterator
from itertools import cycle

from painscope.faces.detection import COARSE, DETECTION_CONFIGS, FINE, DetectionConfig

_MIN_INTERVAL_S, _MAX_LOST_INTERVAL_S, _MAX_TRACKED_INTERVAL_S = 0.3, 2.0, 6.0
_MIN_TRACKED_INTERVAL_S = 2.0
_FALLBACK_PERIOD = 4


class SearchSchedule:
    """Searches become rarer the longer nothing changes."""

    def __init__(self, *, is_live: bool) -> None:
        self._is_live = is_live
        self._last_config = COARSE  # The one that last found a face.
        rare_configs = DETECTION_CONFIGS[2:]
        self._fallback_configs = cycle(config for rare in rare_configs for config in (FINE, rare))
        self._start_s: float | None = None
        self._searched_s = self._subject_seen_s = 0.0
        self._search_count = 0

    def is_due(self, time_s: float, *, has_subject: bool, is_requested: bool) -> bool:
        """`is_requested` asks for an early search, as when something covers part of a face."""
        if self._start_s is None:
            self._start_s = self._subject_seen_s = time_s
            return True
        if has_subject:
            self._subject_seen_s = time_s
            interval_s = (time_s - self._start_s) / 2
            interval_s = min(max(interval_s, _MIN_TRACKED_INTERVAL_S), _MAX_TRACKED_INTERVAL_S)
        else:
            interval_s = (time_s - self._subject_seen_s) / 8
            interval_s = min(max(interval_s, _MIN_INTERVAL_S), _MAX_LOST_INTERVAL_S)
        return time_s - self._searched_s >= (_MIN_INTERVAL_S if is_requested else interval_s)

    def iter_configs(
        self, time_s: float, *, has_subject: bool, has_face: bool
    ) -> Iterator[DetectionConfig]:
        """Yield one search's configs. The caller stops at the first that finds a new face."""
        self._searched_s = time_s
        last = self._last_config
        if has_subject:
            # Visitors matter when they are near the subject's size, so half the resolution does.
            yield DetectionConfig(min(last.max_side, FINE.max_side) // 2, last.rotation_degrees)
            return
        if has_face and self._search_count % _FALLBACK_PERIOD:
            # Beside a visitor or a print, the other configs rarely find more, and are slow.
            self._search_count += 1
            yield last
            return
        self._search_count += 1
        if self._search_count == 1 and not self._is_live:
            configs = list(DETECTION_CONFIGS)
        elif self._search_count % 2 or self._is_live:
            configs = [last, COARSE, next(self._fallback_configs)]
        else:
            configs = [last, COARSE]
        for self._last_config in dict.fromkeys(configs):
            yield self._last_config
        self._last_config = last
