"""Registers both operators and their gradients with `torch.library`.

Here and in the back ends, maps are B x H x W x C and weights O x kh x kw x C, with any strides.
Results are allocated here, contiguous, and a back end fills them. Only the arguments are saved
for the backward pass.
"""

import zlib
from typing import Any

import torch
from torch import Tensor

from .backend import choose
from .geometry import Geometry

# Operator names are global, and ComfyUI may import this package under a second name.
NAMESPACE = f"mtvton_{zlib.crc32(__name__.encode()):08x}"


@torch.library.custom_op(f"{NAMESPACE}::deform", mutates_args=())
def deform(
    input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, geometry: list[int]
) -> Tensor:
    output = _deform_output(input, offset, mask, weight)
    if len(input):
        backend = choose(input.device, input.dtype)
        backend.deform_forward(input, offset, mask, weight, bias, Geometry(*geometry), output)
    return output


@torch.library.custom_op(f"{NAMESPACE}::deform_backward", mutates_args=())
def deform_backward(
    grad: Tensor, input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, geometry: list[int]
) -> list[Tensor]:
    grads = _gradients(grad, input, offset, mask, weight)
    if not len(input):
        return [empty.zero_() for empty in grads]
    backend = choose(input.device, input.dtype)
    backend.deform_backward(grad, input, offset, mask, weight, Geometry(*geometry), *grads)
    return grads


@torch.library.custom_op(f"{NAMESPACE}::attention", mutates_args=())
def attention(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    output = _attention_output(source, logits, flow)
    if len(source):
        choose(source.device, source.dtype).attention_forward(source, logits, flow, output)
    return output


@torch.library.custom_op(f"{NAMESPACE}::attention_backward", mutates_args=())
def attention_backward(grad: Tensor, source: Tensor, logits: Tensor, flow: Tensor) -> list[Tensor]:
    grads = _gradients(grad, source, logits, flow)
    if len(source):
        choose(source.device, source.dtype).attention_backward(grad, source, logits, flow, *grads)
    return grads


def _deform_output(input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, *_: Any) -> Tensor:
    return input.new_empty(*offset.shape[:3], weight.shape[0])


def _attention_output(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    return source.new_empty(*flow.shape[:3], source.shape[3])


def _gradients(grad: Tensor, *arguments: Any) -> list[Tensor]:
    return [each.new_empty(each.shape) for each in arguments if isinstance(each, Tensor)]


def _save_deform(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    *tensors, _bias, ctx.geometry = inputs
    ctx.save_for_backward(*tensors)


def _differentiate_deform(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return *deform_backward(grad, *ctx.saved_tensors, ctx.geometry), grad.sum((0, 1, 2)), None


def _save_attention(ctx: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _differentiate_attention(ctx: Any, grad: Tensor) -> tuple[Tensor, ...]:
    return tuple(attention_backward(grad, *ctx.saved_tensors))


deform.register_fake(_deform_output)
deform.register_autograd(_differentiate_deform, setup_context=_save_deform)
deform_backward.register_fake(_gradients)
attention.register_fake(_attention_output)
attention.register_autograd(_differentiate_attention, setup_context=_save_attention)
attention_backward.register_fake(_gradients)
