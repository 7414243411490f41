"""DCNv2 with sampling fused into the matrix products, so that no column buffer exists.

The channels are cut into runs that each lie in one offset group and one weight group, and the
runs into tiles. A tile of positions (axis 0) by such channels (axis 1), sampled for one tap, is
one operand of `tl.dot`.
"""

import math
from typing import Any, NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from ..geometry import Geometry
from .bilinear import blend, locate, share
from .launch import SIZES, accumulator, launch, position_tile, tile

# Enough programs to give each multiprocessor of a large GPU a few.
PROGRAMS = 512


class Layer(NamedTuple):
    """What a kernel is compiled for. Image and batch sizes are not part of it."""

    channels: int
    outputs: int
    group_channels: int
    group_outputs: int
    offset_groups: int
    kernel_x: int
    taps: int
    run: int
    run_tiles: int
    tiles: int
    channel_tile: int
    output_tile: int
    output_tiles: int
    position_tile: int
    geometry: Geometry


def deform_forward(
    input: Tensor,
    offset: Tensor,
    mask: Tensor,
    weight: Tensor,
    bias: Tensor,
    geometry: Geometry,
    output: Tensor,
) -> None:
    layer, sizes, blocks = _plan(input, mask, weight, geometry)
    grid = (blocks, layer.output_tiles, layer.channels // layer.group_channels)
    launch(forward_kernel, grid, input, offset, mask, weight, bias, output, *sizes, LAYER=layer)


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
    layer, sizes, blocks = _plan(input, mask, weight, geometry)
    shared = [each.contiguous() for each in (input, offset, mask, grad)]
    with accumulator(grad_input) as total:
        grid = (blocks, layer.taps, layer.offset_groups)
        results = total, grad_offset, grad_mask
        launch(sampling_backward_kernel, grid, *shared, weight, *results, *sizes, LAYER=layer)
    with accumulator(grad_weight) as total:
        splits = min(blocks, triton.cdiv(PROGRAMS, layer.tiles * layer.taps * layer.output_tiles))
        grid = (layer.tiles * layer.taps, layer.output_tiles, splits)
        launch(weight_backward_kernel, grid, *shared, total, *sizes, LAYER=layer)


def _plan(
    input: Tensor, mask: Tensor, weight: Tensor, geometry: Geometry
) -> tuple[Layer, tuple[int, ...], int]:
    """The layer, the sizes that vary from call to call, and the number of position tiles."""
    batch, height, width, channels = input.shape
    _, rows, columns, each = mask.shape
    outputs, kernel_y, kernel_x, group_channels = weight.shape
    positions = batch * rows * columns
    offset_groups = each // (kernel_y * kernel_x)
    group_outputs = outputs * group_channels // channels
    run = math.gcd(channels // offset_groups, group_channels)
    # Both are bounded in bytes, which keeps fp32 tiles within the registers too.
    channel_tile = tile(run, 16, 64 // input.element_size())
    output_tile = tile(group_outputs, 16, 256 // input.element_size())
    # Small maps take small tiles, or they would occupy only a few multiprocessors.
    block = 64 if positions >= 16 * PROGRAMS and input.element_size() == 2 else 32
    run_tiles = triton.cdiv(run, channel_tile)
    layer = Layer(
        channels=channels,
        outputs=outputs,
        group_channels=group_channels,
        group_outputs=group_outputs,
        offset_groups=offset_groups,
        kernel_x=kernel_x,
        taps=kernel_y * kernel_x,
        run=run,
        run_tiles=run_tiles,
        tiles=channels // run * run_tiles,
        channel_tile=channel_tile,
        output_tile=output_tile,
        output_tiles=triton.cdiv(group_outputs, output_tile),
        position_tile=block,
        geometry=geometry,
    )
    return layer, (positions, rows, columns, height, width), triton.cdiv(positions, block)


@triton.jit
def _channels(index: tl.tensor, LAYER: tl.constexpr) -> Any:
    """A channel tile's channels, which of them exist, its offset group and its weight group."""
    first = index // LAYER.run_tiles * LAYER.run
    within = index % LAYER.run_tiles * LAYER.channel_tile + tl.arange(0, LAYER.channel_tile)
    offset_group = first // (LAYER.channels // LAYER.offset_groups)
    return first + within, within < LAYER.run, offset_group, first // LAYER.group_channels


@triton.jit
def _outputs(index: tl.tensor, group: tl.tensor, LAYER: tl.constexpr) -> Any:
    """The outputs in one tile of a weight group, and which of them exist."""
    within = index * LAYER.output_tile + tl.arange(0, LAYER.output_tile)
    return group * LAYER.group_outputs + within, within < LAYER.group_outputs


@triton.jit
def _weight_index(
    output: tl.tensor, tap: tl.tensor, channel: tl.tensor, group: tl.tensor, LAYER: tl.constexpr
) -> Any:
    return (output * LAYER.taps + tap - group) * LAYER.group_channels + channel


@triton.jit
def _place(
    offset: tl.tensor,
    position: tl.tensor,
    offset_group: tl.tensor,
    tap: tl.tensor,
    sizes: tl.tuple,
    LAYER: tl.constexpr,
) -> Any:
    """A tap's entry in the mask, its top left pixel, and its fractions."""
    rows, columns, height, width = sizes
    geometry: tl.constexpr = LAYER.geometry
    entry = (position.to(tl.int64) * LAYER.offset_groups + offset_group) * LAYER.taps + tap
    y = position // columns % rows * geometry.stride_y + tap // LAYER.kernel_x * geometry.dilation_y
    x = position % columns * geometry.stride_x + tap % LAYER.kernel_x * geometry.dilation_x
    top, down = locate(tl.load(offset + 2 * entry) + (y - geometry.padding_y), -2.0, height + 0.0)
    left, across = locate(
        tl.load(offset + 2 * entry + 1) + (x - geometry.padding_x), -2.0, width + 0.0
    )
    return entry, (position // (rows * columns), left, top), across, down


@triton.jit
def _corner(
    pixel: tl.tuple, CORNER: tl.constexpr, channel: tl.tensor, sizes: tl.tuple, LAYER: tl.constexpr
) -> Any:
    """The indices of one corner's channels, and whether the corner lies inside the input."""
    sample, left, top = pixel
    _, _, height, width = sizes
    x = left + CORNER % 2
    y = top + CORNER // 2
    index = ((sample * height + y) * width + x).to(tl.int64) * LAYER.channels + channel
    return index, (x >= 0) & (x < width) & (y >= 0) & (y < height)


@triton.jit
def _corners(
    input: tl.tensor,
    pixel: tl.tuple,
    channel: tl.tensor,
    live: tl.tensor,
    sizes: tl.tuple,
    LAYER: tl.constexpr,
) -> Any:
    values = ()
    for corner in tl.static_range(4):
        index, inside = _corner(pixel, corner, channel, sizes, LAYER)
        values += (tl.load(input + index, inside & live, 0.0).to(tl.float32),)  # type: ignore[assignment]
    return values


@triton.jit
def _product(left: tl.tensor, right: tl.tensor, total: tl.tensor) -> Any:
    """`total + left @ right`, with fp32 operands kept at their full precision."""
    return tl.dot(left, right, total, input_precision="ieee")


@triton.jit(do_not_specialize=SIZES)
def forward_kernel(
    input: tl.tensor,
    offset: tl.tensor,
    mask: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    result: tl.tensor,
    positions: tl.int32,
    rows: tl.int32,
    columns: tl.int32,
    height: tl.int32,
    width: tl.int32,
    LAYER: tl.constexpr,
) -> None:
    """A program sums one tile of positions by outputs over its weight group's channels and taps."""
    position, real = position_tile(tl.program_id(0), positions, LAYER.position_tile)
    sizes = (rows, columns, height, width)
    group = tl.program_id(2)
    output, output_live = _outputs(tl.program_id(1), group, LAYER)
    group_tiles: tl.constexpr = LAYER.group_channels // LAYER.run * LAYER.run_tiles
    total = tl.zeros((LAYER.position_tile, LAYER.output_tile), tl.float32)
    for step in range(group_tiles * LAYER.taps):
        tap = step % LAYER.taps
        channel, live, offset_group, _ = _channels(group * group_tiles + step // LAYER.taps, LAYER)
        entry, pixel, across, down = _place(offset, position, offset_group, tap, sizes, LAYER)
        corners = _corners(input, pixel, channel[None, :], live[None, :], sizes, LAYER)
        sampled = blend(corners, across, down)[0] * tl.load(mask + entry).to(tl.float32)
        index = _weight_index(output[None, :], tap, channel[:, None], group, LAYER)
        weights = tl.load(weight + index, live[:, None] & output_live[None, :], 0.0)
        total = _product(sampled.to(weights.dtype), weights, total)
    total += tl.load(bias + output, output_live, 0.0).to(tl.float32)[None, :]
    address = position.to(tl.int64) * LAYER.outputs + output[None, :]
    tl.store(result + address, total, real & output_live[None, :])


@triton.jit(do_not_specialize=SIZES)
def sampling_backward_kernel(
    input: tl.tensor,
    offset: tl.tensor,
    mask: tl.tensor,
    grad: tl.tensor,
    weight: tl.tensor,
    grad_input: tl.tensor,
    grad_offset: tl.tensor,
    grad_mask: tl.tensor,
    positions: tl.int32,
    rows: tl.int32,
    columns: tl.int32,
    height: tl.int32,
    width: tl.int32,
    LAYER: tl.constexpr,
) -> None:
    """A program owns one tap of one offset group for a tile of positions."""
    position, real = position_tile(tl.program_id(0), positions, LAYER.position_tile)
    sizes = (rows, columns, height, width)
    tap = tl.program_id(1)
    entry, pixel, across, down = _place(offset, position, tl.program_id(2), tap, sizes, LAYER)
    factor = tl.load(mask + entry).to(tl.float32)
    grad += position.to(tl.int64) * LAYER.outputs
    grad_factor = tl.zeros((LAYER.position_tile, 1), tl.float32)
    grad_x = tl.zeros((LAYER.position_tile, 1), tl.float32)
    grad_y = tl.zeros((LAYER.position_tile, 1), tl.float32)
    group_tiles: tl.constexpr = LAYER.tiles // LAYER.offset_groups
    for step in range(group_tiles):
        channel, live, _, group = _channels(tl.program_id(2) * group_tiles + step, LAYER)
        channel, live = channel[None, :], live[None, :]
        incoming = tl.zeros((LAYER.position_tile, LAYER.channel_tile), tl.float32)
        for part in range(LAYER.output_tiles):
            output, output_live = _outputs(part, group, LAYER)
            index = _weight_index(output[:, None], tap, channel, group, LAYER)
            weights = tl.load(weight + index, output_live[:, None] & live, 0.0)
            grads = tl.load(grad + output[None, :], output_live[None, :], 0.0)
            incoming = _product(grads, weights, incoming)
        corners = _corners(input, pixel, channel, live, sizes, LAYER)
        value, slope_x, slope_y = blend(corners, across, down)
        grad_factor += tl.sum(incoming * value, 1, keep_dims=True)
        grad_x += tl.sum(incoming * slope_x, 1, keep_dims=True)
        grad_y += tl.sum(incoming * slope_y, 1, keep_dims=True)
        for corner in tl.static_range(4):
            address, inside = _corner(pixel, corner, channel, sizes, LAYER)
            portion = factor * share(corner % 2, across) * share(corner // 2, down)
            tl.atomic_add(grad_input + address, incoming * portion, inside & live & real, "relaxed")
    tl.store(grad_mask + entry, grad_factor, real)
    tl.store(grad_offset + 2 * entry, grad_y * factor, real)
    tl.store(grad_offset + 2 * entry + 1, grad_x * factor, real)


@triton.jit(do_not_specialize=SIZES)
def weight_backward_kernel(
    input: tl.tensor,
    offset: tl.tensor,
    mask: tl.tensor,
    grad: tl.tensor,
    grad_weight: tl.tensor,
    positions: tl.int32,
    rows: tl.int32,
    columns: tl.int32,
    height: tl.int32,
    width: tl.int32,
    LAYER: tl.constexpr,
) -> None:
    """A program sums one tap's tile of outputs by channels over its share of the positions."""
    sizes = (rows, columns, height, width)
    tap = tl.program_id(0) % LAYER.taps
    channel, live, offset_group, group = _channels(tl.program_id(0) // LAYER.taps, LAYER)
    channel, live = channel[None, :], live[None, :]
    output, output_live = _outputs(tl.program_id(1), group, LAYER)
    total = tl.zeros((LAYER.output_tile, LAYER.channel_tile), tl.float32)
    blocks = tl.cdiv(positions, LAYER.position_tile)
    for block in range(tl.program_id(2), blocks, tl.num_programs(2)):
        position, real = position_tile(block, positions, LAYER.position_tile)
        entry, pixel, across, down = _place(offset, position, offset_group, tap, sizes, LAYER)
        corners = _corners(input, pixel, channel, live, sizes, LAYER)
        sampled = blend(corners, across, down)[0] * tl.load(mask + entry).to(tl.float32)
        address = position.to(tl.int64) * LAYER.outputs + output[None, :]
        grads = tl.load(grad + address, real & output_live[None, :], 0.0)
        total = _product(tl.trans(grads), sampled.to(grads.dtype), total)
    index = _weight_index(output[:, None], tap, channel, group, LAYER)
    tl.atomic_add(grad_weight + index, total, output_live[:, None] & live, "relaxed")
