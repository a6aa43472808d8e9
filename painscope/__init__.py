"""One pain rating per video clip in, a pain reading for every frame out.

The names in `__all__` are the Python API. Each is imported on first use, since torch takes seconds.
"""

# dataclasses reads typing from sys.modules, even while another thread is still importing it.
import typing  # noqa: F401

lazy from painscope.engine.demo.study import make_demo
lazy from painscope.engine.evaluating import evaluate
lazy from painscope.engine.exporting import export_study
lazy from painscope.engine.importing import import_study
lazy from painscope.engine.predicting import predict
lazy from painscope.engine.readings import predict_study
lazy from painscope.engine.training import train
lazy from painscope.errors import Cancelled, PainscopeError
lazy from painscope.export.frames import write_frames
lazy from painscope.learning.arrays import fit_bags
lazy from painscope.learning.recipe import Recipe
lazy from painscope.models.card import read_card
lazy from painscope.predictions.curve import Curve
lazy from painscope.study import Study
lazy from painscope.study.agreement import agreement

__version__ = "0.1.0"
__all__ = [
    "Cancelled",
    "Curve",
    "PainscopeError",
    "Recipe",
    "Study",
    "agreement",
    "evaluate",
    "export_study",
    "fit_bags",
    "import_study",
    "make_demo",
    "predict",
    "predict_study",
    "read_card",
    "train",
    "write_frames",
]
