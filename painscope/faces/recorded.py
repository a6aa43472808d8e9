"""Tracking the subject through recorded video, and extracting the crops of their face.

Who the subject is can be settled only at the end of a clip. So that the usual clip is decoded
once, crops are streamed for the subject so far, and extracted again only if that was wrong.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import batched, chain, pairwise

import numpy as np

from painscope.errors import PainscopeError
from painscope.faces.alignment import CropSpec, SimilarityTransform, extract_crop
from painscope.faces.gap_reason import GapReason
from painscope.faces.selection import FaceSelection
from painscope.faces.single_face import FaceObservation, observe_face
from painscope.faces.subject import choose_subject
from painscope.faces.track import FrameSampler, Track
from painscope.faces.tracker import MultiFaceTracker, overlaps
from painscope.faces.tracklet import Tracklet
from painscope.video.footage import TIME_SLACK_S, Footage
from painscope.video.frame import Frame
from painscope.video.live_faults import too_dark
from painscope.video.sources import open_recording

_MAX_DECODER_THREADS = 16  # FFmpeg's own limit when it chooses.
# Frames are buffered so that a face that the detector finds late can be followed backwards.
_MAX_BUFFERED_FRAMES, _MAX_BUFFERED_PIXELS = 64, 64 * 1280 * 720
_MIN_BUFFERED_FRAMES = 8
_ESTABLISHED_S = 2.5  # By then the first search for other faces has run.
_MIN_SUBJECT_FRAMES = 3  # A face that shows for less is a false detection.
_MIN_PERSON_S = 0.5


@dataclass(frozen=True)
class DecodeOptions:
    thread_count: int = 1
    #: Gets the fraction of the clip that is done, and may raise to cancel.
    on_progress: Callable[[float], None] = lambda fraction: None


def track_subject[T](
    footage: Footage,
    selection: FaceSelection | None,
    consume: Callable[[Iterator[np.ndarray]], T],
    spec: CropSpec,
    options: DecodeOptions,
    interval_s: float = 0.0,
) -> tuple[Track, T]:
    """Return the track, and `consume` of the crops of `track.sample_frames(interval_s)`.

    `consume` must exhaust its iterator, and may be called twice.
    """
    tracking = _TrackingPass(footage, selection, options)
    sampler, streamed = FrameSampler(interval_s), []

    def stream_crops() -> Iterator[np.ndarray]:
        for frame, transform in tracking.iter_faces():
            if sampler.accept(frame.time_s):
                streamed.append((frame.index, transform))
                yield extract_crop(frame, transform, spec)

    result = consume(stream_crops())
    track = tracking.build_track()
    frame_indices = track.sample_frames(interval_s).tolist()
    if streamed != [(index, track.get_transform(index)) for index in frame_indices]:
        result = consume(iter_crops(footage, track, spec, options, interval_s))
    return track, result


def iter_crops(
    footage: Footage, track: Track, spec: CropSpec, options: DecodeOptions, interval_s: float = 0.0
) -> Iterator[np.ndarray]:
    """Yield the crops of `track.sample_frames(interval_s)`, without tracking again."""
    remaining = set(track.sample_frames(interval_s).tolist())
    for frame in _Decoder(footage, options):
        if frame.index in remaining:
            remaining.remove(frame.index)
            yield extract_crop(frame, track.get_transform(frame.index), spec)
    if remaining:
        raise PainscopeError(
            f"{footage.path.name} has fewer frames than when its faces were found; "
            "restore the file, or clear the study's cache."
        )


def stack_batches(crops: Iterator[np.ndarray], batch_size: int = 16) -> Iterator[np.ndarray]:
    return map(np.array, batched(crops, batch_size, strict=False))


@dataclass
class _Decoder:
    footage: Footage
    options: DecodeOptions
    warning: str = ""  # Set once the last frame has been yielded.

    def __iter__(self) -> Iterator[Frame]:
        footage, thread_count = self.footage, self.options.thread_count
        # FFmpeg holds one frame for each thread, and with few of them the cores sit idle.
        thread_count = 1 if thread_count == 1 else min(2 + thread_count, _MAX_DECODER_THREADS)
        with open_recording(footage.path, thread_count) as recording:
            duration_s = (footage.end_s or recording.duration_s or np.inf) - footage.start_s
            for frame in recording.frames(footage.start_s, footage.end_s):
                self.options.on_progress(min(1.0, frame.time_s / max(duration_s, 1e-3)))
                yield frame
            self.warning = recording.damage or ""


class _TrackingPass:
    def __init__(
        self, footage: Footage, selection: FaceSelection | None, options: DecodeOptions
    ) -> None:
        self._decoder, self._selection = _Decoder(footage, options), selection
        self._tracker = MultiFaceTracker(choose_subject, is_live=False)
        # Each frame with the faces in it.
        self._buffer: deque[tuple[Frame, dict[Tracklet, FaceObservation]]] = deque()
        self._times, self._dark_frames = array("d"), array("q")

    def iter_faces(self) -> Iterator[tuple[Frame, SimilarityTransform]]:
        """Yield each frame that shows the subject so far, as it leaves the buffer."""
        unsearched_count = 0
        for frame, next_frame in pairwise(chain(self._decoder, [None])):
            assert frame is not None
            capacity = _get_buffer_capacity(frame)
            unsearched_count = 0 if self._tracker.has_subject() else unsearched_count + 1
            # No frame may leave the buffer, nor the clip end, with a returned subject unnoticed.
            force_search = unsearched_count >= (1 if next_frame is None else capacity)
            self._track_frame(frame, next_frame, force_search)
            unsearched_count *= not force_search
            yield from self._release_frames(capacity if next_frame and self._needs_buffer() else 0)

    def build_track(self) -> Track:
        frame_count, registry = len(self._times), self._tracker.registry
        if not frame_count:
            name = self._decoder.footage.path.name
            raise PainscopeError(f"{name} has no frames in the span asked for.")
        subject = registry.subject
        if subject and subject.frame_count < min(_MIN_SUBJECT_FRAMES, frame_count):
            subject = None
        transforms = np.full((frame_count, 2), complex(np.nan, np.nan))
        gap_reasons = np.full(frame_count, GapReason.NO_FACE, object)
        gap_reasons[self._dark_frames] = GapReason.DARK
        for tracklet in registry.tracklets:
            if subject and tracklet.person is not subject and not tracklet.person.is_print:
                gap_reasons[[index for index, *_ in tracklet.samples]] = GapReason.OTHER_PERSON
        for tracklet in registry.tracklets:
            for index, transform, gap_reason in (
                tracklet.samples if tracklet.person is subject else ()
            ):
                gap_reasons[index] = gap_reason or ""
                transforms[index] = np.nan if gap_reason else (transform.centre, transform.axis)
        min_visible_s = min(_MIN_PERSON_S, subject.visible_s / 2) if subject else np.inf
        return Track(
            time_s=np.array(self._times),
            transforms=transforms,
            gap_reasons=gap_reasons.astype(str),
            person_count=sum(person.visible_s >= min_visible_s for person in registry.people),
            decode_warning=self._decoder.warning,
        )

    def _track_frame(self, frame: Frame, next_frame: Frame | None, force_search: bool) -> None:
        tracker, selection = self._tracker, self._selection
        self._times.append(frame.time_s)
        detected = tracker.update(frame, force_search=force_search)
        if selection and (not next_frame or next_frame.time_s > selection.time_s + TIME_SLACK_S):
            self._selection, known = None, set(tracker.active)
            if not tracker.select_subject(frame, selection.x, selection.y):
                name = self._decoder.footage.path.name
                raise PainscopeError(f"No face is where the subject was picked in {name}; repick.")
            detected += [tracklet for tracklet in tracker.active if tracklet not in known]
        for tracklet in detected:
            self._follow_backwards(tracklet)
        faces = {tracklet: tracklet.observation for tracklet in tracker.active}
        self._buffer.append((frame, faces))
        if not faces and too_dark(frame.gray):
            self._dark_frames.append(frame.index)

    def _follow_backwards(self, tracklet: Tracklet) -> None:
        later = tracklet.observation
        for frame, faces in reversed(self._buffer):
            observation = observe_face(frame, later.transform, later)
            if observation is None or not observation.is_continuous:
                return
            if any(
                other.person is tracklet.person or overlaps(face.transform, observation.transform)
                for other, face in faces.items()
            ):
                return
            faces[tracklet] = observation
            tracklet.add_sample(observation, later.time_s - observation.time_s)
            later = observation

    def _needs_buffer(self) -> bool:
        """Buffered frames fall out of the processor's cache, which costs a tenth of the speed."""
        subject = self._tracker.registry.subject
        return not (subject and subject.visible_s > _ESTABLISHED_S and self._tracker.has_subject())

    def _release_frames(self, capacity: int) -> Iterator[tuple[Frame, SimilarityTransform]]:
        subject = self._tracker.registry.subject
        while len(self._buffer) > capacity:
            frame, faces = self._buffer.popleft()
            for tracklet, observation in faces.items():
                if tracklet.person is subject and not observation.gap_reason:
                    yield frame, observation.transform


def _get_buffer_capacity(frame: Frame) -> int:
    width, height = frame.size
    capacity = min(_MAX_BUFFERED_FRAMES, _MAX_BUFFERED_PIXELS // (width * height))
    return max(_MIN_BUFFERED_FRAMES, capacity)
