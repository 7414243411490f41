"""DCNv2: columns sampled a chunk at a time, each chunk followed by its matrix product."""

import torch
from torch import Tensor

from ..geometry import Geometry
from .chunks import chunks
from .windows import Windows

# Zeros two pixels deep, so that a stray tap has a zero value and a zero slope.
MARGIN = 2


def deform_forward(
    input: Tensor,
    offset: Tensor,
    mask: Tensor,
    weight: Tensor,
    bias: Tensor,
    geometry: Geometry,
    output: Tensor,
) -> None:
    columns = _Columns(input, mask, weight)
    matrices = columns.from_weight(weight).mT
    bias = bias.reshape(columns.groups, 1, -1)
    each = mask.shape[3]
    for part in columns.samples:
        windows = _windows(input[part], offset[part], mask[part], weight, geometry)
        rows = output[part].flatten(0, 2)
        for run in chunks(len(rows), columns.length, input.device):
            sampled = columns.from_sums(windows.sums(slice(run.start * each, run.stop * each)))
            torch.baddbmm(bias, sampled, matrices, out=columns.by_group(rows[run]))


def deform_backward(
    grad: Tensor,
    input: Tensor,
    offset: Tensor,
    mask: Tensor,
    weight: Tensor,
    geometry: Geometry,
    grad_input: Tensor,
    grad_offset: Tensor,
    grad_mask: Tensor,
    grad_weight: Tensor,
) -> None:
    columns = _Columns(input, mask, weight)
    matrices = columns.from_weight(weight)
    grad_matrices = offset.new_zeros(matrices.shape)
    for part in columns.samples:
        windows = _windows(input[part], offset[part], mask[part], weight, geometry)
        grad_rows = columns.by_group(grad[part].contiguous().flatten(0, 2))
        grad_matrices += _product(grad_rows.mT, columns.from_sums(windows.sums()))
        grad_sums = columns.to_sums(_product(grad_rows, matrices)).to(offset.dtype)
        grad_padded, grad_weights, grad_x, grad_y = windows.backward(grad_sums)
        grad_maps = _by_offset_group(grad_input[part], columns.offset_groups)
        grad_maps.copy_(_interior(grad_padded).unflatten(0, grad_maps.shape[:2]))
        grad_mask[part].view(-1).copy_(grad_weights.view(-1))
        torch.stack([grad_y, grad_x], 1, out=grad_offset[part].view(-1, 2))
    grad_weight.copy_(columns.to_weight(grad_matrices).view(weight.shape))


class _Columns:
    """The order of a position's column, which the weights must be brought into as well.

    Sampling yields (offset group, tap, channel). With one weight group that order is used as it
    is; with more it is turned to (channel, tap), which keeps each group's entries together.
    """

    def __init__(self, input: Tensor, mask: Tensor, weight: Tensor) -> None:
        self.dtype = input.dtype
        self.taps = weight.shape[1] * weight.shape[2]
        self.groups = input.shape[3] // weight.shape[3]
        self.offset_groups = mask.shape[3] // self.taps
        self.depth = input.shape[3] // self.offset_groups
        self.run = self.depth if self.groups == 1 else 1
        self.length = input.shape[3] * self.taps
        self.samples = chunks(len(input), mask.shape[1] * mask.shape[2] * self.length, input.device)

    def by_group(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), self.groups, -1).transpose(0, 1)

    def from_sums(self, sums: Tensor) -> Tensor:
        runs = sums.to(self.dtype).view(-1, self.taps, self.depth // self.run, self.run)
        return self.by_group(runs.transpose(1, 2).reshape(-1, self.length))

    def to_sums(self, columns: Tensor) -> Tensor:
        runs = columns.transpose(0, 1).reshape(-1, self.depth // self.run, self.taps, self.run)
        return runs.transpose(1, 2).contiguous().view(-1, self.depth)

    def from_weight(self, weight: Tensor) -> Tensor:
        runs = weight.reshape(len(weight), self.taps, -1, self.run)
        return runs.transpose(1, 2).reshape(self.groups, len(weight) // self.groups, -1)

    def to_weight(self, matrices: Tensor) -> Tensor:
        runs = matrices.flatten(0, 1).unflatten(1, (-1, self.taps, self.run))
        return runs.transpose(1, 2).contiguous()


def _windows(
    input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, geometry: Geometry
) -> Windows:
    """One window for each position, offset group and tap, in that order."""
    batch, height, width, channels = input.shape
    _, rows, columns, each = mask.shape
    kernel_y, kernel_x = weight.shape[1:3]
    groups = each // (kernel_y * kernel_x)
    maps = offset.new_zeros(
        batch * groups, height + 2 * MARGIN, width + 2 * MARGIN, channels // groups
    )
    _interior(maps).unflatten(0, (batch, groups)).copy_(_by_offset_group(input, groups))

    steps = torch.arange(max(batch, rows, columns, each), dtype=torch.int32, device=input.device)
    taps = steps[:each]
    tap_y = taps // kernel_x % kernel_y * geometry.dilation_y - geometry.padding_y
    tap_x = taps % kernel_x * geometry.dilation_x - geometry.padding_x
    y = (steps[:rows, None, None] * geometry.stride_y + tap_y).to(offset.dtype)
    x = (steps[:columns, None] * geometry.stride_x + tap_x).to(offset.dtype)
    return Windows(
        maps,
        MARGIN,
        mask.to(offset.dtype).reshape(1, 1, -1),
        steps[:batch, None, None, None] * groups + taps // (kernel_y * kernel_x),
        offset[..., 1::2].contiguous() + x,
        offset[..., 0::2].contiguous() + y,
    )


def _by_offset_group(features: Tensor, groups: int) -> Tensor:
    return features.unflatten(3, (groups, -1)).permute(0, 3, 1, 2, 4)


def _interior(maps: Tensor) -> Tensor:
    return maps[:, MARGIN:-MARGIN, MARGIN:-MARGIN]


def _product(left: Tensor, right: Tensor) -> Tensor:
    """`bmm` in its operands' type: with `out`, autocast leaves it alone."""
    return torch.bmm(left, right, out=left.new_empty(*left.shape[:2], right.shape[2]))
