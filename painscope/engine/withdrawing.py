"""Withdrawing a subject, and saying what the study cannot erase by itself."""

import csv
import glob
from dataclasses import dataclass

from painscope.engine.models import study_models
from painscope.errors import PainscopeError
from painscope.export.sheets import CSV_ENCODING
from painscope.study import Study
from painscope.study.tables.cells import folded, unguarded
from painscope.study.withdrawal import clips_of, withdraw_subject
from painscope.study.withdrawn import Withdrawn


@dataclass(frozen=True)
class Withdrawal:
    clips: int
    models: list[str]  # File names of the models that learned from someone withdrawn.

    def summary(self) -> str:
        text = (
            f"The subject is withdrawn. Clips erased, with all that came from them: {self.clips}. "
            "Their videos, earlier exports and other copies of the study are yours to delete."
        )
        if self.models:
            text += f" These models are now flagged; train a new one: {', '.join(self.models)}."
        return text


def question(study: Study, subject: str) -> str:
    """What to ask before withdrawing someone."""
    return (
        f"Withdraw {subject}? Their clips ({len(clips_of(study, subject))}), ratings, face crops, "
        "predictions and monitoring files are erased from the study and its backups, and cannot be "
        "brought back."
    )


def withdraw(study: Study, subject: str) -> Withdrawal:
    clips_of(study, subject)  # Refuses a mistyped name before anything is erased.
    _erase_monitoring(study, subject)
    clips = withdraw_subject(study, subject)
    in_model = Withdrawn(study).in_model
    flagged = [card for card in study_models(study) if in_model(card.subject_codes, card.created)]
    return Withdrawal(clips, [card.path.name for card in flagged])


def _erase_monitoring(study: Study, subject: str) -> None:
    """Their live readings in the study's own folder, with the events and video beside them."""
    try:
        for readings in list(study.monitoring_dir.glob("*.csv")):
            if not readings.exists():
                continue
            with readings.open(encoding=CSV_ENCODING, errors="replace", newline="") as file:
                whose = next(csv.DictReader(file), {}).get("subject") or ""
            if folded(unguarded(whose)) == folded(subject):
                # The readings go last, since they alone say whose the other files are.
                stem, endings = glob.escape(readings.stem), ("csv.json", "events.csv", "*.mkv")
                beside = [path for end in endings for path in readings.parent.glob(f"{stem}.{end}")]
                for path in (*beside, readings):
                    path.unlink()
    except OSError as error:
        raise PainscopeError(
            f"Cannot erase {error.filename} ({error.strerror}); close it and withdraw again."
        ) from error
