"""MTCNN's last stage (O-Net) on its own: five landmarks and a confidence for a known face."""

import threading
from contextlib import suppress
from functools import cache

import cv2
import numpy as np
from platformdirs import user_cache_path
lazy from onnx import NodeProto, TensorProto, helper, numpy_helper

from painscope.errors import PainscopeError
from painscope.faces.alignment import FaceRegion, SimilarityTransform
from painscope.rows import read_rows, write_rows
lazy from painscope.faces.mtcnn import load_network

_INPUT_SIZE = 48
_ZOOM_OUT = 1.15  # O-Net was trained on boxes a little wider than the aligned crop.
_CONTRAST = (
    0.25  # The standard deviation of brightness in a well-lit face, on O-Net's scale of -1 to 1.
)
_thread_state = threading.local()
# Faces are too small to split across cores, and clips already run side by side.
cv2.setNumThreads(1)


@cache
def _load_onnx_model() -> np.ndarray:
    """Cached on disk, since importing onnx holds the GIL for most of a second."""
    cache_directory, name = user_cache_path("painscope", appauthor=False), "onet"
    if cached := read_rows(cache_directory, name):
        return cached[:]
    graph = _build_graph()
    with suppress(PainscopeError):  # A read-only home only costs that second.
        write_rows(cache_directory, name, [graph])
    return graph


def _build_graph() -> np.ndarray:
    """Return O-Net for one grey face as ONNX, which cv2.dnn runs several times faster."""
    weights = {name: tensor.numpy() for name, tensor in load_network("onet").state_dict().items()}
    weights["conv1.weight"] = weights["conv1.weight"].sum(axis=1, keepdims=True)
    # The dense layer expects (x, y, channel); reordering its weights saves reordering each input.
    dense = weights["dense5.weight"].reshape(256, 3, 3, 128).transpose(0, 3, 2, 1)
    weights["conv5.weight"], weights["conv5.bias"] = dense, weights["dense5.bias"]
    for part in ("weight", "bias"):
        weights[f"conv6.{part}"] = np.concatenate([weights[f"dense6_{n}.{part}"] for n in (1, 3)])
    weights["conv6.weight"] = weights["conv6.weight"][:, :, None, None]

    nodes: list[NodeProto] = []
    initializers: list[TensorProto] = []

    def add_node(operator: str, *arrays: np.ndarray, **options: object) -> None:
        names = [f"w{len(initializers) + index}" for index in range(len(arrays))]
        initializers.extend(
            numpy_helper.from_array(np.ascontiguousarray(array), name)
            for array, name in zip(arrays, names, strict=True)
        )
        inputs, output = [f"x{len(nodes)}", *names], f"x{len(nodes) + 1}"
        nodes.append(helper.make_node(operator, inputs, [output], **options))  # type: ignore[arg-type]

    for layer, pool in enumerate((3, 3, 2, 0, 0, 0), start=1):
        kernel = weights[f"conv{layer}.weight"]
        add_node("Conv", kernel, weights[f"conv{layer}.bias"], kernel_shape=kernel.shape[2:])
        if layer < 6:
            add_node("PRelu", weights[f"prelu{layer}.weight"][:, None, None])
        if pool:
            add_node("MaxPool", kernel_shape=[pool, pool], strides=[2, 2], ceil_mode=1)
    face = helper.make_tensor_value_info("x0", TensorProto.FLOAT, [1, 1, _INPUT_SIZE, _INPUT_SIZE])
    output_value = helper.make_tensor_value_info(f"x{len(nodes)}", TensorProto.FLOAT, [1, 12, 1, 1])
    graph = helper.make_graph(nodes, "onet", [face], [output_value], initializers)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    return np.frombuffer(model.SerializeToString(), np.uint8)


def predict_landmarks(
    region: FaceRegion, transform: SimilarityTransform
) -> tuple[np.ndarray, float]:
    """Return five landmarks in the image, and the log odds that a face is near `transform`.

    The input is upright and contrast-normalised, so that a tilted head, a dark room and dark skin
    are no harder for the network than any other face.
    """
    if not hasattr(_thread_state, "network"):
        _thread_state.network = cv2.dnn.readNetFromONNX(_load_onnx_model())
    crop = region.extract_crop(transform, _ZOOM_OUT)
    crop = cv2.resize(crop, (_INPUT_SIZE, _INPUT_SIZE), interpolation=cv2.INTER_AREA)
    mean, std = (value.item() for value in cv2.meanStdDev(crop[6:-6, 8:-8]))
    normalised = (crop - np.float32(mean)) * np.float32(_CONTRAST / max(std, 2))
    _thread_state.network.setInput(normalised.clip(-1, 1)[None, None])
    output = _thread_state.network.forward().ravel()
    offsets = output[2:7] + 1j * output[7:12] - (0.5 + 0.5j)
    return transform.centre + transform.axis * _ZOOM_OUT * offsets, float(output[1] - output[0])
