"""Finding the videos under an import's sources, and checking that each one opens."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from painscope.errors import PainscopeError
from painscope.progress import SILENT, Reporter
from painscope.study.adding import NewClip
from painscope.study.datasets import Dataset, read_dataset
from painscope.study.subject_rules import subjects_by_rule
from painscope.study.tables.subjects import Spellings
from painscope.video.footage import Footage
from painscope.video.sources import find_recordings, fingerprint, open_recording

_STUDY_OWN = ("cache", "evaluations")


@dataclass
class Found:
    sources: list[Path]
    #: What each video would be added as. None has a fingerprint yet.
    videos: dict[Path, NewClip] = field(default_factory=dict)
    datasets: list[Dataset] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self.videos.setdefault(path, NewClip(Footage(path), ""))

    def with_subjects(self, rule: str | None, keep: Container[Path] = ()) -> Found:
        """A copy in which `rule` has named the subjects, except in a dataset and in `keep`."""
        videos, spelling = dict(self.videos), Spellings()
        plain = [path for path, entry in videos.items() if entry.name is None and path not in keep]
        subjects = subjects_by_rule("video" if rule is None else rule, plain, self.sources)
        for path, subject in zip(plain, subjects, strict=True):
            if not subject and rule not in (None, "video"):
                raise PainscopeError(
                    f"That rule finds no subject for {path.name}; choose another, or rename it."
                )
            videos[path] = replace(videos[path], subject=spelling(subject) or None)
        return replace(self, videos=videos)


def find_sources(
    sources: Sequence[Path],
    study_folder: Path,
    reporter: Reporter = SILENT,
) -> Found:
    found = Found(list(sources))
    own = [study_folder / name for name in _STUDY_OWN]
    for source in sources:
        reporter.check()
        dataset = read_dataset(source, reporter) if source.is_dir() else None
        if dataset is not None:
            found.datasets.append(dataset)
            found.problems += dataset.problems
            found.videos |= {
                c.path: NewClip(Footage(c.path), "", c.subject, c.attributes, c.name, c.frame_truth)
                for c in dataset.clips
            }
            continue
        paths = [p for p in find_recordings([source]) if not any(map(p.is_relative_to, own))]
        if not paths:
            found.problems.append(f"{source} holds no videos or numbered images; check the folder.")
        found.add(paths)
    return found


def open_videos(found: Found, reporter: Reporter) -> dict[Path, str]:
    """The fingerprint of each video that opens. The others are named in `found.problems`."""
    fingerprints = {}
    for done, (path, entry) in enumerate(found.videos.items(), 1):
        try:
            open_recording(path, threads=1).close()
            fingerprints[path] = fingerprint(path)
        except PainscopeError as error:
            found.problems.append(f"{entry.name}: {error}" if entry.name else str(error))
        reporter.update("Checking videos", done, len(found.videos))
    return fingerprints
