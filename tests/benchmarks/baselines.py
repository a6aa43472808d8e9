"""What Painscope's speed is measured against, each timed in this process on every core."""

import time
from functools import partial
from unittest import mock

import av
import cv2
import numpy as np
import torch
from facenet_pytorch import MTCNN
from torchvision.models import resnet18

from painscope.models.network import BranchNetwork


def _rgb_frames(video, count):
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _, frame in zip(range(count), container.decode(video=0), strict=False):
            yield frame.to_ndarray(format="rgb24")


def _face(pixels, boxes):
    left, top, right, bottom = np.maximum(boxes[0], 0).astype(int)
    face = cv2.resize(pixels[top:bottom, left:right], (224, 224))
    return torch.from_numpy(face).permute(2, 0, 1).float() / 255


@torch.inference_mode()
def pipeline_rate(video, frames, detect_every=1, shrink=1, batch=1):
    """Frames a second of MTCNN, then ResNet18 at 224 px, with imports and warm-up left out."""
    # The restricted unpickler rejects facenet-pytorch's own checkpoints.
    with mock.patch("torch.load", partial(torch.load, weights_only=False)):
        mtcnn, network = MTCNN(), resnet18().eval()
    network(torch.zeros(batch, 3, 224, 224))
    mtcnn.detect(next(_rgb_frames(video, 1)))
    faces, boxes, start = [], None, time.perf_counter()
    for at, pixels in enumerate(_rgb_frames(video, frames)):
        if at % detect_every == 0:
            boxes, _ = mtcnn.detect(np.ascontiguousarray(pixels[::shrink, ::shrink]))
        if boxes is not None:
            faces.append(_face(pixels, boxes.astype(np.float32) * shrink))
        if len(faces) == batch:
            network(torch.stack(faces))
            faces.clear()
    return frames / (time.perf_counter() - start)


def stock_rate(video):
    """The best of three, since a baseline that had a slow moment would flatter."""
    return max(pipeline_rate(video, 64) for _ in range(3))


def tuned_stock_rate(video):
    return max(pipeline_rate(video, 256, detect_every=4, shrink=2, batch=16) for _ in range(3))


def decode_rates(video, frames=1500):
    """Frames a second of decoding alone: left as stored, and converted to RGB."""
    start = time.perf_counter()
    with av.open(str(video)) as container:
        container.streams.video[0].thread_type = "AUTO"
        count = sum(1 for _ in zip(range(frames), container.decode(video=0), strict=False))
    middle = time.perf_counter()
    sum(1 for _ in _rgb_frames(video, frames))
    return count / (middle - start), count / (time.perf_counter() - middle)


def paper_step_s(steps=3):
    """One step as published: a bag of 64 frames through all of ResNet18 at 224 px, with Adam."""
    backbone = resnet18()
    backbone.fc = torch.nn.Identity()
    network = BranchNetwork(backbone, 512, 3, "rgp")
    optimiser = torch.optim.Adam(network.parameters(), 5e-4, weight_decay=1e-4)
    bag, times = torch.rand(64, 3, 224, 224), []
    for _ in range(steps + 1):
        start = time.perf_counter()
        optimiser.zero_grad()
        network(backbone(bag)[None]).logits.square().sum().backward()
        optimiser.step()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:]))
