"""The evaluation report: one HTML page that stands alone and that a clinician can read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from matplotlib import rc_context

from painscope.export.report_plots import data_address, example_plot, learning_plot
from painscope.export.timeline import STYLE
from painscope.faces import GapReason
from painscope.files import replacing
from painscope.learning.assessment import Case
from painscope.models.card import ModelCard
from painscope.palette import ink_on, level_colour

_WORTH_MORE = 0.03  # A fall in clip error, from doubling the ratings, that is worth the work.


def write_report(
    out: Path,
    study_name: str,
    card: ModelCard,
    metrics: Mapping[str, Any],
    cases: Sequence[Case],
    stills: Mapping[int, Path],
) -> None:
    """`stills` are JPEG thumbnails by clip id; without them, no face appears."""
    environment = Environment(loader=PackageLoader("painscope", "resources"), autoescape=True)
    environment.globals.update(level_colour=level_colour, ink_on=ink_on, GapReason=GapReason)
    points = metrics["learning_curve"]
    shown = [stills.get(row["clip"]) for row in metrics["disagreements"]]
    with rc_context(STYLE):
        page = environment.get_template("report.html").render(
            study=study_name,
            card=card,
            m=metrics,
            examples=[(why, case, example_plot(case)) for why, case in _examples(cases)],
            learning_plot=learning_plot(points) if len(points) > 1 else None,
            learning_answer=_would_more_help(points),
            stills=[p and p.is_file() and data_address(p.read_bytes(), "jpeg") for p in shown],
        )
    with replacing(out) as partial:
        partial.write_text(page, "utf-8")


def _examples(cases: Sequence[Case]) -> list[tuple[str, Case]]:
    """The middle clip of each rated level, by its miss, and then the two worst: not the best."""
    scored = sorted((c for c in cases if c.curve.face.any()), key=lambda case: case.miss)
    examples = []
    for label in sorted({case.label for case in scored if case.label is not None}):
        alike = [case for case in scored if case.label == label]
        examples.append(("Typical", alike[len(alike) // 2]))
    worst = [c for c in scored if c.miss and all(c is not shown for _, shown in examples)]
    return examples + [("Among the worst", case) for case in worst[-2:]]


def _would_more_help(points: Sequence[Mapping[str, Any]]) -> str:
    if len(points) < 2:
        return "This was not measured: there are too few people, or it was switched off."
    before, after = points[-2], points[-1]
    change = (
        f"Going from {before['clips']} to {after['clips']} rated clips took the error from "
        f"{before['mae']:.2f} to {after['mae']:.2f} of a level, on {after['scored_people']} people."
    )
    if before["mae"] - after["mae"] > _WORTH_MORE:
        return f"Probably yes: the error is still falling. {change}"
    return f"Probably not much: the error is no longer falling clearly. {change}"
