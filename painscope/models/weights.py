"""The backbone's ImageNet weights: the only thing that Painscope ever downloads."""

import os
from pathlib import Path

lazy from huggingface_hub import hf_hub_download, try_to_load_from_cache

from painscope.errors import PainscopeError

REPOSITORY, FILE_NAME = "timm/resnet18.tv_in1k", "model.safetensors"
FOLDER_VARIABLE = "PAINSCOPE_WEIGHTS"


def stored_weights() -> Path | None:
    """The weights if they are on this computer already."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder) / FILE_NAME
        return path if path.is_file() else None
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read once, when the library is imported.
    cached = try_to_load_from_cache(REPOSITORY, FILE_NAME)
    return Path(cached) if isinstance(cached, str) else None


def backbone_weights() -> Path:
    """The weights, downloaded on first use unless a local folder is named."""
    if stored := stored_weights():
        return stored
    remedy = f"put {FILE_NAME} from {REPOSITORY} in a folder and name it in {FOLDER_VARIABLE}"
    if folder := os.environ.get(FOLDER_VARIABLE):
        raise PainscopeError(f"{folder} holds no backbone weights; {remedy}.")
    try:
        return Path(hf_hub_download(REPOSITORY, FILE_NAME, token=False))
    except Exception as error:  # Each HTTP library that the hub client may use has its own errors.
        raise PainscopeError(
            f"The backbone's weights could not be downloaded; connect to the internet, or {remedy}."
        ) from error
