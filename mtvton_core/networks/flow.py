"""GFLA's flow network (4.3), with one flow per garment part.

A flow says, for each place on the worn garment, where it lies in the product's frame: x and y
from -1 to 1. Each starts as an affine map, hinged at the elbow, which two stages then bend.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import SLEEVE_PARTS, TRUNK_PARTS, Body, Part
from ..tensors import shares
from .affine import Hinged, own_part
from .blocks import Decoder, Encoder, join, pixel_centres, zero_conv
from .corrections import SkirtFit, Slant

LEAST_PART = 0.002
"""The share of the product's frame that a part must fill."""
_OPPOSITE = [
    dict(zip(SLEEVE_PARTS, SLEEVE_PARTS[::-1], strict=True)).get(part, part) for part in Part
]
_MOST_TURN = 0.36
"""Any more would smear the cloth at the nearer side."""


class Flows(NamedTuple):
    """One row for each part of each garment in the batch."""

    sample: Tensor
    part: Tensor
    coarse: Tensor
    """Rows x 2 x H/8 x W/8."""
    fine: Tensor
    """Rows x 2 x H/4 x W/4."""


def sample(source: Tensor, flow: Tensor) -> Tensor:
    grid = flow.permute(0, 2, 3, 1)
    return F.grid_sample(source.float(), grid, padding_mode="border", align_corners=False)


def enlarge(flow: Tensor, size: Sequence[int]) -> Tensor:
    """Resize a flow by its departure from the identity, which keeps the frame's rim unbent."""
    moved = F.interpolate(flow - pixel_centres(flow), tuple(size), mode="bilinear")
    return moved + pixel_centres(moved)


def merge(flows: Flows, level: Tensor, worn: Tensor, size: Sequence[int]) -> Tensor:
    """B x 2 x size: at each place, the flow of the part that is worn there or nearest to it."""
    claim = shares(worn, len(Part), worn.shape[1] // size[0])[flows.sample, flows.part][:, None]
    near = F.avg_pool2d(F.adaptive_avg_pool2d(claim, (32, 24)), 5, 1, 2)
    claim = (
        claim
        + 0.1 * F.interpolate(near, tuple(size), mode="bilinear")
        - 1e-6 * flows.part.view(-1, 1, 1, 1)
    )
    owner = flows.sample.view(-1, 1, 1, 1).expand_as(claim)
    best = claim.new_full((len(worn), 1, *size), -1).scatter_reduce(0, owner, claim, "amax")
    chosen = enlarge(level, size) * (claim == best[flows.sample])
    return chosen.new_zeros(len(worn), 2, *size).index_add(0, flows.sample, chosen)


def _smooth(shift: Tensor, size: Sequence[int]) -> Tensor:
    """Double a field until it has that size. Repeated doubling leaves no creases in a print."""
    while shift.shape[2] < size[0]:
        shift = F.interpolate(shift, scale_factor=2, mode="bilinear")
    return shift


def _places_within(masks: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Each pixel's place between a mask's two ends on that axis, from -1 to 1; and half the span.

    Neighbouring lines are averaged, so that a ragged outline does not make a print wobble.
    """
    masks = masks.movedim(dim, 3)
    lines, length = masks.shape[2:]
    filled = torch.minimum(masks.cummax(3).values, masks.flip(3).cummax(3).values.flip(3))
    along = (2 * torch.arange(length, device=masks.device) + 1) / length - 1
    half, moment = filled.mean(3, keepdim=True), (filled * along).mean(3, keepdim=True)
    apart = torch.arange(lines, device=masks.device)
    near = 1 / (1 + ((apart - apart[:, None]) / 3).square()).square()
    sums = (near[..., None] * (half * torch.cat([half, moment, half**2], 3))[:, :, None]).sum(3)
    middle, half = (sums[..., 1:] / (sums[..., :1] + 1e-12)).split(1, 3)
    places = ((along - middle) / (half + 1e-3)).clamp(-1.5, 1.5)
    return places.movedim(3, dim), half.movedim(3, dim)


def _with_lent_sleeves(source: Tensor, part: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's product, mirrored if it lacks that row's sleeve; and which are."""
    lacking = own_part(source, part).mean((2, 3), keepdim=True) < LEAST_PART
    lacking &= torch.isin(part, part.new_tensor(SLEEVE_PARTS)).view_as(lacking)
    return torch.where(lacking, source[:, _OPPOSITE].flip(3), source), lacking


class FlowNet(nn.Module):
    """Each stage sees how the product lies under the flow so far, and shifts what it samples."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        inputs = 6 + 2 + 2 + len(Body) + len(Part) + 9
        self.encoders = nn.ModuleList(Encoder(inputs, widths, stride=2) for _ in range(2))
        self.decoders = nn.ModuleList([Decoder(widths[1:]), Decoder(widths)])
        self.heads = nn.ModuleList([zero_conv(widths[1], 2), zero_conv(widths[0], 2)])
        self.slant, self.skirt = Slant(), SkirtFit()

    def forward(
        self, parts: Tensor, worn: Tensor, body: Tensor, turn: Tensor, laid_flat: Tensor
    ) -> Flows:
        """Every worn part must be the product's too, but a sleeve may be the other's mirror image.

        `turn` is each `Person.turn`, and `laid_flat` each `Garment.laid_flat`: only a snapshot's
        camera is held at a slant.
        """
        labels, exact = (parts, worn, body), torch.autocast(parts.device.type, enabled=False)
        maps = [shares(x, len(kind), 4) for x, kind in zip(labels, (Part, Part, Body), strict=True)]
        rows, part = (maps[1][:, 1:].sum((2, 3)) > 0).nonzero(as_tuple=True)
        part, (source, target, body) = part + 1, (x[rows] for x in maps)
        source, mirrored = _with_lent_sleeves(source, part)
        turn = turn.float().clamp(-_MOST_TURN, _MOST_TURN)[rows].view(-1, 1, 1, 1)
        laid_flat = laid_flat[rows].view(-1, 1, 1, 1)
        with exact:
            start = Hinged.matching(source, target, body, part)
            lower = self.slant(*Slant.inputs(*maps))[rows, None, :, None] * laid_flat
        source, target = (
            torch.cat([own_part(m, part), m[:, [Part.BACKGROUND, Part.INSIDE]]], 1)
            for m in (source, target)
        )
        places, size = pixel_centres(target), target.shape[2:]
        kind = F.one_hot(part, len(Part))[..., None, None].expand(-1, -1, *size)
        context = join(target[:, :2], places, body, kind)
        (across, width), (down, height) = (_places_within(target[:, :1], dim) for dim in (3, 2))
        # On a turned body the middle of the front moves aside, while the outline stays.
        trunk = torch.isin(part, part.new_tensor(TRUNK_PARTS)).view(-1, 1, 1, 1)
        aside = trunk * turn * width * (1 - across.square()).relu()
        places = places + torch.cat([-aside, (trunk * lower).expand_as(aside)], 1)
        own = torch.cat([across, down], 1)
        spans = torch.cat(torch.broadcast_tensors(width, height), 1)
        told = 4 * turn, laid_flat, start.elbows.angle, 40 * lower
        known = join(own, 20 * aside, *(x.expand_as(aside) for x in told))
        flows: list[Tensor] = []
        for encoder, decoder, head in zip(self.encoders, self.decoders, self.heads, strict=True):
            flow = start.flow(places).detach()
            lying = sample(source, flow)
            gaps = own - torch.cat([_places_within(lying[:, :1], dim)[0] for dim in (3, 2)], 1)
            misfit = lying[:, :1] - target[:, :1]
            features = encoder(join(lying, misfit, flow, context, known, 20 * gaps * spans))
            shift = head(decoder(features if flows else features[1:])).float()
            places = places + _smooth(shift * (0.02 if flows else 0.08), size)
            flows.append(start.flow(places))
        (skirts,) = (part == Part.SKIRT).nonzero(as_tuple=True)
        if len(skirts):
            whole, numbers = [x[rows[skirts]] for x in labels], torch.cat(told[:2], 1).flatten(1)
            with exact:
                added = self.skirt(*SkirtFit.inputs(whole, numbers[skirts], own[skirts].float()))
            flows[1] = flows[1].index_add(0, skirts, added)
        sides = torch.cat([1 - 2 * mirrored, torch.ones_like(mirrored)], 1)
        return Flows(rows, part, sides * F.avg_pool2d(flows[0], 2), sides * flows[1])
