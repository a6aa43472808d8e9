"""Fit the statistics in painscope/resources/statistics, whose CREDITS.md names the sources.

python packaging/fit_statistics.py DATA_DIRECTORY

DATA_DIRECTORY holds expression-clips, faces/small and faces/several. It needs the `dev` extra.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from painscope.faces import GREY, DecodeOptions, track_subject
from painscope.faces.expression import compute_expression_features
from painscope.learning.rest_faces import compute_typical_face
from painscope.learning.synthesis.drawing import misalign
from painscope.learning.synthesis.expressions import open_mouth
from painscope.learning.synthesis.head_pose import nod_head, turn_head
from painscope.learning.synthesis.skin import relight_face
from painscope.models.backbones import EarlyLayers
from painscope.models.model import feature_maps
from painscope.video.footage import Footage

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[1] / "painscope/resources/statistics"
SAMPLE_INTERVAL_S = 0.115
SPEECH_CLUSTER_COUNT = 40


def read_crops(path):
    """Return the sampled frames' indices and their crops."""
    options = DecodeOptions()
    track, crops = track_subject(Footage(path), None, list, GREY, options, SAMPLE_INTERVAL_S)
    return track.sample_frames(SAMPLE_INTERVAL_S), np.array(crops)


def read_expression_clips(directory):
    """Return, for each person in order, their crops by what they show."""
    grimace, smile = (
        pd.read_csv(directory / f"{task}_frames.csv").sort_values("frame").groupby("video")["level"]
        for task in ("grimace", "smile")
    )
    people = defaultdict(lambda: defaultdict(list))
    for path in sorted((directory / "videos").iterdir()):
        indices, crops = read_crops(path)
        grimaces, smiles = (t.get_group(path.name).to_numpy()[indices] for t in (grimace, smile))
        person = people[path.name.partition("_")[0]]
        person["rest"] += list(crops[(grimaces == 0) & (smiles == 0)])
        person["smile"] += list(crops[(grimaces == 0) & (smiles >= 2)])
        person["grimace"] += list(crops[grimaces >= 2])
    return people


def fit_expression_classifier(people):
    """Return the coefficients, then the intercept, of "not calm and frontal"."""
    rng, faces, labels = np.random.default_rng(0), [], []
    for person in people.values():
        for kind, count in (("rest", 8), ("smile", 3), ("grimace", 3)):
            for index in rng.permutation(len(person[kind]))[:count]:
                face = person[kind][index].astype(np.float32)
                faces += [face, misalign(relight_face(face, rng), rng, 0.7)]
                labels += [kind != "rest"] * 2
                if kind == "rest":
                    turned = turn_head(face, rng, rng.uniform(10, 50))
                    faces.append(
                        (turned, nod_head(face, rng), open_mouth(face, rng))[rng.integers(3)]
                    )
                    labels.append(True)
    features = [compute_expression_features(face.clip(0, 255).astype(np.uint8)) for face in faces]
    classifier = LogisticRegression(alpha=10, max_iter=500).fit(features, labels)
    return np.append(classifier.coef_[0], classifier.intercept_).astype(np.float32)


def fit_background(people, speech_paths):
    backbone = EarlyLayers.pretrained().eval()

    def embed(crops):
        return feature_maps(backbone, np.array(crops)).astype(np.float32)

    rest_faces, smiles, smile_people = [], [], []
    for index, person in enumerate(people.values()):
        rest_faces.append(compute_typical_face(embed(person["rest"][::3])))
        for step in (1, -1) if person["smile"] else ():  # As recorded, then mirrored.
            rest, smile = (embed(np.array(person[k])[:, :, ::step]) for k in ("rest", "smile"))
            smiles.append(smile.mean(0) - compute_typical_face(rest))
            smile_people.append(index)
    changes = []
    for path in speech_paths:
        for step in (1, -1):
            maps = embed(read_crops(path)[1][:, :, ::step])
            changes += list(maps - compute_typical_face(maps))
    clusters = KMeans(SPEECH_CLUSTER_COUNT, random_state=0).fit(
        np.reshape(changes, (len(changes), -1))
    )
    speech = clusters.cluster_centers_.reshape(-1, *backbone.shape)
    # `smile_people` indexes `rest_faces`, so that a benchmark can leave out the people it scores.
    arrays = {"smile_people": np.array(smile_people)}
    for name, rows in {"rest_faces": rest_faces, "smiles": smiles, "speech": speech}.items():
        step = np.abs(rows).max(axis=(1, 2), keepdims=True) / 63
        arrays |= {name: np.round(rows / step).astype(np.int8), f"{name}_step": step}
    return arrays


def main(data_directory):
    people = read_expression_clips(data_directory / "expression-clips")
    np.save(OUTPUT_DIRECTORY / "expression.npy", fit_expression_classifier(people))
    speech_paths = sorted(
        p for name in ("small", "several") for p in (data_directory / "faces" / name).iterdir()
    )
    np.savez_compressed(OUTPUT_DIRECTORY / "background.npz", **fit_background(people, speech_paths))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
