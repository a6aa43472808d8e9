"""painscope import"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from painscope.cli.running import finish_batch, progress_bar
from painscope.errors import PainscopeError
lazy from painscope.engine.importing import import_study
lazy from painscope.study.tables.table import UnclearColumn

Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="This column's name in the table; '' for none.")
]


def import_(
    study: Annotated[Path, typer.Argument(help="The study's folder; created if needed.")],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SOURCE", help="Videos, folders, or a known dataset's folder."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="CSV, TSV or XLSX with video, subject, label, rater."),
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="pain4 (default), nrs, face3, or names like calm,tense."),
    ] = None,
    label_kind: Annotated[
        Literal["observer", "self-report", "stimulus"] | None,
        typer.Option(help="What the labels are. Default: observer."),
    ] = None,
    subject_from: Annotated[
        str | None,
        typer.Option(
            metavar="RULE",
            help=r"Take subjects from names: prefix, folder, top-folder, video (each is a "
            r"different person), or a pattern such as '(P\d+)'.",
        ),
    ] = None,
    video_column: Column = None,
    subject_column: Column = None,
    label_column: Column = None,
    rater_column: Column = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet to read.")] = None,
    rater: Annotated[str, typer.Option(metavar="NAME", help="For rows that name no rater.")] = "",
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Skip rows about videos that are not there.")
    ] = False,
    scan: Annotated[bool, typer.Option(help="Find faces now, or when first needed.")] = True,
) -> None:
    """Add videos and labels to a study. Running it twice changes nothing."""
    roles = ("video", "subject", "label", "rater")
    given = zip(roles, (video_column, subject_column, label_column, rater_column), strict=True)
    try:
        with progress_bar() as progress:
            imported = import_study(
                study,
                sources or [],
                labels,
                scale,
                label_kind=label_kind,
                subject_from=subject_from,
                columns={role: name for role, name in given if name is not None},
                sheet=sheet,
                rater=rater,
                skip_unknown=skip_unknown,
                scan=scan,
                progress=progress,
            )
    except UnclearColumn as error:
        if error.role == "sheet":
            raise PainscopeError(f"{error} Use --sheet NAME.") from error
        option = f"--{error.role}-column NAME"
        none = "" if error.role == "video" else ", with '' if there is none"
        raise PainscopeError(f"{error} Use {option}{none}.") from error
    typer.echo(imported.summary)
    finish_batch(imported.notes, imported.problems)
