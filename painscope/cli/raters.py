"""Commands for a study with several raters."""

import json
from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import StudyFolder
from painscope.cli.running import finish_batch
lazy from painscope.study import Study
lazy from painscope.study import agreement as statistics
lazy from painscope.study.merging import merge_copy


def agreement(
    study: StudyFolder,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show how far the raters agree: ICC(2,1), and kappa and a confusion table for each pair."""
    opened = Study.open(study)
    found = statistics.agreement(opened)
    if as_json:
        typer.echo(json.dumps(found.to_dict(), indent=2))
        return
    typer.echo(found.summary())
    typer.echo(f"Disagreements to adjudicate: {found.unsettled} of {found.clips} shared clips.")
    names = [opened.scale.describe(value) for value in opened.scale.values]
    width = max(5, *map(len, names))
    for pair in found.pairs:
        typer.echo(f"\n{pair.summary()} Rows are {pair.a}'s ratings.")
        rows = [[name, *counts] for name, counts in zip(names, pair.confusion, strict=True)]
        for cells in [["", *names], *rows]:
            typer.echo(" ".join(f"{cell:>{width}}" for cell in cells))


def merge(
    study: Annotated[Path, typer.Argument(help="The study that takes the ratings.")],
    copy: Annotated[Path, typer.Argument(help="The folder of a copy of that study.")],
) -> None:
    """Bring back the ratings that were made in a copy of a study."""
    merged = merge_copy(Study.open(study), copy)
    typer.echo(merged.summary())
    finish_batch(merged.notes, [])
