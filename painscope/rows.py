"""Cached arrays that are written row by row and read back from disk as needed.

Any of them can be deleted or damaged. A reader then gets None, and the writer runs again.
"""

import json
import mmap
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from painscope.errors import PainscopeError
from painscope.files import replacing

# Raise this when crops or features change, so that no old cache is mistaken for a new one.
_VERSION = "v2"
_CHUNK = 1 << 22


class Rows(Protocol):
    """An array, or anything that loads rows on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: np.ndarray | slice, /) -> np.ndarray: ...


@dataclass(frozen=True)
class DiskRows:
    """Rows in a file. It is open only during a read, since a study has thousands."""

    path: Path
    dtype: str
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        if not len(self):
            return np.empty(self.shape, self.dtype)
        try:
            with self.path.open("rb") as file:
                mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except FileNotFoundError as error:
            raise PainscopeError("The cache was cleared while in use; start again.") from error
        chosen = np.frombuffer(mapped, self.dtype).reshape(self.shape)[rows]
        return chosen if chosen.flags.writeable else chosen.copy()


def cache_path(folder: Path, name: str, suffix: str) -> Path:
    return folder / f"{name}-{_VERSION}{suffix}"


def remove_outdated_files(directory: Path) -> None:
    """Delete the arrays of other cache versions, which hold faces that nothing reads any more."""
    for path in directory.glob("[!.]*-v[0-9]*.*"):
        if not path.stem.endswith(f"-{_VERSION}"):
            path.unlink(missing_ok=True)


def write_rows(folder: Path, name: str, batches: Iterable[np.ndarray]) -> DiskRows:
    path = cache_path(folder, name, ".bin")
    count, checksum, last = 0, 0, np.empty(0, np.uint8)
    with replacing(path, durable=False) as partial, partial.open("wb") as file:
        for last in map(np.ascontiguousarray, batches):
            file.write(last.data)
            count, checksum = count + len(last), zlib.crc32(last.data, checksum)
    rows = DiskRows(path, last.dtype.str, (count, *last.shape[1:]))
    with replacing(cache_path(folder, name, ".json"), durable=False) as partial:
        partial.write_text(json.dumps([rows.dtype, rows.shape, checksum]))
    return rows


def read_rows(folder: Path, name: str) -> DiskRows | None:
    path = cache_path(folder, name, ".bin")
    try:
        dtype, shape, expected = json.loads(cache_path(folder, name, ".json").read_text())
        checksum = 0
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                checksum = zlib.crc32(chunk, checksum)
        whole = path.stat().st_size == np.prod(shape) * np.dtype(dtype).itemsize
    except OSError, ValueError, TypeError:
        return None
    return DiskRows(path, dtype, tuple(shape)) if whole and checksum == expected else None
