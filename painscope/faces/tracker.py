"""Tracking every face in view, and assigning each to a person."""

from collections.abc import Callable, Sequence
from itertools import combinations

from painscope.faces.alignment import SimilarityTransform
from painscope.faces.appearance import compare_sides
from painscope.faces.detection import detect_faces, find_faces
from painscope.faces.identity import Person
from painscope.faces.people import PersonRegistry
from painscope.faces.search import SearchSchedule
from painscope.faces.single_face import FaceObservation, observe_face
from painscope.faces.tracklet import Tracklet
from painscope.video.frame import Frame

MAX_FACE_COUNT = 8  # Tracked at once, the largest first.
# Distances are in face widths.
_SAME_FACE_DISTANCE = 0.4
_OVERLAP_DISTANCE = 0.85  # Any nearer, and one head covers an eye of the other.
_RETRY_S = 2.0  # For this long, a lost visitor is looked for in every frame.
# A tracked face that is less similar than this to itself a moment ago is behind a new one.
_UNOCCLUDED_SIMILARITY = 0.8
_ONE_SIDED_CHANGE = 0.3


class MultiFaceTracker:
    """Follows each face by position, and leaves identity to `registry` wherever a run breaks."""

    def __init__(
        self, choose_subject: Callable[[Sequence[Person]], Person | None], *, is_live: bool
    ) -> None:
        self.registry = PersonRegistry(choose_subject, keeps_history=not is_live)
        self.active: list[Tracklet] = []  # The faces in the latest frame.
        self._schedule = SearchSchedule(is_live=is_live)
        self._time_s: float | None = None

    def update(self, frame: Frame, *, force_search: bool = False) -> list[Tracklet]:
        """Track one more frame. Return the tracklets that the detector started in it."""
        interval_s = 0.0 if self._time_s is None else frame.time_s - self._time_s
        self._time_s = frame.time_s
        unassigned = self._follow_faces(frame)
        for observation in unassigned:
            self._start_tracklet(frame, observation)
        self._resume_lost_faces(frame, interval_s)
        is_due = self._schedule.is_due(
            frame.time_s, has_subject=self.has_subject(), is_requested=self._suspects_occlusion()
        )
        detected = self._search(frame) if is_due or force_search else []
        for tracklet in self.active:
            tracklet.append(tracklet.observation, interval_s)
        self.registry.review(frame, self.active)
        return [tracklet for tracklet in detected if tracklet in self.active]

    def has_subject(self) -> bool:
        """Whether the subject is in view. Beside a print, the search for a living face goes on."""
        subject = self.registry.subject
        return any(
            tracklet.person is subject
            and (subject is self.registry.selected or subject.is_possibly_living)
            for tracklet in self.active
        )

    def select_subject(self, frame: Frame, x: float, y: float) -> bool:
        """Make the face at a point of the latest frame the subject. Return False if there is none.

        `x` and `y` are fractions of the image's size.
        """
        for tracklet in self._add_faces(frame, find_faces(frame.gray)):
            tracklet.append(tracklet.observation, 0.0)
        point = complex(x * frame.size[0], y * frame.size[1])
        distances = {
            tracklet: abs(tracklet.observation.transform.centre - point)
            / tracklet.observation.transform.size
            for tracklet in self.active
        }
        nearest = min(distances, key=distances.__getitem__, default=None)
        if nearest is None or distances[nearest] > 1:
            return False
        nearest.is_verified, self.registry.selected = True, nearest.person
        return True

    def _follow_faces(self, frame: Frame) -> list[FaceObservation]:
        """Advance the active tracklets. Return the faces whose run broke in this frame."""
        followed = {
            tracklet: observation
            for tracklet in self.active
            if (
                observation := observe_face(
                    frame, tracklet.observation.transform, tracklet.observation
                )
            )
        }
        # The face behind is dropped before the one in front can drag its tracklet along.
        for first, second in combinations(list(followed), 2):
            if {first, second} <= followed.keys() and overlaps(
                followed[first].transform, followed[second].transform
            ):
                del followed[min(first, second, key=lambda t: _get_visibility(t, followed[t]))]
        for tracklet in list(self.active):
            if tracklet in followed and followed[tracklet].is_continuous:
                tracklet.observation = followed[tracklet]
            else:
                self._close_tracklet(tracklet)
        return [observation for observation in followed.values() if not observation.is_continuous]

    def _resume_lost_faces(self, frame: Frame, interval_s: float) -> None:
        """Look where each lost person was heading and last was, which needs no detector."""
        subject = self.registry.subject
        for person in self.registry.list_absent(self.active):
            last = person.last_observation
            if person is not subject and frame.time_s - last.time_s > _RETRY_S:
                continue
            predicted = person.predict_transform(frame.time_s)
            in_front = self._find_overlapping(predicted, _OVERLAP_DISTANCE)
            if any(tracklet.person in person.companions for tracklet in in_front):
                person.hidden_s += interval_s
            has_moved = last.transform.compute_distance(predicted) > _SAME_FACE_DISTANCE / 2
            for transform in (predicted, last.transform) if has_moved else (last.transform,):
                if self._find_overlapping(transform, _OVERLAP_DISTANCE):
                    continue
                observation = observe_face(frame, transform)
                if observation and not self._find_overlapping(
                    observation.transform, _OVERLAP_DISTANCE
                ):
                    self._start_tracklet(frame, observation)
                    break

    def _search(self, frame: Frame) -> list[Tracklet]:
        known = [tracklet.observation.transform for tracklet in self.active]
        for config in self._schedule.iter_configs(
            frame.time_s, has_subject=self.has_subject(), has_face=bool(known)
        ):
            if started := self._add_faces(frame, detect_faces(frame.gray, config, known)):
                return started
        return []

    def _add_faces(self, frame: Frame, faces: Sequence[SimilarityTransform]) -> list[Tracklet]:
        started: list[Tracklet] = []
        for transform in faces:
            observation = None
            if not self._find_overlapping(transform, _SAME_FACE_DISTANCE):
                observation = observe_face(frame, transform)
            if observation is None or len(self.active) >= MAX_FACE_COUNT:
                continue
            overlapping = self._find_overlapping(observation.transform, _OVERLAP_DISTANCE)
            if any(_get_visibility(t, t.observation) > _UNOCCLUDED_SIMILARITY for t in overlapping):
                continue
            started.append(self._start_tracklet(frame, observation))
            for tracklet in overlapping:
                tracklet.person.companions.add(started[-1].person)
                started[-1].person.companions.add(tracklet.person)
                self._close_tracklet(tracklet)
        return started

    def _start_tracklet(self, frame: Frame, observation: FaceObservation) -> Tracklet:
        self.active.append(self.registry.start_tracklet(frame, observation, self.active))
        return self.active[-1]

    def _close_tracklet(self, tracklet: Tracklet) -> None:
        self.active.remove(tracklet)
        tracklet.close()

    def _find_overlapping(self, transform: SimilarityTransform, distance: float) -> list[Tracklet]:
        return [t for t in self.active if overlaps(t.observation.transform, transform, distance)]

    def _suspects_occlusion(self) -> bool:
        """An expression changes both sides of a face, and a visitor leaning in only one."""
        sides = (
            compare_sides(t.observation.descriptor, t.reference_descriptor) for t in self.active
        )
        return any(high - low > _ONE_SIDED_CHANGE for low, high in sides)


def overlaps(
    first: SimilarityTransform, second: SimilarityTransform, distance: float = _OVERLAP_DISTANCE
) -> bool:
    return abs(first.centre - second.centre) < distance * (first.size + second.size) / 2


def _get_visibility(tracklet: Tracklet, observation: FaceObservation) -> float:
    """Return the similarity of a face's more changed side to itself a moment ago."""
    return compare_sides(observation.descriptor, tracklet.reference_descriptor)[0]
