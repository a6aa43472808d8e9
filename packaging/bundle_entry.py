"""Where a desktop bundle starts."""

import multiprocessing
import os
import sys
from pathlib import Path

# Lazy, so that no library is imported before the standard streams exist.
lazy from painscope.__main__ import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    # Without a terminal these are None, and libraries that show progress would fail on them.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout

    main()
