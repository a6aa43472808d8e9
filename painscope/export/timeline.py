"""A clip's curve, levels and weights as a picture."""

import textwrap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from painscope.export.readings import caveat
from painscope.export.sheets import xml_text
from painscope.faces import GapReason
from painscope.files import replacing
from painscope.palette import GAP_COLOUR, SERIES_COLOURS, level_colour
from painscope.predictions.curve import GAP, Curve, count_gaps, reading_names
from painscope.predictions.episodes import runs
from painscope.video.timing import frame_ends

# Names are text, even between dollar signs, and an SVG's text stays editable.
STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}
_DASHES = ("-", "--", ":", "-.")


def write_timeline(out: Path, curve: Curve) -> None:
    with rc_context(STYLE), warnings.catch_warnings(), replacing(out) as partial:
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((10, 5.2), dpi=200, layout="constrained")
        intensity, strip, weights = figure.subplots(3, sharex=True, height_ratios=[6, 0.7, 3])
        figure.suptitle(xml_text(f"{curve.video}, subject {curve.subject}"), weight="bold")
        draw_curve(intensity, strip, curve)
        names = enumerate(reading_names(curve.model))
        patches = [Patch(color=level_colour(n), label=xml_text(f"{n} {name}")) for n, name in names]
        reasons = ", ".join(GapReason(reason).description for reason in count_gaps([curve]))
        gap_label = f"not read: {reasons}" if reasons else "not read"
        patches.append(Patch(facecolor=GAP_COLOUR, hatch="///", label=gap_label))
        intensity.legend(
            handles=patches, ncols=6, frameon=False, loc="lower left", bbox_to_anchor=(0, 1)
        )
        for level, weight in enumerate(curve.weights.T, 1):
            style = {"color": level_colour(level), "linestyle": _DASHES[(level - 1) % len(_DASHES)]}
            weights.plot(curve.time_s, weight, label=f"branch {level}", linewidth=1.2, **style)
        weights.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
        weights.set(xlabel="Time (s)", ylabel="RGP weight", ylim=(0, None))
        weights.spines[["top", "right"]].set_visible(False)
        figure.supxlabel(textwrap.fill(caveat(curve), 160), fontsize=8, x=0.01, ha="left")
        figure.savefig(partial, format=out.suffix[1:].lower())


def draw_curve(intensity: Axes, strip: Axes, curve: Curve) -> None:
    """The expected level as a line with breaks, and under it each frame's level as a colour."""
    top = len(curve.model.level_names) - 1
    ends_s = frame_ends(curve.time_s)
    intensity.plot(curve.time_s, curve.intensity, color=SERIES_COLOURS[0], linewidth=1.4)
    intensity.set(ylabel="Intensity", ylim=(-0.08, top + 0.08), yticks=range(top + 1))
    intensity.set_xlim(0, max(float(ends_s[-1]), 1e-3))
    intensity.grid(axis="y", alpha=0.3)
    intensity.spines[["top", "right"]].set_visible(False)
    for level in np.unique(curve.level).tolist():
        spans = runs(curve.level == level)
        bars = [
            (curve.time_s[start], ends_s[stop - 1] - curve.time_s[start]) for start, stop in spans
        ]
        # Higher levels stand taller, so that the strip reads without its colours.
        height = 1 if level == GAP else (level + 1) / (top + 1)
        hatch = "///" if level == GAP else None
        strip.broken_barh(
            bars, (0, height), facecolor=level_colour(level), hatch=hatch, linewidth=0
        )
    strip.set(ylabel="Level", ylim=(0, 1), yticks=[])
    strip.spines[["top", "right", "left"]].set_visible(False)
