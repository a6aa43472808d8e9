"""Recognising people who have withdrawn, from the salted hashes that are all a study keeps."""

from collections.abc import Collection
from datetime import datetime

from painscope.study.codes import footage_code, subject_code
lazy from painscope.study.study import Study


class Withdrawn:
    def __init__(self, study: Study) -> None:
        self._salt = study.uid
        with study.db.reading() as db:
            rows = db.execute("SELECT kind, code, at FROM withdrawn ORDER BY at")
            self._at = {(kind, code): at for kind, code, at in rows}

    def has_subject(self, subject: str) -> bool:
        return ("subject", subject_code(self._salt, subject)) in self._at

    def has_clip(self, uid: str) -> bool:
        return ("clip", uid) in self._at

    def has_footage(self, fingerprint: str, start_s: float, end_s: float | None) -> bool:
        return ("footage", footage_code(self._salt, fingerprint, start_s, end_s)) in self._at

    def in_model(self, subject_codes: Collection[str], created: str) -> bool:
        """Whether a model, made at that ISO 8601 time, learned from someone who has withdrawn."""
        made = datetime.fromisoformat(created)
        return any(
            code in subject_codes
            and (
                kind == "subject"
                or (kind == "former subject" and made <= datetime.fromisoformat(at))
            )
            for (kind, code), at in self._at.items()
        )
