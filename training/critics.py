"""The adversaries of eqs. 4 to 6. Each scores patches: 1 for real, 0 for generated."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from mtvton_core.networks.blocks import join, resize


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    return nn.Sequential(spectral_norm(conv), nn.LeakyReLU(0.2, inplace=True))


class MapCritic(nn.Sequential):
    """Of label maps."""

    def __init__(self, inputs: int, widths: Sequence[int] = (16, 32, 64)) -> None:
        layers = [_layer(a, b, 4, 2) for a, b in pairwise((inputs, *widths))]
        super().__init__(*layers, nn.Conv2d(widths[-1], 1, 3, padding=1))


class ShadeCritic(nn.Module):
    """Of light and shade, at three scales. It is told where on the body it looks, so that it
    misses what belongs there."""

    def __init__(self, features: int, places: int, widths: Sequence[int] = (64, 128, 192)) -> None:
        super().__init__()
        entries = [_layer(16 + features + places, widths[0], 1)]
        entries += [_layer(a, b, 4, 2) for a, b in pairwise(widths)]
        self.levels = nn.ModuleList(
            nn.Sequential(entry, _layer(width, width, 3))
            for entry, width in zip(entries, widths, strict=True)
        )
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 3, padding=1) for width in widths)

    @staticmethod
    def shown(light: Tensor, features: Sequence[Tensor], places: Tensor) -> Tensor:
        """Its input, at 1/4 size: a picture's brightness, its `Backbone` features, and places.

        On pretrained features it tells real from generated within hundreds of steps, not thousands.
        """
        detail = F.pixel_unshuffle(4 * light.mean(1, keepdim=True), 4)
        coarse = F.interpolate(features[1], scale_factor=2)
        return join(2 * features[0], 2 * coarse, detail, places)

    def forward(self, shown: Tensor) -> Tensor:
        x, scores = shown, []
        for level, head in zip(self.levels, self.heads, strict=True):
            x = level(x)
            scores.append(resize(head(x).float(), shown.shape[2:]))
        return torch.cat(scores, 1)
