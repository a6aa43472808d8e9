"""Withdrawing a subject: erasing them from every file that the study keeps."""

import sqlite3

from painscope.errors import PainscopeError
from painscope.study import schema
from painscope.study.audit import SUBJECT_CHANGED, record
from painscope.study.backups import list_backups
from painscope.study.cache import drop_from_cache, empty_folder, prune_cache
from painscope.study.codes import footage_code, subject_code
from painscope.study.database import Database, new_uid, timestamp
lazy from painscope.study.study import Study

_REMEMBER = "INSERT OR IGNORE INTO withdrawn VALUES (?, ?, ?)"


def withdraw_subject(study: Study, subject: str) -> int:
    """Erase a subject's clips, ratings, history and derived files; return how many clips."""
    with study.transaction() as db:
        clips = clips_of(study, subject)
        now = timestamp()
        marks = [("subject", subject_code(study.uid, subject), now)]
        for clip in clips:
            footage = footage_code(study.uid, clip["fingerprint"], clip["start_s"], clip["end_s"])
            marks += [("clip", clip["uid"], now), ("footage", footage, now)]
            marks += [
                ("former subject", subject_code(study.uid, former), until)
                for former, until in db.execute(
                    "SELECT subject, until FROM former_subjects WHERE clip = ?", [clip["id"]]
                )
            ]
        db.executemany(_REMEMBER, marks)
        _erase(db, study.uid)
        record(db, study.actor, "withdrew a subject", f"clips erased: {len(clips)}")
        # Committed with the deletion, so that the next open finishes what a crash interrupts.
        db.execute("REPLACE INTO settings VALUES ('purge_due', ?)", [new_uid()])
    try:
        finish_withdrawals(study)
    except PainscopeError as error:
        raise PainscopeError(
            f"{subject} is withdrawn, but some of their files remain until the study is next "
            f"opened. {error}"
        ) from error
    return len(clips)


def finish_withdrawals(study: Study) -> None:
    """Take withdrawn people out of the cache, evaluations, backups and the file's free pages."""
    with study.db.reading() as db:
        due = db.execute("SELECT value FROM settings WHERE key = 'purge_due'").fetchone()
        marks = [tuple(row) for row in db.execute("SELECT kind, code, at FROM withdrawn")]
    if due is None:
        # A job on another computer may have written to the cache since the withdrawal.
        if gone := {code for kind, code, _ in marks if kind == "clip"}:
            drop_from_cache(study, gone)
        return
    prune_cache(study)
    empty_folder(study.evaluations_dir)
    clean = {path for path in list_backups(study) if _scrub(Database(path), study.uid, marks)}
    empty_folder(study.backups_dir, keep=clean)
    _vacuum(study.db)
    with study.transaction() as db:
        db.execute("DELETE FROM settings WHERE key = 'purge_due' AND value = ?", [due[0]])


def clips_of(study: Study, subject: str) -> list[sqlite3.Row]:
    """The subject's clips, and each recording that was cut into their clips and no one else's."""
    with study.db.reading() as db:
        clips = db.execute(
            "SELECT * FROM clips WHERE subject = :subject OR (state = 'cut'"
            " AND fingerprint IN (SELECT fingerprint FROM clips WHERE subject = :subject)"
            " AND fingerprint NOT IN"
            " (SELECT fingerprint FROM clips WHERE subject != :subject AND state != 'cut'))",
            {"subject": subject},
        ).fetchall()
    if not clips:
        raise PainscopeError(
            f"No clip has the subject {subject}; type it exactly as the clip list shows it."
        )
    return clips


def _erase(db: sqlite3.Connection, salt: str) -> None:
    db.create_function("code", 1, lambda subject: subject_code(salt, subject))
    is_withdrawn = "code(subject) IN (SELECT code FROM withdrawn WHERE kind = 'subject')"
    db.execute(
        f"DELETE FROM clips WHERE {is_withdrawn}"
        " OR uid IN (SELECT code FROM withdrawn WHERE kind = 'clip')"
    )
    # Someone else's clip that was once filed under them still carries their name in its history.
    db.execute(
        "UPDATE events SET detail = '' WHERE action = ?"
        f" AND clip IN (SELECT clip FROM former_subjects WHERE {is_withdrawn})",
        [SUBJECT_CHANGED],
    )
    db.execute(f"DELETE FROM former_subjects WHERE {is_withdrawn}")


def _scrub(backup: Database, salt: str, marks: list[tuple[str, ...]]) -> bool:
    """False for a backup that cannot be cleaned, which must then be deleted."""
    try:
        with backup.writing() as db:
            schema.is_current(db, backup.path.name)
            schema.migrate(db)
            db.executemany(_REMEMBER, marks)
            _erase(db, salt)
        _vacuum(backup)
    except PainscopeError:
        return False
    return True


def _vacuum(database: Database) -> None:
    with database.connection() as db:
        db.execute("VACUUM")
