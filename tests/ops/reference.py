"""Local attention the plain way: every patch is built, one bilinear tap at a time."""

import math

import torch
from torch.nn import functional as F


def bilinear(image, x, y):
    """`image` at the pixel coordinates (x, y), with indices clamped at the border."""
    batch, channels, height, width = image.shape
    left, top = x.floor(), y.floor()
    across, down = x - left, y - top
    total = 0
    for row, row_share in ((top, 1 - down), (top + 1, down)):
        for column, column_share in ((left, 1 - across), (left + 1, across)):
            index = row.clamp(0, height - 1).long() * width + column.clamp(0, width - 1).long()
            pixels = image.flatten(2).gather(2, index.view(batch, 1, -1).expand(-1, channels, -1))
            share = (row_share * column_share).to(image.dtype)
            total = total + pixels.view(batch, channels, *x.shape[1:]) * share[:, None]
    return total


def patches(image, flow, size):
    """B x C x size² x H x W: the taps about each flowed position, in row-major order."""
    flow = flow.contiguous()
    x = flow[:, 0] + torch.arange(flow.shape[3], device=flow.device)
    y = flow[:, 1] + torch.arange(flow.shape[2], device=flow.device)[:, None]
    reach = range(-(size // 2), size // 2 + 1)
    return torch.stack([bilinear(image, x + dx, y + dy) for dy in reach for dx in reach], 2)


def local_attention(source, logits, flow):
    taps = patches(source, flow, math.isqrt(logits.shape[1]))
    return (taps * logits.softmax(1)[:, None]).sum(2)


def attention_hidden(source, target, flow, source_weight, target_weight, bias):
    size = source_weight.shape[-1]
    both = torch.cat(
        [patches(source, flow, size), patches(target, torch.zeros_like(flow), size)], 1
    )
    weight = torch.cat([source_weight, target_weight], 1)
    return F.conv2d(both.flatten(1, 2), weight.flatten(1)[..., None, None], bias)
