"""Local attention: one window for each position, on a source whose border is repeated."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from .chunks import chunks
from .constants import constant
from .windows import Windows


def attention_forward(source: Tensor, logits: Tensor, flow: Tensor, output: Tensor) -> None:
    for *arguments, part in chunks(_elements(source, logits), source, logits, flow, output):
        part.copy_(_windows(*arguments).sums().view_as(part))


def attention_backward(
    grad: Tensor,
    source: Tensor,
    logits: Tensor,
    flow: Tensor,
    grad_source: Tensor,
    grad_logits: Tensor,
    grad_flow: Tensor,
) -> None:
    tensors = grad, source, logits, flow, grad_source, grad_logits, grad_flow
    for part in chunks(_elements(source, logits), *tensors):
        _backward(*part)


def _backward(
    grad: Tensor,
    source: Tensor,
    logits: Tensor,
    flow: Tensor,
    grad_source: Tensor,
    grad_logits: Tensor,
    grad_flow: Tensor,
) -> None:
    windows = _windows(source, logits, flow)
    grad_sums = grad.to(flow.dtype).contiguous().flatten(0, 2)
    grad_padded, grad_weights, grad_x, grad_y = windows.backward(grad_sums)
    grad_source.copy_(_gather_margin(grad_padded, grad_weights.shape[0]))
    torch.stack([grad_x, grad_y], 1, out=grad_flow.view(-1, 2))
    if logits.shape[3] == 1:
        grad_logits.zero_()
        return
    weighted = grad_weights.mul_(windows.weights)
    weighted.addcmul_(windows.weights, weighted.sum((0, 1)), value=-1)
    grad_logits.view(-1, *weighted.shape[:2]).copy_(weighted.permute(2, 0, 1))


def _elements(source: Tensor, logits: Tensor) -> int:
    """The temporary numbers that a sample needs."""
    _, height, width, taps = logits.shape
    return height * width * (source.shape[3] + taps) * 2


def _windows(source: Tensor, logits: Tensor, flow: Tensor) -> Windows:
    batch, height, width, taps = logits.shape
    size = math.isqrt(taps)
    padded = F.pad(source.to(flow.dtype).permute(0, 3, 1, 2), [size] * 4, mode="replicate")
    maps = padded.permute(0, 2, 3, 1).contiguous()
    if taps == 1:
        weights = flow.new_ones(1, 1, batch * height * width)
    else:
        weights = logits.permute(3, 0, 1, 2).softmax(0, flow.dtype).view(size, size, -1)
    index, x, y = constant(_grid, flow.device, batch, height, width, flow.dtype)
    flow_x, flow_y = flow.unbind(3)
    return Windows(maps, size, weights, index, x + flow_x, y + flow_y)


def _grid(
    device: torch.device, batch: int, height: int, width: int, dtype: torch.dtype
) -> tuple[Tensor, Tensor, Tensor]:
    """Each position's sample, x and y."""
    steps = torch.arange(max(batch, height, width), dtype=torch.int32, device=device)
    return steps[:batch, None, None], steps[:width].to(dtype), steps[:height, None].to(dtype)


def _gather_margin(grad: Tensor, margin: int) -> Tensor:
    """The gradient of repeating the border: the margin is added to the pixels that it copied."""
    padded = grad.permute(0, 3, 1, 2)
    interior = padded[..., margin:-margin, margin:-margin]
    gathered = torch.ops.aten.replication_pad2d_backward.default(padded, interior, [margin] * 4)
    return gathered.permute(0, 2, 3, 1)
