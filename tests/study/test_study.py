import shutil
import sqlite3
from contextlib import closing

import pytest

from painscope.errors import PainscopeError
from painscope.faces.selection import FaceSelection
from painscope.study import Study, editing, schema
from painscope.study.audit import audit_trail
from painscope.study.backups import KEPT, list_backups
from painscope.study.cache import cache_bytes, clear_cache
from painscope.study.ratings import rate


def test_a_study_is_never_created_over_another(study):
    with pytest.raises(PainscopeError, match="a study already"):
        Study.create(study.folder)
    assert len(Study.open(study.folder).clips()) == 4


def test_a_study_never_adopts_a_folder_that_it_would_later_empty(tmp_path):
    (tmp_path / "evaluations").mkdir()
    (tmp_path / "evaluations" / "thesis.docx").touch()
    with pytest.raises(PainscopeError, match="already holds evaluations"):
        Study.create(tmp_path)


def test_opening_a_plain_folder_makes_nothing(tmp_path):
    with pytest.raises(PainscopeError, match="no study in"):
        Study.open(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_newer_study_is_refused_untouched(study):
    with closing(sqlite3.connect(study.db.path)) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        db.execute("PRAGMA user_version = 99")
    before = study.db.path.read_bytes()
    with pytest.raises(PainscopeError, match="newer Painscope"):
        Study.open(study.folder)
    assert study.db.path.read_bytes() == before


def test_an_older_study_is_backed_up_then_migrated(study, monkeypatch):
    before = study.db.path.read_bytes()
    step = ("ALTER TABLE clips ADD COLUMN ward TEXT DEFAULT 'A'",)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
    Study.open(study.folder)
    with Study.open(study.folder).db.reading() as db:
        assert db.execute("SELECT ward FROM clips").fetchone()[0] == "A"
    assert list_backups(study)[0].read_bytes() == before


def test_opening_keeps_the_last_few_different_states(study):
    for count in range(KEPT + 2):
        rate(study, 1, f"rater {count}", 1)
        Study.open(study.folder)
        Study.open(study.folder)
    copies = [path.read_bytes() for path in list_backups(study)]
    assert len(set(copies)) == len(copies) == KEPT
    assert copies[-1] == study.db.path.read_bytes()


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:20_000], lambda b: b"text" * 999])
def test_a_damaged_database_points_to_a_backup_that_works(study, damage):
    rate(study, 1, "A", 2)
    Study.open(study.folder)
    study.db.path.write_bytes(damage(study.db.path.read_bytes()))
    with pytest.raises(PainscopeError, match="backups folder"):
        Study.open(study.folder)
    shutil.copy(list_backups(study)[-1], study.db.path)
    assert Study.open(study.folder).labels() == {1: 2}


def test_a_study_opens_after_moving_with_its_videos(study, tmp_path_factory):
    home = tmp_path_factory.mktemp("elsewhere") / "étude 100%"
    study.folder.parent.rename(home)
    paths = [clip.footage.path for clip in Study.open(home / "study").clips()]
    assert all(path.is_file() and path.is_relative_to(home) for path in paths)


def test_a_study_opens_after_moving_alone(study, tmp_path_factory):
    copy = shutil.copytree(study.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    assert Study.open(copy).clips() == study.clips()


def test_a_failed_transaction_saves_nothing(study):
    with pytest.raises(PainscopeError), study.transaction():
        editing.set_subjects(study, {1: "P9"})
        rate(study, 1, "A", 1)
        rate(study, 2, "A", 9)
    assert (study.labels(), study.clip(1).subject) == ({}, "P1")


def test_a_new_pick_discards_the_scan_even_one_still_running(study):
    before = study.clip(1)
    study.record_scan(before, 50, 2.0, 0.5, 2)
    assert study.clip(1).flags == ["poor face coverage", "several faces"]
    editing.set_pick(study, 1, FaceSelection(0.4, 0.25, 0.5))

    study.clip_cache(before).mkdir(parents=True)
    study.record_scan(before, 50, 2.0, 0.5, 2)
    assert (study.clip(1).frames, study.clip(1).pick) == (None, FaceSelection(0.4, 0.25, 0.5))
    assert not study.clip_cache(before).exists()

    study.record_scan(study.clip(1), 50, 2.0, 1.0, 2)
    assert (study.clip(1).frames, study.clip(1).flags) == (50, [])


def test_clearing_the_cache_keeps_the_ratings(study):
    rate(study, 1, "A", 2)
    study.clip_cache(study.clip(1)).mkdir(parents=True)
    (study.clip_cache(study.clip(1)) / "crops").write_bytes(bytes(1234))
    assert cache_bytes(study) == 1234
    clear_cache(study)
    assert (cache_bytes(study), study.labels()) == (0, {1: 2})


def test_the_audit_trail_says_who_changed_what(study):
    study.actor = "lead"
    rate(study, 1, "A", 2, note="squints")
    editing.set_subjects(study, {1: "P3", 2: "P1"})
    editing.set_rest_span(study, 2, (0, 0.5))
    assert [(e.who, e.action, e.video, e.detail) for e in audit_trail(study)[-3:]] == [
        ("A", "rated", "P1-0.mp4", "2 moderate; note: squints"),
        ("lead", "changed the subject", "P1-0.mp4", "P1 to P3"),
        ("lead", "marked the rest face", "P1-1.mp4", "0.00 to 0.50 s"),
    ]
