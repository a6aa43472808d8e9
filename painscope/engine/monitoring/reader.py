"""From each live frame to its reading, by the face pipeline and the model that `predict` uses."""

from collections import deque
from collections.abc import Iterator

import numpy as np
import torch

from painscope.engine.monitoring.history import WEIGHTS_S
from painscope.engine.monitoring.options import MonitorOptions
from painscope.engine.monitoring.rest import LiveRest
from painscope.engine.predicting import rest_from_video
from painscope.engine.readings import subject_rest
from painscope.faces import GapReason, LiveSubjectTracker, SimilarityTransform, extract_crop
from painscope.models.card import ModelCard
from painscope.models.model import load_model
from painscope.predictions.curve import Curve
from painscope.predictions.scoring import score
from painscope.progress import Reporter
from painscope.video.frame import Frame
from painscope.video.live import FileSource, LiveSource
from painscope.video.live_faults import FreezeWatch, too_dark
from painscope.video.sources import fingerprint


class LiveReader:
    """Make it and use it on one thread."""

    def __init__(
        self,
        card: ModelCard,
        source: LiveSource,
        subject: str,
        options: MonitorOptions,
        reporter: Reporter,
    ) -> None:
        self._model = load_model(card.path, options.device)
        self._video, self._subject = source.name, subject
        content = fingerprint(source.path) if isinstance(source, FileSource) else ""
        self._trained_on = card.trained_on(subject, content)
        self._tracker = LiveSubjectTracker()
        self._freeze = FreezeWatch()
        self._frame: Frame | None = None
        self._news: deque[tuple[str, str]] = deque()
        self._lately: deque[tuple[float, np.ndarray | None]] = deque(maxlen=1000)
        self.rest = LiveRest(self._model, lambda *news: self._news.append(news))
        self._load_rest(options, reporter)
        # One frame is too little to share out, and the decoder and the window need a core.
        torch.set_num_threads(1)
        self._warm_up()

    def _load_rest(self, options: MonitorOptions, reporter: Reporter) -> None:
        if options.rest is not None:
            self.rest.give(rest_from_video(self._model, options.rest, reporter), options.rest.name)
            return
        if options.study is not None:
            found = subject_rest(options.study, self._model.card, self._subject, reporter)
            if found.face is not None:
                self.rest.give(found, "the subject's clips in the study")
                return
            self._news.append(("note", f"The study has no rest face for {self._subject}."))
        self.rest.capture()

    def _warm_up(self) -> None:
        """The model's first run is slow, and would cost the first frames."""
        spec = self._model.backbone.style
        crops = np.zeros((1, spec.size, spec.size, *[3] * spec.colour), np.uint8)
        score(self._model, self._model.embed(crops), None)

    def news(self) -> Iterator[tuple[str, str]]:
        """Events not yet logged, and their texts."""
        while self._news:
            yield self._news.popleft()

    def pick(self, x: float, y: float) -> None:
        if self._frame is not None and self._tracker.select_subject(self._frame, x, y):
            self._lately.clear()
            self.rest.follow_new_pick()
            self._news.append(("person picked", ""))
        else:
            self._news.append(("note", "There is no face where the picture was clicked."))

    def read(self, frame: Frame) -> Curve:
        """Return the frame as a curve of one row."""
        self._frame = frame
        face = self._track_face(frame)
        branches = self._model.network.branches
        unknown = np.full((1, branches), np.nan)
        probabilities, intensity, box, embedding = unknown, unknown[:, 0], (np.nan,) * 4, None
        rest = self.rest.rest
        if not isinstance(face, GapReason):
            crop = extract_crop(frame, face, self._model.backbone.style)
            embeddings = self._model.embed(crop[None])
            probabilities, intensity, _ = score(
                self._model, embeddings, rest.select_faces(self._model, embeddings)
            )
            box, embedding = face.box, embeddings[0]
            self.rest.see(embedding, frame.time_s)
        self._lately.append((frame.time_s, embedding))
        while self._lately[0][0] < frame.time_s - WEIGHTS_S:
            self._lately.popleft()
        return Curve(
            video=self._video,
            subject=self._subject,
            time_s=np.array([frame.time_s]),
            boxes=np.array([box]),
            gap_reason=np.array([face if isinstance(face, GapReason) else ""]),
            probabilities=probabilities,
            intensity=intensity,
            weights=unknown,  # They are relative to a whole clip, which a live session is not.
            rest=rest.source,
            model=self._model.card,
            trained_on=self._trained_on,
        )

    def _track_face(self, frame: Frame) -> SimilarityTransform | GapReason:
        if too_dark(frame.gray):
            return GapReason.DARK
        face = self._tracker.update(frame)
        if self._tracker.has_changed_subject:
            self._lately.clear()
            self.rest.follow_new_pick()
            self._news.append(
                ("note", "Another face is followed now; check that it is the subject's.")
            )
        box = None if isinstance(face, GapReason) else face.box
        return GapReason.FROZEN if self._freeze.frozen(frame.gray, box, frame.time_s) else face

    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        """The last seconds as one bag: times, and RGP weights (frames, branches), NaN in gaps."""
        weights = np.full((len(self._lately), self._model.network.branches), np.nan)
        seen = {at: face for at, (_, face) in enumerate(self._lately) if face is not None}
        if seen:
            bag = np.stack(list(seen.values()))
            weights[list(seen)] = score(
                self._model, bag, self.rest.rest.select_faces(self._model, bag)
            ).weights
        return np.array([time_s for time_s, _ in self._lately]), weights
