import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from painscope.engine.importing import import_study
from painscope.models.model import load_model, save_model
from tests.support import face_video

INTERRUPTED = np.array([0] * 10 + [3] * 8 + [0] * 6 + [np.nan] * 8 + [0] * 12 + [2] * 8 + [0] * 4)


@pytest.fixture
def review(qtbot, window, trained_study):
    """A function that opens Review on a clip and waits for its curve."""
    window.session.open(trained_study)

    def show(clip):
        window.session.show("Review", clip.id)
        page = window.pages["Review"]
        reading = page.reading
        qtbot.waitUntil(
            lambda: bool(reading.curves) and reading.curves[0].video == clip.name, timeout=60_000
        )
        return page

    return show


@pytest.fixture
def stranger(trained_study, tmp_path):
    """Someone the model has not seen, who winces twice and is out of view in between."""
    video = face_video(tmp_path / "stranger.mp4", INTERRUPTED, 11, rate=15)
    import_study(trained_study, [video])
    return trained_study.clips()[-1]


def arrives(qtbot, reading, index):
    qtbot.waitUntil(lambda: reading.player.frame is not None and reading.player.index == index)


def test_video_plots_and_table_move_together_and_a_gap_is_a_break(qtbot, review, stranger, press):
    page = review(stranger)
    reading, timeline = page.reading, page.reading.timeline
    curve = reading.curves[0]
    assert "Not trained on this subject" in page.facts.text() and "Not rated" in page.facts.text()
    assert "Rest face from their own frames" in page.facts.text()
    assert curve.model.verdict in page.caution.text()
    assert np.isnan(timeline.lines[0].item.getData()[1][24:32]).all()

    for plot, frame in zip(timeline.plots, (13, 27, 47), strict=True):
        view = plot.getViewBox()
        point = QPointF(curve.time_s[frame] + 0.03, view.viewRect().center().y())
        where = plot.mapFromScene(view.mapViewToScene(point))
        qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=where)
        arrives(qtbot, reading, frame)
        assert {playhead.value() for playhead in timeline.playheads} == {curve.time_s[frame]}
        assert len(reading.player.view.boxes) == (frame != 27)
        assert ("not read (no face)" in reading.readout.text()) == (frame == 27)

    reading.go_to(0)
    for expected in (3, 2):
        press("p")
        arrives(qtbot, reading, reading.player.playback.position)
        assert INTERRUPTED[reading.player.index] == expected
    press("z")
    assert timeline.span[1] - timeline.span[0] == pytest.approx(len(INTERRUPTED) / 15 / 2, abs=0.01)
    assert {tuple(plot.viewRange()[0]) for plot in timeline.plots} == {timeline.span}

    frame, button = reading.top_frames.buttons[0]
    qtbot.waitUntil(lambda: not button.icon().isNull())
    button.click()
    arrives(qtbot, reading, int(np.nanargmax(curve.weights[:, -1])))

    reading.table_button.click()
    table = reading.rgp_table.model
    assert reading.rgp_table.table.currentIndex().column() == frame
    assert table.headerData(2, Qt.Orientation.Vertical).startswith("Branch 3")
    cells = [table.index(2, at).data() for at in range(table.columnCount())]
    assert cells[27] is None and sum(float(c) for c in cells if c) == pytest.approx(1, abs=0.01)


def test_two_models_overlay_and_a_trained_on_subject_is_marked(qtbot, review, trained_study):
    [path] = trained_study.models_dir.glob("*.safetensors")
    model = load_model(path)
    older = replace(model.card, created="2020-01-01T00:00:00+00:00", verdict="No better <i>yet.")
    save_model(model, older, path.with_name("older.safetensors"))
    page = review(trained_study.clips()[0])
    assert "This model was trained on this subject" in page.caution.text()
    qtbot.keyClick(page.compared, Qt.Key.Key_End)
    qtbot.waitUntil(lambda: len(page.reading.curves) == 2, timeout=60_000)
    assert [line.dashed for line in page.reading.timeline.lines[:2]] == [False, True]
    assert "Both models" in page.caution.text() and "No better <i>yet." in page.caution.text()


def test_a_missing_video_is_explained_and_the_next_clip_still_opens(
    qtbot, window, review, trained_study, press
):
    first, second, third = trained_study.clips()[:3]
    page = review(first)
    second.footage.path.unlink()
    shutil.rmtree(trained_study.clip_cache(second))
    press(Qt.Key.Key_PageDown)
    qtbot.waitUntil(lambda: "does not exist" in page.waiting.text.text(), timeout=60_000)
    assert not page.reading.curves and not page.reading.timeline.isVisible()
    qtbot.keyClicks(page.clips.search, third.name + "\r")
    qtbot.waitUntil(lambda: bool(page.reading.curves), timeout=60_000)
    assert page.reading.curves[0].video == third.name


@pytest.mark.parametrize("levels", [[np.nan] * 6, [0]], ids=["no face", "one frame"])
def test_a_clip_with_next_to_nothing_in_it_still_shows(
    review, trained_study, tmp_path, press, levels
):
    import_study(trained_study, [face_video(tmp_path / "odd.mp4", np.array(levels), 11)])
    page = review(trained_study.clips()[-1])
    for key in "pza":
        press(key)
    page.grab()
    page.reading.table_button.click()
    page.grab()
    assert f"of {len(levels)} frames" in page.facts.text()
    assert ("Model reads" in page.facts.text()) == page.reading.curves[0].face.any()
