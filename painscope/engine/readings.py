"""Reading a study's own clips with one of its models, out of fold where that is possible."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Event

import numpy as np

from painscope.engine.batches import Share, each
from painscope.engine.evaluations import evaluation_dir
from painscope.engine.features import Features, marked_rows
from painscope.engine.scanning import scan_clip
from painscope.errors import Cancelled, PainscopeError
from painscope.learning.bags import spread_rows
from painscope.models.card import ModelCard, read_card
from painscope.models.model import PainModel, load_model
from painscope.predictions.curve import Curve
from painscope.predictions.reading import Embedded, make_curve
from painscope.predictions.rest import Rest, estimate_rest
from painscope.predictions.scoring import score
from painscope.progress import SILENT, OnProgress, Reporter
from painscope.study import Clip, Study

_REST_CLIPS = 12  # Of a subject with hundreds, these few show the rest face as well as all.


class Reader:
    """Reads clips from any thread, loading each model and finding each rest face once."""

    def __init__(self, study: Study, card: ModelCard, device: str | None = None) -> None:
        self._study, self._card, self._labels = study, card, study.labels()
        folds = evaluation_dir(study, card).glob("folds/*.safetensors")
        self._folds = [read_card(path) for path in folds]
        self._by_subject: dict[str, list[Clip]] = defaultdict(list)
        for clip in study.clips():
            self._by_subject[clip.subject].append(clip)
        self._rests: dict[tuple[str, int | None], Rest] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

        @lru_cache(maxsize=8)
        def load(path: Path) -> tuple[PainModel, Features]:
            model = load_model(path, device)
            return model, Features(study, model.backbone)

        self._load = load

    def curve(self, clip: Clip, share: Share) -> Curve:
        model, features = self._load(self._card_for(clip).path)
        track, _, maps = features.every_frame(clip, share)
        return make_curve(
            model,
            Embedded(track, model.embed_maps(maps)),
            self.rest(clip, share),
            video=clip.name,
            subject=clip.subject,
            trained_on=model.card.trained_on(clip.subject, clip.fingerprint),
            attributes=clip.attributes,
            picked=clip.pick is not None,
        )

    def doubt(self, clip: Clip, share: Share) -> float:
        """0 when every branch is sure whether it fires in this clip, 1 when one is undecided."""
        embeddings, _ = self._samples(self._card_for(clip), clip, share)
        if not len(embeddings):
            return 0.0
        model, _ = self._load(self._card_for(clip).path)
        peaks = score(model, embeddings, self.rest(clip, share).face).probabilities.max(axis=0)
        return float(1 - 2 * np.abs(peaks - 0.5).min())

    def rest(self, clip: Clip, share: Share, card: ModelCard | None = None) -> Rest:
        """A clip's own marked span comes before its subject's other spans."""
        key = (clip.subject, clip.id if clip.rest_span else None)
        with self._locks[clip.subject]:
            if key not in self._rests:
                self._rests[key] = self._find_rest(card or self._card_for(clip), clip, share)
            return self._rests[key]

    def _card_for(self, clip: Clip) -> ModelCard:
        if not self._card.trained_on(clip.subject):
            return self._card
        return next((f for f in self._folds if not f.trained_on(clip.subject)), self._card)

    def _find_rest(self, card: ModelCard, clip: Clip, share: Share) -> Rest:
        model, _ = self._load(card.path)
        clips = self._by_subject[clip.subject] or [clip]
        marked = [clip] if clip.rest_span else [other for other in clips if other.rest_span]
        # A held-out person's ratings must not reach their predictions.
        rated = [other for other in clips if self._labels.get(other.id) == 0 and card is self._card]
        return estimate_rest(
            model,
            auto=lambda: self._frames(card, clips, share, marked_only=False),
            marked=lambda: self._frames(card, marked, share, marked_only=True),
            rated=lambda: self._frames(card, rated, share, marked_only=False),
        )

    def _frames(
        self, card: ModelCard, clips: list[Clip], share: Share, marked_only: bool
    ) -> np.ndarray:
        frames = [np.empty((0, self._load(card.path)[0].width), np.float32)]
        quietly = Share(share.threads, lambda _: share.advance(0))
        for at in spread_rows(len(clips), _REST_CLIPS):
            try:
                embeddings, marked = self._samples(card, clips[at], quietly)
            except Cancelled:
                raise
            except PainscopeError:  # Another clip's missing video must not cost this its reading.
                continue
            frames.append(embeddings[marked] if marked_only else embeddings)
        return np.concatenate(frames)

    def _samples(self, card: ModelCard, clip: Clip, share: Share) -> tuple[np.ndarray, np.ndarray]:
        model, features = self._load(card.path)
        scan = scan_clip(self._study, clip, share, model.backbone.style)
        return model.embed_maps(features.sampled(clip, scan, share)), marked_rows(clip, scan)


def predict_study(
    study: Study,
    card: ModelCard,
    clips: Sequence[Clip] | None = None,
    *,
    device: str | None = None,
    problems: list[str] | None = None,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Iterator[Curve]:
    """A curve for each clip. One that cannot be read raises, or is named in `problems`."""
    reader, reporter = Reader(study, card, device), Reporter(progress, cancel)
    clips = study.clips() if clips is None else clips
    for _, curve in each("Reading faces", reader.curve, clips, reporter, problems):
        if curve is not None:
            yield curve


def predict_clip(
    study: Study,
    clip: Clip,
    card: ModelCard,
    *,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> Curve:
    [curve] = predict_study(study, card, [clip], progress=progress, cancel=cancel)
    return curve


def subject_rest(study: Study, card: ModelCard, subject: str, reporter: Reporter = SILENT) -> Rest:
    """A subject's rest face for the model itself, as the monitor needs it."""
    clips = [clip for clip in study.clips() if clip.subject == subject][:1]
    reader = Reader(study, card)

    def find(clip: Clip, share: Share) -> Rest:
        return reader.rest(clip, share, card)

    found = dict(each("Reading the rest face", find, clips, reporter, None))
    return next(iter(found.values()), None) or Rest(None, "auto")


def uncertainty(
    study: Study,
    card: ModelCard,
    *,
    progress: OnProgress | None = None,
    cancel: Event | None = None,
) -> dict[int, float]:
    """By clip id, from 0 to 1: how unsure the model is of the clip's level."""
    reader, reporter = Reader(study, card), Reporter(progress, cancel)
    doubts = each("Asking the model", reader.doubt, study.clips(), reporter, [])
    return {clip.id: doubt for clip, doubt in doubts if doubt is not None}
