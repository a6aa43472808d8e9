"""Fitting on some people and predicting on others, with each video's features computed once."""

import argparse
import tempfile
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from unittest import mock

import numpy as np

import painscope
from painscope.engine.batches import each
from painscope.engine.cohort import gather
from painscope.faces import GREY, DecodeOptions, TrackCache
from painscope.learning.background import load_background
from painscope.learning.people import list_augmentations
from painscope.learning.recipe import Recipe
from painscope.models.backbones import EarlyLayers
from painscope.predictions.reading import Embedded, iter_feature_maps, make_curve
from painscope.predictions.rest import estimate_rest
from painscope.progress import SILENT
from painscope.video.footage import Footage
from painscope.video.writing import write_video
from tests.scenes import RATE


class Dataset:
    """A directory of videos with a labels table, imported into `work_directory`."""

    def __init__(self, work_directory, labels_path, scale=None):
        study_directory, videos = (
            work_directory / labels_path.parent.name,
            labels_path.parent / "videos",
        )
        self.study = painscope.import_study(study_directory, [videos], labels_path, scale).study
        self.cohort = gather(self.study, Recipe(), 0, None, SILENT)
        self.subjects = sorted(self.cohort.people)
        #: Each clip's track and feature maps, by video name.
        self.videos = {
            clip.name: result
            for clip, result in each(
                "", self.cohort.features.every_frame, self.study.clips(), SILENT, None
            )
        }

    def list_videos(self, subject):
        return [clip.name for clip in self.cohort.people[subject]]

    def fit_model(self, subjects, seed, labels=None, background=True):
        """`labels`, by video name, replace the study's; a video without one is left out."""
        recipe = Recipe(background=background)
        people = {
            subject: {
                clip: _restrict(sample, recipe, labels[clip.name] if labels else sample.label)
                for clip, sample in self.cohort.people[subject].items()
                if not labels or clip.name in labels
            }
            for subject in subjects
        }
        cohort = replace(self.cohort, people=people, seed=seed, recipe=recipe)
        with mock.patch(
            "painscope.learning.people.load_background", lambda: self._limit_background(subjects)
        ):
            model = cohort.fit(subjects, lambda *_: None)
        model.card = cohort.card(subjects, np.empty(0))
        return model

    def _limit_background(self, subjects):
        """The shipped smiles come from the expression clips, so leave out who is to be scored."""
        background = load_background()
        if self.study.folder.name != "expression-clips":
            return background
        is_used = np.isin(self.subjects, list(subjects))
        with np.load(files("painscope") / "resources/statistics/background.npz") as arrays:
            smiles = background.smiles[is_used[arrays["smile_people"]]]
        return replace(background, rest_faces=background.rest_faces[is_used], smiles=smiles)


def _restrict(sample, recipe, label):
    views = {a: sample.views[a] for a in list_augmentations(recipe, label) if a in sample.views}
    return replace(sample, label=label, views=views)


@cache
def _load_backbone():
    return EarlyLayers.pretrained().eval()


def load_video(work_directory, path):
    """Return the track and feature maps of a video outside any study."""
    encode = partial(iter_feature_maps, _load_backbone(), thread_count=1)
    track_cache = TrackCache(work_directory / "tracks" / path.name, Footage(path))
    return track_cache.load_rows("maps", encode, GREY, DecodeOptions())


def load_scene(work_directory, name, make_frames):
    """The same for frames that `make_frames` composes, which are encoded as a video first."""
    path = work_directory / "scenes" / f"{name}.mp4"
    if not path.exists():
        write_video(path, make_frames(), RATE)
    return load_video(work_directory, path)


def predict_together(model, videos):
    """Return a curve for each of one subject's videos, as `predict` does without --rest."""
    embedded = [Embedded(video.track, model.embed_maps(video.rows)) for video in videos]
    rest = estimate_rest(model, auto=lambda: np.concatenate([e.embeddings for e in embedded]))
    names = {"video": "", "subject": "", "trained_on": False, "attributes": {}}
    return [make_curve(model, video, rest, **names) for video in embedded]


def predict_alone(model, video):
    return predict_together(model, [video])[0]


def format_range(values):
    return f"{np.mean(values):.3f} ({np.min(values):.3f} to {np.max(values):.3f})"


def run_parts(description, parts, labels_path, scale=None):
    """Call each of `parts` that the command line names with the dataset and the work directory."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(parts))
    default_directory = Path(tempfile.gettempdir(), "painscope-accuracy")
    parser.add_argument("--work", type=Path, default=default_directory)
    options = parser.parse_args()
    dataset = Dataset(options.work, labels_path, scale)
    for name in options.parts:
        print(name, flush=True)
        parts[name](dataset, options.work)
