"""Keeping a few earlier copies of a study's database."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from painscope.errors import PainscopeError
from painscope.files import replacing
lazy from painscope.study.study import Study

KEPT = 5


def list_backups(study: Study) -> list[Path]:
    """Oldest first."""
    return sorted(study.backups_dir.glob("study-*.sqlite"))


def back_up(study: Study) -> None:
    """Copy the database if it changed since the last copy. A damaged one is refused."""
    with study.db.reading() as db:
        # A damaged database must not push the good copies out.
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise PainscopeError(
                f"The study {study.folder.name} has a damaged database; "
                "replace it with the newest copy in its backups folder."
            )
        content = db.serialize()
        # A study that cannot be written still opens for reading; the first change says why not.
        with suppress(PainscopeError, OSError):
            if any(last.read_bytes() == content for last in list_backups(study)[-1:]):
                return
            name = f"study-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.sqlite"
            with replacing(study.backups_dir / name) as partial:
                partial.write_bytes(content)
            for old in list_backups(study)[:-KEPT]:
                old.unlink()
