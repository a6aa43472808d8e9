"""The audit trail: who changed what, and when."""

import sqlite3
from dataclasses import dataclass

from painscope.study.database import insert, new_uid, timestamp
from painscope.study.ratings import Rating
from painscope.study.scale import Scale
lazy from painscope.study.study import Study

SUBJECT_CHANGED = "changed the subject"


@dataclass(frozen=True)
class AuditEntry:
    at: str  # ISO 8601, UTC.
    who: str
    action: str
    video: str  # This and `subject` are empty for a change to the whole study.
    subject: str
    detail: str


def record(
    db: sqlite3.Connection, who: str, action: str, detail: str = "", clip_id: int | None = None
) -> None:
    """Note a change. Only an entry with a clip may name a person or a file: it goes with them."""
    entry = {"clip": clip_id, "who": who, "action": action, "detail": detail}
    insert(db, "events", {"uid": new_uid(), "at": timestamp(), **entry})


def audit_trail(study: Study) -> list[AuditEntry]:
    """Every rating ever given and every other change, oldest first."""
    with study.db.reading() as db:
        events = db.execute(
            "SELECT at, who, action, ifnull(name, ''), ifnull(subject, ''), detail"
            " FROM events LEFT JOIN clips ON clips.id = clip ORDER BY events.rowid"
        ).fetchall()
        ratings = db.execute(
            "SELECT ratings.*, name, subject FROM ratings JOIN clips ON clips.id = clip"
        ).fetchall()
    entries = [AuditEntry(*row) for row in events]
    entries += [_rating_entry(study.scale, row) for row in ratings]
    return sorted(entries, key=lambda entry: entry.at)


def _rating_entry(scale: Scale, row: sqlite3.Row) -> AuditEntry:
    rating = Rating(row["clip"], row["rater"], row["value"], row["reason"], row["note"])
    detail = rating.describe(scale)
    if row["source"]:
        detail += f"; from {row['source']}"
    if row["undoes"]:
        action = "undid a rating"
    elif row["adjudication"]:
        action = "adjudicated"
    else:
        action = "imported a rating" if row["source"] else "rated"
    return AuditEntry(row["at"], row["rater"], action, row["name"], row["subject"], detail)
