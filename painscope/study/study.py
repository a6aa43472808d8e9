"""A study: a folder with one database, its models, and a cache that can be deleted.

This class opens the folder and answers what training asks. Each kind of change has its own
module beside this one: `adding`, `editing`, `ratings`, `merging`, `withdrawal` and so on.
"""

import getpass
import hashlib
import shutil
import sqlite3
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np

from painscope.errors import PainscopeError
from painscope.files import replacing
from painscope.study import schema
from painscope.study.audit import record
from painscope.study.backups import back_up
from painscope.study.clip import Clip, clip_from_row
from painscope.study.database import Database, new_uid
from painscope.study.labels import agreed_ratings
from painscope.study.scale import LABEL_KINDS, PAIN4, Scale, scale_named
from painscope.study.withdrawal import finish_withdrawals

DATABASE_NAME = "study.sqlite"


def is_study(folder: Path) -> bool:
    return (folder / DATABASE_NAME).is_file()


class Study:
    """Safe to share between threads, and to open from several processes at once."""

    def __init__(self, folder: Path) -> None:
        """Read a study and leave its files as they are. `open` also keeps it in order."""
        self.folder = folder.resolve()
        if not is_study(self.folder):
            raise PainscopeError(
                f"There is no study in {folder}; choose a study's folder, or import videos first."
            )
        self.db = Database(self.folder / DATABASE_NAME)
        self.models_dir = self.folder / "models"
        self.cache_dir = self.folder / "cache"
        self.evaluations_dir = self.folder / "evaluations"
        self.monitoring_dir = self.folder / "monitoring"
        self.backups_dir = self.folder / "backups"
        #: Whom the audit trail names for changes other than ratings.
        self.actor = _login_name()
        with self.db.reading() as db:
            self.up_to_date = schema.is_current(db, self.folder.name)
            settings = dict(db.execute("SELECT key, value FROM settings").fetchall())
        self.uid: str = settings["uid"]
        self.scale = Scale.from_json(settings["scale"])
        self.label_kind: str = settings["label_kind"]
        self.synthetic = bool(settings["synthetic"])

    @classmethod
    def create(
        cls,
        folder: Path | str,
        scale: Scale | str = PAIN4,
        label_kind: str = "observer",
        synthetic: bool = False,
    ) -> Study:
        folder = Path(folder)
        scale = scale_named(scale) if isinstance(scale, str) else scale
        if label_kind not in LABEL_KINDS:
            raise PainscopeError(f"{label_kind} is no kind of label; use {', '.join(LABEL_KINDS)}.")
        if is_study(folder):
            raise PainscopeError(f"{folder} is a study already; open it, or choose another folder.")
        # Clearing the cache and withdrawing a subject delete from these.
        for own in ("cache", "evaluations", "backups", f"{DATABASE_NAME}-journal"):
            if (folder / own).is_file() or any((folder / own).glob("*")):
                raise PainscopeError(
                    f"{folder} already holds {own}, a name that a study needs for itself; "
                    "choose an empty folder."
                )
        settings = {
            "uid": new_uid(),
            "scale": scale.to_json(),
            "label_kind": label_kind,
            "synthetic": synthetic,
        }
        with replacing(folder / DATABASE_NAME) as partial:
            partial.touch()
            with Database(partial).writing() as db:
                schema.migrate(db)
                db.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
                record(db, _login_name(), "created the study", f"scale {scale.name}")
        return cls(folder)

    @classmethod
    def open(cls, folder: Path | str) -> Study:
        """Open a study, back it up, and bring an older one up to date."""
        study = cls(Path(folder))
        back_up(study)
        if not study.up_to_date:
            with study.transaction() as db:
                schema.migrate(db)
            study.up_to_date = True
        with suppress(PainscopeError):  # A read-only study opens; the next open tries again.
            finish_withdrawals(study)
        return study

    def transaction(self) -> AbstractContextManager[sqlite3.Connection]:
        """Every change that this thread makes inside the block is saved together, or none is."""
        return self.db.writing()

    def clips(self, *, in_use: bool = True) -> list[Clip]:
        """In the order they were added. Those not in use were removed, or cut into others."""
        with self.db.reading() as db:
            rows = db.execute(
                "SELECT * FROM clips WHERE (state = 'active') = ? ORDER BY id", [in_use]
            ).fetchall()
        return [clip_from_row(self.folder, row) for row in rows]

    def clip(self, clip_id: int) -> Clip:
        with self.db.reading() as db:
            row = db.execute("SELECT * FROM clips WHERE id = ?", [clip_id]).fetchone()
        if row is None:
            raise PainscopeError("That clip has been withdrawn from the study; choose another.")
        return clip_from_row(self.folder, row)

    def labels(self) -> dict[int, int]:
        """Training level by clip id. Unrated clips and those that cannot be rated are absent."""
        return {clip: self.scale.level_of(value) for clip, value in agreed_ratings(self).items()}

    def frame_truth(self, clip: Clip) -> np.ndarray | None:
        """The known level of each frame, -1 where unknown. For scoring, never for training."""
        with self.db.reading() as db:
            row = db.execute("SELECT levels FROM frame_truth WHERE clip = ?", [clip.id]).fetchone()
        return None if row is None else np.frombuffer(row[0], np.int8).astype(np.int64)

    def clip_cache(self, clip: Clip) -> Path:
        """The folder, not yet made, for everything derived from one clip."""
        # Named after the pick too, so that a scan still following the old face is never reused.
        version = hashlib.sha256(f"{clip.fingerprint} {clip.pick}".encode()).hexdigest()[:8]
        return self.cache_dir / "clips" / f"{clip.uid}-{version}"

    def record_scan(
        self, clip: Clip, frames: int, duration_s: float, coverage: float, faces: int
    ) -> None:
        """Keep a scan's findings, unless the clip was withdrawn or repicked while it ran."""
        with self.transaction() as db:
            row = db.execute("SELECT * FROM clips WHERE id = ?", [clip.id]).fetchone()
            if row and self.clip_cache(clip_from_row(self.folder, row)) == self.clip_cache(clip):
                db.execute(
                    "UPDATE clips SET frames = ?, duration_s = ?, coverage = ?, faces = ?"
                    " WHERE id = ?",
                    [int(frames), float(duration_s), float(coverage), int(faces), clip.id],
                )
                return
        shutil.rmtree(self.clip_cache(clip), ignore_errors=True)


def _login_name() -> str:
    with suppress(KeyError, OSError):  # A container may run as a user who has no name.
        return getpass.getuser()
    return "unknown"
