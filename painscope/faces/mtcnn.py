"""MTCNN's three networks, with the weights that facenet-pytorch installs."""

from importlib.resources import files

import torch
from facenet_pytorch import ONet, PNet, RNet

_NETWORK_TYPES = {"pnet": PNet, "rnet": RNet, "onet": ONet}


def load_network(name: str) -> torch.nn.Module:
    """Return the pretrained network `name`: "pnet", "rnet" or "onet"."""
    network = _NETWORK_TYPES[name](pretrained=False)
    # These checkpoints predate the zip format, and torch's restricted unpickler rejects them. They
    # are files of an installed package, so they are as trusted as its code.
    with (files("facenet_pytorch") / "data" / f"{name}.pt").open("rb") as checkpoint:
        network.load_state_dict(torch.load(checkpoint, weights_only=False))
    return network.requires_grad_(False)
