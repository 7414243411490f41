"""The layers that every network is built from."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Network(nn.Module):
    """A network with a weights file of its own, which stores `settings` to rebuild it."""

    name: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings


def conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """Convolution, normalisation and activation. An even kernel keeps stride 2 centred."""
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def zero_conv(inputs: int, outputs: int, kernel: int = 3) -> nn.Conv2d:
    """A head that starts by changing nothing."""
    layer = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def resize(x: Tensor, size: Sequence[int]) -> Tensor:
    """In the input's type, which CUDA's autocast would widen."""
    return F.interpolate(x, tuple(size), mode="bilinear", align_corners=False).to(x.dtype)


def smooth_shuffle(x: Tensor) -> Tensor:
    """Four channels to one of twice the size, in float32, without the chequerboard this leaves."""
    x = F.pad(F.pixel_shuffle(x.float().contiguous(), 2), (1, 1, 1, 1), mode="replicate")
    x = x[..., 2:] + 2 * x[..., 1:-1] + x[..., :-2]
    return (x[:, :, 2:] + 2 * x[:, :, 1:-1] + x[:, :, :-2]) / 16


def pixel_centres(like: Tensor) -> Tensor:
    """B x 2 x H x W: each pixel's x and y, from -1 to 1 across the frame."""
    batch, _, height, width = like.shape
    xs, ys = ((2 * torch.arange(n, device=like.device) + 1) / n - 1 for n in (width, height))
    grid = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), -1)
    return grid.expand(batch, -1, -1, -1).permute(0, 3, 1, 2)


def join(*maps: Tensor) -> Tensor:
    """Concatenate channels, in the first map's type and in the layout that convolves fastest."""
    return torch.cat([m.to(maps[0].dtype).permute(0, 2, 3, 1) for m in maps], 3).permute(0, 3, 1, 2)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        norm = nn.BatchNorm2d(width)
        nn.init.constant_(norm.weight, 0.2)
        last = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.body = nn.Sequential(conv(width, width), last, norm)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class Context(nn.Module):
    """Self-attention over a coarse map, so that each place knows the whole picture."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.out = zero_conv(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        projected = self.project(self.norm(x.flatten(2).transpose(1, 2)))
        query, key, value = projected.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        seen = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        return x + self.out(seen.unflatten(1, x.shape[2:]).permute(0, 3, 1, 2))


class Encoder(nn.Module):
    """A stem, then one halving per further width. Returns every level, finest first."""

    def __init__(self, inputs: int, widths: Sequence[int], stride: int = 1) -> None:
        super().__init__()
        stem = conv(inputs, widths[0], stride, 3 if stride == 1 else 4)
        downs = [nn.Sequential(conv(a, b, 2), conv(b, b)) for a, b in pairwise(widths)]
        self.levels = nn.ModuleList([stem, *downs])

    def forward(self, x: Tensor) -> list[Tensor]:
        features = []
        for level in self.levels:
            x = level(x)
            features.append(x)
        return features


class Up(nn.Module):
    """Enlarge coarse features to a skip connection's size, add it, and refine."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(inputs, outputs, 1)
        self.refine = Residual(outputs)

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return self.refine(resize(self.narrow(x), skip.shape[2:]) + skip)


class Decoder(nn.Module):
    """The way back up an `Encoder` of the same widths, with context at the bottom."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.bottom = nn.Sequential(Context(widths[-1]), Residual(widths[-1]))
        self.ups = nn.ModuleList(Up(a, b) for a, b in pairwise(reversed(widths)))

    def forward(self, features: Sequence[Tensor]) -> Tensor:
        x = self.bottom(features[-1])
        for up, skip in zip(self.ups, reversed(features[:-1]), strict=True):
            x = up(x, skip)
        return x
