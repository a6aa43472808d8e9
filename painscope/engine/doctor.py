"""Checking that this computer has what Painscope needs, and saying what to do where it has not."""

import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

lazy import av
lazy import numpy as np
lazy import pylsl
lazy import torch

from painscope import __version__
from painscope.errors import PainscopeError
from painscope.files import copy_file
from painscope.models import weights
lazy from painscope.engine.demo.scene import Actor, draw_scene
lazy from painscope.faces import find_faces
lazy from painscope.models.backbones import EarlyLayers
lazy from painscope.models.device import choose_device, device_name
lazy from painscope.parallel import cores
lazy from painscope.video.file import VideoFile
lazy from painscope.video.live_camera import list_cameras
lazy from painscope.video.writing import write_video

#: A note is something missing that only some work needs; a problem stops the main job.
Grade = Literal["ok", "note", "problem"]
Check = Callable[[], tuple[Grade, str]]

_DECODERS = ("h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "mpeg2video", "mjpeg", "png", "gif")


@dataclass(frozen=True)
class Finding:
    topic: str
    grade: Grade
    text: str


def examine(extra: dict[str, Check] | None = None) -> Iterator[Finding]:
    checks: dict[str, Check] = {
        "Version": _version,
        "Device": _device,
        "Codecs": _codecs,
        "Face finder": _face_finder,
        "Backbone weights": _backbone,
        "Cameras": _cameras,
        "Lab Streaming Layer": _lsl,
    }
    for topic, check in (checks | (extra or {})).items():
        try:
            yield Finding(topic, *check())
        except PainscopeError as error:
            yield Finding(topic, "problem", str(error))
        except Exception as error:  # A broken installation fails in ways that cannot be listed.
            yield Finding(topic, "problem", f"It fails to load ({error}); reinstall Painscope.")


def copy_weights(folder: Path) -> Path:
    """Put the backbone's weights in a folder, for a machine without internet."""
    copy_file(weights.backbone_weights(), copy := folder / weights.FILE_NAME)
    return copy


def _version() -> tuple[Grade, str]:
    system = f"{platform.system()} {platform.machine()}"
    return "ok", f"Painscope {__version__}, Python {platform.python_version()}, {system}."


def _device() -> tuple[Grade, str]:
    device = choose_device()
    torch.ones(2, device=device).sum().item()  # A GPU can be listed and still not run.
    found = f"{device_name(device)}, {cores()} cores, PyTorch {torch.__version__}."
    if device.type == "cpu" and shutil.which("nvidia-smi"):
        remedy = "update its driver" if torch.version.cuda else "install PyTorch's CUDA build"
        return "note", f"{found} An NVIDIA driver is installed but no GPU is used; {remedy}."
    return "ok", found


def _codecs() -> tuple[Grade, str]:
    remedy = "install PyAV's own wheel with pip install --force-reinstall --only-binary av av"
    if missing := [name for name in (*_DECODERS, "libx264") if name not in av.codecs_available]:
        return "problem", f"FFmpeg lacks {', '.join(missing)}; {remedy}."
    with tempfile.TemporaryDirectory() as folder:
        path = write_video(Path(folder) / "trial.mp4", np.zeros((3, 64, 64, 3), np.uint8), 25)
        with VideoFile(path) as video:
            if len(list(video.frames())) != 3:
                return "problem", f"A trial video does not read back whole; {remedy}."
    return "ok", f"PyAV {av.__version__} reads {', '.join(_DECODERS)} and writes H.264."


def _face_finder() -> tuple[Grade, str]:
    picture = next(draw_scene([Actor(1, [0])], (320, 240), 25))
    if not find_faces(picture[..., 1].copy()):
        return "problem", "MTCNN misses a trial face; reinstall facenet-pytorch 2.5.3."
    return "ok", "MTCNN's weights are installed, and it finds a trial face."


def _backbone() -> tuple[Grade, str]:
    if stored := weights.stored_weights():
        EarlyLayers.pretrained()
        return "ok", f"Stored at {stored}."
    return "note", (
        "Not on this computer, and only training needs them. The first training downloads them. "
        "Without internet, run painscope doctor --copy-weights FOLDER on another machine, "
        f"copy that folder here and name it in {weights.FOLDER_VARIABLE}."
    )


def _cameras() -> tuple[Grade, str]:
    if cameras := list_cameras():
        return "ok", ", ".join(f"{camera.index}: {camera.name}" for camera in cameras) + "."
    return "note", (
        "None found. To monitor live, plug one in and allow Painscope to use cameras; "
        "streams and files need none."
    )


def _lsl() -> tuple[Grade, str]:
    try:
        return "ok", f"pylsl {pylsl.__version__}."
    except ModuleNotFoundError:
        return "note", "Not installed. Only monitor --lsl needs it: pip install pylsl."
    except RuntimeError:
        return "note", "pylsl cannot find liblsl; install that library to use monitor --lsl."
