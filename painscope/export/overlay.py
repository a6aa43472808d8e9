"""A clip's video with the face box, the reading and the curve drawn on it."""

import textwrap
import warnings
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageColor, ImageDraw, ImageFont

from painscope.errors import PainscopeError
from painscope.export.readings import caveat
from painscope.export.timeline import STYLE, draw_curve
from painscope.faces import GapReason
from painscope.files import replacing
from painscope.palette import ink_on, level_colour
from painscope.predictions.curve import GAP, Curve, reading_names
from painscope.progress import SILENT, Reporter
from painscope.video.footage import Footage
from painscope.video.sources import open_recording
from painscope.video.timing import frame_durations
from painscope.video.writing import Encoder, VideoWriter

_WIDTH, _MAX_HEIGHT = 960, 720
_BANNER_HEIGHT, _PLOT_HEIGHT = 40, 240


def write_overlay(out: Path, footage: Footage, curve: Curve, reporter: Reporter = SILENT) -> None:
    """One frame for each of the clip's, at its own time. The sound is left out."""
    plot, playhead_x, plot_rows = _plot(curve)
    banners = {n: _banner(f"{n}  {name}", n) for n, name in enumerate(reading_names(curve.model))}
    gap_banners = {str(r): _banner(f"not read: {r.description}", GAP) for r in GapReason}
    rate = 1 / max(float(frame_durations(curve.time_s)[-1]), 1 / 240)
    with open_recording(footage.path) as recording, replacing(out) as partial:
        width, height = recording.size
        zoom = min(_WIDTH / width, _MAX_HEIGHT / height)
        size = (max(2, round(width * zoom)), max(2, round(height * zoom / 2) * 2))
        left = (_WIDTH - size[0]) // 2
        encoder = Encoder((_WIDTH, size[1] + _BANNER_HEIGHT + _PLOT_HEIGHT), rate)
        written = 0
        with closing(VideoWriter(partial, out.suffix.lower(), encoder)) as writer:
            frames = recording.frames(footage.start_s, footage.end_s)
            for at, frame in zip(range(len(curve.time_s)), frames, strict=False):
                level = int(curve.level[at])
                picture = cv2.resize(frame.rgb, size, interpolation=cv2.INTER_AREA)
                if level != GAP:
                    box = (curve.boxes[at] * zoom).round().astype(int).tolist()
                    colour = ImageColor.getrgb(level_colour(level))
                    cv2.rectangle(picture, box[:2], box[2:], colour, 3)
                banner = gap_banners[curve.gap_reason[at]] if level == GAP else banners[level]
                canvas = np.vstack([np.zeros((size[1], _WIDTH, 3), np.uint8), banner, plot])
                canvas[: size[1], left : left + size[0]] = picture
                canvas[-_PLOT_HEIGHT:][plot_rows, playhead_x[at] - 1 : playhead_x[at] + 1] = 0
                writer.write(encoder.encode(canvas, frame.time_s))
                written += 1
                reporter.update("Drawing the video", written, len(curve.time_s))
        if written < len(curve.time_s):
            raise PainscopeError(f"{curve.video} has lost frames since it was read; restore it.")


def _plot(curve: Curve) -> tuple[np.ndarray, list[int], slice]:
    """The picture, each frame's column in it, and the rows that the playhead crosses."""
    with rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((_WIDTH / 120, _PLOT_HEIGHT / 120), dpi=120, layout="constrained")
        intensity, strip = figure.subplots(2, sharex=True, height_ratios=[3, 1])
        draw_curve(intensity, strip, curve)
        strip.xaxis.set_major_formatter("{x:g} s")
        figure.supxlabel(textwrap.fill(caveat(curve), 135), fontsize=7.5, x=0.01, ha="left")
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    points = intensity.transData.transform(np.c_[curve.time_s, np.zeros(len(curve.time_s))])
    rows = slice(_PLOT_HEIGHT - round(intensity.bbox.y1), _PLOT_HEIGHT - round(strip.bbox.y0))
    return np.array(canvas.buffer_rgba())[..., :3], points[:, 0].round().astype(int).tolist(), rows


def _banner(text: str, level: int) -> np.ndarray:
    colour = level_colour(level)
    image = Image.new("RGB", (_WIDTH, _BANNER_HEIGHT), colour)
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 22)
    middle = (_WIDTH / 2, _BANNER_HEIGHT / 2)
    ImageDraw.Draw(image).text(middle, text, ink_on(colour), font, anchor="mm")
    return np.asarray(image)
