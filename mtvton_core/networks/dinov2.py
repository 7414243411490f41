"""The frozen DINOv2 encoder that both parsers share."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ..tensors import unit

MODEL = "vit_small_patch14_dinov2.lvd142m"
GRID = (24, 18)
"""Rows and columns of patches."""
BLOCKS = (5, 11)
WIDTH = 384 * len(BLOCKS)
_PIXELS = (14 * GRID[0], 14 * GRID[1])


def standardise(image: Tensor) -> Tensor:
    """Colours from 0 to 1, as networks trained on ImageNet expect them."""
    mean, spread = image.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return (image - mean) / spread


class Dinov2(nn.Module):
    def __init__(self, file: Path) -> None:
        import timm  # a second's work, so not at import time

        super().__init__()
        with torch.random.fork_rng(devices=[]):
            self.vit = timm.create_model(
                MODEL, pretrained=True, pretrained_cfg_overlay={"file": str(file)}, img_size=_PIXELS
            )
        self.requires_grad_(False).eval()

    def forward(self, image: Tensor) -> Tensor:
        """uint8 pictures of 3:4 shape to B x tokens x WIDTH: the class token, then the patches."""
        vit = self.vit
        x = nn.functional.interpolate(unit(image), _PIXELS, mode="bilinear", antialias=True)
        levels = vit.forward_intermediates(  # type: ignore[operator]
            standardise(x).to(next(vit.parameters()).dtype),
            indices=list(BLOCKS),
            norm=True,
            output_fmt="NLC",
            return_prefix_tokens=True,
            intermediates_only=True,
        )
        return torch.cat([torch.cat([first, patches], 1) for patches, first in levels], 2)
