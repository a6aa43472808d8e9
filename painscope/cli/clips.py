"""Commands that look after a study's clips and files."""

from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import StudyFolder
from painscope.cli.running import finish_batch, progress_bar
from painscope.errors import PainscopeError
lazy from painscope.engine import relinking, withdrawing
lazy from painscope.engine.cutting import cut_clip
lazy from painscope.study import Study
lazy from painscope.study.cache import cache_bytes, clear_cache, describe_bytes


def cut(
    study: StudyFolder,
    video: Annotated[str, typer.Argument(help="The clip's name, as the study lists it.")],
    length: Annotated[float | None, typer.Option(help="Cut every so many seconds.")] = None,
    span: Annotated[
        list[str] | None, typer.Option(help="Seconds to cut out, such as 12-20.5. Repeatable.")
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the whole in the study too.")] = False,
) -> None:
    """Cut a long recording into clips, without copying or re-encoding it."""
    if (length is None) == (not span):
        raise PainscopeError("Say where to cut with either --length or --span.")
    opened = Study.open(study)
    clips = [*opened.clips(), *opened.clips(in_use=False)]
    clip = next((clip for clip in clips if clip.name == video), None)
    if clip is None:
        raise PainscopeError(f"The study has no clip called {video}; import it, or check the name.")
    spans = [_seconds(text) for text in span or ()]
    for piece in cut_clip(opened, clip, spans=spans, length_s=length, keep=keep):
        typer.echo(piece.name)


def _seconds(span: str) -> tuple[float, float]:
    try:
        start_s, end_s = map(float, span.split("-"))
    except ValueError:
        raise PainscopeError(f"{span} is not a span; give seconds, such as 12-20.5.") from None
    return start_s, end_s


def relink(
    study: StudyFolder,
    folder: Annotated[Path, typer.Argument(help="A folder that now holds the videos.")],
) -> None:
    """Find videos that have moved or been renamed, by their content."""
    opened = Study.open(study)
    with progress_bar() as progress:
        relinked = relinking.relink(opened, folder, progress=progress)
    typer.echo(relinked.summary())
    finish_batch([], relinked.problems())


def withdraw(
    study: StudyFolder,
    subject: Annotated[str, typer.Argument(help="The subject, as the study lists them.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a subject from the study and its backups, for good."""
    opened = Study.open(study)
    if not yes:
        typer.confirm(withdrawing.question(opened, subject), abort=True, err=True)
    typer.echo(withdrawing.withdraw(opened, subject).summary())


def cache(
    study: StudyFolder,
    clear: Annotated[bool, typer.Option("--clear", help="Delete the cache.")] = False,
) -> None:
    """Show the size of a study's cache, or clear it. It is rebuilt when needed."""
    opened = Study.open(study)
    if clear:
        clear_cache(opened)
    typer.echo(f"The cache holds {describe_bytes(cache_bytes(opened))}.")
