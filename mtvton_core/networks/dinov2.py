"""The frozen DINOv2 encoder that both parsers share."""

from pathlib import Path
from typing import Any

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

    def forward(self, image: Tensor, stand_ins: Tensor | None = None) -> Tensor:
        """uint8 pictures of 3:4 shape to B x tokens x WIDTH: the class token, then the patches.

        `stand_ins` names, for each patch, the one to encode in its place. Attention counts that
        one as often as it is named.
        """
        vit: Any = self.vit
        x = nn.functional.interpolate(unit(image), _PIXELS, mode="bilinear", antialias=True)
        x = vit.patch_embed(standardise(x).to(vit.pos_embed.dtype))
        x = torch.cat([vit.cls_token.expand(len(x), -1, -1), x], 1) + vit.pos_embed
        back, bias, levels = None, None, []
        if stand_ins is not None:
            wanted = nn.functional.pad(stand_ins + 1, (1, 0))
            kept, back, counts = wanted.unique(return_inverse=True, return_counts=True)
            x, bias = x[:, kept], counts.log().to(x.dtype).view(1, 1, 1, -1)
        for index, block in enumerate(vit.blocks):
            x = block(x, attn_mask=bias)
            if index in BLOCKS:
                levels.append(vit.norm(x))
        tokens = torch.cat(levels, 2)
        return tokens if back is None else tokens[:, back]
