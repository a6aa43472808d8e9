"""painscope export"""

from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import StudyFolder
from painscope.cli.running import finish_batch, progress_bar
from painscope.export.kinds import KINDS
lazy from painscope.engine.exporting import export_study

_KINDS = "; ".join(f"{what} ({' '.join(kind.formats)})" for what, kind in KINDS.items())


def export(
    study: StudyFolder,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="Its extension chooses the format. Where a file holds one clip and there are "
            "several, they go into a folder of this name.",
        ),
    ],
    what: Annotated[str, typer.Option(metavar="KIND", help=f"{_KINDS}.")] = "frames",
    clip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this clip. May be repeated.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the study's newest model.")
    ] = None,
    codes: Annotated[
        bool,
        typer.Option(
            "--codes", help="Replace names with study codes; drop notes and extra columns."
        ),
    ] = False,
    keep_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="With --codes, keep this extra column. May be repeated."),
    ] = None,
) -> None:
    """Write a study's readings, ratings or audit trail."""
    with progress_bar() as progress:
        exported = export_study(
            study,
            what,
            out,
            clips=clip or None,
            model=model,
            codes=codes,
            keep_columns=keep_column or (),
            progress=progress,
        )
    for path in exported.files:
        typer.echo(path)
    finish_batch(exported.notes, exported.problems)
