"""Settings for a process that is Painscope's own. The Python API leaves its host's alone."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.


def tune_process() -> None:
    # Full collections among torch's million objects add seconds to its import. Do not add
    # gc.freeze: torchvision and torch.optim import triton, whose nanobind extension reports every
    # object that is still uncollected at exit as a leak, on standard error.
    gc.set_threshold(3000, 30, 1000)
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each batch's few megabytes go back to the system, and are faulted in again.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, 128 << 20)
        mallopt(_MMAP_THRESHOLD, 32 << 20)
