"""The light and shade of bare skin, once its outline is settled."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import SKIN, WORN_SLEEVES, Body, Visible
from ..masks import among, grow
from ..tensors import shares
from .blocks import Encoder, Residual, Up, join, resize, smooth_shuffle, zero_conv

PLACES = len(Body) + 4
"""The last planes of the painter's input, which say where on the body each cell is."""
_YOKE = 500
"""The cells of the torso that lie above the collarbones, or about so."""


class Scene(IntEnum):
    """What the finished picture shows."""

    BACKGROUND = 0
    REBUILT_SKIN = 1
    REAL_SKIN = 2
    FACE = 3
    HAIR = 4
    SLEEVE = 5
    CLOTH = 6


def pure_skin(scene: np.ndarray) -> np.ndarray:
    """Without its rim, where a photo mixes it with what is beside it; that is never trained."""
    skin = among(scene, (Scene.REBUILT_SKIN, Scene.REAL_SKIN))
    return skin & grow(skin | (scene == Scene.FACE), -1) & ~grow(scene == Scene.BACKGROUND, 2)


def skin_contrast(tone: Tensor) -> Tensor:
    """How much a shade darkens each channel, as measured in the training photos.

    Red light travels furthest under skin, and cameras flatten what is pale.
    """
    return tone.new_tensor([0.68, 1.05, 1.27])[:, None, None] * (
        1.75 - 1.1 * tone[:, 1:2].clamp(0.4)
    )


def _from_the_neck(body: Tensor) -> Tensor:
    """B x 4 x H x W: how far aside and below the pit of the neck each place is, near and far."""
    torso = body[:, Body.TORSO, None]
    rows, columns = (torch.arange(n, device=body.device) for n in torso.shape[2:])
    upper = torso * (torso.sum(3, keepdim=True).cumsum(2) < _YOKE)
    upper = upper / (upper.sum((2, 3), True) + 1e-6)
    places = [x - (upper * x).sum((2, 3), True) for x in (columns, rows[:, None])]
    places = torch.broadcast_tensors(*places)
    return torch.cat([(x / reach).tanh() for x in places for reach in (8, 40)], 1)


def scene_of(visible: np.ndarray, rebuilt: np.ndarray) -> np.ndarray:
    """From the finished picture's `Visible` labels, and where its skin is not the photo's."""
    table = np.full(256, Scene.CLOTH, np.uint8)
    table[list(SKIN)], table[list(WORN_SLEEVES)] = Scene.REAL_SKIN, Scene.SLEEVE
    for name in ("BACKGROUND", "FACE", "HAIR"):
        table[Visible[name]] = Scene[name]
    scene = table[visible]
    scene[rebuilt & (scene == Scene.REAL_SKIN)] = Scene.REBUILT_SKIN
    return scene


class Painter(nn.Module):
    """It has no view of the whole, so that it can learn from crops that are full of skin."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.encoder = Encoder(3 + len(Scene) + 3 + 12 + PLACES, widths)
        self.bottom = Residual(widths[-1])
        self.ups = nn.ModuleList(Up(a, b) for a, b in pairwise(reversed(widths)))
        self.shade, self.tint = zero_conv(widths[0], 4), zero_conv(widths[-1], 3)

    @staticmethod
    def planes(light: Tensor, scene: Tensor, body: Tensor) -> Tensor:
        """Its input, at half size. `light` is the skin's, real or roughly painted.

        Of the rough paint it is shown only the broad light, since the rest is for another outline.
        """
        rebuilt = (scene == Scene.REBUILT_SKIN)[:, None].float()
        real = ((scene == Scene.REAL_SKIN) | (scene == Scene.FACE))[:, None]
        sums = F.avg_pool2d(torch.cat([light * rebuilt, rebuilt], 1), 4)
        sums = F.interpolate(F.avg_pool2d(sums, 3, 1, 1), scale_factor=2, mode="bilinear")
        broad = sums[:, :3] / (sums[:, 3:] + 1e-3)
        outline = F.pixel_unshuffle(rebuilt + (scene == Scene.REAL_SKIN)[:, None], 2)
        parts = shares(body, len(Body), 2)
        return join(
            3 * broad,
            shares(scene, len(Scene), 2),
            2 * outline.diff(dim=1),
            F.pixel_unshuffle(3 * light * real, 2),
            parts,
            _from_the_neck(parts),
        )

    def forward(self, planes: Tensor, tone: Tensor) -> Tensor:
        """The skin's light, relative to that tone. Fine detail has no hue of its own to blotch."""
        *skips, x = self.encoder(planes)
        x = self.bottom(x)
        tint = resize(F.avg_pool2d(self.tint(x).float(), 3, 1, 1), planes.shape[2:])
        for up, skip in zip(self.ups, reversed(skips), strict=True):
            x = up(x, skip)
        broad = F.interpolate(planes[:, :3] / 3 + 0.1 * tint, scale_factor=2, mode="bilinear")
        return broad + 0.25 * smooth_shuffle(self.shade(x)) * skin_contrast(tone)
