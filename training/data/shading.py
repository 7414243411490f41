"""A real photo's light and shade, laid on the flowed product as the generator's target.

No flow lines a print up to the pixel. Against the raw photo a generator therefore learns to blur
prints away. So near a print or a seam the target keeps only the photo's broad shading.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from mtvton_core.networks.gfla import light_of


def masked_mean(image: Tensor, seen: Tensor) -> Tensor:
    return (image * seen).sum((2, 3), keepdim=True) / (seen.sum((2, 3), keepdim=True) + 1)


def _broad(values: Tensor, weight: Tensor) -> Tensor:
    """A weighted mean over some twenty pixels."""
    coarse = F.avg_pool2d(F.avg_pool2d(torch.cat([values * weight, weight], 1), 8), 3, 1, 1)
    return F.interpolate(coarse[:, :-1] / (coarse[:, -1:] + 1e-3), scale_factor=8, mode="bilinear")


def plainness(cloth: Tensor) -> Tensor:
    """B x 1 x H x W: 1 on plain cloth, and 0 within a dozen pixels of any pattern."""
    edges = sum(F.pad(cloth.diff(dim=d).abs(), pad) for d, pad in ((2, (0, 0, 0, 1)), (3, (0, 1))))
    assert isinstance(edges, Tensor)
    busy = (F.avg_pool2d(edges.amax(1, keepdim=True), 4) / 0.06 - 1).clamp(0, 1)
    near = F.avg_pool2d(F.max_pool2d(busy, 7, 1, 3), 3, 1, 1)
    return F.interpolate(1 - near, scale_factor=4, mode="bilinear")


def real_shading(photo: Tensor, flowed: Tensor, seen: Tensor) -> Tensor:
    """B x 1 x H x W: the log gain from the flowed product's brightness to the photo's.

    Hue is left out, since in dark cloth it is mostly JPEG noise, and so is most of the difference
    in exposure between the two photos.
    """
    real, product = photo.mean(1, keepdim=True), flowed.mean(1, keepdim=True)
    broad = (light_of(_broad(real, seen)) - light_of(_broad(product, seen))).clamp(-0.4, 0.3)
    fine = light_of(real) - light_of(product)
    exposure = masked_mean(fine, seen)
    shading = torch.lerp(broad, (fine - exposure).clamp(-0.8, 0.45) + exposure, plainness(flowed))
    exposure = masked_mean(shading, seen)
    return shading - exposure + 0.5 * exposure.clamp(-0.15, 0.15)
