"""RTSP and HTTP streams. The address may hold a password, so it goes to FFmpeg and nowhere else."""

import re
import time
from collections.abc import Generator, Iterator
from threading import Event
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from painscope.errors import PainscopeError
from painscope.video.frame import Frame, Geometry, check_size
from painscope.video.live import LiveSource, paced

SCHEMES = ("rtsp", "rtsps", "http", "https")
OPEN_TIMEOUT_S, READ_TIMEOUT_S = 8.0, 4.0
_UNTIMED = {"mpjpeg", "mjpeg", "h264", "hevc"}  # FFmpeg invents a rate for these.
_CLOCK_SLACK_S = 2.0
_BEHIND_S = 1.5


class StreamSource(LiveSource):
    def __init__(self, url: str) -> None:
        scheme, _, rest = url.strip().partition("://")
        self._url = f"{scheme.lower()}://{rest}"
        try:
            parts = urlsplit(self._url)
            valid = parts.scheme in SCHEMES and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise PainscopeError(
                "That is not a stream's address; write rtsp://user:password@host:port/path or "
                "http://host/path, with any / ? or # in the password as %2F, %3F or %23."
            )
        # Cameras also take passwords in the path and the query, so only the host is ever shown;
        # and not even that where a stray @ suggests that it is really part of a password.
        host = parts.netloc.rpartition("@")[2]
        unsure = "@" in rest.removeprefix(parts.netloc)
        self.name = f"{parts.scheme} stream" if unsure else f"{parts.scheme}://{host}"

    def frames(self, stop: Event) -> Generator[Frame]:
        try:
            with self._connect() as container:
                if not container.streams.video or container.streams.video[0].codec_context is None:
                    raise PainscopeError(f"{self.name} has no video in it; check the address.")
                # Only a file on a web server knows its length, and it arrives as fast as it can.
                self.ends = bool(container.duration) and container.format.name not in _UNTIMED
                frames = self._decode(container, stop)
                yield from paced(frames, stop) if self.ends else frames
        except (av.FFmpegError, OSError) as error:
            # FFmpeg's error quotes the whole address, so it must not travel with ours.
            cause = re.sub(r"\S*://\S*", "", error.strerror or "no reason given")
        else:
            if self.ends or stop.is_set():
                return
            cause = "the stream ended"
        raise PainscopeError(
            f"No video comes from {self.name} ({cause}); check the address, the password "
            "and the network."
        )

    def _connect(self) -> InputContainer:
        options = {
            # A playlist must not be able to name this computer's files.
            "protocol_whitelist": "http,https,tcp,tls,rtp,udp,crypto,httpproxy",
            "analyzeduration": "300000",
            "fpsprobesize": "0",
        }
        if self._url.startswith("rtsp"):
            options["rtsp_transport"] = "tcp"  # Lost UDP packets smear a face.
        if self._url.startswith(("https", "rtsps")):
            options["tls_verify"] = "1"
        return av.open(
            self._url, container_options=options, timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S)
        )

    def _decode(self, container: InputContainer, stop: Event) -> Iterator[Frame]:
        stream = container.streams.video[0]
        codec = stream.codec_context
        check_size(self.name, codec.width, codec.height)
        codec.thread_type = "SLICE"  # Frame threads would hold frames back.
        timed = container.format.name not in _UNTIMED
        index, clock, backlog, geometry = 0, _Clock(), _Backlog(), None
        for packet in container.demux(stream):
            if stop.is_set():
                return
            if not self.ends and backlog.should_skip(packet.is_keyframe):
                index += 1
                continue
            try:
                pictures = packet.decode()
            except av.InvalidDataError:
                pictures = []
            for picture in pictures:
                assert isinstance(picture, av.VideoFrame)
                check_size(self.name, picture.width, picture.height)
                time_s = clock.time_s(picture.time if timed else None, live=not self.ends)
                if geometry is None or picture.key_frame:
                    geometry = Geometry.of(picture, float(codec.sample_aspect_ratio or 1))
                yield Frame(index, time_s, picture, geometry)
                index += 1
            backlog.await_packet()


class _Clock:
    """Seconds from the first frame: by its timestamp, unless that is absent, wraps or jumps."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._offset_s: float | None = None
        self._last_s = 0.0

    def time_s(self, stamp_s: float | None, live: bool) -> float:
        now = time.monotonic()
        self._began = self._began or now
        time_s = now - self._began
        if stamp_s is not None:
            if self._offset_s is None or (
                live and abs(stamp_s + self._offset_s - time_s) > _CLOCK_SLACK_S
            ):
                self._offset_s = time_s - stamp_s
            time_s = stamp_s + self._offset_s
        self._last_s = max(self._last_s, time_s)
        return self._last_s


class _Backlog:
    """Notices video piling up in the network's buffers, where it would grow old unseen.

    A reader that keeps up has to wait for packets. One that has not waited for a while is behind,
    and skips packets until it has caught up and met a picture that decodes by itself.
    """

    def __init__(self) -> None:
        self._asked = self._waited = time.monotonic()
        self._skipping = False

    def await_packet(self) -> None:
        self._asked = time.monotonic()

    def should_skip(self, keyframe: bool) -> bool:
        now = time.monotonic()
        if now - self._asked > 0.007:  # Longer than Python takes to switch threads.
            self._waited = now
        self._asked = now
        self._skipping = now - self._waited > _BEHIND_S or (self._skipping and not keyframe)
        return self._skipping
