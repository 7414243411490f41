"""GFLA's flow network (4.3), with one flow per garment part.

A flow says, for each place on the worn garment, where it lies in the product's frame: x and y
from -1 to 1. Each starts as an affine map, which two stages then bend, coarse to fine.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import LEG_PARTS, SLEEVE_PARTS, TRUNK_PARTS, Body, Part
from ..tensors import shares
from .blocks import Decoder, Encoder, join, pixel_centres, zero_conv

MOST_SQUASH = 1.15
"""Tops that hang loose are up to this much shorter, for their width, than in the product photo."""
_MOST_TURN = 0.36
"""Any more would smear the cloth at the nearer side."""
_ASPECT = (0.75, 1.0)
"""Multiplies frame coordinates to make x and y equally long."""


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


def _moments(masks: Tensor, trunks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each mask's mean, the square root of its covariance, and its end by the trunk's top."""
    places = (pixel_centres(masks[:1])[0].flatten(1).T * masks.new_tensor(_ASPECT))[None]

    def mean_of(weights: Tensor) -> Tensor:
        return (weights * places).sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(
            min=1e-12
        )

    mass, trunk = masks.flatten(1)[..., None], trunks.flatten(1)[..., None]
    mean = mean_of(mass)
    eye = torch.eye(2, device=masks.device)
    spread = (mass * (places - mean)).mT @ (places - mean) / mass.sum(1, keepdim=True) + 1e-4 * eye
    area = _determinant(spread).sqrt()
    root = (spread + area * eye) / (spread[:, :1, :1] + spread[:, 1:, 1:] + 2 * area).sqrt()
    neck = mean_of(trunk * (-12 * places[..., 1:]).exp())
    return mean, root, mean_of(mass * (-15 * (places - neck).norm(dim=2, keepdim=True)).exp())


def _determinant(matrix: Tensor) -> Tensor:
    return matrix[:, :1, :1] * matrix[:, 1:, 1:] - matrix[:, :1, 1:] * matrix[:, 1:, :1]


def _inverse(matrix: Tensor) -> Tensor:
    """Of symmetric 2 x 2 matrices."""
    return matrix.flip(1, 2) * matrix.new_tensor([[1, -1], [-1, 1]]) / _determinant(matrix)


def matching_affine(source: Tensor, target: Tensor, rows: Tensor, part: Tensor) -> Tensor:
    """Rows x 2 x 3: from each worn part onto the product's, matching mean and spread.

    That leaves a rotation free. A sleeve or a leg spends it on bringing top to top. A torso
    that is worn much shorter than its product is tucked in, so its end is left out.
    """
    (mean_s, root_s, end_s), (mean_t, root_t, end_t) = (
        _moments(maps[rows, part][:, None], maps[:, TRUNK_PARTS].sum(1, keepdim=True)[rows])
        for maps in (source, target)
    )
    whiten = _inverse(root_t)
    # Leaning these directions towards each part's long axis keeps a long sleeve from shearing.
    s, t = (end_s - mean_s) @ root_s, (end_t - mean_t) @ root_t
    angle = torch.atan2(t[:, 0, 0] * s[:, 0, 1] - t[:, 0, 1] * s[:, 0, 0], (s * t).sum((1, 2)))
    angle = angle * torch.isin(part, part.new_tensor(SLEEVE_PARTS + LEG_PARTS))
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    linear, aspect = root_s @ turn @ whiten, source.new_tensor(_ASPECT)
    excess = 0.85 * (linear[:, 1, 1] - MOST_SQUASH * linear[:, 0, 0]).relu() * (part == Part.TORSO)
    linear[:, 1, 1] -= excess
    mean_s[:, 0, 1] -= excess * 3**0.5 * root_t[:, 1, 1]  # the shoulders stay where they were
    return torch.cat([linear * aspect, mean_s.mT - linear @ mean_t.mT], 2) / aspect[:, None]


def _apply(affine: Tensor, places: Tensor) -> Tensor:
    """Written out, since autocast would run a matrix product in too few bits for coordinates."""
    x, y, shift = affine[..., None, None].unbind(2)
    return x * places[:, :1] + y * places[:, 1:] + shift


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


class FlowNet(nn.Module):
    """Each stage sees how the product lies under the flow so far, and shifts what it samples."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        inputs = 6 + 2 + 2 + len(Body) + len(Part) + 6
        self.encoders = nn.ModuleList(Encoder(inputs, widths, stride=2) for _ in range(2))
        self.decoders = nn.ModuleList([Decoder(widths[1:]), Decoder(widths)])
        self.heads = nn.ModuleList([zero_conv(widths[1], 2), zero_conv(widths[0], 2)])

    def forward(self, parts: Tensor, worn: Tensor, body: Tensor, turn: Tensor) -> Flows:
        """Every worn part must be a part of the product too. `turn` is each `Person.turn`."""
        source, target = shares(parts, len(Part), 4), shares(worn, len(Part), 4)
        rows, part = (target[:, 1:].sum((2, 3)) > 0).nonzero(as_tuple=True)
        part = part + 1
        with torch.autocast(parts.device.type, enabled=False):
            affine = matching_affine(source, target, rows, part)
        source, target = (
            torch.stack([m[rows, part], m[rows, Part.BACKGROUND], m[rows, Part.INSIDE]], 1)
            for m in (source, target)
        )
        places, size = pixel_centres(target), target.shape[2:]
        kind = F.one_hot(part, len(Part))[..., None, None].expand(-1, -1, *size)
        context = join(target[:, :2], places, shares(body, len(Body), 4)[rows], kind)
        (across, width), (down, height) = (_places_within(target[:, :1], dim) for dim in (3, 2))
        turn = turn.float().clamp(-_MOST_TURN, _MOST_TURN)[rows].view(-1, 1, 1, 1)
        # On a turned body the middle of the front moves aside, while the outline stays.
        trunk = torch.isin(part, part.new_tensor(TRUNK_PARTS)).view(-1, 1, 1, 1)
        aside = trunk * turn * width * (1 - across.square()).relu()
        places = places - F.pad(aside, (0, 0, 0, 0, 0, 1))
        own = torch.cat([across, down], 1)
        spans = torch.cat(torch.broadcast_tensors(width, height), 1)
        known = join(own, 20 * aside, 4 * turn.expand_as(aside))
        flows: list[Tensor] = []
        for encoder, decoder, head in zip(self.encoders, self.decoders, self.heads, strict=True):
            flow = _apply(affine, places).detach()
            lying = sample(source, flow)
            gaps = own - torch.cat([_places_within(lying[:, :1], dim)[0] for dim in (3, 2)], 1)
            misfit = lying[:, :1] - target[:, :1]
            features = encoder(join(lying, misfit, flow, context, known, 20 * gaps * spans))
            shift = head(decoder(features if flows else features[1:])).float()
            places = places + _smooth(shift * (0.02 if flows else 0.08), size)
            flows.append(_apply(affine, places))
        return Flows(rows, part, F.avg_pool2d(flows[0], 2), flows[1])
