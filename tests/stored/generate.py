"""Write an archive of a study, its models and a monitor session, with what each of them exports.

    python -m tests.stored.generate BUILD_DIRECTORY ARCHIVE.tar.xz

Run it with the release whose formats are to be recorded. Never regenerate an existing archive:
its purpose is that older code wrote it. A study stores absolute paths, so BUILD_DIRECTORY must
be neutral, such as /tmp/painscope-fixtures. Every face is drawn, and every rating is synthetic.
"""

import json
import os
import shutil
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import safe_open

import painscope
from painscope.engine.cutting import cut_clip
from painscope.engine.withdrawing import withdraw
from painscope.learning.recipe import RECIPES
from painscope.study import editing, ratings
from tests.stored import outputs
from tests.support import face_video

SUBJECT_COUNT = 6
# A probability closer than this to 0.5 could give another level on another processor.
MIN_THRESHOLD_MARGIN = 0.1


def write_video(path, person, *spans):
    """Each span is a frame count and a level. The level NaN draws the background alone."""
    levels = np.concatenate([np.full(frame_count, float(level)) for frame_count, level in spans])
    face_video(path, levels, person=person, rate=outputs.FRAME_RATE)


def write_inputs(root):
    subjects = [f"subject-{number}" for number in range(1, SUBJECT_COUNT + 1)]
    rows = []
    for person, subject in enumerate([*subjects, outputs.WITHDRAWN_SUBJECT]):
        for level in range(4):
            name = f"{subject}_{level}.mp4"
            write_video(root / "videos" / name, person, (7, 0), (5, level), (4, 0))
            row = {"video": name, "subject": subject, "label": level, "visit": 1 + level % 2}
            rows += [row | {"rater": rater} for rater in ("rater-a", "rater-b")]
    write_video(root / "videos/long.mp4", 0, (10, 0), (5, 3), (15, 0))
    rows.append({"video": "long.mp4", "subject": "subject-1", "rater": "rater-a", "label": 3})
    pd.DataFrame(rows).convert_dtypes().to_csv(root / "labels.csv", index=False)
    write_video(root / "new-videos/episode.mp4", 9, (12, 0), (6, 3), (8, 0), (6, np.nan))
    write_video(root / "new-videos/rest.mp4", 9, (12, 0))
    write_video(root / "new-videos/constant-pain.mp4", 10, (16, 3))
    write_video(root / "new-videos/monitor.mp4", 0, (10, 0), (20, 3), (10, 0))


def edit_study(study):
    clips = {clip.name: clip for clip in study.clips()}
    disputed_id = clips["subject-1_3.mp4"].id
    ratings.rate(study, disputed_id, "rater-b", 1, "Corrected after a second viewing.")
    ratings.rate(study, disputed_id, "rater-c", 2, "=1+1, naïve 痛")
    ratings.adjudicate(study, disputed_id, "rater-d", 3, note="Settled.")
    ratings.cannot_rate(study, clips["subject-2_1.mp4"].id, "rater-c", "face hidden")
    ratings.rate(study, clips["subject-2_2.mp4"].id, "rater-c", 0)
    ratings.undo(study, "rater-c")
    editing.set_rest_span(study, clips["subject-3_3.mp4"].id, (0.0, 0.6))
    editing.set_frame_truth(study, clips["subject-4_3.mp4"].id, [0] * 7 + [3] * 5 + [0, 0, 0, -1])
    first_piece, _ = cut_clip(study, clips["long.mp4"], spans=[(0.0, 2.0), (2.0, 3.0)])
    ratings.rate(study, first_piece.id, "rater-a", 3)


def write_model_outline(study, recipe_name, root):
    """The metadata and tensor shapes of a model that is too large to store."""
    recipe = replace(RECIPES[recipe_name], steps=1, frames_per_bag=4)
    card = painscope.train(study, recipe=recipe)
    with safe_open(card.path, framework="numpy") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        outline = {
            "metadata": file.metadata(),
            "tensors": {name: [str(array.dtype), array.shape] for name, array in tensors.items()},
        }
    (root / f"{recipe_name}.json").write_text(json.dumps(outline), "utf-8")
    card.path.unlink()


def write_expected_outputs(root, study):
    expected_directory = root / "expected"
    for file_name in outputs.EXPORTS:
        outputs.write_export(root, file_name, expected_directory)
    for file_name in outputs.PREDICTIONS:
        outputs.write_prediction(root, file_name, expected_directory)
    agreement = json.dumps(painscope.agreement(study).to_dict())
    (expected_directory / "agreement.json").write_text(agreement, "utf-8")


def check_stability(root):
    """Reject a fixture whose gaps or levels depend on the tracker or on rounding."""
    for path in sorted(root.rglob("*.csv")):
        table = pd.read_csv(path)
        if "p_1" in table:
            margin = (table.filter(regex=r"^p_\d") - 0.5).abs().min(axis=None)
            gap_count = (table.face == 0).sum()
            print(path.name, f"margin {margin:.2f}, gaps {gap_count}, rest {set(table.rest)}")
            assert margin >= MIN_THRESHOLD_MARGIN
            # The monitor also reports gaps until it has confirmed the face.
            assert gap_count == 6 * ("episode.mp4" in set(table.video)) or "wall_time" in table


def clear_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def generate_archive(root, archive_path):
    os.environ["LOGNAME"] = "study-lead"  # The audit trail stores the login name.
    root.mkdir()
    write_inputs(root)
    study = painscope.Study.create(root / "study", synthetic=True)
    painscope.import_study(study, [root / "videos"], root / "labels.csv")
    painscope.Study.open(study.folder)  # Writes the backup, which then predates the edits.
    edit_study(study)
    for recipe_name in ("finetune", "paper"):
        write_model_outline(study, recipe_name, root)
    painscope.train(study, out=root / "model.safetensors", steps=600)
    withdraw(study, outputs.WITHDRAWN_SUBJECT)
    [backup_path] = study.backups_dir.iterdir()
    restored_directory = root / "restored"
    restored_directory.mkdir()
    shutil.copy(backup_path, restored_directory / "study.sqlite")
    painscope.export_study(restored_directory, "ratings", root / "expected/backup-ratings.csv")
    painscope.evaluate(study, folds=3, learning_curve=False, steps=600)
    outputs.write_monitor_session(root, study.monitoring_dir)
    write_expected_outputs(root, study)
    check_stability(root)
    for directory in (restored_directory, study.cache_dir):
        shutil.rmtree(directory)
    # xz stores the backbone, which all the models share, only once.
    with tarfile.open(archive_path, "w:xz") as archive:
        archive.add(root, ".", filter=clear_owner)


if __name__ == "__main__":
    generate_archive(*map(Path, sys.argv[1:]))
