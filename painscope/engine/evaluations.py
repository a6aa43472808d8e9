"""What a study keeps of its evaluations. Reading it needs no torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from painscope.engine.models import study_models
from painscope.models.card import ModelCard
from painscope.study import Study

REPORT, METRICS, PREDICTIONS = "report.html", "metrics.json", "predictions.csv"


@dataclass(frozen=True)
class Evaluation:
    folder: Path
    metrics: dict[str, Any]  # The contents of metrics.json.

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def verdict(self) -> str:
        return str(self.metrics["verdict"])

    @property
    def disagreements(self) -> list[tuple[int, int, int]]:
        """Clip id, rated level and predicted level, the widest apart first."""
        return [
            (row["clip"], row["rated"], row["predicted"]) for row in self.metrics["disagreements"]
        ]


def evaluation_dir(study: Study, card: ModelCard) -> Path:
    """Holds the report, and in `folds` the models that each left out some of this one's people."""
    return study.evaluations_dir / card.hash


def last_evaluation(study: Study) -> Evaluation | None:
    for card in study_models(study):
        folder = evaluation_dir(study, card)
        try:
            return Evaluation(folder, json.loads((folder / METRICS).read_text("utf-8")))
        except OSError, ValueError:
            continue
    return None
