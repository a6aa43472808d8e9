"""Every other command and page, on the demonstration and on larger studies.

python -m tests.benchmarks.commands STUDY...

Each study needs a model. They are copied first, since some commands change them.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from painscope.gui.app import create_app, show_window
from painscope.gui.session import PAGES
from painscope.study import Study
from painscope.study.ratings import Rating, import_ratings
from tests.benchmarks.runs import heading, row
from tests.benchmarks.speed import painscope
from tests.benchmarks.window import spin, stalls, until


def linked_copy(source, folder):
    """Cached files are replaced and never changed, so a link is as good as a copy."""
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("cache"))
    shutil.copytree(source / "cache", folder / "cache", copy_function=os.link)
    study = Study.open(folder)
    labels = study.labels().items()
    second = (Rating(at, "second", min(3, level + at % 5 // 4)) for at, level in labels)
    import_ratings(study, second, "a benchmark")
    return study


def commands(study, out):
    folder, clip = study.folder, study.clips()[0]
    copy = shutil.copytree(folder, out / "copy", ignore=shutil.ignore_patterns("cache"))

    def export(what, name, *more):
        return "export", folder, "--what", what, "--out", out / name, *more

    return {
        "`agreement`": ("agreement", folder),
        "`cache`": ("cache", folder),
        "`relink`": ("relink", folder, clip.footage.path.parent),
        "`merge`": (
            "merge",
            folder,
            copy,
        ),
        "`export` ratings": export("ratings", "ratings.csv"),
        "`export` audit": export("audit", "audit.csv"),
        "`export` frames, first": export("frames", "frames.csv"),
        "`export` frames, again": export("frames", "frames.csv"),
        "`export` frames to XLSX": export("frames", "frames.xlsx"),
        "`export` clips": export("clips", "clips.csv"),
        "`export` episodes": export("episodes", "episodes.csv"),
        "`export` one timeline": export("timeline", "one.png", "--clip", clip.name),
        "`export` one video": export("video", "one.mp4", "--clip", clip.name),
        "`evaluate`": ("evaluate", folder, "--out", out / "report"),
        "`cut`": ("cut", folder, clip.name, "--length", 1),
        "`withdraw`": ("withdraw", folder, clip.subject, "--yes"),
    }


def open_pages(window, study):
    def settle():
        spin(0.15)  # Review waits a moment before it reads a clip.
        until(lambda: not window.session.jobs.running)

    window.studies.open(study.folder, "Monitor")
    settle()
    window.session.rater = "benchmark"
    for name in PAGES:
        with stalls(f"{name}, {len(study.clips()):,} clips"):
            window.show_page(name)
            settle()


def main(sources, scratch):
    os.environ["PAINSCOPE_SETTINGS"] = str(scratch / "settings")
    studies = [linked_copy(source, scratch / str(at)) for at, source in enumerate(sources)]
    heading("Command", *(f"{len(study.clips()):,} clips" for study in studies))
    listed = [commands(study, scratch / f"out{at}") for at, study in enumerate(studies)]
    for name in listed[0]:
        row(name, *("{:.1f} s, {:.2f} GB".format(*painscope(*own[name])) for own in listed))
    app, window = create_app(), show_window(None, None)
    for study in studies:
        open_pages(window, study)
    window.close()
    app.quit()


if __name__ == "__main__":
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory(dir=sources[0].parent) as scratch:
        main(sources, Path(scratch))
