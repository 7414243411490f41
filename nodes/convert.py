"""Between ComfyUI's IMAGE and MASK tensors and the core's pictures and arrays."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ..mtvton_core.errors import TryOnError
from ..mtvton_core.images import Picture

PLACEHOLDER = (64, 64)
"""Load Image gives a blank mask of this size for a file without transparency."""


def _copy(tensor: Tensor) -> Tensor:
    """As float32 from 0 to 1. ComfyUI shares tensors between nodes, so never a view."""
    return tensor.detach().to("cpu", torch.float32).nan_to_num().clamp_(0, 1)


def _picture(image: Tensor) -> Picture:
    pixels = _copy(image).mul_(255).round_().byte().numpy()
    colours = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., [0, 0, 0]]
    translucent = pixels.shape[2] in (2, 4) and pixels[..., -1].min() < 255
    return Picture(np.ascontiguousarray(colours), pixels[..., -1].copy() if translucent else None)


def read_images(images: Tensor) -> list[Picture]:
    if images.ndim != 4 or not 1 <= images.shape[3] <= 4:
        raise TryOnError(
            f"An image has the shape {' x '.join(map(str, images.shape))}; "
            "give batch x height x width x channels, with at most four channels."
        )
    return [_picture(image) for image in images]


def read_masks(masks: Tensor | None) -> list[np.ndarray] | None:
    """None if no mask is connected, or only Load Image's stand-in for one."""
    if masks is None or (masks.shape[-2:] == PLACEHOLDER and not masks.any()):
        return None
    return list(_copy(masks.reshape(-1, *masks.shape[-2:])).numpy())


def to_tensor(arrays: Iterable[np.ndarray]) -> Tensor:
    """Pictures as an IMAGE, or masks as a MASK. They are uint8, or floats from 0 to 1."""
    batch = torch.from_numpy(np.stack(list(arrays)))
    return batch.float().div_(255) if batch.dtype == torch.uint8 else batch.float().clamp_(0, 1)
