"""painscope demo"""

from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.running import progress_bar
lazy from painscope.engine.demo.study import MONITOR_VIDEO, make_demo
lazy from painscope.engine.models import study_models
lazy from painscope.gui.launch import open_window


def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="A new or empty folder. Default: your data folder."),
    ] = None,
    window: Annotated[bool, typer.Option(help="Open the study in the window.")] = True,
) -> None:
    """Draw a synthetic study of cartoon faces, train on it, and open it."""
    with progress_bar() as progress:
        study = make_demo(folder, progress=progress)
    card = study_models(study)[0]
    typer.echo(f"Synthetic demonstration study: {study.folder}")
    typer.echo(f"Model: {card.path}")
    typer.echo(f"Video for the monitor: {study.folder / MONITOR_VIDEO}")
    typer.echo(card.verdict)
    if window:
        open_window(study.folder, "Review")
