"""The public operators."""

import torch
from torch import Tensor
from torch.nn import functional as F


def _pair(v: int | tuple[int, int]) -> tuple[int, int]:
    return (v, v) if isinstance(v, int) else (v[0], v[1])


def _split(x: Tensor, low: int, high: int) -> tuple[Tensor, Tensor]:
    x = x.nan_to_num(low).clamp(low, high)
    whole = x.detach().floor()
    return whole.int() - low, x - whole


def _bag(table: Tensor, index: Tensor, weights: Tensor) -> Tensor:
    return F.embedding_bag(index, table, per_sample_weights=weights, mode="sum")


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
    """Deformable convolution, with the arguments of `torchvision.ops.deform_conv2d`."""
    (sy, sx), (py, px), (dy, dx) = _pair(stride), _pair(padding), _pair(dilation)
    b, c, h, w = input.shape
    o, cg, kh, kw = weight.shape
    ho, wo = offset.shape[2:]
    g = offset.shape[1] // (2 * kh * kw)

    def steps(n: int) -> Tensor:
        return torch.arange(n, device=input.device, dtype=torch.int32)

    off = offset.float().permute(0, 2, 3, 1).reshape(b, ho, wo, g, kh, kw, 2)
    oy, ox = off.unbind(-1)
    y0, fy = _split(
        oy + (steps(ho).view(-1, 1, 1, 1, 1) * sy + steps(kh)[:, None] * dy - py), -2, h
    )
    x0, fx = _split(ox + (steps(wo).view(-1, 1, 1, 1) * sx + steps(kw) * dx - px), -2, w)
    base = ((steps(b).view(-1, 1, 1, 1, 1, 1) * (h + 4) + y0) * (w + 4) + x0) * g
    base = base + steps(g).view(-1, 1, 1)
    m = 1.0 if mask is None else mask.float().permute(0, 2, 3, 1).reshape(fy.shape)
    low = fy * m
    top = m - low
    tr, lr = top * fx, low * fx
    weights = torch.stack([top - tr, tr, low - lr, lr], -1).view(-1, 4)
    index = torch.stack([base + s * g for s in (0, 1, w + 4, w + 5)], -1).view(-1, 4)
    table = F.pad(input.permute(0, 2, 3, 1).float(), (0, 0, 2, 2, 2, 2)).reshape(-1, c // g)
    col = _bag(table, index, weights).to(input.dtype).view(b * ho * wo, g, kh * kw, c // g)
    if cg == c:
        matrix = weight.reshape(o, g, c // g, kh * kw).transpose(2, 3).reshape(o, -1)
        out = F.linear(col.flatten(1), matrix, bias)
        return out.view(b, ho, wo, o).permute(0, 3, 1, 2)
    col = col.transpose(2, 3).reshape(b, ho, wo, -1).permute(0, 3, 1, 2)
    return F.conv2d(col, weight.reshape(o, -1, 1, 1), bias, groups=c // cg)


def local_attention(source: Tensor, logits: Tensor, flow: Tensor) -> Tensor:
    """Softmax-weighted sum of the k x k bilinear taps of `source` about each flowed position."""
    b, c, hs, ws = source.shape
    taps, h, w = logits.shape[1:]
    k = round(taps**0.5)
    r = k // 2

    def steps(n: int) -> Tensor:
        return torch.arange(n, device=source.device, dtype=torch.int32)

    u, v = flow.float().unbind(1)
    x0, fx = _split(u + steps(w), -r - 1, ws - 1 + r)
    y0, fy = _split(v + steps(h)[:, None], -r - 1, hs - 1 + r)
    a = logits.float().transpose(0, 1).contiguous().softmax(0).view(k, k, b, h, w)
    a = F.pad(a, (0, 0, 0, 0, 0, 0, 1, 1, 1, 1))
    a = torch.lerp(a[1:], a[:-1], fy)
    a = torch.lerp(a[:, 1:], a[:, :-1], fx)
    pitch = ws + 2 * k
    base = (steps(b).view(-1, 1, 1) * (hs + 2 * k) + y0) * pitch + x0
    index = base.reshape(-1, 1) + (steps(k + 1)[:, None] * pitch + steps(k + 1)).flatten()
    table = F.pad(source.float(), (k, k, k, k), mode="replicate").permute(0, 2, 3, 1)
    out = _bag(table.reshape(-1, c), index, a.reshape((k + 1) ** 2, -1).t().contiguous())
    return out.to(source.dtype).view(b, h, w, c).permute(0, 3, 1, 2)


def attention_hidden(
    source: Tensor,
    target: Tensor,
    flow: Tensor,
    source_weight: Tensor,
    target_weight: Tensor,
    bias: Tensor | None = None,
) -> Tensor:
    """One linear map over each position's source and target patches, without building them."""
    r = source_weight.shape[-1] // 2
    mapped = F.conv2d(F.pad(source, (2 * r,) * 4, mode="replicate"), source_weight)
    sampled = local_attention(mapped, torch.zeros_like(flow[:, :1]), flow.float() + r)
    return F.conv2d(F.pad(target, (r,) * 4, mode="replicate"), target_weight, bias) + sampled
