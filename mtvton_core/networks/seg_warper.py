"""The segmentation warper (4.2): encoder, modulated deformable convolution, decoder."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import CATEGORIES, Body, Part
from ..ops import deform_conv2d
from ..tensors import shares
from .blocks import Context, Encoder, Network, Residual, Up, conv, join, pixel_centres, zero_conv


class DeformableWarp(nn.Module):
    """DCNv2 on the garment's features, with offsets and modulation from the body's."""

    def __init__(self, width: int, groups: int = 4) -> None:
        super().__init__()
        self.taps = 9 * groups
        self.steer = zero_conv(width, 3 * self.taps + 2)
        self.kernel = nn.Conv2d(width, width, 3)
        self.merge = nn.Sequential(nn.BatchNorm2d(width), nn.ReLU(inplace=True))

    def forward(self, garment: Tensor, body: Tensor) -> Tensor:
        shared, own, gate = self.steer(body).float().split([2, 2 * self.taps, self.taps], 1)
        # All taps travel together across the frame, and each then looks about on its own.
        offset = shared.repeat(1, self.taps, 1, 1) * (body.shape[2] / 16) + own
        weight, bias = self.kernel.weight, self.kernel.bias
        return self.merge(
            deform_conv2d(garment, offset, weight, bias, padding=(1, 1), mask=gate.sigmoid())
        )


class SegWarperNet(Network):
    """It is given the body and the product, and nothing of what the person wears now."""

    name = "seg_warper"

    def __init__(self, widths: Sequence[int] = (48, 64, 96, 112)) -> None:
        super().__init__(widths=list(widths))
        fine, middle, coarse, top = widths
        self.garment = Encoder(len(Part) + 2, widths, stride=2)
        self.body = Encoder(len(Body) + 7, widths, stride=2)
        self.cut = nn.Sequential(nn.Flatten(), nn.Dropout(0.15), nn.Linear(16 * 12, top))
        self.summary = nn.Sequential(conv(top, 16, kernel=1), nn.AdaptiveAvgPool2d((4, 3)))
        self.category = nn.Embedding(len(CATEGORIES), top)
        self.flat = nn.Embedding(2, top)
        for embedding in (self.category, self.flat):
            nn.init.zeros_(embedding.weight)
        self.bottom = nn.Sequential(Context(top), Residual(top))
        self.ups = nn.ModuleList([Up(top, coarse), Up(coarse, middle), Up(middle, fine)])
        self.warps = nn.ModuleList([DeformableWarp(coarse), DeformableWarp(middle)])
        self.blends = nn.ModuleList([Residual(coarse), Residual(middle)])
        self.head = nn.Conv2d(fine, 4 * Part.INSIDE, 3, padding=1)

    def forward(
        self,
        parts: Tensor,
        laid_flat: Tensor,
        category: Tensor,
        body: Tensor,
        turn: Tensor,
        levels: Tensor,
    ) -> Tensor:
        """Logits of the parts as worn, at half the maps' size.

        `levels` is B x 2: where each garment should begin and end, from 0 to 1 down the frame, or
        NaN to leave that to the cut. `category` indexes `CATEGORIES`.
        """
        parts, body = shares(parts, len(Part), 2), shares(body, len(Body), 2)
        centres = pixel_centres(body)
        below = (8 * (centres[:, 1:] - (2 * levels[..., None, None] - 1))).tanh()
        told = [m for x in below.flip(1).split(1, 1) for m in (x.nan_to_num(), x.isfinite())]
        garments = self.garment(join(parts, centres))
        turned = 4 * turn.view(-1, 1, 1, 1) * body[:, Body.TORSO, None]
        bodies = self.body(join(body, centres, *told, turned))
        cut = self.cut(self.summary(garments[3])) + self.category(category)
        cut = cut + self.flat(laid_flat.long())
        x = self.bottom(bodies[3] + cut[..., None, None])
        for level, up, warp, blend in zip((2, 1), self.ups, self.warps, self.blends, strict=False):
            x = up(x, bodies[level])
            x = blend(x + warp(garments[level], x))
        return F.pixel_shuffle(self.head(self.ups[2](x, bodies[0])), 2)
