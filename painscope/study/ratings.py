"""Giving and reading ratings. They are only ever added: a correction supersedes."""

import sqlite3
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from painscope.errors import PainscopeError
from painscope.study.database import insert, new_uid, timestamp
from painscope.study.scale import Scale
lazy from painscope.study.study import Study

IMPORTED_RATER = "imported"  # Stands in where a table names no rater.
CANNOT_RATE_REASONS = ("face hidden", "too dark or blurred", "wrong person", "video does not play")
_COLUMNS = "clip, rater, value, reason, note, at"


@dataclass(frozen=True)
class Rating:
    """All that one rater says about one clip. With no value and no reason, it is unrated."""

    clip_id: int
    rater: str
    value: int | None  # On the study's scale; not yet a training level.
    reason: str | None = None  # Why the clip cannot be rated.
    note: str = ""
    at: str = ""

    @property
    def answered(self) -> bool:
        return self.value is not None or self.reason is not None

    def describe(self, scale: Scale) -> str:
        if self.value is not None:
            answer = scale.describe(self.value)
        else:
            answer = f"cannot rate: {self.reason}" if self.reason else "unrated"
        return f"{answer}; note: {self.note}" if self.note else answer


def rate(study: Study, clip_id: int, rater: str, value: int, note: str | None = None) -> Rating:
    """On disk when it returns. A note of None keeps the rater's earlier note."""
    return _amend(study, clip_id, rater, value=value, reason=None, note=note)


def cannot_rate(
    study: Study, clip_id: int, rater: str, reason: str, note: str | None = None
) -> Rating:
    return _amend(study, clip_id, rater, value=None, reason=_reason(reason), note=note)


def add_note(study: Study, clip_id: int, rater: str, note: str) -> Rating:
    """Note something about a clip, before or after rating it."""
    return _amend(study, clip_id, rater, note=note)


def adjudicate(
    study: Study,
    clip_id: int,
    adjudicator: str,
    value: int | None,
    reason: str | None = None,
    note: str = "",
) -> None:
    """Settle a clip's label, or with a reason leave it out; with neither, reopen it."""
    with study.transaction() as db:
        ruling = Rating(clip_id, rater_name(study, adjudicator), value, reason, note)
        _append(study, db, ruling, adjudication=True)


def undo(study: Study, rater: str) -> Rating | None:
    """Take back the rater's last answer or note, and return what now stands for that clip."""
    with study.transaction() as db:
        rater = rater_name(study, rater)
        last = db.execute(
            "SELECT ratings.uid, clip, at FROM ratings JOIN clips ON clips.id = clip"
            " WHERE rater = ? AND NOT adjudication AND source = '' AND undoes IS NULL"
            " AND state = 'active'"
            " AND ratings.uid NOT IN (SELECT undoes FROM ratings WHERE undoes IS NOT NULL)"
            " ORDER BY ratings.rowid DESC LIMIT 1",
            [rater],
        ).fetchone()
        if last is None:
            return None
        before = _latest(db, last["clip"], rater, "at < ?", last["at"])
        return _append(study, db, before, undoes=last["uid"])


def import_ratings(study: Study, ratings: Iterable[Rating], source: str) -> int:
    """Apply a table's ratings, all or none, and return how many changed.

    A row that says what it said at the last import is passed over, so importing a table again
    does not revert a correction that its rater has since made in the window.
    """
    changed = 0
    with study.transaction() as db:
        for given in ratings:
            rater = rater_name(study, given.rater or IMPORTED_RATER)
            current = _latest(db, given.clip_id, rater)
            imported = _latest(db, given.clip_id, rater, "source != ?", "")
            if not any(_repeats(given, earlier) for earlier in (current, imported)):
                note = given.note or current.note
                rating = Rating(given.clip_id, rater, given.value, given.reason, note)
                _append(study, db, rating, source=source or "a table")
                changed += 1
    return changed


def rating_of(study: Study, clip_id: int, rater: str) -> Rating:
    with study.db.reading() as db:
        return _latest(db, clip_id, rater_name(study, rater))


def current_ratings(study: Study, rater: str | None = None) -> list[Rating]:
    """Each rater's standing answer for each clip in use, "cannot rate" included."""
    if rater is None:
        rows = _history(study, "NOT adjudication")
    else:
        rows = _history(study, "NOT adjudication AND rater = ?", rater_name(study, rater))
    latest = {(row[0], row[1]): row for row in rows}
    ratings = (Rating(*latest[key]) for key in sorted(latest))
    return [rating for rating in ratings if rating.answered]


def adjudications(study: Study) -> dict[int, Rating]:
    """The standing ruling by clip id; its `rater` is the adjudicator."""
    latest = {row[0]: Rating(*row) for row in _history(study, "adjudication")}
    return {clip_id: ruling for clip_id, ruling in latest.items() if ruling.answered}


def raters(study: Study) -> list[str]:
    with study.db.reading() as db:
        return [row[0] for row in db.execute("SELECT name FROM raters ORDER BY key")]


def rater_name(study: Study, typed: str) -> str:
    """The name as the study first saw it, so that "ana " and "Ana" are one rater."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name:
        raise PainscopeError("A rating needs its rater's name; type yours first.")
    with study.db.reading() as db:
        known = db.execute("SELECT name FROM raters WHERE key = ?", [name.casefold()]).fetchone()
    return known[0] if known else name


def enrol(db: sqlite3.Connection, rater: str) -> None:
    db.execute("INSERT OR IGNORE INTO raters VALUES (?, ?)", [rater.casefold(), rater])


def _reason(typed: str) -> str:
    if not typed.strip():
        raise PainscopeError("Say why the clip cannot be rated.")
    return typed.strip()


def _repeats(given: Rating, earlier: Rating) -> bool:
    same_answer = (given.value, given.reason) == (earlier.value, earlier.reason)
    return same_answer and given.note in ("", earlier.note)


def _history(study: Study, condition: str, *values: object) -> list[sqlite3.Row]:
    with study.db.reading() as db:
        return db.execute(
            f"SELECT {_COLUMNS} FROM ratings JOIN clips ON clips.id = clip"
            f" WHERE state = 'active' AND {condition} ORDER BY at, ratings.uid",
            values,
        ).fetchall()


def _latest(
    db: sqlite3.Connection, clip_id: int, rater: str, condition: str = "1", *values: object
) -> Rating:
    row = db.execute(
        f"SELECT {_COLUMNS} FROM ratings WHERE clip = ? AND rater = ? AND NOT adjudication"
        f" AND {condition} ORDER BY at DESC, uid DESC LIMIT 1",
        [clip_id, rater, *values],
    ).fetchone()
    return Rating(*row) if row else Rating(clip_id, rater, None)


def _amend(study: Study, clip_id: int, rater: str, note: str | None, **answer: Any) -> Rating:
    with study.transaction() as db:
        earlier = _latest(db, clip_id, rater_name(study, rater))
        note = earlier.note if note is None else note.strip()
        return _append(study, db, replace(earlier, note=note, **answer))


def _append(
    study: Study,
    db: sqlite3.Connection,
    rating: Rating,
    *,
    adjudication: bool = False,
    source: str = "",
    undoes: str | None = None,
) -> Rating:
    if rating.value is not None:
        study.scale.level_of(rating.value)
    if not db.execute("SELECT 1 FROM clips WHERE id = ?", [rating.clip_id]).fetchone():
        raise PainscopeError("Nothing was saved. That clip has been withdrawn; go to the next.")
    # The newest rating stands, so a correction must be newer even if a clock has been set back.
    moment = datetime.now(UTC)
    if last := db.execute(
        "SELECT max(at) FROM ratings WHERE clip = ?", [rating.clip_id]
    ).fetchone()[0]:
        moment = max(moment, datetime.fromisoformat(last) + timedelta(microseconds=1))
    rating = replace(rating, at=timestamp(moment))
    enrol(db, rating.rater)
    row = {
        "uid": new_uid(),
        "clip": rating.clip_id,
        "rater": rating.rater,
        "adjudication": adjudication,
        "value": None if rating.value is None else int(rating.value),
        "reason": rating.reason,
        "note": rating.note,
        "source": source,
        "undoes": undoes,
        "at": rating.at,
    }
    insert(db, "ratings", row)
    return rating
