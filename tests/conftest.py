import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

lazy from painscope.engine.demo.study import add_cartoon_clips
lazy from painscope.engine.models import study_models
lazy from painscope.engine.training import train
lazy from painscope.learning.recipe import Recipe
lazy from painscope.study import Study

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the shared test data is not beside this checkout")
    return SHARED


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """Keeps every test, and any process it starts, away from the user's settings and log."""
    monkeypatch.setenv("PAINSCOPE_SETTINGS", str(tmp_path_factory.mktemp("settings")))


@pytest.fixture(scope="session")
def cartoon_study(tmp_path_factory):
    """Cartoon people 0 to 7, four rated clips each with frame truth, and one model. Read only."""
    study = Study.create(tmp_path_factory.mktemp("cartoons"), synthetic=True)
    add_cartoon_clips(study, people=8, frames=30)
    train(study, recipe=Recipe(steps=200))
    return study


@pytest.fixture(scope="session")
def cartoon_model(cartoon_study):
    """The card of that study's model; its file is `.path`."""
    return study_models(cartoon_study)[0]


@pytest.fixture
def trained_study(cartoon_study, tmp_path):
    """A copy of the cartoon study, with its videos, cache and model, that a test may change."""
    return Study(shutil.copytree(cartoon_study.folder, tmp_path / "cartoons"))
