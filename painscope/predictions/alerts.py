"""When to call someone: pain that persists, or a view that has been lost."""

import math
from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum

from painscope.errors import PainscopeError
from painscope.predictions.curve import GAP

MAX_HOLD_S = 600
_LONGEST_STEP_S = 0.5  # One frame speaks for no longer than this.
_RECOVERY_S = 0.5


class Kind(StrEnum):
    PAIN = "pain"
    NO_FACE = "no face"
    TOO_DARK = "too dark"
    FROZEN = "frozen picture"
    SOURCE_LOST = "source lost"
    NOT_SAVING = "not saving"


#: How long a fault lasts before it raises an alert. Turning the head for a moment should not.
_PATIENCE_S = {
    Kind.NO_FACE: 3.0,
    Kind.TOO_DARK: 2.0,
    Kind.FROZEN: 0.0,
    Kind.SOURCE_LOST: 1.0,
    Kind.NOT_SAVING: 0.0,
}


@dataclass(frozen=True)
class PainRule:
    """Alert once `level` or more has shown for `hold_s` of the last `2 * hold_s` seconds read."""

    level: int
    hold_s: float

    @classmethod
    def for_scale(cls, top: int, level: int | None, hold_s: float) -> PainRule:
        level = math.ceil(top / 2) if level is None else level
        if not 1 <= level <= top:
            raise PainscopeError(f"This model has no level {level} to alert at; choose 1 to {top}.")
        if not 0.5 <= hold_s <= MAX_HOLD_S:
            raise PainscopeError(
                f"An alert cannot wait {hold_s:g} s; choose 0.5 s, which is longer than a blink, "
                f"to {MAX_HOLD_S} s."
            )
        return cls(level, hold_s)


class PainWatch:
    """Whether pain persists. It ends only when its time falls to a quarter of what raised it."""

    def __init__(self, rule: PainRule) -> None:
        self.rule = rule
        self.active = False
        self._steps: deque[tuple[float, bool]] = deque()  # Seconds, and whether they were pain.
        self._seen_s = self._above_s = 0.0
        self._frame_s: float | None = None
        self._read_s = 0.0

    def update(self, time_s: float, level: int) -> bool:
        step_s = 0.0 if self._frame_s is None else min(time_s - self._frame_s, _LONGEST_STEP_S)
        self._frame_s = time_s
        if level == GAP:  # Losing sight of a face in pain is no sign that the pain has passed.
            return self.active
        window_s = 2 * self.rule.hold_s
        if not self.active and time_s - self._read_s > window_s:
            self._steps.clear()
            self._seen_s = self._above_s = 0.0
        self._read_s = time_s
        if step_s > 0:
            self._steps.append((step_s, level >= self.rule.level))
            self._count(*self._steps[-1], 1)
        while self._seen_s > window_s:
            self._count(*self._steps.popleft(), -1)
        self.active = self._above_s >= self.rule.hold_s * (0.25 if self.active else 1) - 1e-6
        return self.active

    def _count(self, step_s: float, above: bool, sign: int) -> None:
        self._seen_s += sign * step_s
        self._above_s += sign * step_s * above


@dataclass(frozen=True)
class Alert:
    kind: Kind
    active: bool = True  # Its cause is still there.
    acknowledged: bool = False


#: An alert and what has just happened to it: "raised", "ended" or "acknowledged".
Change = tuple[Alert, str]


class AlertBoard:
    """The alerts on show, one of each kind at most.

    A pain alert stays until it has both ended and been acknowledged, since whoever should hear of
    it may have been out of the room. A technical alert goes when its fault does.
    """

    def __init__(self, rule: PainRule) -> None:
        self.pain = PainWatch(rule)
        self._alerts: dict[Kind, Alert] = {}
        self._fault_since: dict[Kind, float] = {}
        self._fault_last: dict[Kind, float] = {}

    @property
    def alerts(self) -> tuple[Alert, ...]:
        return tuple(self._alerts[kind] for kind in Kind if kind in self._alerts)

    def read(self, time_s: float, level: int) -> list[Change]:
        return self._set(Kind.PAIN, self.pain.update(time_s, level))

    def observe(self, time_s: float, faults: set[Kind]) -> list[Change]:
        changes = []
        for kind, patience_s in _PATIENCE_S.items():
            if kind in faults:
                self._fault_last[kind] = time_s
                if time_s - self._fault_since.setdefault(kind, time_s) >= patience_s:
                    changes += self._set(kind, True)
            # A fault that flickers is one fault.
            elif kind in self._fault_since and time_s - self._fault_last[kind] >= _RECOVERY_S:
                del self._fault_since[kind]
                changes += self._set(kind, False)
        return changes

    def acknowledge(self) -> list[Change]:
        heard = [replace(a, acknowledged=True) for a in self.alerts if not a.acknowledged]
        for alert in heard:
            self._keep(alert)
        return [(alert, "acknowledged") for alert in heard]

    def _set(self, kind: Kind, active: bool) -> list[Change]:
        shown = self._alerts.get(kind)
        if active == (shown is not None and shown.active):
            return []
        alert = Alert(kind) if active or shown is None else replace(shown, active=False)
        self._keep(alert)
        return [(alert, "raised" if active else "ended")]

    def _keep(self, alert: Alert) -> None:
        if alert.active or (alert.kind is Kind.PAIN and not alert.acknowledged):
            self._alerts[alert.kind] = alert
        else:
            del self._alerts[alert.kind]
