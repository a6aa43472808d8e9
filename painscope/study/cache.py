"""The size of a study's cache, and clearing it. Whatever is in it is rebuilt on demand."""

import shutil
from contextlib import suppress
from pathlib import Path

from painscope.errors import PainscopeError
lazy from painscope.study.study import Study


def cache_bytes(study: Study) -> int:
    total = 0
    for path in study.cache_dir.rglob("*"):
        with suppress(OSError):  # A running scan renames its files.
            total += path.stat().st_size if path.is_file() else 0
    return total


def describe_bytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def clear_cache(study: Study) -> None:
    empty_folder(study.cache_dir)


def prune_cache(study: Study) -> None:
    """Delete all but the folders of the clips in use."""
    kept = {study.clip_cache(clip) for clip in study.clips()}
    empty_folder(study.cache_dir, keep={study.cache_dir / "clips"})
    empty_folder(study.cache_dir / "clips", keep=kept)


def drop_from_cache(study: Study, clip_uids: set[str]) -> None:
    for folder in (study.cache_dir / "clips").glob("*"):
        if folder.name.partition("-")[0] in clip_uids:
            shutil.rmtree(folder, ignore_errors=True)


def empty_folder(folder: Path, keep: frozenset[Path] | set[Path] = frozenset()) -> None:
    """The folder itself stays, since it may be a link to a larger disk."""
    try:
        for entry in set(folder.glob("*")) - keep:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
    except OSError as error:
        raise PainscopeError(
            f"Cannot delete from {folder} ({error.strerror}); "
            "check that it is writable and that no job or other program is using it."
        ) from error
