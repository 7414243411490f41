"""DCNv2: columns sampled a chunk at a time, each chunk followed by its matrix product."""

import torch
from torch import Tensor

from ..geometry import Geometry
from .chunks import chunks
from .constants import constant
from .product import product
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
    for maps, offsets, masks, part in chunks(columns.elements, input, offset, mask, output):
        windows = _windows(maps, offsets, masks, weight, geometry)
        for sums, run in windows.runs(columns.length, part.flatten(0, 2)):
            result = product(columns.from_sums(sums), matrices)
            torch.add(result, bias, out=columns.by_group(run))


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
    parts = chunks(columns.elements, grad, input, offset, mask, grad_input, grad_offset, grad_mask)
    for grads, maps, offsets, masks, grad_maps, grad_offsets, grad_masks in parts:
        windows = _windows(maps, offsets, masks, weight, geometry)
        grad_rows = columns.by_group(grads.contiguous().flatten(0, 2))
        grad_matrices += product(grad_rows.mT, columns.from_sums(windows.sums()))
        grad_sums = columns.to_sums(product(grad_rows, matrices)).to(offset.dtype)
        grad_padded, grad_weights, grad_x, grad_y = windows.backward(grad_sums)
        grad_groups = _by_offset_group(grad_maps, columns.offset_groups)
        grad_groups.copy_(_interior(grad_padded).unflatten(0, grad_groups.shape[:2]))
        grad_masks.view(-1).copy_(grad_weights.view(-1))
        torch.stack([grad_y, grad_x], 1, out=grad_offsets.view(-1, 2))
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
        self.elements = mask.shape[1] * mask.shape[2] * self.length

    def by_group(self, rows: Tensor) -> Tensor:
        return rows.view(rows.shape[0], self.groups, -1).transpose(0, 1)

    def from_sums(self, sums: Tensor) -> Tensor:
        runs = sums.to(self.dtype).view(-1, self.taps, self.depth // self.run, self.run)
        return self.by_group(runs.transpose(1, 2).reshape(-1, self.length))

    def to_sums(self, columns: Tensor) -> Tensor:
        runs = columns.transpose(0, 1).reshape(-1, self.depth // self.run, self.taps, self.run)
        return runs.transpose(1, 2).contiguous().view(-1, self.depth)

    def from_weight(self, weight: Tensor) -> Tensor:
        outputs = weight.shape[0]
        runs = weight.reshape(outputs, self.taps, -1, self.run)
        return runs.transpose(1, 2).reshape(self.groups, outputs // self.groups, -1)

    def to_weight(self, matrices: Tensor) -> Tensor:
        runs = matrices.flatten(0, 1).unflatten(1, (-1, self.taps, self.run))
        return runs.transpose(1, 2).contiguous()


def _windows(
    input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, geometry: Geometry
) -> Windows:
    """One window for each position, offset group and tap, in that order."""
    batch, height, width, channels = input.shape
    groups = mask.shape[3] // (weight.shape[1] * weight.shape[2])
    maps = offset.new_zeros(
        batch * groups, height + 2 * MARGIN, width + 2 * MARGIN, channels // groups
    )
    _interior(maps).unflatten(0, (batch, groups)).copy_(_by_offset_group(input, groups))

    index, x, y = constant(_grid, offset.device, mask.shape, weight.shape, geometry, offset.dtype)
    weights = mask.to(offset.dtype).reshape(1, 1, -1)
    return Windows(maps, MARGIN, weights, index, x + offset[..., 1::2], y + offset[..., 0::2])


def _grid(
    device: torch.device,
    shape: torch.Size,
    weight_shape: torch.Size,
    geometry: Geometry,
    dtype: torch.dtype,
) -> tuple[Tensor, Tensor, Tensor]:
    """For a mask of `shape`: each tap's map, and its x and y before the offset is added."""
    batch, rows, columns, each = shape
    _, kernel_y, kernel_x, _ = weight_shape
    steps = torch.arange(max(shape), dtype=torch.int32, device=device)
    taps, area = steps[:each], kernel_y * kernel_x
    tap_y = taps // kernel_x % kernel_y * geometry.dilation_y - geometry.padding_y
    tap_x = taps % kernel_x * geometry.dilation_x - geometry.padding_x
    return (
        steps[:batch, None, None, None] * (each // area) + taps // area,
        (steps[:columns, None] * geometry.stride_x + tap_x).to(dtype),
        (steps[:rows, None, None] * geometry.stride_y + tap_y).to(dtype),
    )


def _by_offset_group(features: Tensor, groups: int) -> Tensor:
    return features.unflatten(3, (groups, -1)).permute(0, 3, 1, 2, 4)


def _interior(maps: Tensor) -> Tensor:
    return maps[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
