"""What each entry point imports. Each test needs a new interpreter."""

import subprocess
import sys

import pytest

SLOW_MODULES = {"av", "cv2", "matplotlib", "numpy", "PySide6", "torch"}


def list_imported_modules(script):
    command = [sys.executable, "-c", f"{script}\nimport sys; print(*sys.modules)"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return set(result.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "script",
    [
        "import painscope",
        "from painscope.__main__ import app; app(['--help'], standalone_mode=False)",
    ],
)
def test_the_package_and_help_import_no_slow_library(script):
    assert not SLOW_MODULES & list_imported_modules(script)


def test_the_window_and_its_page_classes_import_no_torch():
    modules = list_imported_modules("""
from painscope.gui.app import PAGES, MainWindow, create_app, load_page_class
app = create_app()
window = MainWindow()
window.show()
app.processEvents()
for name in PAGES:
    load_page_class(name)
""")
    assert "painscope.gui.review.page" in modules and "torch" not in modules


def test_threads_can_resolve_the_api_at_the_same_time():
    modules = list_imported_modules("""
from concurrent.futures import ThreadPoolExecutor
import painscope
with ThreadPoolExecutor(len(painscope.__all__)) as pool:
    assert all(pool.map(lambda name: callable(getattr(painscope, name)), painscope.__all__))
""")
    assert "torch" in modules
