"""Registers both operators and their gradients with `torch.library`.

Here and in the back ends, maps are B x H x W x C and weights O x kh x kw x C, with any strides.
Results are allocated here, contiguous, and a back end fills them. Only the arguments are saved
for the backward pass.
"""

import zlib
from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch import Tensor

from .backend import choose
from .geometry import Geometry

# Operator names are global, and ComfyUI may import this package under a second name.
NAMESPACE = f"mtvton_{zlib.crc32(__name__.encode()):08x}"
LIBRARY = torch.library.Library(NAMESPACE, "DEF")


def _operator(schema: str) -> Callable[[Callable[..., Any]], Any]:
    """Like `torch.library.custom_op`, without the wrappers that it runs about every call."""

    def register(function: Callable[..., Any]) -> Any:
        def untracked(*arguments: Any) -> Any:
            # No view made inside outlives the call, so autograd need not keep track of any.
            with torch._C._AutoDispatchBelowADInplaceOrView():
                return function(*arguments)

        name = function.__name__
        LIBRARY.define(name + schema, tags=(torch.Tag.pt2_compliant_tag,))
        LIBRARY.impl(name, untracked, "CompositeExplicitAutograd")
        return getattr(getattr(torch.ops, NAMESPACE), name).default

    return register


@_operator(
    "(Tensor input, Tensor offset, Tensor mask, Tensor weight, Tensor bias, SymInt[] geometry)"
    " -> Tensor"
)
def deform(
    input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, geometry: list[int]
) -> Tensor:
    output = _deform_output(input, offset, mask, weight)
    if input.shape[0]:
        backend = choose(input.device, input.dtype)
        backend.deform_forward(input, offset, mask, weight, bias, Geometry(*geometry), output)
    return output


@_operator(
    "(Tensor grad, Tensor input, Tensor offset, Tensor mask, Tensor weight, SymInt[] geometry)"
    " -> Tensor[]"
)
def deform_backward(
    grad: Tensor, input: Tensor, offset: Tensor, mask: Tensor, weight: Tensor, geometry: list[int]
) -> list[Tensor]:
    grads = _gradients(grad, input, offset, mask, weight)
    if not input.shape[0]:
        return [empty.zero_() for empty in grads]
    backend = choose(input.device, input.dtype)
    backend.deform_backward(grad, input, offset, mask, weight, Geometry(*geometry), *grads)
    return grads


@_operator("(Tensor source, Tensor logits, Tensor flow) -> Tensor")
def attention(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    output = _attention_output(source, logits, flow)
    if source.shape[0]:
        choose(source.device, source.dtype).attention_forward(source, logits, flow, output)
    return output


@_operator("(Tensor grad, Tensor source, Tensor logits, Tensor flow) -> Tensor[]")
def attention_backward(grad: Tensor, source: Tensor, logits: Tensor, flow: Tensor) -> list[Tensor]:
    grads = _gradients(grad, source, logits, flow)
    if source.shape[0]:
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


def _refuse_second_order(ctx: Any, grads: list[Tensor]) -> NoReturn:
    raise RuntimeError("DCNv2 and local attention have first-order gradients only.")


torch.library.register_fake(deform, _deform_output)
torch.library.register_autograd(deform, _differentiate_deform, setup_context=_save_deform)
torch.library.register_fake(attention, _attention_output)
torch.library.register_autograd(attention, _differentiate_attention, setup_context=_save_attention)
for _backward in (deform_backward, attention_backward):
    torch.library.register_fake(_backward, _gradients)
    torch.library.register_autograd(_backward, _refuse_second_order)
