"""Why a frame has no prediction."""

from enum import StrEnum


class GapReason(StrEnum):
    """The values of the `gap_reason` column. A facial expression is never a reason."""

    NO_FACE = "no_face"
    OTHER_PERSON = "other_person"
    TURNED = "turned"
    COVERED = "covered"
    BLURRED = "blurred"
    DARK = "dark"
    FROZEN = "frozen"

    @property
    def description(self) -> str:
        """A short phrase for the window and the report."""
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    GapReason.NO_FACE: "no face",
    GapReason.OTHER_PERSON: "another person",
    GapReason.TURNED: "head turned",
    GapReason.COVERED: "face covered",
    GapReason.BLURRED: "blurred",
    GapReason.DARK: "too dark",
    GapReason.FROZEN: "frozen picture",
}
