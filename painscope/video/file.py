"""Decoding a video file with PyAV."""

import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, dropwhile, pairwise
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from painscope.errors import PainscopeError
from painscope.video.footage import TIME_SLACK_S, Recording
from painscope.video.frame import Frame, Geometry, check_size

# FFmpeg plays these, but they are text or lists of other files, not recordings.
_NOT_RECORDINGS = {"tty", "hls", "dash", "concat", "sdp", "bin", "xbin", "adf", "idf"}
# Files of these kinds can be joined end to end, which sets their clock back at each joint.
_JOINABLE = {"mpeg", "mpegts"}
_CLOCK_RESET_S = 0.5
_TS_PACKETS = (188, 192, 204)  # Bytes. A whole transport stream is a whole number of them.
_EARLY_END_S = 0.5
# Cameras write tags that are not UTF-8. PyAV 18 has to be told to accept them; 19 always does.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__[:3] == "18." else {}


def open_container(path: Path) -> InputContainer:
    """Open a local file so that neither its name nor its contents can reach the network."""
    try:
        container = av.open(
            f"file:{path.absolute()}",
            container_options={"protocol_whitelist": "file"},
            **_ANY_TAGS,
        )
    except (av.FFmpegError, OSError) as error:
        raise PainscopeError(
            f"{path.name} cannot be read as video ({error.strerror}); it may be empty, "
            "unfinished or another kind of file, so check that it plays."
        ) from error
    if container.format.name in _NOT_RECORDINGS:
        container.close()
        raise PainscopeError(f"{path.name} is text or a playlist; add the video itself.")
    return container


def _once_timed(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """After a seek in an MPEG program stream, timestamps are guesses until a new block starts."""
    next(packets, None)
    timed = dropwhile(lambda packet: packet.pos is None, packets)
    return dropwhile(lambda packet: not packet.is_keyframe, timed)


@lru_cache(maxsize=256)
def _clock_resets(path: Path, stream: int, modified_ns: int) -> bool:
    """Reads the whole file, so it is remembered for the many clips cut from one recording."""
    with open_container(path) as container, suppress(av.FFmpegError):
        packets = container.demux(container.streams[stream])
        times = (float(p.dts * p.time_base) for p in packets if p.dts is not None)
        return any(before - after > _CLOCK_RESET_S for before, after in pairwise(times))
    return True


class VideoFile(Recording):
    def __init__(self, path: Path, threads: int = 0) -> None:
        """`threads` decode; 0 lets FFmpeg use every core."""
        self.path = path
        self._threads = threads
        self._open()
        try:
            pictures = self._pictures()
            first = next(pictures, None)
            if first is None:
                raise PainscopeError(f"{path.name} has no readable frame; check that it plays.")
        except PainscopeError:
            self.close()
            raise
        # Reading from the start, the usual case, carries on from this first frame.
        self._unread: Iterator[av.VideoFrame] | None = chain([first], pictures)
        self._first_pts = self._stamp(first) or 0
        self._stamped = self._stamp(first) is not None
        self._tick = float(self._stream.time_base or 0)
        self._interlaced = first.interlaced_frame
        # A program stream may time too few of its frames for the guess to be right.
        stated_rate = self._stream.codec_context.framerate if self._format == "mpeg" else None
        self._interval_s = 1 / float(stated_rate or self._stream.guessed_rate or 25)
        self._geometry = Geometry.of(first, float(self._stream.sample_aspect_ratio or 1))
        self.first_pts_s = self._first_pts * self._tick
        self.size = self._geometry.size(first.width, first.height)
        self.has_audio = bool(self._container.streams.audio)
        self.duration_s = self._stated_duration()

    def _open(self) -> None:
        self._container = open_container(self.path)
        self._format = self._container.format.name
        cover_art = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover_art]
        try:
            if not streams or streams[0].codec_context is None:
                raise PainscopeError(f"{self.path.name} has no video in it; add a video file.")
            self._stream = streams[0]
            codec = self._stream.codec_context
            check_size(self.path.name, codec.width, codec.height)
        except PainscopeError:
            self.close()
            raise
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = self._threads

    def _stated_duration(self) -> float | None:
        if end_s := self._stated_end():
            return max(0.0, end_s - self.first_pts_s)
        return self._container.duration / av.time_base if self._container.duration else None

    def _stated_end(self) -> float | None:
        """When the pictures should end, on the file's own clock. The sound may run longer."""
        stream = self._stream
        if self._format == "avi":  # FFmpeg shortens a truncated AVI's duration, but not its count.
            return stream.frames * self._tick
        if stream.duration:
            return ((stream.start_time or 0) + stream.duration) * self._tick
        if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3])  # Matroska.
        if self._container.duration and not self.has_audio:
            return self._container.duration / av.time_base
        return None

    def _stamp(self, picture: av.VideoFrame) -> int | None:
        # AVI stores only the order of decoding, from which FFmpeg's guessed pts are out of order.
        return picture.dts if self._format == "avi" else picture.pts

    def _note_damage(self) -> None:
        self.damage = f"{self.path.name} is damaged; its readable frames were used."

    def _packets(self) -> Iterator[av.Packet]:
        try:
            yield from (p for p in self._container.demux(self._stream) if p.size)
        except av.FFmpegError:
            self._note_damage()

    def _pictures(self, sought: bool = False) -> Iterator[av.VideoFrame]:
        packets = self._packets()
        if sought and self._format == "mpeg":
            packets = _once_timed(packets)
        for packet in chain(packets, [None]):  # None drains the frames that the decoder holds.
            if packet is not None and packet.is_corrupt:
                self._note_damage()
            try:
                yield from self._stream.codec_context.decode(packet)
            except av.FFmpegError:
                self._note_damage()

    def _can_seek(self) -> bool:
        if self._stamped and self._format in _JOINABLE:
            return not _clock_resets(self.path, self._stream.index, self.path.stat().st_mtime_ns)
        return self._stamped

    def _pictures_from(self, from_s: float) -> Iterator[av.VideoFrame]:
        """Pictures from some point before `from_s`."""
        unread, self._unread = self._unread, None
        if from_s <= 0 and unread is not None:
            return unread
        # Transport streams land after the target, so back off until the seek lands before it.
        back_s, damage = self._tick, self.damage
        while back_s < from_s and self._can_seek():
            target = self._first_pts + round((from_s - back_s) / self._tick)
            try:
                self._container.seek(target, stream=self._stream)
            except av.FFmpegError:
                break
            pictures = self._pictures(sought=True)
            first = next(pictures, None)
            if first is not None and (pts := self._stamp(first)) is not None and pts <= target:
                self.damage = damage  # What the seek landed among is no fault of the file.
                return chain([first], pictures)
            back_s = max(1.0, back_s * 4)
        self.close()
        self._open()
        self.damage = damage
        return self._pictures()

    def decode(self, from_s: float = 0.0) -> Generator[Frame]:
        time_s, last_s, joints_s = -self._interval_s, self._interval_s, 0.0
        for picture in self._pictures_from(from_s):
            pts = self._stamp(picture)
            if pts is None:  # Raw streams carry a rate and no timestamps.
                time_s += self._interval_s
            else:
                stamp_s = (pts - self._first_pts) * self._tick + joints_s
                if time_s - stamp_s > _CLOCK_RESET_S:
                    joints_s += time_s + self._interval_s - stamp_s
                    stamp_s = time_s + self._interval_s
                time_s = max(time_s, stamp_s)
            last_s = (picture.duration or 0) * self._tick
            if time_s >= from_s - TIME_SLACK_S:
                if picture.is_corrupt:
                    self._note_damage()
                yield Frame(-1, time_s, picture, self._geometry)
        size = self._container.size or 0
        if self._format == "mpegts" and all(size % packet for packet in _TS_PACKETS):
            self._note_damage()
        stated_s = (self._stated_end() or 0) - self.first_pts_s
        if stated_s - time_s - last_s > _EARLY_END_S:
            self.damage = (
                f"{self.path.name} is cut short: it ends at {time_s:.2f} s of {stated_s:.2f} s."
            )
        elif self.damage:
            self.damage = f"{self.path.name} is damaged; its readable frames end at {time_s:.2f} s."

    def times(self) -> list[float]:
        self._unread = None
        self.close()
        self._open()
        avi = self._format == "avi"
        packets = [
            (p.dts if avi else p.pts, p.is_corrupt) for p in self._packets() if not p.is_discard
        ]
        stamps = sorted(pts for pts, corrupt in packets if pts is not None and not corrupt)
        # Packets stand for frames only where each is sound and has a timestamp of its own.
        codec = self._stream.codec_context
        reordered_avi = avi and (codec.has_b_frames or codec.name == "mpeg4")
        fields = self._interlaced and codec.name == "h264"  # Camcorders store each in a packet.
        if len(set(stamps)) < len(packets) or reordered_avi or fields or not self._can_seek():
            return [frame.time_s for frame in self.decode()]
        return [(pts - self._first_pts) * self._tick for pts in stamps if pts >= self._first_pts]

    def close(self) -> None:
        self._container.close()
