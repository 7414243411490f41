"""Straightening a bent arm, so that one affine map can lay its sleeve on the product's."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..labels import ARMS, Body, Part
from .blocks import pixel_centres

ASPECT = (0.75, 1.0)
"""Multiplies frame coordinates to make x and y equally long."""
_LIMBS = [
    next((arm.body for arm in ARMS if arm.sleeve == part), (Body.BACKGROUND,) * 3) for part in Part
]


def even_places(like: Tensor) -> Tensor:
    """1 x 2 x H x W: each pixel's x and y, equally long."""
    return pixel_centres(like[:1]) * like.new_tensor(ASPECT)[:, None, None]


def centre_of(weights: Tensor, places: Tensor) -> Tensor:
    total = weights.sum((2, 3), keepdim=True).clamp(min=1e-12)
    return (weights * places).sum((2, 3), keepdim=True) / total


def length_of(vectors: Tensor) -> Tensor:
    return vectors.square().sum(1, keepdim=True).sqrt()


def _spread(maps: Tensor, radius: float) -> Tensor:
    """A blur with long tails, so that every place hears of the nearest limb."""
    down, across = (
        (1 + ((steps - steps[:, None]) / radius).square()).pow(-2)
        for steps in (torch.arange(side, device=maps.device) for side in maps.shape[2:])
    )
    return down @ maps @ across


def _shows(mask: Tensor) -> Tensor:
    return (mask.sum((2, 3), keepdim=True) / 8).tanh()


class Elbows(NamedTuple):
    """Each row's forearm, turned about its elbow into line with the upper arm."""

    joint: Tensor
    angle: Tensor
    """Rows x 1 x H x W. It is 0 on the upper arm, and for parts that are not sleeves."""

    @classmethod
    def of(cls, body: Tensor, part: Tensor, worn: Tensor, neck: Tensor) -> "Elbows":
        """Each row has its shares of `Body`, its part's mask, and the top of its trunk."""
        limbs = part.new_tensor(_LIMBS)[part][..., None, None]
        upper, fore, hand = (body.take_along_dim(limbs, 1) * (limbs > 0)).split(1, 1)
        places, lower = even_places(body), fore + hand
        sharp, soft = (_spread(torch.cat([upper, lower], 1), radius) for radius in (1.2, 5))
        nearness = (-15 * length_of(places - neck)).exp()
        shoulder = neck.lerp(centre_of(upper * nearness, places), _shows(upper))
        # Folded double, the two touch all along, and the elbow is furthest from both ends.
        tip = _shows(hand) * length_of(places - centre_of(hand, places))
        touching = sharp.prod(1, keepdim=True) ** 2 * (upper + fore) + 0.005 * fore * _shows(hand)
        elbow = touching * (12 * (length_of(places - shoulder) + tip)).exp()
        joint = centre_of(elbow, places)
        above = joint - shoulder.lerp(centre_of(upper, places), 0.7 * _shows(upper))
        (ax, ay), (bx, by) = above.split(1, 1), (centre_of(lower, places) - joint).split(1, 1)
        # A limb that points at the camera has no direction, and a short sleeve does not bend.
        sure = (200 * ax.hypot(ay) * bx.hypot(by)).tanh() * _shows(lower)
        sure = sure * (4 * centre_of(elbow, worn) - 1.6).clamp(0, 1)
        bend = sure * torch.atan2(bx * ay - by * ax, ax * bx + ay * by)
        sharp, soft = (x[:, 1:] / (x.sum(1, keepdim=True) + 1e-12) for x in (sharp, soft))
        far = (length_of(places - joint) / 0.2).square().tanh()
        return cls(joint, bend * soft.lerp(sharp, far))

    def straightened(self, places: Tensor) -> Tensor:
        """Of `even_places`, or of places shifted from them."""
        (x, y), cos, sin = (places - self.joint).split(1, 1), self.angle.cos(), self.angle.sin()
        return self.joint + torch.cat([cos * x - sin * y, sin * x + cos * y], 1)
