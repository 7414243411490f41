"""The public operators: they check shapes, settle types and hand over channels-last views."""

import torch
from torch import Tensor
from torch.nn import functional as F

from . import library, shapes
from .precision import feature_type, wide_type


def deform_conv2d(
    input: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: int | tuple[int, int] = (1, 1),
    padding: int | tuple[int, int] = (0, 0),
    dilation: int | tuple[int, int] = (1, 1),
    mask: Tensor | None = None,
) -> Tensor:
    """Deformable convolution, with the arguments of `torchvision.ops.deform_conv2d`.

    `offset` holds a (y, x) pair for each offset group and tap, and `mask` one factor for each.
    A tap that lands outside the input, or whose offset is not finite, reads zero.
    """
    geometry = shapes.pair(stride), shapes.pair(padding), shapes.pair(dilation)
    shapes.check_deform(input, offset, mask, weight, bias, *geometry)
    dtype = feature_type(input)
    if mask is None:
        mask = torch.ones_like(offset[:, ::2])
    if bias is None:
        bias = weight.new_zeros(weight.shape[0])
    output = library.deform(
        _channels_last(input.to(dtype)),
        _channels_last(offset.to(wide_type(dtype))),
        _channels_last(mask),
        _channels_last(weight.to(dtype)),
        bias.to(dtype),
        [value for pair in geometry for value in pair],
    )
    return _in_layout_of(input, output)


def local_attention(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    """The softmax-weighted sum of the k x k bilinear taps about each flowed position.

    `source` is B x C x Hs x Ws, `logits` B x k² x H x W (row-major taps, k odd) and `flow`
    B x 2 x H x W: a backward displacement in pixels, x first. Taps beyond the source read its
    border. The result is B x C x H x W.
    """
    shapes.check_attention(source, logits, flow)
    return _attend(source, _channels_last(logits), flow)


def attention_hidden(
    source: Tensor,
    target: Tensor,
    flow: Tensor,
    source_weight: Tensor,
    target_weight: Tensor,
    bias: Tensor | None = None,
) -> Tensor:
    """One linear map over each position's flowed source patch and its own target patch.

    The weights are O x C x k x k and the result is B x O x H x W. No patch is built: sampling is
    linear, so the source is convolved first and the result sampled once.
    """
    shapes.check_hidden(source, target, flow, source_weight, target_weight, bias)
    radius = source_weight.shape[-1] // 2
    # A patch stops changing only once its centre lies `radius` beyond the border.
    mapped = F.conv2d(F.pad(source, [2 * radius] * 4, mode="replicate"), source_weight)
    single_tap = flow.new_zeros(flow.shape[0], *flow.shape[2:], 1)
    sampled = _attend(mapped, single_tap, flow.to(wide_type(mapped.dtype)) + radius)
    return F.conv2d(F.pad(target, [radius] * 4, mode="replicate"), target_weight, bias) + sampled


def _attend(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    """`local_attention` on checked arguments, of which `logits` is already B x H x W x k²."""
    dtype = feature_type(source)
    output = library.attention(
        _channels_last(source.to(dtype)), logits, _channels_last(flow.to(wide_type(dtype)))
    )
    return _in_layout_of(source, output)


def _channels_last(tensor: Tensor) -> Tensor:
    return tensor.permute(0, 2, 3, 1)


def _in_layout_of(features: Tensor, output: Tensor) -> Tensor:
    """A B x H x W x C result as B x C x H x W, contiguous if `features` is."""
    output = output.permute(0, 3, 1, 2)
    return output.contiguous() if features.is_contiguous() else output
