"""What the monitor tells whoever is watching."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from painscope.faces import GapReason
from painscope.predictions.alerts import Alert, Kind
from painscope.predictions.curve import GAP
from painscope.video.frame import Frame

STALE_S = 1.0
NOT_A_DEVICE = "Painscope is a research tool that reads facial expression, not a medical device."

ADVICE = {
    Kind.NO_FACE: "The chosen person's face cannot be read; check the view, or pick them again.",
    Kind.TOO_DARK: "The picture is too dark to read; turn on a light or uncover the camera.",
    Kind.FROZEN: "The picture has stopped changing; restart the camera.",
    Kind.SOURCE_LOST: "No video is arriving; Painscope keeps trying to reconnect.",
    Kind.NOT_SAVING: "The session is not being saved; check the disk.",
}


@dataclass(frozen=True)
class SessionEvent:
    """One row of the events file."""

    wall_s: float  # By time.time.
    time_s: float
    event: str  # Such as "alert raised" or "marker".
    kind: str = ""  # An alert's.
    text: str = ""

    def __str__(self) -> str:
        what = f"{self.event} ({self.kind})" if self.kind else self.event
        clock = time.strftime("%H:%M:%S", time.localtime(self.wall_s))
        return f"{clock}  {what}: {self.text}" if self.text else f"{clock}  {what}"


@dataclass(frozen=True)
class Status:
    frame: Frame | None = None  # None until the first one has been read.
    arrived_at: float = 0.0  # When it arrived, by time.monotonic.
    time_s: float = 0.0
    box: tuple[float, float, float, float] | None = None
    level: int = GAP
    intensity: float = float("nan")
    fault: Kind | None = None  # Why there is no reading.
    gap_reason: GapReason | None = None  # Finer than `fault`, while frames arrive.
    alerts: tuple[Alert, ...] = ()
    rest: str = ""  # A sentence on the rest face.
    frames_read: int = 0
    dropped: int = 0
    rate: float = 0.0  # Frames read a second, lately.
    delay_s: float = 0.0  # From this frame's arrival to its reading.
    events: tuple[SessionEvent, ...] = ()  # The latest, oldest first.
    videos: tuple[Path, ...] = ()  # Saved and finished.

    @property
    def pace(self) -> str:
        delay = f"delay {self.delay_s * 1000:.0f} ms, " if self.rate else ""
        return f"{self.rate:.0f} frames/s, {delay}{self.dropped} dropped"

    @property
    def fault_description(self) -> str:
        """Why there is no prediction, in a few words; empty if there is one."""
        return self.gap_reason.description if self.gap_reason else self.fault or ""

    def current(self) -> Status:
        """Without its reading once that is too old to pass for the present."""
        if self.frame is None or time.monotonic() - self.arrived_at <= STALE_S:
            return self
        gone = float("nan")
        return replace(
            self,
            box=None,
            level=GAP,
            intensity=gone,
            fault=Kind.SOURCE_LOST,
            gap_reason=None,
            rate=0,
        )


@dataclass(frozen=True)
class Summary:
    out: Path
    events: Path
    subject: str
    frames_read: int
    dropped: int
    videos: tuple[Path, ...]
    problems: list[str]

    def __str__(self) -> str:
        files = ", ".join(path.name for path in (self.events, *self.videos))
        return (
            f"Read {self.frames_read} frames and dropped {self.dropped}. "
            f"Wrote {self.out}, and beside it {files}."
        )
