import functools
import http.server
import threading
import time
import traceback
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from painscope.errors import PainscopeError
from painscope.video import live, live_camera, live_stream
from painscope.video.live import Feed
from painscope.video.live_choice import live_source
from tests.servers import PASSWORD, NetworkCamera
from tests.support import face_video

PROTOCOLS = ["rtsp", "mjpeg", "mpegts"]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(live, "RETRY_S", 0.05)


def greys(width=320, height=240):
    return [np.full((height, width, 3), shade, np.uint8) for shade in range(60, 200, 10)]


def take_until(feed, done, pause_s=0.0):
    frames, deadline = [], time.monotonic() + 20
    while not done(frames):
        assert time.monotonic() < deadline
        if arrival := feed.take(0.05):
            frames.append(arrival.frame)
            time.sleep(pause_s)
    return frames


def test_a_file_plays_at_its_own_pace_with_its_own_numbers(tmp_path):
    began = time.monotonic()
    with Feed(live_source(str(face_video(tmp_path / "a.mp4", [0] * 11, rate=20)))) as feed:
        frames = take_until(feed, lambda _: feed.ended)
    assert time.monotonic() - began >= 0.5
    assert len(frames) + feed.dropped == 11
    assert [f.time_s for f in frames] == pytest.approx([f.index / 20 for f in frames])


def test_a_slow_reader_skips_to_the_newest_frame_and_counts_the_rest(tmp_path):
    with Feed(live_source(str(face_video(tmp_path / "a.mp4", [0] * 50, rate=50)))) as feed:
        frames = take_until(feed, lambda _: feed.ended, pause_s=0.4)
    assert len(frames) < 15
    assert frames[-1].index == 49
    assert feed.dropped == 50 - len(frames)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_stream_is_retried_and_its_numbers_and_times_carry_on(protocol):
    with NetworkCamera(protocol, greys()) as camera, Feed(live_source(camera.url)) as feed:
        before = take_until(feed, lambda frames: len(frames) == 5)
        camera.unplug()
        before += take_until(feed, lambda _: feed.loss)
        assert PASSWORD not in feed.loss
        time.sleep(0.2)
        camera.pictures = greys(160, 128)
        camera.plug_in()
        after = take_until(feed, lambda frames: frames and frames[-1].size == (160, 128))
        assert feed.loss is None
    assert (np.diff([frame.index for frame in before + after]) > 0).all()
    assert (np.diff([frame.time_s for frame in before + after]) >= 0).all()
    assert after[-1].time_s - before[-1].time_s >= 0.2


def test_a_stream_that_goes_silent_is_lost(monkeypatch):
    monkeypatch.setattr(live_stream, "READ_TIMEOUT_S", 0.3)
    with NetworkCamera("mjpeg", greys()) as camera, Feed(live_source(camera.url)) as feed:
        take_until(feed, len)
        camera.silent = True
        take_until(feed, lambda _: feed.loss)
        assert "No video comes from http://127.0.0.1" in feed.loss
        camera.silent = False
        take_until(feed, lambda _: feed.loss is None)


def test_a_decoder_that_falls_behind_skips_what_has_piled_up(monkeypatch):
    monkeypatch.setattr(live_stream, "_BEHIND_S", 0.3)
    with NetworkCamera("mjpeg", greys()) as camera:
        frames = live_source(camera.url).frames(threading.Event())
        indices = [time.sleep(0.15) or next(frames).index for _ in range(10)]
        frames.close()
    assert indices[-1] > 20  # The camera has sent about 37.


def test_a_file_on_a_web_server_is_paced_and_ends(tmp_path):
    face_video(tmp_path / "a.mkv", [0] * 10)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request).start()
        began = time.monotonic()
        with Feed(live_source(f"http://127.0.0.1:{server.server_port}/a.mkv")) as feed:
            frames = take_until(feed, lambda _: feed.ended)
    assert frames[-1].index == 9
    assert time.monotonic() - began >= 0.36


@pytest.mark.parametrize("protocol", ["rtsp", "mjpeg"])
def test_a_wrong_password_is_named_as_the_cause_and_never_shown(protocol):
    with NetworkCamera(protocol, greys()) as camera:
        source = live_source(camera.url.replace(PASSWORD, f"old-{PASSWORD}"))
        with pytest.raises(PainscopeError, match="401") as caught, Feed(source) as feed:
            take_until(feed, len)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


@given(
    st.text("@/:?#%&=[] a1", max_size=5),
    st.text("@/:?#%&=[] a1", max_size=5),
    st.sampled_from(
        [
            "rtsp://admin:{}@127.0.0.1:554/live",
            "http://127.0.0.1/video?user=admin&pwd={}",
            "rtsp://127.0.0.1/user=admin_password={}_channel=1",
            "ftp://admin:{}@127.0.0.1",
            "admin:{}@127.0.0.1/live",
        ]
    ),
)
def test_no_name_or_refusal_holds_a_password(head, tail, address):
    try:
        shown = live_source(address.format(f"{head}hunter{tail}")).name
    except PainscopeError as error:
        shown = str(error)
    assert "hunter" not in shown


@pytest.fixture
def cameras(monkeypatch):
    """Stands in for the operating system's cameras. Camera n shows the shade 100 + n."""
    state = SimpleNamespace(plugged={0: "Laptop Camera", 2: "Ward Camera"}, busy=False)

    class Capture:
        def __init__(self, index, _backend):
            self.index, self.name = index, state.plugged[index]

        def read(self):
            time.sleep(0.02)
            if state.busy or state.plugged.get(self.index) != self.name:
                return False, None
            return True, np.full((48, 64, 3), 100 + self.index, np.uint8)

        def set(self, *_): ...

        def release(self): ...

    def plugged(_backend):
        return [SimpleNamespace(index=at, name=name) for at, name in state.plugged.items()]

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    monkeypatch.setattr(live_camera, "enumerate_cameras", plugged)
    return state


@pytest.mark.parametrize("typed", ["Ward Camera", "ward", "2"])
def test_a_camera_is_chosen_by_name_or_number(cameras, typed):
    assert live_source(typed).name == "Ward Camera"


@pytest.mark.parametrize("typed", ["Camera", "Theatre", "1", ""])
def test_an_absent_or_ambiguous_camera_is_refused_with_the_list(cameras, typed):
    with pytest.raises(PainscopeError, match="0: Laptop Camera, 2: Ward Camera"):
        live_source(typed)


def test_a_busy_camera_says_to_close_the_other_program(cameras):
    cameras.busy = True
    with pytest.raises(PainscopeError, match="other program"), Feed(live_source("ward")) as feed:
        take_until(feed, len)


def test_a_replugged_camera_is_found_by_name_not_by_its_old_number(cameras):
    with Feed(live_source("ward")) as feed:
        take_until(feed, len)
        cameras.plugged = {2: "Laptop Camera"}
        frames = take_until(feed, lambda _: "not connected" in (feed.loss or ""))
        cameras.plugged = {2: "Laptop Camera", 5: "Ward Camera"}
        frames += take_until(feed, lambda frames: frames and frames[-1].rgb[0, 0, 0] == 105)
    assert {frame.rgb[0, 0, 0] for frame in frames} <= {102, 105}
