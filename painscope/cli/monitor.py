"""painscope monitor"""

from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import Device, ModelFile
from painscope.cli.running import finish_batch, progress_bar
from painscope.engine.monitoring.options import ALERT_AFTER_S, MonitorOptions, SaveVideo
from painscope.errors import PainscopeError
lazy from painscope.cli.monitor_terminal import run_in_terminal
lazy from painscope.engine.monitoring.clips import add_saved_videos
lazy from painscope.engine.monitoring.monitor import Monitor
lazy from painscope.study import Study


def monitor(
    model: ModelFile,
    source: Annotated[
        str,
        typer.Option(
            metavar="CAMERA|URL|FILE",
            envvar="PAINSCOPE_SOURCE",
            help="A camera's name or number, an rtsp:// or http:// address, or a video file. "
            "Use the variable to keep a password out of the shell's history and the process list.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="The frames file; events go beside it.")
    ],
    rest: Annotated[
        Path | None,
        typer.Option(metavar="VIDEO", help="The person at rest, in place of the opening capture."),
    ] = None,
    subject: Annotated[str, typer.Option(metavar="NAME", help="Who is being watched.")] = "",
    study: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take the subject's rest face from this study."),
    ] = None,
    alert_level: Annotated[
        int | None,
        typer.Option(metavar="N", help="Alert at this level or more. Default: 2 on a 0-3 scale."),
    ] = None,
    alert_after: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long pain lasts before it alerts.")
    ] = ALERT_AFTER_S,
    save_video: Annotated[
        SaveVideo, typer.Option(help="Save no video, the seconds around pain alerts, or all of it.")
    ] = "none",
    add_to_study: Annotated[
        bool, typer.Option("--add-to-study", help="Add the saved video to --study, to be rated.")
    ] = False,
    lsl: Annotated[
        bool, typer.Option("--lsl", help="Publish readings on the network by Lab Streaming Layer.")
    ] = False,
    device: Device = None,
) -> None:
    """Read a face live, alert on lasting pain, and log every frame. Ctrl+C stops."""
    if study is not None and not subject.strip():
        raise PainscopeError("--study needs to know who is being watched; add --subject NAME.")
    if add_to_study and (study is None or save_video == "none"):
        raise PainscopeError("--add-to-study needs --study, and --save-video alerts or all.")
    opened = None if study is None else Study.open(study)
    options = MonitorOptions(
        subject, rest, opened, alert_level, alert_after, save_video, lsl=lsl, device=device
    )
    summary = run_in_terminal(Monitor(model, source, out, options))
    typer.echo(summary)
    notes, problems = [], summary.problems
    if add_to_study and opened is not None and summary.videos:
        with progress_bar() as progress:
            added = add_saved_videos(opened, summary.videos, summary.subject, progress=progress)
        typer.echo(f"Clips added to the study: {added.new}.")
        notes, problems = added.notes, problems + added.problems
    finish_batch(notes, problems)
