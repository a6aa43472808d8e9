"""Statistics of other people's painless faces, which ship with Painscope.

`packaging/fit_statistics.py` makes them, and `resources/statistics/CREDITS.md` names the sources.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

# Real smiles are often much broader than the posed ones that the statistics come from.
_SMILE_GAINS = (0.8, 1.4, 2.0)


@dataclass(frozen=True)
class Background:
    """Each array is (rows, cells, channels) of `EarlyLayers` features."""

    rest_faces: np.ndarray  # One for each person.
    smiles: np.ndarray  # Each of those people's mean smile minus their rest face, then mirrored.
    speech: np.ndarray  # Cluster means of speaking and moving faces, minus their rest faces.

    def scale_smiles(self) -> np.ndarray:
        return np.concatenate([self.smiles * np.float16(gain) for gain in _SMILE_GAINS])


@cache
def load_background() -> Background:
    path = files("painscope") / "resources/statistics/background.npz"
    with path.open("rb") as file, np.load(file) as arrays:
        names = ("rest_faces", "smiles", "speech")
        return Background(
            *((arrays[name] * arrays[f"{name}_step"]).astype(np.float16) for name in names)
        )
