"""Accuracy on real people acting pain, from clip labels alone, on people outside the training set.

python -m tests.benchmarks.real_faces [PART...], where a PART is full, calm or tracking.
A gap counts as level 0. The pain is acted, so these figures support no claim about patients.
"""

from collections import defaultdict

import numpy as np
import pandas as pd

from painscope.learning.folds import folds_of
from tests import scenes
from tests.benchmarks.held_out import (
    format_range,
    load_scene,
    load_video,
    predict_alone,
    predict_together,
    run_parts,
)
from tests.conftest import SHARED

SEEDS, FOLD_COUNT = (0, 1, 2), 5
LABELS_PATH = SHARED / "acted-pain/labels.csv"
# faces/small is left out, since the shipped statistics are fitted on it.
TALKING_PATHS = [
    *sorted(SHARED.glob("faces/talking/*")),
    SHARED / "faces/cremad/1001_DFA_NEU_XX.flv",
]


def load_subject_scenes(work_directory, subject):
    """Return each scene's video, and its first frame that is scored."""

    def read(shows):
        return scenes.read_acted(SHARED, subject, shows)

    table = scenes.read_acted_frames(SHARED)
    makers = {
        "turned 90°": lambda: read("neutral")[:60] + scenes.read_profile(SHARED, subject),
        "glasses put on": lambda: scenes.add_accessory(read("neutral"), "glasses", 60),
        "mask put on": lambda: scenes.add_accessory(read("neutral"), "mask", 60),
        "grimace upside down": lambda: [
            f[::-1, ::-1].copy() for f in read("neutral")[:60] + read("pain")
        ],
        "grimace behind glasses": lambda: scenes.add_accessory(
            read("neutral")[:60] + read("pain"), "glasses"
        ),
    }
    if ((table.subject == subject) & (table.shows == "turn")).any():
        makers["turned 45°"] = lambda: read("neutral")[:60] + read("turn")
    return {
        name: load_scene(work_directory, f"{subject} {name}", make) for name, make in makers.items()
    }


def score_fold(dataset, work_directory, model, subjects):
    """Return a row for each frame of the held-out `subjects`, and each scene's results."""
    table, parts, results = scenes.read_acted_frames(SHARED), [], defaultdict(list)
    for subject in subjects:
        names = dataset.list_videos(subject)
        curves = predict_together(model, [dataset.videos[name] for name in names])
        for name, curve in zip(names, curves, strict=True):
            alone = predict_alone(model, dataset.videos[name])
            results["clips alone that ask for a rest face"].append(alone.needs_rest_face)
            columns = {"together": curve.level > 0, "alone": alone.level > 0, "face": curve.face}
            parts.append(table[table.video == name].assign(**columns))
        for name, video in load_subject_scenes(work_directory, subject).items():
            results[f"people read as in pain: {name}"].append(
                predict_alone(model, video).level[60:].max() > 0
            )
    for path in TALKING_PATHS:
        curve = predict_alone(model, load_video(work_directory, path))
        results["talking frames read as pain"] += list(curve.level > 0)
        results["talking frames read"] += list(curve.face)
    return pd.concat(parts), results


def summarise_frames(frames, column):
    shows, predicted = frames.shows, frames[column]
    clips = frames.groupby("video")[["level", column]].max()
    return {
        "pain": predicted[shows == "pain"].mean(),
        "other expressions": predicted[~shows.isin(["pain", "neutral"])].mean(),
        "neutral": predicted[shows == "neutral"].mean(),
        "smiles": predicted[shows == "happy"].mean(),
        "turned": predicted[shows == "turn"].mean(),
        "frames read": frames.face[shows != "turn"].mean(),
        "clips right": (clips.level == clips[column]).mean(),
    }


def cross_validate(dataset, work_directory, labels):
    figures, every_frame = defaultdict(list), []
    for seed in SEEDS:
        parts, results = [], defaultdict(list)
        for fold in folds_of(dataset.subjects, FOLD_COUNT, seed):
            model = dataset.fit_model(set(dataset.subjects) - set(fold), seed, labels)
            frames, fold_results = score_fold(dataset, work_directory, model, fold)
            parts.append(frames)
            for name, values in fold_results.items():
                results[name] += values
        every_frame += parts
        for column in ("together", "alone"):
            for name, value in summarise_frames(pd.concat(parts), column).items():
                figures[f"{column}: {name}"].append(value)
        for name, values in results.items():
            figures[name].append(np.mean(values))
    for name, values in figures.items():
        print(f"  {name}: {format_range(values)}")
    by_subject = pd.concat(every_frame).groupby("subject")
    table = pd.DataFrame({name: summarise_frames(rows, "together") for name, rows in by_subject})
    print(table.T.round(2).to_string(), flush=True)


def measure_tracking(dataset, work_directory):
    """Each subject is hidden before a grimace, and replaced by three others in turn."""
    calm = {name: scenes.read_acted(SHARED, name, "neutral") for name in dataset.subjects}
    results = defaultdict(list)
    for index, (subject, frames) in enumerate(calm.items()):
        scene = (
            frames[:50]
            + scenes.hide_face(frames[0], 10)
            + scenes.read_acted(SHARED, subject, "pain")
        )
        face = scenes.get_face_mask(scenes.track_live(scene))
        results["live, a grimace is read after 0.4 s hidden"].append(face[60:].mean() > 0.5)
        for offset in (1, 4, 7):
            other = dataset.subjects[(index + offset) % len(calm)]
            scene = frames[:60] + calm[other][40:] + frames[80:]
            recorded = load_scene(
                work_directory, f"{subject} replaced by {other}", scene.copy
            ).track.face
            results["recorded, a stranger is scored"].append(recorded[60:120].any())
            live = scenes.get_face_mask(scenes.track_live(scene))
            results["live, a stranger is scored"].append(live[60:120].any())
    for name, values in results.items():
        print(f"  {name}: {sum(values)} of {len(values)}", flush=True)


def read_calm_labels():
    table = pd.read_csv(LABELS_PATH).query("kind != 'other'")
    return dict(zip(table.video, table.label, strict=True))


PARTS = {
    "full": lambda dataset, work_directory: cross_validate(dataset, work_directory, None),
    "calm": lambda dataset, work_directory: cross_validate(
        dataset, work_directory, read_calm_labels()
    ),
    "tracking": measure_tracking,
}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, LABELS_PATH, "none,pain")
