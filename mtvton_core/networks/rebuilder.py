"""What lies where the old garment was and the new one is not: skin, waistband or background."""

from collections.abc import Sequence
from enum import IntEnum

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import SKIN, Body, Part, Visible
from ..tensors import shares, unit
from .blocks import Decoder, Encoder, Network, join, pixel_centres, smooth_shuffle, zero_conv
from .gfla import light_of
from .painter import Painter

HOLE = len(Visible)
"""In a map of what is kept of the photo, the label of what is not."""


class Beneath(IntEnum):
    BACKGROUND = 0
    SKIN = 1
    BOTTOM = 2


def skin_tone(photo: Tensor, skin: Tensor) -> Tensor:
    """B x 3 x 1 x 1: the mean colour of the well-lit skin, so not of brows, lips or shadows."""

    def mean(values: Tensor, weight: Tensor) -> Tensor:
        return ((values * weight).sum((2, 3), True) + 0.5e-3) / (weight.sum((2, 3), True) + 1e-3)

    grey = photo.mean(1, keepdim=True)
    return mean(photo, skin * (grey > 0.9 * mean(grey, skin)))


class RebuilderNet(Network):
    """It sees and paints skin relative to the person's own tone, so that all tones are alike."""

    name = "superimpose"

    def __init__(
        self,
        widths: Sequence[int] = (32, 48, 80, 128),
        painter_widths: Sequence[int] = (48, 64, 96),
    ) -> None:
        super().__init__(widths=list(widths), painter_widths=list(painter_widths))
        self.painter = Painter(painter_widths)
        self.encoder = Encoder(HOLE + 1 + len(Body) + len(Part) + 12 + 2, widths)
        self.decoder = Decoder(widths)
        self.layout = nn.Conv2d(widths[0], len(Beneath) + 1, 3, padding=1)
        self.colour = zero_conv(widths[0], 4 * 3)

    def forward(
        self, photo: Tensor, kept: Tensor, body: Tensor, worn: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits of `Beneath` and of an arm in front of the garment, at half size.

        Then, for the `painter`: the skin's light, real or roughly painted, and the tone that it is
        relative to.
        """
        photo, skin = unit(photo), torch.isin(kept, kept.new_tensor(SKIN))[:, None]
        tone = skin_tone(photo, skin)
        light = light_of(photo) - light_of(tone)
        relative = F.pixel_unshuffle(3 * light * skin, 2)
        maps = shares(kept, HOLE + 1, 2), shares(body, len(Body), 2), shares(worn, len(Part), 2)
        x = self.decoder(self.encoder(join(*maps, relative, pixel_centres(relative))))
        beneath, front = self.layout(x).float().split([len(Beneath), 1], 1)
        return beneath, front, torch.where(skin, light, 0.25 * smooth_shuffle(self.colour(x))), tone
