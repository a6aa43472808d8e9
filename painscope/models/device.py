"""Choosing the processor, and running a network on it in batches that fit."""

import os
from collections.abc import Callable
from functools import cache

import numpy as np
import torch

from painscope.errors import PainscopeError
from painscope.rows import Rows


def choose_device(name: str | None = None) -> torch.device:
    """The named device, else CUDA or Apple's MPS where present, else the CPU."""
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.insert(0, "mps")
    if torch.cuda.is_available():
        cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
        own = cards[int(os.environ.get("LOCAL_RANK", 0)) % len(cards)]
        present = [own, "cuda", *(card for card in cards if card != own), *present]
    name = (name or "auto").lower()
    if name not in ("auto", *present):
        raise PainscopeError(f"There is no device {name} here; use {' or '.join(present)}.")
    return torch.device(present[0] if name == "auto" else name)


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else "CPU"


@cache
def _half_precision(kind: str) -> torch.dtype | None:
    if kind == "cuda":
        return torch.float16
    # Without hardware for it, bfloat16 is slower than float32.
    features = torch.cpu.get_capabilities() if kind == "cpu" else {}
    return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else None


def mixed_precision(device: torch.device) -> torch.autocast:
    dtype = _half_precision(device.type)
    return torch.autocast(device.type, dtype, enabled=dtype is not None)


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def batch_size(device: torch.device) -> int:
    return 16 if device.type == "cpu" else 256  # A CPU is quickest while a batch fits its cache.


def run_batched(
    network: Callable[[torch.Tensor], torch.Tensor],
    rows: Rows,
    device: torch.device,
    size: int,
) -> np.ndarray:
    """`network` on one or more rows, in smaller batches if the device runs out of memory."""
    outputs, done = [], 0
    with torch.inference_mode():
        while done < len(rows):
            try:
                batch = to_device(np.array(rows[done : done + size]), device)
                outputs.append(network(batch).cpu().numpy())
                done += size
            except torch.OutOfMemoryError as error:
                if size == 1:
                    raise PainscopeError("The GPU is out of memory; use the CPU.") from error
                size //= 2
    return np.concatenate(outputs)
