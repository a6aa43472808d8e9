"""Keeps the event loop turning while other threads run Python.

A worker that holds the interpreter lock stops the window just as work on its own thread would.
The two things that hold it for hundreds of milliseconds are loading torch's shared libraries and
collecting garbage among the million objects that torch defines.
"""

import atexit
import ctypes
import gc
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

_SWITCH_S = 0.0005  # The window waits this long for the lock after every call into Qt.
_COLLECT_MS = 200
_FULL_EVERY = 50


def keep_smooth(app: QObject) -> None:
    sys.setswitchinterval(_SWITCH_S)
    if os.name == "posix":  # On Windows, torch already lets go of the lock while it loads.
        sys.meta_path.insert(0, _TorchPreloader())
    _Collector(app)


class _TorchPreloader:
    """Finds no module. It loads torch's libraries through ctypes, which releases the lock."""

    def find_spec(self, name: str, *_: object) -> None:
        spec = PathFinder.find_spec(name) if name == "torch" else None
        if spec is not None and spec.origin is not None:
            suffix = "dylib" if sys.platform == "darwin" else "so"
            for library, scope in (("libtorch_global_deps", os.RTLD_GLOBAL), ("libtorch", 0)):
                path = Path(spec.origin).parent / "lib" / f"{library}.{suffix}"
                # If this fails, torch loads them as it always does.
                ctypes.CDLL(None).dlopen(os.fsencode(path), os.RTLD_NOW | scope)


class _Collector(QTimer):
    """Collects garbage on the window's thread alone, where it is also safe for Qt objects."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_COLLECT_MS)
        self._modules = self._ticks = 0
        self.timeout.connect(self._collect)
        gc.disable()
        # triton, which torchvision imports, would report each frozen object as a leak at exit.
        atexit.register(gc.unfreeze)
        self.start()

    def _collect(self) -> None:
        self._ticks += 1
        if len(sys.modules) > self._modules:
            # What an import defines lives for ever, so it need never be examined again.
            self._modules = len(sys.modules)
            gc.collect()
            gc.freeze()
        else:
            gc.collect(1 if self._ticks % _FULL_EVERY else 2)
