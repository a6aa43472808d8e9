"""Finding the video that a table's cell means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from painscope.study.tables.cells import folded
from painscope.video.sources import VIDEO_SUFFIXES


class VideoIndex[T]:
    """Finds videos by name or path, in any letter case, with or without the extension."""

    def __init__(self, videos: Iterable[tuple[T, str, Path | None]]) -> None:
        """Each video is what to return for it, its name, and its path if that is its alone."""
        self._exact: dict[str, list[T]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], dict[T, None]] = defaultdict(dict)
        for video, name, path in videos:
            self._exact[unicodedata.normalize("NFC", name)].append(video)
            for *folders, file in (_parts(name), _parts(str(path or name))):
                for last in {file, _without_extension(file)}:
                    for depth in range(len(folders) + 1):
                        self._by_ending[(*folders[depth:], last)][video] = None

    def find_all(self, cells: Iterable[str]) -> dict[str, list[T]]:
        """For each cell the videos that fit best: none if it is unknown, several if ambiguous."""
        fits = {cell: self._fit(cell) for cell in dict.fromkeys(cells)}
        # a/clip1.mp4 and b/clip1.mp4 are two videos, even if only one of them is here.
        claims: dict[T, set[tuple[str, ...]]] = defaultdict(set)
        for found, _, folders in fits.values():
            if len(found) == 1 and folders:
                claims[found[0]].add(folders)
        return {
            cell: []
            if dropped and len(found) == 1 and _rivals(folders, claims[found[0]])
            else found
            for cell, (found, dropped, folders) in fits.items()
        }

    def _fit(self, cell: str) -> tuple[list[T], bool, tuple[str, ...]]:
        """The videos, whether any of the cell's folders had to be dropped, and those folders."""
        parts = _parts(cell)
        folders = tuple(parts[:-1])
        if exact := self._exact.get(unicodedata.normalize("NFC", cell)):
            return exact, False, folders
        # The table may come from another computer, where the outer folders differ.
        for depth in range(len(parts)):
            if found := self._by_ending.get(tuple(parts[depth:])):
                return list(found), depth > 0, folders
        return [], False, folders


def _rivals(folders: tuple[str, ...], claims: set[tuple[str, ...]]) -> bool:
    """Whether another claim names folders that cannot be the same place as `folders`."""
    return any(
        mine != theirs
        for claim in claims
        for mine, theirs in zip(reversed(folders), reversed(claim), strict=False)
    )


def ambiguous(cell: str) -> str:
    return f"more than one video is called '{cell}'; write it with its folder and extension."


def some(names: Sequence[str]) -> str:
    """A list short enough for a sentence."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _parts(name: str) -> list[str]:
    return [part.strip() for part in re.split(r"[\\/]+", folded(name).strip('"\\/'))]


def _without_extension(file: str) -> str:
    path = PurePosixPath(file)
    return path.stem if path.suffix in VIDEO_SUFFIXES else file
