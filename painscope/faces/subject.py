"""Choosing the subject among the people in a recording, where the user has selected nobody."""

from collections.abc import Sequence

from painscope.faces.identity import Person
from painscope.faces.liveness import Liveness

# The weight of a face's time in view, where a livelier face has been seen beside it. It is not 0,
# since a sedated patient is nearly as still as a print.
_LIVENESS_WEIGHTS = {Liveness.STATIC: 0.1, Liveness.MOVING: 0.5, Liveness.DEFORMING: 1.0}
_TIE_FRACTION = 0.8
_SIMULTANEOUS_S = 0.5
_MIN_LIVE_VISIBLE_S = 1.0


def choose_subject(people: Sequence[Person]) -> Person | None:
    """Return the living face that is in view most; of several, the earliest, then the largest."""
    scores = {person: _compute_presence(person) for person in people}
    min_score = _TIE_FRACTION * max(scores.values(), default=0)
    return _choose_first([person for person in people if scores[person] >= min_score])


def choose_live_subject(people: Sequence[Person]) -> Person | None:
    """Return the first living face to stay. A visitor who stays longer must not take over."""
    living = [p for p in people if p.visible_s >= _MIN_LIVE_VISIBLE_S and not p.is_print]
    if subject := _choose_first(living):
        return subject
    min_visible_s = _TIE_FRACTION * max((person.visible_s for person in people), default=0)
    return _choose_first([person for person in people if person.visible_s >= min_visible_s])


def _compute_presence(person: Person) -> float:
    liveness = person.liveness_detector.liveness
    weight = _LIVENESS_WEIGHTS[liveness] if person.has_livelier_companion else 1
    return weight * (person.visible_s + person.hidden_s)


def _choose_first(people: Sequence[Person]) -> Person | None:
    start_s = min((person.first_observation.time_s for person in people), default=0)
    earliest = [p for p in people if p.first_observation.time_s <= start_s + _SIMULTANEOUS_S]
    return max(earliest, key=lambda person: person.first_observation.transform.size, default=None)
