"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

StudyFolder = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")]
ModelFile = Annotated[Path, typer.Argument(help="A model file.")]
Device = Annotated[
    str | None, typer.Option(metavar="D", help="cpu, cuda, cuda:1 or mps. Default: the fastest.")
]
