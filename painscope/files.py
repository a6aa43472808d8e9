"""Writing a file so that a crash leaves the old one or the new one."""

import os
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from painscope.errors import PainscopeError


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden `.part` path beside `path`, and rename it over `path` on success.

    `durable` waits for the disk first; a cache, which can be rebuilt, need not.
    """
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}"
    partial = path.with_name(f"{prefix}{uuid.uuid4().hex[:8]}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if durable:
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        partial.replace(path)
        if durable:
            _sweep(path.parent, prefix)
    except OSError as error:
        raise PainscopeError(cannot_write(path, error)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def copy_file(source: Path, copy: Path) -> None:
    with replacing(copy) as partial:
        shutil.copyfile(source, partial)


def cannot_write(path: Path, error: OSError) -> str:
    return (
        f"Cannot write {path} ({error.strerror or error}); check that the folder is writable, "
        "the disk has room and no other program has the file open."
    )


def _sweep(folder: Path, prefix: str) -> None:
    """Remove what killed runs left of this file. One written to lately may still be wanted."""
    with suppress(OSError):
        for leftover in folder.glob(f"{prefix}*.part"):
            if time.time() - leftover.stat().st_mtime > 60:
                leftover.unlink()
