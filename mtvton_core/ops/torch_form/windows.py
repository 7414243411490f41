"""Weighted sums of k x k bilinear taps, the core of both operators, and their gradients.

The taps of a window share one fractional offset, so their weights fold into weights for
(k + 1)² whole pixels. A tap of DCNv2 is a window with k = 1, weighted by the mask.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

# `embedding_bag` is missing from MPS in most of the torch versions that the pack accepts.
BAG_DEVICES = ("cpu", "cuda")


class Windows:
    """N windows on a stack of maps, which the caller has padded by `margin` on every side.

    `maps` is M x H x W x C and contiguous. `weights` is k x k x N. `index` (int32), `x` and `y`
    broadcast to N elements: each window's map, and its centre in unpadded pixels.
    """

    def __init__(
        self, maps: Tensor, margin: int, weights: Tensor, index: Tensor, x: Tensor, y: Tensor
    ) -> None:
        _, height, width, channels = maps.shape
        self.shape = maps.shape
        self.pixels = maps.view(-1, channels)
        self.weights = weights
        self.side = len(weights) + 1
        left, self.across = _locate(x, width, margin, len(weights))
        top, self.down = _locate(y, height, margin, len(weights))
        self.corner = left.add_(top.add_(index * height), alpha=width).reshape(-1)
        self.steps = torch.arange(self.side, dtype=torch.int32, device=maps.device)
        self.rows_folded = _fold(weights, self.down, 0)
        self.folded = _fold(self.rows_folded, self.across, 1)

    def sums(self, part: slice = slice(None)) -> Tensor:
        """The weighted sums of a run of the windows, one row of C each."""
        shifts = (self.steps[:, None] * self.shape[2] + self.steps).view(-1)
        taps = self.corner[part, None] + shifts
        weights = self.folded[..., part].permute(2, 0, 1).contiguous().view(taps.shape)
        if taps.device.type in BAG_DEVICES:
            return F.embedding_bag(taps, self.pixels, mode="sum", per_sample_weights=weights)
        total = self.pixels.new_zeros(len(taps), self.shape[3])
        for tap, weight in zip(taps.t(), weights.t(), strict=True):
            total.addcmul_(self.pixels.index_select(0, tap), weight[:, None])
        return total

    def backward(self, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Gradients for the maps, the weights, x and y, from those of the sums (N x C)."""
        first_row = (self.steps[:, None] + self.corner).view(-1)
        grad_folded = self._match(first_row, grad)
        grad_rows, grad_x = _unfold(grad_folded, self.rows_folded, self.across, 1)
        grad_weights, grad_y = _unfold(grad_rows, self.weights, self.down, 0)
        return self._spread(first_row, grad).view(self.shape), grad_weights, grad_x, grad_y

    def _match(self, first_row: Tensor, grad: Tensor) -> Tensor:
        """The dot product of each window's gradient with each of its pixels."""
        dots = torch.empty_like(self.folded)
        pixels = grad.new_empty(len(first_row), grad.shape[1])
        # A product with ones sums short rows several times as fast as `sum`.
        ones = grad.new_ones(grad.shape[1])
        for row in range(self.side):
            torch.index_select(self.pixels[row * self.shape[2] :], 0, first_row, out=pixels)
            pixels.view(self.side, *grad.shape).mul_(grad)
            torch.mv(pixels, ones, out=dots[row].view(-1))
        return dots

    def _spread(self, first_row: Tensor, grad: Tensor) -> Tensor:
        """Adds each window's gradient, weighted, to each of its pixels."""
        total = torch.zeros_like(self.pixels)
        rows = [total[row * self.shape[2] :] for row in range(self.side)]
        if grad.device.type not in BAG_DEVICES:
            for row, weights in zip(rows, self.folded, strict=True):
                row.index_add_(0, first_row, (weights[..., None] * grad).flatten(0, 1))
            return total
        # Sorted by pixel, the scatter becomes one bag for each pixel. The rows of a window are
        # shifts of its first, so one sort serves them all.
        reached = len(rows[-1])
        order = first_row.argsort()
        counts = first_row.new_zeros(reached).index_add_(0, first_row, torch.ones_like(first_row))
        starts = counts.cumsum(0, dtype=counts.dtype).sub_(counts)
        windows = torch.arange(len(grad), dtype=counts.dtype, device=grad.device)
        windows = windows.repeat(self.side).index_select(0, order)
        for row, weights in zip(rows, self.folded, strict=True):
            shares = weights.view(-1).index_select(0, order)
            row[:reached] += F.embedding_bag(
                windows, grad, starts, mode="sum", per_sample_weights=shares
            )
        return total


def _locate(centre: Tensor, extent: int, margin: int, size: int) -> tuple[Tensor, Tensor]:
    """A window's first pixel on a padded axis, and its fraction. Stray windows stop at the ends."""
    shift = margin - size // 2
    centre = centre.nan_to_num(-shift).clamp_(-shift, extent - 1 - size - shift)
    whole = centre.floor()
    return whole.int().add_(shift), centre.sub_(whole).reshape(-1)


def _fold(weights: Tensor, fraction: Tensor, axis: int) -> Tensor:
    """Shares each of k weights along `axis` between the two pixels that its tap lies between."""
    shape, size = list(weights.shape), weights.shape[axis]
    shape[axis] += 1
    folded = weights.new_empty(shape)
    folded.select(axis, 0).zero_()
    far = torch.mul(weights, fraction, out=folded.narrow(axis, 1, size))
    folded.narrow(axis, 0, size).add_(weights - far)
    return folded


def _unfold(grad: Tensor, weights: Tensor, fraction: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Gradients of `_fold` for its weights and its fraction."""
    slope = grad.diff(dim=axis)
    near = grad.narrow(axis, 0, weights.shape[axis])
    return torch.addcmul(near, slope, fraction), (slope * weights).sum((0, 1))
