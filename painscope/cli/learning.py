"""painscope train and painscope evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from painscope.cli.arguments import Device, StudyFolder
from painscope.cli.running import finish_batch, progress_bar
from painscope.learning.recipe import LOSSES, POOLINGS, RECIPES
from painscope.parallel import processes_for_fits
lazy from painscope.engine import evaluating, training
lazy from painscope.engine.cluster import joined, leads

RecipeName = Annotated[str, typer.Option(metavar="NAME", help=", ".join(RECIPES))]
PoolingName = Annotated[str | None, typer.Option(metavar="NAME", help=", ".join(POOLINGS))]
LossName = Annotated[str | None, typer.Option(metavar="NAME", help=", ".join(LOSSES))]
Steps = Annotated[int | None, typer.Option(metavar="N", help="Instead of the recipe's own.")]
Background = Annotated[
    bool,
    typer.Option(
        help="Teach that smiles, speech, glasses and turns are not pain. "
        "Turn it off if the target is not pain."
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model.")]


def train(
    study: StudyFolder,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Also save the model here.")
    ] = None,
    recipe: RecipeName = "default",
    pooling: PoolingName = None,
    loss: LossName = None,
    steps: Steps = None,
    background: Background = True,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Train a model on a study's rated clips, and print its path and verdict."""
    problems: list[str] = []
    with joined(), progress_bar() as progress:
        card = training.train(
            study,
            out=out,
            recipe=recipe,
            pooling=pooling,
            loss=loss,
            steps=steps,
            background=background,
            seed=seed,
            device=device,
            processes=processes_for_fits(),
            problems=problems,
            progress=progress,
        )
        if leads():
            typer.echo(f"{card.path}\n{card.verdict}")
            finish_batch([f"Trained on {card.clips} clips, using the {card.device}."], problems)


def evaluate(
    study: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    frame_truth: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="A table with video, frame and level.")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="Groups of whole people.")] = 5,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="One fold for each person.")
    ] = False,
    learning_curve: Annotated[bool, typer.Option(help="Ask whether more ratings help.")] = True,
    faces: Annotated[bool, typer.Option("--faces", help="Show faces in the report.")] = False,
    recipe: RecipeName = "default",
    pooling: PoolingName = None,
    loss: LossName = None,
    steps: Steps = None,
    background: Background = True,
    seed: Seed = 0,
    device: Device = None,
) -> None:
    """Cross-validate by person. Writes report.html, metrics.json and predictions.csv."""
    problems: list[str] = []
    with joined(), progress_bar() as progress:
        evaluation = evaluating.evaluate(
            study,
            out,
            frame_truth=frame_truth,
            folds=folds,
            leave_one_out=leave_one_out,
            learning_curve=learning_curve,
            faces=faces,
            recipe=recipe,
            pooling=pooling,
            loss=loss,
            steps=steps,
            background=background,
            seed=seed,
            device=device,
            processes=processes_for_fits(),
            problems=problems,
            progress=progress,
        )
    if evaluation is not None:
        typer.echo(f"{evaluation.report}\n{evaluation.verdict}")
        finish_batch([n for n in evaluation.metrics["notes"] if n not in problems], problems)
