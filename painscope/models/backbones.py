"""The networks that turn a face crop into features, both taken from an ImageNet ResNet18."""

from typing import ClassVar, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval
from torchvision import models

from painscope.errors import PainscopeError
from painscope.faces import GREY, CropSpec
from painscope.models.weights import backbone_weights


class Backbone(nn.Module):
    """Takes uint8 crops, as `style` cuts them, to features of `shape`."""

    style: ClassVar[CropSpec]
    shape: ClassVar[tuple[int, ...]]

    def __init__(self, resnet: models.ResNet) -> None:
        super().__init__()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @classmethod
    def blank(cls) -> Self:
        """With no weights yet, to load a model file into."""
        with torch.device("meta"):
            return cls(models.resnet18())

    @classmethod
    def pretrained(cls) -> Self:
        with torch.device("meta"):
            resnet = models.resnet18()
        path = backbone_weights()
        try:
            resnet.load_state_dict(load_file(path, backend="pread"), assign=True)
        except (SafetensorError, RuntimeError) as error:
            raise PainscopeError(
                f"{path} is not ResNet18's weights; delete or replace it."
            ) from error
        return cls(resnet)


class EarlyLayers(Backbone):
    """ResNet18 up to `layer2` on a grey face, keeping where on the face each feature lies.

    These layers see wrinkles and the shapes of brows and lids. Later ones blur them away.
    """

    style = GREY
    shape = (36, 128)  # A 6 x 6 grid of cells, and channels.

    def __init__(self, resnet: models.ResNet) -> None:
        super().__init__(resnet.eval())
        for block in (*resnet.layer1, *resnet.layer2):
            block.conv1, block.bn1 = fuse_conv_bn_eval(block.conv1, block.bn1), nn.Identity()
            block.conv2, block.bn2 = fuse_conv_bn_eval(block.conv2, block.bn2), nn.Identity()
            if block.downsample:
                block.downsample = fuse_conv_bn_eval(*block.downsample)
        first = fuse_conv_bn_eval(resnet.conv1, resnet.bn1)
        first.weight, first.in_channels = nn.Parameter(first.weight.sum(1, keepdim=True)), 1
        # Pooling before the ReLU gives the same numbers from a quarter of the work.
        self.layers = nn.Sequential(
            first, resnet.maxpool, resnet.relu, resnet.layer1, resnet.layer2, nn.AvgPool2d(2)
        ).to(memory_format=torch.channels_last)

    def forward(self, crops: Tensor) -> Tensor:
        """(frames, 96, 96) to (frames, cells, channels)."""
        pixels = crops.float()
        # Contrast is set by the middle of the face, so that light and skin tone matter little.
        spread, mean = torch.std_mean(pixels[:, 16:-12, 16:-16], dim=(1, 2), keepdim=True)
        pixels = (pixels - mean) * (0.7 / spread.clamp(min=2))
        maps = self.layers(pixels[..., None].permute(0, 3, 1, 2))
        # The root lets a change count as much on a lined face as on a smooth one.
        return (maps.float() + 1e-4).sqrt().flatten(2).transpose(1, 2)


class WholeResNet(Backbone):
    """All of ResNet18 on a 224 px colour face, as in the RGMIL paper."""

    style = CropSpec(224, colour=True)
    shape = (512,)

    def __init__(self, resnet: models.ResNet) -> None:
        super().__init__(resnet)
        resnet.fc = nn.Identity()
        self.resnet = resnet

    def forward(self, crops: Tensor) -> Tensor:
        """(frames, 224, 224, 3) to (frames, 512)."""
        pixels = crops.float() / 255
        mean, spread = pixels.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
        return self.resnet(((pixels - mean) / spread).permute(0, 3, 1, 2))


BACKBONES: dict[str, type[Backbone]] = {"early": EarlyLayers, "whole": WholeResNet}
