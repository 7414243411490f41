"""The two residual decoders on DINOv2's tokens: one for people, one for garments (4.1)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import ON_A_PERSON, Body, Part, Visible
from ..tensors import unit
from . import dinov2
from .blocks import Context, Network, Residual, Up, conv, join, pixel_centres, resize

SIZE = (288, 384)
"""The view that the parsers take and label."""


class TokenDecoder(nn.Module):
    """Tokens say what things are; skips from the picture say where their edges lie."""

    def __init__(self, classes: int, widths: Sequence[int]) -> None:
        super().__init__()
        half, quarter, eighth, top = widths
        self.skips = nn.ModuleList(
            [conv(3, half, 2, 4), conv(half, quarter, 2), conv(quarter, eighth, 2)]
        )
        self.top = nn.Sequential(
            conv(dinov2.WIDTH + 2, top, kernel=1), Residual(top), Context(top), Residual(top)
        )
        self.ups = nn.ModuleList([Up(top, eighth), Up(eighth, quarter)])
        self.narrow = nn.Conv2d(quarter, half, 1)
        self.fine = nn.Sequential(conv(half, half), nn.Conv2d(half, 4 * classes, 1))

    def forward(self, image: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits at the picture's size, and the features at a quarter of it."""
        half = self.skips[0](2 * unit(image) - 1)
        quarter = self.skips[1](half)
        patches = tokens[:, 1:].unflatten(1, dinov2.GRID).permute(0, 3, 1, 2)
        x = self.top(join(patches.to(half.dtype), pixel_centres(patches)))
        x = self.ups[1](self.ups[0](x, self.skips[2](quarter)), quarter)
        return F.pixel_shuffle(self.fine(resize(self.narrow(x), half.shape[2:]) + half), 2), x


class PersonParserNet(Network):
    name = "person_parser"

    def __init__(self, widths: Sequence[int] = (32, 48, 96, 160)) -> None:
        super().__init__(widths=list(widths))
        self.decoder = TokenDecoder(len(Visible), widths)
        self.body = nn.Sequential(conv(widths[1], widths[1]), nn.Conv2d(widths[1], len(Body), 1))

    def forward(self, image: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the visible map, and of the body map at a quarter of the size."""
        visible, features = self.decoder(image, tokens)
        return visible, self.body(features)


class ClothSegmenterNet(Network):
    name = "cloth_segmenter"

    def __init__(self, widths: Sequence[int] = (32, 48, 80, 128)) -> None:
        super().__init__(widths=list(widths))
        self.decoder = TokenDecoder(len(Part), widths)
        self.category = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(2 * dinov2.WIDTH, 128),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Linear(128, ON_A_PERSON + 1),
        )

    def forward(self, image: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the part map and of the category."""
        summary = torch.cat([tokens[:, 0].float(), tokens[:, 1:].mean(1).float()], 1)
        return self.decoder(image, tokens)[0], self.category(summary)
