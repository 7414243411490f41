"""GFLA's loss terms for eq. 6, and those that keep a part's flow true to the product's cut."""

from collections.abc import Sequence
from functools import cache

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtvton_core.checkpoints import cap_hub_timeout
from mtvton_core.networks.dinov2 import standardise
from mtvton_core.networks.flow import sample

from .losses import weighted_mean

BACKBONE = "resnet18.a1_in1k"


class Backbone(nn.Module):
    """A frozen ImageNet network's features at 1/4 and 1/8 of the picture's size."""

    def __init__(self, name: str = BACKBONE) -> None:
        super().__init__()
        cap_hub_timeout()
        reductions = timm.create_model(name, features_only=True).feature_info.reduction()  # type: ignore[operator,union-attr]
        levels = [reductions.index(step) for step in (4, 8)]
        self.net = timm.create_model(name, pretrained=True, features_only=True, out_indices=levels)
        self.requires_grad_(False).eval()
        self.width = sum(self.net.feature_info.channels())  # type: ignore[operator,union-attr]

    def forward(self, image: Tensor) -> list[Tensor]:
        return self.net(standardise(image).contiguous(memory_format=torch.channels_last))


def sampling_correctness(source: Tensor, target: Tensor, flow: Tensor, mask: Tensor) -> Tensor:
    """How well the flow's match does beside the best match anywhere; 0 if it is the best."""
    source, target = F.normalize(source.float(), dim=1), F.normalize(target.float(), dim=1)
    with torch.no_grad():
        best = torch.stack(
            [
                torch.cat([(chunk @ s.flatten(1)).amax(1) for chunk in t.flatten(1).T.split(256)])
                for s, t in zip(source, target, strict=True)
            ]
        ).view_as(mask)
    similarity = (F.normalize(sample(source, flow), dim=1) * target).sum(1, keepdim=True)
    ratio = (similarity / best.float().clamp(min=1e-3)).clamp(max=1)
    return weighted_mean((-ratio).exp() - torch.e**-1, mask)


@cache
def _affine_residual(k: int) -> Tensor:
    """Projects a k x k window onto what no affine function explains."""
    taps = torch.cartesian_prod(torch.arange(k), torch.arange(k)).float()
    basis, _ = torch.linalg.qr(F.pad(taps, (0, 1), value=1), mode="complete")
    return basis[:, 3:].T.reshape(-1, 1, k, k)


def affine_regularisation(flow: Tensor, k: int) -> Tensor:
    """Per k x k window, the squared departure of a flow, in its own pixels, from an affine map."""
    height, width = flow.shape[2:]
    pixels = flow * flow.new_tensor([width / 2, height / 2])[:, None, None]
    with torch.autocast(flow.device.type, enabled=False):
        residual = F.conv2d(
            pixels.reshape(-1, 1, height, width), _affine_residual(k).to(flow.device)
        )
    return residual.square().sum(1).unflatten(0, (-1, 2)).sum(1, keepdim=True)


def perceptual(ours: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    return torch.stack(
        [(a - b).abs().float().mean() for a, b in zip(ours, real, strict=True)]
    ).sum()


def style(ours: Sequence[Tensor], real: Sequence[Tensor]) -> Tensor:
    def gram(features: Tensor) -> Tensor:
        rows = features.flatten(2)
        return (rows @ rows.mT).float() / rows[0].numel()

    return perceptual([gram(level) for level in ours], [gram(level) for level in real])


def distortion(flow: Tensor) -> Tensor:
    """How far the flow is from turning and scaling alone, which would keep a print's shape."""
    height, width = flow.shape[2:]
    pixels = flow * flow.new_tensor([width / 2, height / 2])[:, None, None]
    (ux, vx), (uy, vy) = (
        pixels.diff(dim=3)[:, :, 1:].split(1, 1),
        pixels.diff(dim=2)[..., 1:].split(1, 1),
    )
    stretch = (ux - vy).square() + (uy + vx).square()
    return stretch / ((ux + vy).square() + (uy - vx).square() + stretch + 0.1)


def flow_error(flow: Tensor, truth: Tensor) -> Tensor:
    """The distance between two flows, as a share of the product frame's height."""
    half = flow.new_tensor([0.75, 1])[:, None, None] / 2
    return (((flow - truth) * half).square().sum(1, keepdim=True) + 1e-6).sqrt()


def outline_error(distance: Tensor, flow: Tensor, worn: Tensor, weight: Tensor) -> Tensor:
    """Worn pixels must come from inside the product's part, and others from outside it.

    `distance` is signed, in pixels, from the part's outline: negative inside. The root weighs
    small parts up, so that a sleeve counts nearly as much as a torso.
    """
    wrong = F.softplus(sample(distance, flow) * (2 * worn - 1), beta=2).log1p()
    return ((wrong * weight).sum((1, 2, 3)) / (worn.sum((1, 2, 3)) + 50).sqrt()).mean() / 50
