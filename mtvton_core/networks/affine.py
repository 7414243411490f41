"""Where each part's flow starts: an affine map onto the product, hinged at the elbow."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..labels import LEG_PARTS, SLEEVE_PARTS, TRUNK_PARTS, Part
from .elbows import ASPECT, Elbows, centre_of, even_places, length_of

MOST_SQUASH = 1.15
"""Tops that hang loose are up to this much shorter, for their width, than in the product photo."""


def _necks(maps: Tensor) -> Tensor:
    """The top of each trunk, in `even_places`."""
    places = even_places(maps)
    return centre_of(maps[:, TRUNK_PARTS].sum(1, True) * (-12 * places[:, 1:]).exp(), places)


def _moments(masks: Tensor, places: Tensor, neck: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each mask's mean, the square root of its covariance, and its end by the neck."""
    mean = centre_of(masks, places)
    end = centre_of(masks * (-15 * length_of(places - neck)).exp(), places)
    apart, mass = (places - mean).flatten(2), masks.flatten(2)
    eye = torch.eye(2, device=masks.device)
    spread = (mass * apart) @ apart.mT / mass.sum(2, keepdim=True) + 1e-4 * eye
    area = _determinant(spread).sqrt()
    root = (spread + area * eye) / (spread[:, :1, :1] + spread[:, 1:, 1:] + 2 * area).sqrt()
    return mean.view(-1, 1, 2), root, end.view(-1, 1, 2)


def _determinant(matrix: Tensor) -> Tensor:
    return matrix[:, :1, :1] * matrix[:, 1:, 1:] - matrix[:, :1, 1:] * matrix[:, 1:, :1]


def _inverse(matrix: Tensor) -> Tensor:
    """Of symmetric 2 x 2 matrices."""
    return matrix.flip(1, 2) * matrix.new_tensor([[1, -1], [-1, 1]]) / _determinant(matrix)


def own_part(maps: Tensor, part: Tensor) -> Tensor:
    """Rows x 1 x H x W: each row's part, out of its shares of `Part`."""
    return maps.take_along_dim(part.view(-1, 1, 1, 1), 1)


def _matching(source: Tensor, target: Tensor, part: Tensor, elbows: Elbows) -> Tensor:
    """Rows x 2 x 3: from each straightened worn part onto the product's, matching mean and spread.

    That leaves a rotation free. A sleeve or a leg spends it on bringing top to top. A torso
    that is worn much shorter than its product is tucked in, so its end is left out.
    """
    flat = even_places(source)
    (mean_s, root_s, end_s), (mean_t, root_t, end_t) = (
        _moments(own_part(maps, part), places, _necks(maps))
        for maps, places in ((source, flat), (target, elbows.straightened(flat)))
    )
    whiten = _inverse(root_t)
    # Leaning these directions towards each part's long axis keeps a long sleeve from shearing.
    s, t = (end_s - mean_s) @ root_s, (end_t - mean_t) @ root_t
    angle = torch.atan2(t[:, 0, 0] * s[:, 0, 1] - t[:, 0, 1] * s[:, 0, 0], (s * t).sum((1, 2)))
    angle = angle * torch.isin(part, part.new_tensor(SLEEVE_PARTS + LEG_PARTS))
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    linear, aspect = root_s @ turn @ whiten, source.new_tensor(ASPECT)
    excess = 0.85 * (linear[:, 1, 1] - MOST_SQUASH * linear[:, 0, 0]).relu() * (part == Part.TORSO)
    linear[:, 1, 1] -= excess
    mean_s[:, 0, 1] -= excess * 3**0.5 * root_t[:, 1, 1]  # the shoulders stay where they were
    return torch.cat([linear, mean_s.mT - linear @ mean_t.mT], 2) / aspect[:, None]


class Hinged(NamedTuple):
    affine: Tensor
    elbows: Elbows

    @classmethod
    def matching(cls, source: Tensor, target: Tensor, body: Tensor, part: Tensor) -> "Hinged":
        """From each row's shares of the product's parts, the worn ones and the body's."""
        elbows = Elbows.of(body, part, own_part(target, part), _necks(target))
        return cls(_matching(source, target, part, elbows), elbows)

    def flow(self, places: Tensor) -> Tensor:
        """Written out, since autocast would run a matrix product in too few bits for places."""
        places = self.elbows.straightened(places * places.new_tensor(ASPECT)[:, None, None])
        x, y, shift = self.affine[..., None, None].unbind(2)
        return x * places[:, :1] + y * places[:, 1:] + shift
