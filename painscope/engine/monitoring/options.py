"""The choices made before monitoring starts. Importing this loads no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

lazy from painscope.study import Study

SaveVideo = Literal["none", "alerts", "all"]
# `dataclass` evaluates annotations, which would resolve the lazy import. An alias defers that.
type OptionalStudy = Study | None
ALERT_AFTER_S = 3.0


@dataclass(frozen=True)
class MonitorOptions:
    subject: str = ""  # By default the source's name.
    #: The rest face comes from this video, else from the subject's clips in this study,
    #: else from a capture at the start.
    rest: Path | None = None
    study: OptionalStudy = None
    alert_level: int | None = None  # By default the upper half of the scale.
    alert_after_s: float = ALERT_AFTER_S
    save_video: SaveVideo = "none"
    lsl: bool = False
    device: str | None = None
