"""From frames to the subject's aligned face crops, or the reason that a frame has none.

Recorded video goes through `track_subject` or a `TrackCache`, and live video through
`LiveSubjectTracker`. Other packages need only the names exported here.
"""

lazy from painscope.faces.alignment import GREY, CropSpec, SimilarityTransform, extract_crop
lazy from painscope.faces.cache import TrackCache, TrackingResult
lazy from painscope.faces.detection import find_faces
lazy from painscope.faces.gap_reason import GapReason
lazy from painscope.faces.live import LiveSubjectTracker
lazy from painscope.faces.recorded import DecodeOptions, stack_batches, track_subject
lazy from painscope.faces.selection import FaceSelection
lazy from painscope.faces.track import Track

__all__ = [
    "GREY",
    "CropSpec",
    "DecodeOptions",
    "FaceSelection",
    "GapReason",
    "LiveSubjectTracker",
    "SimilarityTransform",
    "Track",
    "TrackCache",
    "TrackingResult",
    "extract_crop",
    "find_faces",
    "stack_batches",
    "track_subject",
]
