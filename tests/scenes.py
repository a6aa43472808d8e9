"""Videos of awkward situations, composed from the shared clips. Frames are RGB arrays."""

from functools import cache

import av
import cv2
import numpy as np
import pandas as pd

from painscope.faces import GapReason, LiveSubjectTracker, find_faces
from painscope.faces.detection import refine_detection
from painscope.video.frame import Frame

RATE = 25


def read_frames(path, frame_count=None):
    with av.open(str(path)) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    return frames[:frame_count]


def track_live(frames, rate=RATE):
    """Return each frame's transform or gap reason, as the monitor's tracker gives them."""
    tracker = LiveSubjectTracker()
    return [
        tracker.update(Frame.from_array(index, index / rate, rgb, "rgb24"))
        for index, rgb in enumerate(frames)
    ]


def get_face_mask(results):
    return np.array([not isinstance(result, GapReason) for result in results])


@cache
def read_acted_frames(shared):
    """Return a table of video, frame, level, shows and subject."""
    table = pd.read_csv(shared / "acted-pain/frames.csv").sort_values(["video", "frame"])
    return table.assign(subject=table.video.str.partition("_")[0])


def read_acted(shared, subject, shows):
    """Return a subject's calm clip, or their first photograph that `shows`; None without one."""
    table = read_acted_frames(shared)
    for video, rows in table[table.subject == subject].groupby("video"):
        matches = (rows.shows == shows).to_numpy()
        if matches.all() if shows == "neutral" else matches.any():
            frames = read_frames(shared / "acted-pain/videos" / video)
            return frames if shows == "neutral" else frames[matches.argmax() :][:20]
    return None


def read_profile(shared, subject):
    """Return 20 frames of a head turned 90°, at the size of the subject's clips."""
    image = cv2.imread(str(shared / "acted-pain/profiles" / f"{subject}.jpg"))[..., ::-1]
    return [cv2.resize(image, (480, 384), interpolation=cv2.INTER_AREA)] * 20


def hide_face(frame, frame_count):
    return [np.full_like(frame, 150)] * frame_count


def add_accessory(frames, kind, first_frame=0):
    """Draw "glasses" or a "mask" from `first_frame` on. Training draws its own differently."""
    output, face = [frame.copy() for frame in frames], None
    for frame in output[first_frame:]:
        gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        detection = face and refine_detection(gray, face)
        face = detection.transform if detection else find_faces(gray)[0]

        def to_pixels(points, face=face):
            points = face.centre + face.axis * np.asarray(points)
            return [(np.c_[points.real, points.imag] * 16).astype(np.int32)]

        if kind == "mask":
            outline = [-0.47 + 0.05j, -0.02j, 0.47 + 0.05j, 0.36 + 0.5j, 0.7j, -0.36 + 0.5j]
            cv2.fillPoly(frame, to_pixels(outline), (120, 170, 215), cv2.LINE_AA, 4)
            continue
        angles = np.linspace(0, 2 * np.pi, 40)
        rim = 0.165 * np.cos(angles) + 0.105j * np.sin(angles) - 0.125j
        bars = ([-0.04, 0.04], [-0.5, -0.37], [0.37, 0.5])
        for line in (rim - 0.205, rim + 0.205, *(np.array(bar) - 0.15j for bar in bars)):
            thickness = round(face.size * 0.03)
            cv2.polylines(frame, to_pixels(line), False, (25, 22, 22), thickness, cv2.LINE_AA, 4)
    return output
