"""painscope doctor"""

from pathlib import Path
from typing import Annotated

import typer

from painscope.errors import PainscopeError
from painscope.gui.launch import check_display, why_no_window
lazy from painscope.engine import doctor as checks
lazy from painscope.engine.doctor import Grade


def doctor(
    copy_weights: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Instead, put the backbone's weights here, for a machine without internet.",
        ),
    ] = None,
) -> None:
    """Check the device, codecs, weights, cameras and window, and say how to mend each."""
    if copy_weights is not None:
        typer.echo(f"Wrote {checks.copy_weights(copy_weights)}")
        return
    grades = set()
    for finding in checks.examine({"Window": _window}):
        typer.echo(f"{finding.grade:8}{finding.topic}: {finding.text}")
        grades.add(finding.grade)
    raise typer.Exit(int("problem" in grades))


def _window() -> tuple[Grade, str]:
    try:
        check_display()
    except PainscopeError as error:
        return "note", " ".join(filter(None, dict.fromkeys([str(error), why_no_window("")])))
    if lacking := why_no_window(""):
        return "note", lacking
    return "ok", "Qt loads, and a display is set."
