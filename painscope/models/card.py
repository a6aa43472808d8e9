"""What a model file says about itself. Reading it needs no torch."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from painscope.errors import PainscopeError
from painscope.study.codes import subject_code

FORMAT_VERSION = 2
METADATA_KEY = "painscope"


@dataclass(frozen=True)
class ModelCard:
    scale: str
    level_names: list[str]  # Levels 0 to N, as the study's scale names them.
    label_kind: str
    recipe: dict[str, Any]
    seed: int
    created: str  # ISO 8601, UTC.
    versions: dict[str, str]
    device: str
    synthetic: bool
    clips: int
    salt: str
    subject_codes: list[str]
    video_codes: list[str]  # Of those subjects' recordings, to know them under any name.
    #: Clip metrics on held-out people (mae, balanced_mae, mse, pcc, icc, accuracy, people, clips).
    #: Empty when there were too few people to hold any out.
    validation: dict[str, float | None]
    #: One plain sentence on how far to trust the model. It goes wherever the model's readings go.
    verdict: str
    #: False for a synthetic model, an unvalidated one, or one no better than guessing.
    trusted: bool
    #: The grey or colour crop that the backbone takes.
    preprocessing: dict[str, Any] = field(default_factory=dict)
    #: Per-epoch series for plots, by name.
    history: dict[str, list[float]] = field(default_factory=dict)
    weights_sha256: str = ""  # The file format itself would not notice a changed weight.
    format_version: int = FORMAT_VERSION
    path: Path = Path()
    hash: str = ""  # Short hash of the whole file.

    def trained_on(self, subject: str, fingerprint: str = "") -> bool:
        return (
            subject_code(self.salt, subject) in self.subject_codes
            or subject_code(self.salt, fingerprint) in self.video_codes
        )

    def to_metadata(self) -> dict[str, str]:
        stored = {k: v for k, v in asdict(self).items() if k not in ("path", "hash")}
        stored["format"] = stored.pop("format_version")
        return {METADATA_KEY: json.dumps(stored)}


def read_card(path: Path) -> ModelCard:
    if path.is_dir():
        raise PainscopeError(
            f"{path} is a folder; name a model file, as in a study's models folder."
        )
    if not path.is_file():
        raise PainscopeError(f"There is no model file at {path}; train one, or check the path.")
    try:
        with safe_open(path, framework="numpy", backend="pread") as file:
            stored = json.loads(file.metadata()[METADATA_KEY])
        stored["format_version"] = stored.pop("format")
        if stored["format_version"] > FORMAT_VERSION:
            raise PainscopeError(f"{path.name} is from a newer Painscope; upgrade to open it.")
        with path.open("rb") as raw:
            digest = hashlib.file_digest(raw, "sha256").hexdigest()[:8]
        return ModelCard(**stored, path=path, hash=digest)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise PainscopeError(
            f"{path.name} is damaged or is not a Painscope model; copy it again or train a new one."
        ) from error
