"""Caching a clip's track, and arrays computed from its crops. Damaged files are made again."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from painscope.faces.alignment import CropSpec
from painscope.faces.recorded import DecodeOptions, iter_crops, track_subject
from painscope.faces.selection import FaceSelection
from painscope.faces.track import Track
from painscope.files import replacing
from painscope.rows import DiskRows, cache_path, read_rows, remove_outdated_files, write_rows
from painscope.video.footage import Footage

_DAMAGE_ERRORS = (
    ValueError,
    TypeError,
    EOFError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
)


class TrackingResult(NamedTuple):
    track: Track
    frame_indices: np.ndarray  # The frame of each of `rows`.
    rows: DiskRows  # Crops, or what a network computed from them.


@dataclass(frozen=True)
class TrackCache:
    """One clip's directory. Every array in it derives from one track, so all agree on the gaps."""

    directory: Path
    footage: Footage
    selection: FaceSelection | None = None

    @property
    def track_path(self) -> Path:
        return cache_path(self.directory, "track", ".npz")

    def read_track(self) -> Track | None:
        try:
            with self.track_path.open("rb") as file, np.load(file) as arrays:
                return Track(**{name: a if a.ndim else a.item() for name, a in arrays.items()})
        except (OSError, *_DAMAGE_ERRORS):
            return None

    def load_rows(
        self,
        name: str,
        encode: Callable[[Iterator[np.ndarray]], Iterable[np.ndarray]],
        spec: CropSpec,
        options: DecodeOptions,
        interval_s: float = 0.0,
    ) -> TrackingResult:
        """Return the array `name`. If it is not cached, `encode` makes its batches from crops."""

        def write(crops: Iterator[np.ndarray]) -> DiskRows:
            return write_rows(self.directory, name, encode(crops))

        if track := self.read_track():
            rows = read_rows(self.directory, name)
            if rows is None:
                rows = write(iter_crops(self.footage, track, spec, options, interval_s))
        else:
            remove_outdated_files(self.directory)
            track, rows = track_subject(
                self.footage, self.selection, write, spec, options, interval_s
            )
            self._write_track(track)
        return TrackingResult(track, track.sample_frames(interval_s), rows)

    def _write_track(self, track: Track) -> None:
        arrays = {field.name: getattr(track, field.name) for field in fields(track)}
        with replacing(self.track_path, durable=False) as path, path.open("wb") as file:
            np.savez_compressed(file, **arrays)
