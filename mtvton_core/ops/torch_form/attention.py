"""Local attention: one window for each position, on a source whose border is repeated."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from .chunks import chunks
from .windows import Windows


def attention_forward(source: Tensor, logits: Tensor, flow: Tensor, output: Tensor) -> None:
    for part in _samples(source, logits):
        sums = _windows(source[part], logits[part], flow[part]).sums()
        output[part].view(sums.shape).copy_(sums)


def attention_backward(
    grad: Tensor,
    source: Tensor,
    logits: Tensor,
    flow: Tensor,
    grad_source: Tensor,
    grad_logits: Tensor,
    grad_flow: Tensor,
) -> None:
    for part in _samples(source, logits):
        windows = _windows(source[part], logits[part], flow[part])
        grad_sums = grad[part].to(flow.dtype).contiguous().flatten(0, 2)
        grad_padded, grad_weights, grad_x, grad_y = windows.backward(grad_sums)
        grad_source[part] = _gather_margin(grad_padded, len(grad_weights))
        weighted = grad_weights.mul_(windows.weights)
        weighted.addcmul_(windows.weights, weighted.sum((0, 1)), value=-1)
        grad_logits[part].flatten(0, 2).copy_(weighted.flatten(0, 1).t())
        torch.stack([grad_x, grad_y], 1, out=grad_flow[part].view(-1, 2))


def _samples(source: Tensor, logits: Tensor) -> list[slice]:
    _, height, width, taps = logits.shape
    return chunks(len(source), height * width * (source.shape[3] + taps) * 2, source.device)


def _windows(source: Tensor, logits: Tensor, flow: Tensor) -> Windows:
    batch, height, width, taps = logits.shape
    size = math.isqrt(taps)
    padded = F.pad(source.to(flow.dtype).permute(0, 3, 1, 2), [size] * 4, mode="replicate")
    weights = logits.permute(3, 0, 1, 2).contiguous().to(flow.dtype).softmax(0)
    steps = torch.arange(max(batch, height, width), dtype=torch.int32, device=flow.device)
    return Windows(
        padded.permute(0, 2, 3, 1).contiguous(),
        size,
        weights.view(size, size, -1),
        steps[:batch, None, None],
        flow[..., 0] + steps[:width],
        flow[..., 1] + steps[:height, None],
    )


def _gather_margin(grad: Tensor, margin: int) -> Tensor:
    """The gradient of repeating the border: the margin is added to the pixels that it copied."""
    for axis in (1, 2):
        before, grad, after = grad.split([margin, grad.shape[axis] - 2 * margin, margin], axis)
        grad.select(axis, 0).add_(before.sum(axis))
        grad.select(axis, -1).add_(after.sum(axis))
    return grad
