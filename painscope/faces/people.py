"""The people in a recording, and the assignment of tracklets to them."""

from collections.abc import Callable, Sequence

from painscope.faces.identity import (
    MAX_POSITION_DISTANCE,
    Person,
    Probe,
    match_by_appearance,
    match_by_position,
)
from painscope.faces.single_face import FaceObservation
from painscope.faces.tracklet import Tracklet
from painscope.video.frame import Frame

_MAX_PERSON_COUNT = 16  # Beyond this, the visitor who was seen least is forgotten.
_REVIEW_INTERVAL_S = 0.15
# After this long in a person's position without evidence against it, a face is theirs.
_VERIFICATION_TIMEOUT_S = 10.0
# Nobody takes a person's position and gives it back this quickly. It was an unusual expression,
# unless the evidence of another person exceeded `_STRONG_EVIDENCE`.
_MAX_INTERLUDE_S, _STRONG_EVIDENCE = 1.2, 1.6
_MAX_HANDOVER_S = 0.25


class PersonRegistry:
    def __init__(
        self, choose_subject: Callable[[Sequence[Person]], Person | None], *, keeps_history: bool
    ) -> None:
        self.people: list[Person] = []
        self.selected: Person | None = None  # By the user.
        self.tracklets: list[Tracklet] = []  # All of them if `keeps_history`, else the active ones.
        self._choose_subject, self._keeps_history = choose_subject, keeps_history
        # For a new person who replaced another on weak evidence: the person they replaced.
        self._predecessors: dict[Person, Person] = {}

    @property
    def subject(self) -> Person | None:
        return self.selected or self._choose_subject(self.people)

    def list_absent(self, active: Sequence[Tracklet]) -> list[Person]:
        in_view = {tracklet.person for tracklet in active}
        return [person for person in self.people if person not in in_view]

    def start_tracklet(
        self, frame: Frame, observation: FaceObservation, active: Sequence[Tracklet]
    ) -> Tracklet:
        probe, absent = Probe(frame, observation), self.list_absent(active)
        verified = match_by_appearance(probe, absent)
        person = verified or match_by_position(probe, absent)
        is_verified = person is verified
        if person is None:
            person = self._add_person(probe, absent)
        else:
            for visitor in absent:
                if self._was_interlude(visitor, person, observation):
                    self._merge(visitor, person)
        self.tracklets.append(Tracklet(person, observation, is_verified=is_verified))
        return self.tracklets[-1]

    def review(self, frame: Frame, active: Sequence[Tracklet]) -> None:
        """Learn from the faces in this frame, and correct assignments that they now contradict."""
        for tracklet in active:
            tracklet.person.companions.update(t.person for t in active if t is not tracklet)
        for tracklet in active:
            if frame.time_s - tracklet.reviewed_s >= _REVIEW_INTERVAL_S:
                tracklet.reviewed_s = frame.time_s
                self._review_tracklet(Probe(frame, tracklet.observation), tracklet, active)
            if not self._keeps_history:
                tracklet.samples.clear()
        if not self._keeps_history:
            self.tracklets = list(active)

    def _review_tracklet(
        self, probe: Probe, tracklet: Tracklet, active: Sequence[Tracklet]
    ) -> None:
        person, observation, absent = tracklet.person, probe.observation, self.list_absent(active)
        if observation.gap_reason:
            return
        person.liveness_detector.update(observation)
        if tracklet.is_verified:
            person.gallery.add_descriptor(observation.descriptor)
            # Someone who came back elsewhere in mid-grimace matches once it ends.
            start_s = person.first_observation.time_s
            earlier = [
                other
                for other in absent
                if other not in person.companions and other.last_observation.time_s < start_s
            ]
            if match := match_by_appearance(probe, earlier):
                self._merge(person, match)
        elif match := match_by_appearance(probe, [person, *absent]):
            tracklet.reassign(match)
            tracklet.is_verified = True
        elif probe.compute_evidence(person) > 1:
            tracklet.reassign(self._add_person(probe, [person]))
            tracklet.is_verified = True
        elif observation.time_s - tracklet.start_s > _VERIFICATION_TIMEOUT_S:
            tracklet.is_verified = True

    def _add_person(self, probe: Probe, absent: Sequence[Person]) -> Person:
        person, observation = Person(probe.observation), probe.observation
        for other in absent:
            origin = self._predecessors.get(other, other)
            if (
                _is_handover(other, observation)
                and probe.compute_evidence(origin) < _STRONG_EVIDENCE
            ):
                self._predecessors[person] = origin
        self.people.append(person)
        visitors = [other for other in absent if other is not self.subject]
        if len(self.people) > _MAX_PERSON_COUNT and visitors:
            self._remove(min(visitors, key=lambda visitor: visitor.visible_s))
        return person

    def _was_interlude(self, visitor: Person, person: Person, observation: FaceObservation) -> bool:
        return (
            self._predecessors.get(visitor) is person
            and visitor is not self.selected
            and person not in visitor.companions
            and observation.time_s - visitor.first_observation.time_s < _MAX_INTERLUDE_S
        )

    def _merge(self, duplicate: Person, person: Person) -> None:
        for tracklet in self.tracklets:
            if tracklet.person is duplicate:
                tracklet.reassign(person)
        for descriptor in duplicate.gallery.descriptors:
            person.gallery.add_descriptor(descriptor)
        person.companions |= duplicate.companions
        for companion in duplicate.companions:
            companion.companions.add(person)
        if duplicate.last_observation.time_s > person.last_observation.time_s:
            person.last_observation = duplicate.last_observation
        if self.selected is duplicate:
            self.selected = person
        self._remove(duplicate)

    def _remove(self, person: Person) -> None:
        self.people.remove(person)
        for companion in person.companions:
            companion.companions.discard(person)
        self._predecessors = {
            successor: origin
            for successor, origin in self._predecessors.items()
            if person not in (successor, origin)
        }


def _is_handover(person: Person, observation: FaceObservation) -> bool:
    """Whether `observation` is where `person` was an instant before."""
    return (
        observation.time_s - person.last_observation.time_s < _MAX_HANDOVER_S
        and person.compute_distance(observation) < MAX_POSITION_DISTANCE
    )
