"""Two small networks that correct a flow as a whole, from measures of the two outlines.

A snapshot's perspective shows only in how the product's widths, all the way down, compare with the
worn ones. The flow's convolutions are slow to learn that, and a few numbers say it.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import BODY_LEGS, BODY_THIGHS, SLEEVE_PARTS, TRUNK_PARTS, Body, Part

_LEVELS = 14


class Correction(nn.Module):
    """It mixes a few smooth shifts. It is fitted on its own, in far larger batches than a flow."""

    def __init__(self, measures: int, curves: int, width: int = 96) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(measures, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.head = nn.Linear(width, curves)
        for parameter in self.head.parameters():
            nn.init.zeros_(parameter)
        self.requires_grad_(False)

    def forward(self, measures: Tensor, curves: Tensor) -> Tensor:
        """`curves` is B x curves x any further axes, and the result lacks the second."""
        return torch.einsum("bk,bk...->b...", self.head(self.hidden(measures)), curves)


def _steps(values: Tensor) -> Tensor:
    return torch.arange(values.shape[-1], device=values.device) + 0.5


def _at(values: Tensor, places: Tensor) -> Tensor:
    """B x kinds x length, read at B x 1 x N places along it."""
    grid = F.pad((2 * places / values.shape[2] - 1)[..., None], (0, 1))
    return F.grid_sample(values[:, :, None], grid, align_corners=False)[:, :, 0]


def _legendre(x: Tensor, count: int) -> Tensor:
    return torch.cat([torch.ones_like(x), x, 1.5 * x**2 - 0.5, 2.5 * x**3 - 1.5 * x][:count], 1)


def _rows(maps: Tensor, *kinds: tuple[int, ...]) -> Tensor:
    """B x kinds x H: how many pixels of each row have one of each kind's labels."""
    return torch.stack([maps[:, labels].sum((1, 3)) for labels in kinds], 1)


def _extent(widths: Tensor) -> tuple[Tensor, Tensor]:
    """The middle row and half the length, with little regard to how wide each row is."""
    present = (widths / (0.3 * widths.amax(2, keepdim=True) + 1e-6)).clamp(max=1) + 1e-6
    length = present.sum(2, keepdim=True)
    return (present * _steps(widths)).sum(2, keepdim=True) / length, length / 2 + 0.5


def _profiles(widths: Tensor) -> Tensor:
    """B x kinds x levels: widths down the first kind's extent, as logs of shares of its length."""
    middle, half = _extent(widths[:, :1])
    levels = middle + half * torch.linspace(-0.92, 0.92, _LEVELS, device=widths.device)
    return (_at(widths, levels) / half + 0.1).log()


class Slant(Correction):
    """Before the flow's stages: how much further down each row of a snapshot's trunk samples."""

    def __init__(self) -> None:
        super().__init__(7 * _LEVELS + 1, 4)

    @staticmethod
    def inputs(source: Tensor, target: Tensor, body: Tensor) -> tuple[Tensor, Tensor]:
        """From the shares of the product's parts, the worn ones and the body's."""
        flat, widths = (_rows(maps, TRUNK_PARTS, SLEEVE_PARTS) for maps in (source, target))
        flat = _profiles(flat)
        worn = _profiles(torch.cat([widths, _rows(body, (Body.TORSO,), BODY_THIGHS)], 1))
        wider = flat[:, :1] - worn[:, :1]
        measures = torch.cat([flat, worn, 8 * (wider - wider.mean(2, keepdim=True))], 1).flatten(1)
        skirt = target[:, Part.SKIRT].amax((1, 2))[:, None]
        middle, half = _extent(widths[:, :1])
        down = ((_steps(widths) - middle) / half).clamp(-1.1, 1.1)
        return torch.cat([measures, skirt], 1), 0.1 * half / widths.shape[2] * _legendre(down, 4)


def _edges(mask: Tensor, *others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A B x H x W outline's log widths, with any others'; its lean, hem and waist; its length."""

    def sums(lines: Tensor) -> tuple[Tensor, Tensor]:
        total = lines.sum(2)[:, None]
        return total, (lines * _steps(lines)).sum(2)[:, None] / total.clamp(min=1e-3)

    (widths, middles), (lengths, centres) = sums(mask), sums(mask.mT)
    x = sums(lengths)[1]
    spread = ((lengths * (_steps(mask) - x) ** 2).sum(2, True) / lengths.sum(2, True)).sqrt()
    central = ((_steps(mask) - x).abs() < 0.7 * spread + 1).float()
    length, y = sums((mask * central).sum(2)[:, None] / central.sum(2, True))
    length, span = length + 1, torch.linspace(-1, 1, _LEVELS, device=mask.device)
    rows = y + length * (0.44 * span - 0.01)
    girths = _at(torch.cat([widths, *(sums(other)[0] for other in others)], 1), rows)
    hem = _at(centres + lengths / 2, x + spread * span[::3])
    waist = _at(centres - lengths / 2, x + 0.35 * girths[:, :1, :1] * span[::3])
    shape = [_at(middles, rows) - x, hem - y - length / 2, waist - y + length / 2]
    return (girths / length + 0.03).log(), (torch.cat(shape, 2) / length).clamp(-0.3, 0.3), length


class SkirtFit(Correction):
    """After them: what to add to a skirt's flow. A short one is only a few of their cells long."""

    def __init__(self) -> None:
        super().__init__(6 * _LEVELS + 23, 24)

    @staticmethod
    def inputs(labels: Sequence[Tensor], told: Tensor, own: Tensor) -> tuple[Tensor, Tensor]:
        """From whole label maps, B x 2 numbers, and each place's x and y within the worn skirt."""
        parts, worn, body = labels
        hips = torch.isin(body, body.new_tensor((Body.TORSO, *BODY_LEGS))).float()
        flat, laid, tall = _edges((parts == Part.SKIRT).float())
        girths, hung, length = _edges((worn == Part.SKIRT).float(), hips)
        wider = flat - girths[:, :1]
        logs = [flat, 3 * wider, 10 * (wider - wider.mean(2, True)), 3 * girths.diff(dim=1)]
        measures = torch.cat([*logs, 20 * laid, 20 * hung, (length / 80).log()], 2)[:, 0]
        across, down = own.clamp(-1.1, 1.1).split(1, 1)
        waves = (_legendre(across, 3)[:, :, None] * _legendre(down, 4)[:, None]).flatten(1, 2)
        curves = waves[:, None, :, None] * torch.eye(2, device=own.device).view(2, 1, 2, 1, 1)
        scale = 0.04 * tall[..., None, None] / parts.shape[1]
        return torch.cat([measures, told], 1), scale * curves.flatten(1, 2)
