"""Argument checks. The kernels address raw memory, so nothing unchecked may reach them."""

import math
from collections.abc import Sequence

from torch import Tensor


def pair(value: int | Sequence[int]) -> list[int]:
    return list(value) if isinstance(value, Sequence) else [value, value]


def check_deform(
    input: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
) -> None:
    _check_maps(input=input, offset=offset, weight=weight)
    for name, values, least in (
        ("stride", stride, 1),
        ("padding", padding, 0),
        ("dilation", dilation, 1),
    ):
        if len(values) != 2 or min(values) < least:
            raise ValueError(f"{name} must be one or two numbers of {least} or more, not {values}.")
    batch, channels, *size = input.shape
    outputs, group_channels, *kernel = weight.shape
    if outputs == 0 or channels % group_channels or outputs % (channels // group_channels):
        raise ValueError(
            f"A weight of {_spell(weight.shape)} does not divide {channels} channels into groups."
        )
    taps = kernel[0] * kernel[1]
    offset_groups = offset.shape[1] // (2 * taps)
    if offset_groups == 0 or channels % offset_groups:
        raise ValueError(
            f"offset has {offset.shape[1]} channels; it needs {2 * taps} for each offset group, "
            f"and the number of groups must divide the input's {channels} channels."
        )
    result = [
        (size[axis] + 2 * padding[axis] - dilation[axis] * (kernel[axis] - 1) - 1) // stride[axis]
        + 1
        for axis in range(2)
    ]
    if min(result) < 1:
        raise ValueError(f"The kernel reaches further than the padded {_spell(size)} input.")
    _check_shape("offset", offset, (batch, 2 * offset_groups * taps, *result), input)
    _check_shape("mask", mask, (batch, offset_groups * taps, *result), input)
    _check_shape("bias", bias, (outputs,), input)


def check_attention(source: Tensor, logits: Tensor, flow: Tensor) -> None:
    _check_maps(source=source, logits=logits, flow=flow)
    taps, *size = logits.shape[1:]
    if taps % 2 == 0 or int(math.sqrt(taps)) ** 2 != taps:
        raise ValueError(f"logits must have k x k channels for an odd k, not {taps}.")
    _check_shape("logits", logits, (source.shape[0], taps, *size), source)
    _check_shape("flow", flow, (source.shape[0], 2, *size), source)


def check_hidden(
    source: Tensor,
    target: Tensor,
    flow: Tensor,
    source_weight: Tensor,
    target_weight: Tensor,
    bias: Tensor | None,
) -> None:
    _check_maps(source=source, target=target, flow=flow, source_weight=source_weight)
    outputs, size = source_weight.shape[0], source_weight.shape[-1]
    if size % 2 == 0:
        raise ValueError(f"The weights must be k x k for an odd k, not {size}.")
    _check_shape("source_weight", source_weight, (outputs, source.shape[1], size, size), source)
    _check_shape("target_weight", target_weight, (outputs, target.shape[1], size, size), source)
    _check_shape("target", target, (source.shape[0], *target.shape[1:]), source)
    _check_shape("flow", flow, (source.shape[0], 2, *target.shape[2:]), source)
    _check_shape("bias", bias, (outputs,), source)


def _check_maps(**maps: Tensor) -> None:
    first = next(iter(maps.values()))
    for name, tensor in maps.items():
        if tensor.dim() != 4 or min(tensor.shape[1:]) < 1 or not tensor.is_floating_point():
            raise ValueError(
                f"{name} must be floating-point with four axes, of which only the first may be "
                f"empty, not {tensor.dtype} of {_spell(tensor.shape)}."
            )
        _check_device(name, tensor, first)


def _check_shape(name: str, tensor: Tensor | None, shape: tuple[int, ...], first: Tensor) -> None:
    if tensor is None:
        return
    if tensor.shape != shape:
        raise ValueError(f"{name} must be {_spell(shape)}, not {_spell(tensor.shape)}.")
    _check_device(name, tensor, first)


def _check_device(name: str, tensor: Tensor, first: Tensor) -> None:
    if tensor.device != first.device:
        raise ValueError(f"{name} is on {tensor.device}, but the features are on {first.device}.")


def _spell(shape: Sequence[int]) -> str:
    return " x ".join(map(str, shape))
