import numpy as np
import pytest
from typer.testing import CliRunner

from painscope.cli.app import app
from painscope.engine.demo import study as demo
from painscope.engine.demo.scene import Actor, draw_scene
from painscope.engine.models import study_models
from painscope.errors import Cancelled, PainscopeError
from painscope.faces.detection import COARSE, detect_faces
from painscope.study import Study


@pytest.mark.parametrize("person", range(demo.PEOPLE + 1))
def test_every_cartoon_is_found_in_grey_at_every_level(person):
    for rgb in draw_scene([Actor(person, [0, 1.5, 3])], (320, 240), 1):
        assert len(detect_faces(np.ascontiguousarray(rgb[..., 1]), COARSE)) == 1


def test_the_demonstration_resumes_and_then_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "PEOPLE", 2)
    monkeypatch.setattr(demo, "STEPS", 20)
    monkeypatch.setattr(demo, "MONITOR_RATE", 1)

    def interrupt(progress):
        if progress.done == 3:
            raise Cancelled

    def run():
        result = CliRunner().invoke(
            app, ["demo", str(tmp_path), "--no-window"], catch_exceptions=False
        )
        assert result.exit_code == 0
        made = [*tmp_path.rglob("*.mp4"), *tmp_path.rglob("*.safetensors")]
        return result.stdout, {path: path.stat().st_mtime_ns for path in made}

    with pytest.raises(Cancelled):
        demo.make_demo(tmp_path, progress=interrupt)
    assert run() == run()
    study = Study(tmp_path)
    [card] = study_models(study)
    assert study.synthetic and card.synthetic and not card.trusted
    assert (tmp_path / demo.MONITOR_VIDEO).is_file()
    assert sorted(study.labels().values()) == [0, 0, 1, 1, 2, 2, 3, 3]
    for clip in study.clips():
        truth = study.frame_truth(clip)
        assert (len(truth), truth.max(), clip.coverage) == (clip.frames, study.labels()[clip.id], 1)


@pytest.mark.parametrize("occupy", [Study.create, lambda folder: (folder / "notes.txt").touch()])
def test_a_folder_with_anything_else_in_it_is_left_alone(tmp_path, occupy):
    occupy(tmp_path)
    before = list(tmp_path.rglob("*"))
    with pytest.raises(PainscopeError, match="new or empty folder"):
        demo.make_demo(tmp_path)
    assert list(tmp_path.rglob("*")) == before
