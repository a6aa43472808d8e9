"""The clips, names and model that one export draws on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from painscope.errors import PainscopeError
from painscope.export.codes import Names
from painscope.export.kinds import KINDS
from painscope.models.card import ModelCard, read_card
from painscope.predictions.curve import Curve
from painscope.progress import Reporter
from painscope.study import Clip, Study
from painscope.study.labels import ClipRatings, ratings_by_clip
lazy from painscope.engine.models import model_warnings, study_models
lazy from painscope.engine.readings import predict_study


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: One sentence for each clip that could not be read.
    problems: list[str] = field(default_factory=list)


class Selection:
    def __init__(
        self, study: Study, what: str, clips: list[Clip], names: Names, reporter: Reporter
    ) -> None:
        self.study, self.what, self.clips, self.names = study, what, clips, names
        self.reporter = reporter
        self.card: ModelCard | None = None
        self.result = Exported()
        self.shown = {clip.id: names.clip(clip) for clip in clips}
        self.extra = list({name: 0 for clip in self.shown.values() for name in clip.attributes})

    def use_model(self, model: ModelCard | Path | str | None) -> None:
        if KINDS[self.what].model == "unused":
            return
        if not self.clips:
            raise PainscopeError("The study has no clips to export; import videos first.")
        if model is None:
            model = next(iter(study_models(self.study)), None)
        if model is None and KINDS[self.what].model == "needed":
            raise PainscopeError("The study has no model yet; train one, or choose a model file.")
        if model is None:
            self.result.notes.append("The study has no model yet, so the table has no readings.")
            return
        card = model if isinstance(model, ModelCard) else read_card(Path(model))
        # What is wrong with a model goes wherever its verdict goes.
        warnings = [w for w in model_warnings(self.study, card) if w not in card.verdict]
        self.card, self.verdict = card, " ".join([card.verdict, *warnings])
        self.result.notes.append(f"Model {card.hash}: {self.verdict}")

    def curves(self) -> Iterator[tuple[Clip, Curve]]:
        """The clips that can be read, each with its curve under the names to show."""
        assert self.card is not None
        by_name = {clip.name: clip for clip in self.clips}
        for curve in predict_study(
            self.study,
            self.card,
            self.clips,
            problems=self.result.problems,
            progress=self.reporter.progress,
            cancel=self.reporter.cancel,
        ):
            clip, card = by_name[curve.video], replace(curve.model, verdict=self.verdict)
            self.result.notes += curve.notes
            yield clip, self.names.curve(replace(curve, model=card, attributes=clip.attributes))

    def ratings(self) -> dict[int, ClipRatings]:
        return {
            clip_id: ClipRatings(
                [self.names.rating(rating) for rating in rated.ratings],
                rated.ruling and self.names.rating(rated.ruling),
            )
            for clip_id, rated in ratings_by_clip(self.study).items()
            if clip_id in self.shown
        }
