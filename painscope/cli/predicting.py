"""painscope predict"""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import Device, ModelFile
from painscope.cli.running import finish_batch, progress_bar
from painscope.errors import PainscopeError
lazy from painscope.engine import predicting
lazy from painscope.engine.cluster import joined, leads
lazy from painscope.export.frames import write_frames
lazy from painscope.predictions.curve import Curve


def predict(
    model: ModelFile,
    sources: Annotated[list[Path], typer.Argument(metavar="SOURCE", help="Videos or folders.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The frames file: CSV or XLSX.")],
    subjects: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="A table with video and subject columns.")
    ] = None,
    rest: Annotated[
        Path | None, typer.Option(metavar="VIDEO", help="A video of the person at rest.")
    ] = None,
    device: Device = None,
) -> None:
    """Read every frame of some videos with a model."""
    if out.resolve() in {path.resolve() for path in (model, *sources, subjects, rest) if path}:
        raise PainscopeError(f"{out} is one of the inputs; choose another name for --out.")
    notes: dict[str, None] = {}
    problems: list[str] = []

    def noting(curves: Iterable[Curve]) -> Iterator[Curve]:
        for curve in curves:
            notes.update(dict.fromkeys([curve.model.verdict, *curve.notes]))
            yield curve

    work = out.with_name(f".{out.name}.unfinished")
    with joined(), progress_bar() as progress:
        curves = predicting.predict(
            model,
            sources,
            subjects=subjects,
            rest=rest,
            device=device,
            work=work,
            problems=problems,
            progress=progress,
        )
        written = write_frames(noting(curves), out)
        if leads():
            shutil.rmtree(work, ignore_errors=True)
    if written:
        typer.echo(out)
    finish_batch(notes, problems)
