"""A user's choice of which face is the subject's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FaceSelection:
    """A click on the subject: seconds into the clip, and fractions of the image's size."""

    time_s: float
    x: float
    y: float
