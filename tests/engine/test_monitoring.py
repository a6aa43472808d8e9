import errno
import json
import os
import threading
import time
from contextlib import contextmanager
from datetime import datetime

import cv2
import numpy as np
import pandas as pd
import pytest

from painscope.engine.demo.scene import Actor, draw_scene
from painscope.engine.monitoring import recorder
from painscope.engine.monitoring.clips import add_saved_videos
from painscope.engine.monitoring.history import Recent, Trend
from painscope.engine.monitoring.monitor import Monitor
from painscope.engine.monitoring.options import MonitorOptions
from painscope.engine.predicting import predict
from painscope.predictions.alerts import Kind
from painscope.predictions.curve import GAP
from painscope.video import live, live_faults
from painscope.video.file import VideoFile
from tests.lockstep import monitor_in_lockstep
from tests.servers import PASSWORD, NetworkCamera
from tests.support import face_video

RATE = 10
PATIENT, VISITOR = 9, 12  # The model has seen neither.


def levels(*spans):
    """From pairs of seconds and a level."""
    return np.concatenate([np.full(round(s * RATE), float(level)) for s, level in spans])


def patient(*spans, size=(320, 240)):
    return list(draw_scene([Actor(PATIENT, levels(*spans))], size, RATE))


@pytest.fixture
def watch(cartoon_model, tmp_path):
    """Monitors some pictures, and returns the frames indexed by time, the events and a summary."""

    def run(pictures, actions=None, **options):
        out, chosen = tmp_path / "live.csv", MonitorOptions(**options)
        summary = monitor_in_lockstep(
            cartoon_model.path, pictures, RATE, out, chosen, actions
        ).run()
        events = pd.read_csv(summary.events, keep_default_na=False)
        return pd.read_csv(out, index_col="time_s"), events, summary

    return run


def alerts(events, kind):
    own = events[events.kind == kind]
    return list(zip(own.event.str.removeprefix("alert "), own.time_s, strict=True))


def near(time_s):
    return pytest.approx(time_s, abs=0.7)


def test_a_session_captures_rest_ignores_a_wince_and_alerts_on_lasting_pain(watch, cartoon_model):
    actions = {10: Monitor.acknowledge, 11: lambda monitor: monitor.mark("=drug given")}
    frames, events, summary = watch(patient((4, 0), (0.4, 3), (1.6, 0), (5, 3), (7, 0)), actions)
    assert list(frames.frame) == list(range(180))
    assert (frames.level.loc[12:] == 0).all()
    assert (frames.level.loc[6.2:10.8] >= 2).all()
    assert (set(frames.rest.loc[:3.0]), set(frames.rest.loc[4.0:])) == ({"auto"}, {"marked"})
    assert frames.filter(like="weight_").isna().all(axis=None)
    assert all(datetime.fromisoformat(stamp).tzinfo for stamp in frames.wall_time)
    expected = [("raised", near(8.6)), ("acknowledged", near(10)), ("ended", near(16.2))]
    assert alerts(events, "pain") == expected
    assert list(events[events.event == "marker"].text) == ["'=drug given"]
    about = json.loads(summary.out.with_name("live.csv.json").read_text())
    assert about["model"]["verdict"] == cartoon_model.verdict
    assert {path.suffix for path in summary.out.parent.iterdir()} == {".csv", ".json"}


def test_someone_already_in_pain_never_reads_as_0_and_can_be_captured_later(watch):
    frames, events, _ = watch(patient((6, 3), (5, 0)), {6.5: Monitor.capture_rest})
    assert (frames.level.loc[0.5:5.9] >= 2).all()
    assert list(events.event[events.event.str.startswith("rest")]) == [
        "rest refused",
        "rest captured",
    ]
    assert alerts(events, "pain")[0] == ("raised", near(3.4))
    assert (frames.level.loc[10:] == 0).all()


def test_mild_pain_is_taken_for_rest_only_if_the_user_asks(watch):
    frames, events, _ = watch(patient((8, 1.2)), {4: Monitor.capture_rest})
    assert (frames.level.loc[1:6.5] >= 1).mean() > 0.9
    assert list(events.event[1:3]) == ["rest refused", "rest captured"]


def test_a_visitor_is_never_read_until_the_user_picks_them(watch):
    nobody = np.nan
    scene = [
        Actor(PATIENT, levels((6, 0), (5, nobody), (5, 0)), x=0.3),
        Actor(VISITOR, levels((4, nobody), (12, 3)), x=np.repeat([0.72, 0.3, 0.72], [70, 30, 60])),
    ]
    pick = {14: lambda monitor: monitor.pick(0.72, 0.55)}
    frames, events, _ = watch(draw_scene(scene, (480, 270), RATE), pick)
    assert (frames.level.loc[4:5.9] == 0).all()
    assert not frames.face.loc[6:10.9].any()
    assert frames.level.loc[6:10.9].isna().all()
    assert (frames.level.loc[12:13.9] == 0).all()
    assert (frames.level.loc[14.5:] >= 2).all()
    assert set(frames.rest.loc[14.5:]) == {"auto"}  # The patient's rest face is not the visitor's.
    assert [what for what, _ in alerts(events, "no face")] == ["raised", "ended"]


def test_a_real_stranger_in_the_subjects_place_is_a_gap(watch, shared):
    def clip(name):
        with VideoFile(shared / "expression-clips" / "videos" / name) as video:
            return [frame.rgb for frame in video.frames(end_s=3.6)][::3]

    subject, stranger = clip("s142_1.mp4"), clip("s173_1.mp4")
    frames, _, _ = watch(subject + stranger + subject[::-1])
    assert frames.face.loc[0.5:2.9].all()
    assert not frames.face.loc[3:5.9].any()
    assert frames.face.loc[6.8:].all()


def test_darkness_and_a_frozen_picture_are_gaps_with_alerts_of_their_own(watch):
    seen = patient((6, 0))
    dark = [picture // 16 for picture in seen[20:50]]
    frames, events, _ = watch([*seen[:20], *dark, *seen[20:40], *[seen[39]] * 50, *seen[40:]])
    assert not frames.face.loc[2:4.9].any()
    assert not frames.face.loc[10.2:11.9].any()
    assert frames.face.loc[13:].all()
    assert (frames.gap_reason[3.0], frames.gap_reason[11.0]) == ("dark", "frozen")
    assert alerts(events, "too dark") == [("raised", near(4)), ("ended", near(5.5))]
    assert alerts(events, "frozen picture") == [("raised", near(9.6)), ("ended", near(12.5))]


def test_the_rest_face_can_come_from_the_study(watch, trained_study):
    pictures = draw_scene([Actor(2, levels((1, 2), (1, 0)))], (400, 300), RATE)
    frames, _, _ = watch(pictures, study=trained_study, subject="cartoon03")
    assert (set(frames.rest), set(frames.trained_on)) == ({"auto"}, {1})
    assert (frames.level.loc[0.8] >= 1, frames.level.loc[1.8]) == (True, 0)


def test_monitor_and_predict_agree_on_a_file(cartoon_model, tmp_path):
    rest = face_video(tmp_path / "rest.mp4", [0] * 15, PATIENT)
    video = face_video(tmp_path / "a.mp4", np.interp(range(75), [15, 40, 60], [0, 3, 0]), PATIENT)
    out = tmp_path / "live.csv"
    summary = Monitor(cartoon_model.path, video, out, MonitorOptions(rest=rest)).run()
    [curve] = predict(cartoon_model.path, video, rest=rest)
    frames = pd.read_csv(out)
    assert len(frames) + summary.dropped == 75
    assert frames.time_s.to_numpy() == pytest.approx(curve.time_s[frames.frame])
    both = frames[frames.face == 1]
    assert both.level.nunique() > 2
    assert (both.level == curve.level[both.frame]).mean() >= 0.97


def test_video_around_an_alert_is_saved_and_becomes_a_clip(watch, trained_study, monkeypatch):
    monkeypatch.setattr(recorder, "AROUND_ALERT_S", 2)
    pictures = patient((8, 0), (2, 3), (8, 0))
    _, _, summary = watch(pictures, save_video="alerts", alert_after_s=1, subject="bed 4")
    [saved] = summary.videos
    with VideoFile(saved) as video:
        assert 6 < list(video.frames())[-1].time_s < 10
    [clip] = add_saved_videos(trained_study, [saved], summary.subject).clips
    assert (clip.subject, trained_study.clip(clip.id).coverage) == ("bed 4", 1)
    assert clip.id not in trained_study.labels()


def test_a_whole_recording_survives_a_change_of_size(watch):
    _, _, summary = watch(patient((1, 0)) + patient((1, 0), size=(481, 271)), save_video="all")
    with VideoFile(summary.videos[0]) as video:
        assert [frame.time_s for frame in video.frames()][-1] == pytest.approx(1.9)


def test_an_earlier_session_of_the_same_name_is_kept(watch, tmp_path):
    watch(patient((0.5, 0)))
    watch(patient((0.2, 0)))
    assert len(pd.read_csv(tmp_path / "live.earlier-1.csv")) == 5
    assert "5 frames read" in (tmp_path / "live.earlier-1.events.csv").read_text()


def test_a_full_disk_raises_an_alert_and_the_watch_goes_on(watch, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill_disk(monitor):
        monkeypatch.setattr(os, "fsync", full)
        monitor.mark("forces a write")

    _, events, summary = watch(patient((4, 0), (4, 3)), {1: fill_disk})
    assert alerts(events, "not saving")
    assert alerts(events, "pain")
    assert "No space left" in summary.problems[0]


@contextmanager
def running(monitor):
    cancel = threading.Event()
    thread = threading.Thread(target=monitor.run, kwargs={"cancel": cancel})
    thread.start()

    def until(condition):
        deadline = time.monotonic() + 30
        while not condition(status := monitor.status):
            assert thread.is_alive() and time.monotonic() < deadline, status
            time.sleep(0.02)
        return status

    try:
        yield until
    finally:
        cancel.set()
        thread.join()


def alerting(kind):
    return lambda status: kind in {alert.kind for alert in status.alerts}


def test_a_stream_freezes_is_lost_and_returns_at_another_size(cartoon_model, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "RETRY_S", 0.1)
    monkeypatch.setattr(live_faults, "FROZEN_AFTER_S", 1)
    there = patient((2, 0))
    pictures, out = there + there[::-1], tmp_path / "live.csv"
    with (
        NetworkCamera("rtsp", pictures, rate=15) as camera,
        running(Monitor(cartoon_model.path, camera.url, out)) as until,
    ):
        until(lambda status: status.level == 0)
        camera.frozen = True
        assert until(alerting(Kind.FROZEN)).level == GAP
        camera.frozen = False
        camera.pictures = [cv2.resize(picture, (640, 480)) for picture in pictures]
        before = until(lambda status: status.level == 0 and status.frame.size == (640, 480))
        camera.unplug()
        assert until(alerting(Kind.SOURCE_LOST)).level == GAP
        assert pd.read_csv(out).frame.max() >= before.frame.index  # On disk while it runs.
        camera.pictures = pictures
        camera.plug_in()
        until(lambda status: status.level == 0 and not status.alerts)
    assert pd.read_csv(out).time_s.is_monotonic_increasing
    assert not [path for path in tmp_path.iterdir() if PASSWORD.encode() in path.read_bytes()]


def test_the_plots_remember_a_day_in_fixed_memory_without_losing_a_peak():
    recent, trend = Recent(), Trend()
    for second in range(0, 86_400, 5):
        intensity = 3.0 if second == 40_000 else np.nan if second > 80_000 else 1.0
        recent.add(second, intensity)
        trend.add(second, intensity)
    edges, means, peaks = trend.bins()
    assert len(means) <= 512
    assert edges[np.nanargmax(peaks)] == pytest.approx(40_000, abs=256)
    assert (np.nanmax(peaks), np.nanmedian(means), np.isnan(means[-1])) == (3, 1, True)
    assert recent.intensities(86_400)[0][[0, -1]].tolist() == [86_340, 86_395]
