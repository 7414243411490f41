"""Between the stages' H x W x C arrays and the networks' B x C x H x W tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


def to_batch(arrays: Sequence[np.ndarray]) -> Tensor:
    """Stack arrays. Those with channels become channels-last B x C x H x W; types are kept."""
    batch = torch.from_numpy(np.stack(arrays))
    return batch.permute(0, 3, 1, 2) if batch.ndim == 4 else batch


def to_array(image: Tensor) -> np.ndarray:
    """One C x H x W tensor as a float32 H x W x C array."""
    return image.detach().permute(1, 2, 0).float().contiguous().cpu().numpy()


def unit(image: Tensor) -> Tensor:
    """uint8 pixels as floats from 0 to 1, in planes: arithmetic on three interleaved is slow."""
    return image.contiguous().float() / 255


def to_pixels(image: np.ndarray) -> np.ndarray:
    """Floats from 0 to 1 as uint8 pixels."""
    return (np.clip(image, 0, 1) * 255 + 0.5).astype(np.uint8)


def shares(labels: Tensor, classes: int, cell: int) -> Tensor:
    """B x classes x H/cell x W/cell: each class's share of each block of B x H x W labels."""
    blocks = labels.unfold(1, cell, cell).unfold(2, cell, cell).flatten(3).long()
    counts = torch.zeros(*blocks.shape[:3], classes, device=labels.device)
    share = counts.new_full((), cell**-2).expand_as(blocks)
    return counts.scatter_add_(3, blocks, share).permute(0, 3, 1, 2)
