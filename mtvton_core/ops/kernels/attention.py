"""Local attention in one kernel each way: softmax, gather and weighted sum, with no patches.

A program takes a tile of positions (axis 0) by channels (axis 1). The k² taps of a position share
one fraction, so it reads (k + 1)² whole pixels, each weighted by a blend of four softmax weights.
"""

import math
from typing import Any

import triton
import triton.language as tl
from torch import Tensor

from .bilinear import blend, locate, share
from .launch import SIZES, accumulator, launch, position_tile, tile

TILE_ELEMENTS = 1024


def attention_forward(source: Tensor, logits: Tensor, flow: Tensor, output: Tensor) -> None:
    _launch(forward_kernel, source, logits, flow, output)


def attention_backward(
    grad: Tensor,
    source: Tensor,
    logits: Tensor,
    flow: Tensor,
    grad_source: Tensor,
    grad_logits: Tensor,
    grad_flow: Tensor,
) -> None:
    with accumulator(grad_source) as total:
        _launch(backward_kernel, source, logits, flow, grad, total, grad_logits, grad_flow)


def _launch(kernel: Any, source: Tensor, logits: Tensor, *others: Tensor) -> None:
    batch, rows, columns, taps = logits.shape
    _, height, width, channels = source.shape
    positions = batch * rows * columns
    channel_tile = tile(channels, 16, 128)
    block = TILE_ELEMENTS // channel_tile
    launch(
        kernel,
        (triton.cdiv(positions, block),),
        *(source, logits, *others),
        *(positions, rows, columns, height, width),
        CHANNELS=channels,
        SIZE=math.isqrt(taps),
        POSITION_TILE=block,
        CHANNEL_TILE=channel_tile,
        TAP_TILE=triton.next_power_of_2(taps),
    )


@triton.jit
def _window(
    flow: tl.tensor,
    position: tl.tensor,
    sizes: tl.tuple,
    SIZE: tl.constexpr,
) -> Any:
    """Each window's first pixel, which may lie outside the source, and its fractions."""
    rows, columns, height, width = sizes
    radius = SIZE // 2
    pair = flow + 2 * position.to(tl.int64)
    x, across = locate(tl.load(pair) + position % columns, -radius - 1.0, width + radius - 1.0)
    y, down = locate(
        tl.load(pair + 1) + position // columns % rows, -radius - 1.0, height + radius - 1.0
    )
    return (position // (rows * columns), x - radius, y - radius), across, down


@triton.jit
def _pixel(window: tl.tuple, row: tl.tensor, column: tl.tensor, sizes: tl.tuple) -> Any:
    """The index of a window's pixel, clamped at the border."""
    sample, left, top = window
    _, _, height, width = sizes
    x = tl.minimum(tl.maximum(left + column, 0), width - 1)
    y = tl.minimum(tl.maximum(top + row, 0), height - 1)
    return ((sample * height + y) * width + x).to(tl.int64)


@triton.jit
def _softmax(logits: tl.tensor, tap: tl.tensor, SIZE: tl.constexpr) -> Any:
    """The weights of all taps, the largest logit, and the factor that normalises."""
    scores = tl.load(logits + tap, mask=tap < SIZE * SIZE, other=-float("inf")).to(tl.float32)
    peak = tl.max(scores, 1, keep_dims=True)
    powers = tl.exp(scores - peak)
    scale = 1 / tl.sum(powers, 1, keep_dims=True)
    return powers * scale, peak, scale


@triton.jit
def _powers(
    logits: tl.tensor, peak: tl.tensor, row: tl.tensor, column: tl.tensor, SIZE: tl.constexpr
) -> Any:
    """Unnormalised weights of the taps in `row` and the row above; zero outside the k x k."""
    here = logits + row * SIZE + column
    below = tl.load(here, mask=(row < SIZE) & (column < SIZE), other=-float("inf"))
    above = tl.load(here - SIZE, mask=(row > 0) & (column < SIZE), other=-float("inf"))
    return tl.exp(below.to(tl.float32) - peak), tl.exp(above.to(tl.float32) - peak)


@triton.jit(do_not_specialize=SIZES)
def forward_kernel(
    source: tl.tensor,
    logits: tl.tensor,
    flow: tl.tensor,
    output: tl.tensor,
    positions: tl.int32,
    rows: tl.int32,
    columns: tl.int32,
    height: tl.int32,
    width: tl.int32,
    CHANNELS: tl.constexpr,
    SIZE: tl.constexpr,
    POSITION_TILE: tl.constexpr,
    CHANNEL_TILE: tl.constexpr,
    TAP_TILE: tl.constexpr,
) -> None:
    position, real = position_tile(tl.program_id(0), positions, POSITION_TILE)
    sizes = (rows, columns, height, width)
    window, across, down = _window(flow, position, sizes, SIZE)
    logits += position.to(tl.int64) * (SIZE * SIZE)
    _, peak, scale = _softmax(logits, tl.arange(0, TAP_TILE)[None, :], SIZE)
    for start in range(0, CHANNELS, CHANNEL_TILE):
        channel = start + tl.arange(0, CHANNEL_TILE)[None, :]
        total = tl.zeros((POSITION_TILE, CHANNEL_TILE), tl.float32)
        for row in range(SIZE + 1):
            before = (0.0, 0.0)
            for column in tl.static_range(SIZE + 1):
                powers = _powers(logits, peak, row, column, SIZE)
                weight = blend((powers[0], before[0], powers[1], before[1]), across, down)[0]
                before = powers
                address = _pixel(window, row, column, sizes) * CHANNELS + channel
                total += weight * tl.load(source + address, channel < CHANNELS, 0.0).to(tl.float32)
        tl.store(
            output + position.to(tl.int64) * CHANNELS + channel,
            total * scale,
            real & (channel < CHANNELS),
        )


@triton.jit(do_not_specialize=SIZES)
def backward_kernel(
    source: tl.tensor,
    logits: tl.tensor,
    flow: tl.tensor,
    grad: tl.tensor,
    grad_source: tl.tensor,
    grad_logits: tl.tensor,
    grad_flow: tl.tensor,
    positions: tl.int32,
    rows: tl.int32,
    columns: tl.int32,
    height: tl.int32,
    width: tl.int32,
    CHANNELS: tl.constexpr,
    SIZE: tl.constexpr,
    POSITION_TILE: tl.constexpr,
    CHANNEL_TILE: tl.constexpr,
    TAP_TILE: tl.constexpr,
) -> None:
    position, real = position_tile(tl.program_id(0), positions, POSITION_TILE)
    sizes = (rows, columns, height, width)
    window, across, down = _window(flow, position, sizes, SIZE)
    position = position.to(tl.int64)
    logits += position * (SIZE * SIZE)
    tap = tl.arange(0, TAP_TILE)[None, :]
    weights, peak, scale = _softmax(logits, tap, SIZE)
    grad_weights = tl.zeros((POSITION_TILE, TAP_TILE), tl.float32)
    grad_x = tl.zeros((POSITION_TILE, 1), tl.float32)
    grad_y = tl.zeros((POSITION_TILE, 1), tl.float32)
    for start in range(0, CHANNELS, CHANNEL_TILE):
        channel = start + tl.arange(0, CHANNEL_TILE)[None, :]
        live = real & (channel < CHANNELS)
        incoming = tl.load(grad + position * CHANNELS + channel, live, 0.0).to(tl.float32)
        for row in range(SIZE + 1):
            row_share = share(row - tap // SIZE, down)
            before = (tl.zeros_like(peak), tl.zeros_like(peak))
            # Unrolled, as in the forward kernel, this loop would spill registers.
            for column in range(SIZE + 1):
                powers = _powers(logits, peak, row, column, SIZE)
                weight, slope_x, slope_y = blend(
                    (powers[0], before[0], powers[1], before[1]), across, down
                )
                before = powers
                address = _pixel(window, row, column, sizes) * CHANNELS + channel
                pixels = tl.load(source + address, live, 0.0).to(tl.float32)
                match = tl.sum(incoming * pixels, 1, keep_dims=True)
                grad_x += match * slope_x
                grad_y += match * slope_y
                grad_weights += match * row_share * share(column - tap % SIZE, across)
                tl.atomic_add(grad_source + address, incoming * (weight * scale), live, "relaxed")
    mean = tl.sum(weights * grad_weights, 1, keep_dims=True)
    tl.store(
        grad_logits + position * (SIZE * SIZE) + tap,
        weights * (grad_weights - mean),
        real & (tap < SIZE * SIZE),
    )
    tl.store(grad_flow + 2 * position, grad_x * scale, real)
    tl.store(grad_flow + 2 * position + 1, grad_y * scale, real)
