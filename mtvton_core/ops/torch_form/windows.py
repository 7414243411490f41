"""Weighted sums of k x k bilinear taps, the core of both operators, and their gradients.

The taps of a window share one fractional offset, so their weights fold into weights for
(k + 1)² whole pixels. A tap of DCNv2 is a window with k = 1, weighted by the mask.
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional as F

from . import bags
from .chunks import chunks
from .constants import constant


class Windows:
    """N windows on a stack of maps, which the caller has padded by `margin` on every side.

    `maps` is M x H x W x C and contiguous. `weights` is k x k x N. `x` and `y` hold the N centres
    in unpadded pixels, and are overwritten. `index` (int32) broadcasts to them: each window's map.
    """

    def __init__(
        self, maps: Tensor, margin: int, weights: Tensor, index: Tensor, x: Tensor, y: Tensor
    ) -> None:
        _, height, width, channels = self.shape = maps.shape
        size = weights.shape[0]
        inset = margin - size // 2
        self.pixels = maps.view(-1, channels)
        self.weights = weights
        left, self.across = _locate(x, -inset, width - 1 - size - inset)
        top, self.down = _locate(y, -inset, height - 1 - size - inset)
        corner = left.add_(top.add_(index, alpha=height), alpha=width)
        self.taps = corner.reshape(-1, 1) + constant(_shifts, maps.device, size, inset, width)
        self.rows_folded = _fold(F.pad(weights, (0, 0, 1, 1, 1, 1)), self.down, 0)
        folded = _fold(self.rows_folded, self.across, 1)
        self.folded = bags.transposed(folded.flatten(0, 1))

    def sums(self) -> Tensor:
        """The weighted sums, N x C."""
        return bags.gather(self.taps, self.folded, self.pixels)

    def runs(self, elements_each: int, rows: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """The sums, a chunk of `rows` at a time, with that chunk. The rows own equal shares."""
        shape = rows.shape[0], -1, self.taps.shape[1]
        parts = chunks(elements_each, self.taps.view(shape), self.folded.view(shape), rows)
        for taps, folded, run in parts:
            yield bags.gather(taps.flatten(0, 1), folded.flatten(0, 1), self.pixels), run

    def backward(self, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Gradients for the maps, the weights, x and y, from those of the sums (N x C)."""
        side = self.weights.shape[0] + 1
        grad_folded = bags.match(self.taps, self.pixels, grad).view(side, side, -1)
        grad_rows, grad_x = _unfold(grad_folded, self.rows_folded[:, 1:-1], self.across, 1)
        grad_weights, grad_y = _unfold(grad_rows, self.weights, self.down, 0)
        grad_pixels = bags.spread(self.taps, self.folded, grad, self.pixels.shape[0])
        return grad_pixels.view(self.shape), grad_weights, grad_x, grad_y


def _shifts(device: torch.device, size: int, inset: int, width: int) -> Tensor:
    """From a window's centre, in unpadded pixels, to each of its pixels in the padded map."""
    steps = torch.arange(inset, inset + size + 1, dtype=torch.int32, device=device)
    return (steps[:, None] * width + steps).view(-1)


def _locate(centre: Tensor, least: int, most: int) -> tuple[Tensor, Tensor]:
    """The whole part of each centre, and its fraction. Stray windows stop at the ends."""
    whole = centre.nan_to_num_(least).clamp_(least, most).floor()
    return whole.int(), centre.sub_(whole).reshape(-1)


def _fold(weights: Tensor, fraction: Tensor, axis: int) -> Tensor:
    """Shares each of k weights along `axis` between the two pixels that its tap lies between.

    The weights come with a zero on either side.
    """
    side = weights.shape[axis] - 1
    return weights.narrow(axis, 1, side).lerp(weights.narrow(axis, 0, side), fraction)


def _unfold(grad: Tensor, weights: Tensor, fraction: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Gradients of `_fold` for its k weights and its fraction."""
    size = weights.shape[axis]
    near = grad.narrow(axis, 0, size)
    slope = grad.narrow(axis, 1, size) - near
    return torch.addcmul(near, slope, fraction), slope.mul_(weights).sum((0, 1))
