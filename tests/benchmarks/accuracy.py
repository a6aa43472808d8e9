"""Frame accuracy from clip labels alone, on held-out people of the shared expression clips.

python -m tests.benchmarks.accuracy [PART...], where a PART is grimace, smile, few, noisy or scenes.
These clips are animated photographs. They support no claim about real pain.
"""

from collections import defaultdict
from functools import cache, partial

import cv2
import numpy as np
import pandas as pd

from painscope.learning.folds import folds_of
from painscope.learning.metrics import confusion, figures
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

CLIPS = SHARED / "expression-clips"
SEEDS, FOLD_COUNT = (0, 1, 2), 4
TILT = cv2.getRotationMatrix2D((240, 180), 25, 1)
COPIES = {
    "unchanged": lambda rgb: rgb,
    "a third as bright": lambda rgb: rgb // 3,
    "half size": lambda rgb: cv2.resize(rgb, (240, 180), interpolation=cv2.INTER_AREA),
    "mirrored": lambda rgb: cv2.flip(rgb, 1),
    "tilted 25 degrees": lambda rgb: cv2.warpAffine(rgb, TILT, (480, 360)),
    "upside down": lambda rgb: cv2.flip(rgb, -1),
}


@cache
def read_frame_levels(task):
    table = pd.read_csv(CLIPS / f"{task}_frames.csv").sort_values("frame")
    return {video: rows.level.to_numpy() for video, rows in table.groupby("video")}


def read_labels(task, seed, is_noisy=False):
    labels = pd.read_csv(CLIPS / f"{task}_labels.csv", index_col="video").label.to_dict()
    rng = np.random.default_rng(seed)
    for video in rng.choice(sorted(labels), is_noisy * len(labels) // 5, replace=False):
        neighbours = [level for level in (labels[video] - 1, labels[video] + 1) if 0 <= level <= 3]
        labels[video] = int(rng.choice(neighbours))
    return labels


def score_fold(dataset, model, subjects, task):
    """Return confusion matrices by name. A gap counts as 0."""
    matrices = defaultdict(int)
    for subject in subjects:
        names = dataset.list_videos(subject)
        videos = [dataset.videos[name] for name in names]
        for name, video, curve in zip(names, videos, predict_together(model, videos), strict=True):
            expected, levels = read_frame_levels(task)[name], curve.level.clip(0)
            matrices["frame"] += confusion(expected, levels, 4)
            matrices["clip"] += confusion(expected.max()[None], levels.max()[None], 4)
            matrices["alone"] += confusion(expected, predict_alone(model, video).level.clip(0), 4)
    return matrices


def cross_validate(dataset, _, task, subject_count=None, is_noisy=False):
    """Every person is scored once for each seed. Smiles are learned without the background."""
    results = []
    for seed in SEEDS:
        labels, folds = read_labels(task, seed, is_noisy), []
        for fold in folds_of(dataset.subjects, FOLD_COUNT, seed):
            [others] = folds_of(set(dataset.subjects) - set(fold), 1, seed)
            model = dataset.fit_model(others[:subject_count], seed, labels, task == "grimace")
            folds.append(score_fold(dataset, model, fold, task))
        frame, clip, alone = (figures(sum(f[n] for f in folds)) for n in ("frame", "clip", "alone"))
        results.append([frame["icc"], frame["balanced_mae"], clip["accuracy"], alone["icc"]])
    names = ("frame ICC", "balanced MAE", "clip exactly right", "frame ICC, each clip alone")
    for name, values in zip(names, np.transpose(results), strict=True):
        print(f"  {name}: {format_range(values)}", flush=True)


def measure_scenes(dataset, work_directory, copies=tuple(COPIES), seed=0):
    """Altered videos of 12 held-out people, each on its own, and the shared portraits."""
    fold, expected = folds_of(dataset.subjects, 6, 0)[0], read_frame_levels("grimace")
    model = dataset.fit_model(set(dataset.subjects) - set(fold), seed)
    videos = [name for subject in fold for name in dataset.list_videos(subject)]

    def predict(video, scene_name, alter):
        def make_frames():
            return alter(scenes.read_frames(CLIPS / "videos" / video))

        return predict_alone(
            model, load_scene(work_directory, f"{video} {scene_name}", make_frames)
        )

    def list_videos(level):
        return [video for video in videos if expected[video].max() == level]

    for name in copies:
        curves = {v: predict(v, name, lambda f, n=name: map(COPIES[n], f[::3])) for v in videos}
        matrix = sum(confusion(expected[v][::3], curves[v].level.clip(0), 4) for v in videos)
        print(f"  {name}: frame ICC {figures(matrix)['icc']:.3f}", flush=True)
    for level in range(4):
        curves = []
        for video in list_videos(level):
            rows = np.resize(np.flatnonzero(expected[video] == level), 75)
            curves.append(predict(video, "held", lambda frames, r=rows: [frames[i] for i in r]))
        texts = (f"{np.median(c.level):.0f}{'?' * c.needs_rest_face}" for c in curves)
        print(f"  level {level} throughout (? asks for a rest face):", *texts)
    for kind, first_frame, level in (
        ("glasses", 100, 0),
        ("mask", 100, 0),
        ("glasses", 0, 0),
        ("glasses", 0, 3),
    ):
        alter = partial(scenes.add_accessory, kind=kind, first_frame=first_frame)
        curves = [predict(video, f"{kind} {first_frame}", alter) for video in list_videos(level)]
        print(f"  level {level}, {kind} from frame {first_frame}:", *(c.clip_level for c in curves))
    patterns = ("faces/synpain/*", "lab-files/accessories/*", "lab-files/videos/hidden*")
    for path in (path for pattern in patterns for path in sorted(SHARED.glob(pattern))):
        curve = predict_alone(model, load_video(work_directory, path))
        start, end = (np.mean(part) for part in (curve.intensity[:10], curve.intensity[-10:]))
        print(f"  {path.name}: start {start:.2f}, end {end:.2f}, highest level {curve.clip_level}")


PARTS = {
    "grimace": partial(cross_validate, task="grimace"),
    "smile": partial(cross_validate, task="smile"),
    "few": partial(cross_validate, task="grimace", subject_count=10),
    "noisy": partial(cross_validate, task="grimace", is_noisy=True),
    "scenes": measure_scenes,
}


if __name__ == "__main__":
    run_parts(__doc__, PARTS, CLIPS / "grimace_labels.csv")
