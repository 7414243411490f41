"""The two residual decoders on DINOv2's tokens: one for people, one for garments (4.1)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import ON_A_PERSON, SLEEVE_PARTS, Body, Part, Visible
from ..tensors import unit
from . import dinov2
from .blocks import Context, Network, Residual, Up, conv, join, pixel_centres, resize

SIZE = (288, 384)
"""The view that the parsers take and label."""
_LEVELS = 16
_LIKENESS = 6.0


class TokenDecoder(nn.Module):
    """Tokens say what things are; skips from the picture say where their edges lie."""

    def __init__(self, inputs: int, classes: int, widths: Sequence[int]) -> None:
        super().__init__()
        half, quarter, eighth, top = widths
        self.skips = nn.ModuleList(
            [conv(inputs, half, 2, 4), conv(half, quarter, 2), conv(quarter, eighth, 2)]
        )
        self.top = nn.Sequential(
            conv(dinov2.WIDTH + 2, top, kernel=1), Residual(top), Context(top), Residual(top)
        )
        self.ups = nn.ModuleList([Up(top, eighth), Up(eighth, quarter)])
        self.narrow = nn.Conv2d(quarter, half, 1)
        self.fine = nn.Sequential(conv(half, half), nn.Conv2d(half, 4 * classes, 1))

    def forward(self, planes: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits at the size of the picture's planes, and the features at a quarter of it."""
        half = self.skips[0](planes)
        quarter = self.skips[1](half)
        patches = tokens[:, 1:].unflatten(1, dinov2.GRID).permute(0, 3, 1, 2)
        x = self.top(join(patches.to(half.dtype), pixel_centres(patches)))
        x = self.ups[1](self.ups[0](x, self.skips[2](quarter)), quarter)
        return F.pixel_shuffle(self.fine(resize(self.narrow(x), half.shape[2:]) + half), 2), x


def torso_token(tokens: Tensor, torso: Tensor) -> Tensor:
    """The patches' mean under a B x 1 x H x W mask, followed by a 1."""
    weight = F.adaptive_avg_pool2d(torso.float(), dinov2.GRID).flatten(1)[..., None] + 1e-6
    return F.pad((tokens[:, 1:] * weight).sum(1) / weight.sum(1), (0, 1), value=1)


class PersonParserNet(Network):
    name = "person_parser"
    turn: Tensor

    def __init__(self, widths: Sequence[int] = (32, 48, 96, 160)) -> None:
        super().__init__(widths=list(widths))
        self.decoder = TokenDecoder(3, len(Visible), widths)
        self.body = nn.Sequential(conv(widths[1], widths[1]), nn.Conv2d(widths[1], len(Body), 1))
        self.register_buffer("turn", torch.zeros(dinov2.WIDTH + 1))

    def forward(self, image: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the visible map, and of the body map at a quarter of the size; and the turn."""
        visible, features = self.decoder(2 * unit(image) - 1, tokens)
        body = self.body(features)
        torso = body.argmax(1, keepdim=True) == Body.TORSO
        return visible, body, (torso_token(tokens, torso) * self.turn).sum(1)


def _off_backdrop(image: Tensor) -> Tensor:
    """The departure from a flat backdrop, magnified: white cloth is only a few levels from it."""
    rim = image[..., ::4, [1, -2]].flatten(2)
    backdrop = rim.sort().values[..., rim.shape[2] // 2, None]
    flat = ((rim - backdrop).abs() < 1.5 / 255).float().mean((1, 2), keepdim=True) > 0.7
    return F.softsign((image - backdrop[..., None]) * (255 / 5)) * flat[..., None]


def _proportions(logits: Tensor) -> Tensor:
    """B x 2 * `_LEVELS`: the widths of trunk and sleeves down a garment, as shares of its length.

    DINOv2's summary hardly tells a flared top from a dress.
    """
    parts = logits[..., ::3, ::3].argmax(1)
    sleeves = torch.isin(parts, parts.new_tensor(SLEEVE_PARTS))
    widths = torch.stack([((parts > 0) & ~sleeves).sum(2), sleeves.sum(2)], 1).float()
    above = (widths[:, 0] > 0).cumsum(1).float()
    length = above[:, -1:].clamp(min=1)
    shares = (torch.arange(_LEVELS, device=parts.device) + 0.5) / _LEVELS
    rows = torch.searchsorted(above, shares * length).clamp(max=parts.shape[1] - 1)
    return 8 * (widths.gather(2, rows[:, None].expand(-1, 2, -1)).flatten(1) / length).log1p()


def _among_likes(values: Tensor, tokens: Tensor, parts: Tensor) -> Tensor:
    """B x 1 x grid: each patch's value, averaged over the patches of cloth that look like it."""
    labels = parts[..., 2::4, 2::4].argmax(1, keepdim=True)
    drawn = ((labels > 0) & (labels != Part.INSIDE)).float()
    cloth = F.adaptive_avg_pool2d(drawn, dinov2.GRID).flatten(1)[..., None]
    patches = tokens[:, 1:].float()
    mean = (patches * cloth).sum(1, keepdim=True) / (cloth.sum(1, keepdim=True) + 1e-6)
    looks = F.normalize(patches - mean, dim=2)
    likeness = (_LIKENESS * (looks @ looks.mT).float()).exp() * (cloth.mT.square() + 1e-6)
    averaged = (likeness * values[:, None]).sum(2) / likeness.sum(2)
    return (averaged * (cloth[..., 0] > 0.15)).view(-1, 1, *dinov2.GRID)


class ClothSegmenterNet(Network):
    name = "cloth_segmenter"
    sheer: Tensor

    def __init__(self, widths: Sequence[int] = (32, 48, 80, 128)) -> None:
        super().__init__(widths=list(widths))
        self.decoder = TokenDecoder(6, len(Part), widths)
        self.category = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(2 * dinov2.WIDTH, 128),
            nn.GELU(),
            nn.Dropout(0.2),
            nn.Linear(128, ON_A_PERSON + 1),
        )
        self.cut = nn.Sequential(
            nn.Linear(2 * _LEVELS, 64), nn.GELU(), nn.Linear(64, ON_A_PERSON + 1)
        )
        self.register_buffer("sheer", F.pad(torch.zeros(dinov2.WIDTH), (0, 1), value=-9))

    def forward(self, image: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of the part map and of the category; and each patch's chance of being sheer."""
        summary = torch.cat([tokens[:, 0].float(), tokens[:, 1:].mean(1).float()], 1)
        planes = torch.cat([2 * unit(image) - 1, _off_backdrop(unit(image))], 1)
        parts = self.decoder(planes, tokens)[0]
        sheer = ((tokens[:, 1:] * self.sheer[:-1]).sum(2) + self.sheer[-1]).sigmoid()
        category = self.category(summary) + self.cut(_proportions(parts))
        return parts, category, _among_likes(sheer, tokens, parts)
