"""All the networks, as one module that a host can move between devices."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .checkpoints import load_encoder, load_network
from .errors import TryOnError
from .networks.gfla import ClothWarperNet
from .networks.parsers import ClothSegmenterNet, PersonParserNet
from .networks.rebuilder import RebuilderNet
from .networks.seg_warper import SegWarperNet
from .patches import stand_ins
from .precision import autocast, fast_dtype, resolve_device
from .tensors import to_batch

NETWORKS = (PersonParserNet, ClothSegmenterNet, SegWarperNet, ClothWarperNet, RebuilderNet)
Viewing = Callable[[nn.Module], list[Tensor]]
"""Gives either parser's outputs for one view, which is encoded once, without the batch axis."""


class Models(nn.Module):
    """`weights` is a folder of safetensors; the shipped ones stand in for any that it lacks.

    `dinov2_folder` is where to look for DINOv2 before downloading it, if not in `weights`.
    """

    def __init__(
        self,
        weights: str | os.PathLike[str] | None = None,
        device: str | torch.device | None = None,
        dtype: torch.dtype | None = None,
        dinov2_folder: Path | None = None,
    ) -> None:
        super().__init__()
        folder = None if weights is None else Path(weights)
        if folder is not None and not folder.is_dir():
            raise TryOnError(f"{folder} is not a folder; give the folder that holds the weights.")
        place = resolve_device(device)
        self.precision = dtype or fast_dtype(place)
        self.person_parser = load_network(PersonParserNet, folder)
        self.cloth_segmenter = load_network(ClothSegmenterNet, folder)
        self.seg_warper = load_network(SegWarperNet, folder)
        self.cloth_warper = load_network(ClothWarperNet, folder)
        self.rebuilder = load_network(RebuilderNet, folder)
        self.encoder = load_encoder(dinov2_folder or folder).to(self.precision)
        self.requires_grad_(False).eval().to(place)

    @torch.inference_mode()
    def run(self, network: nn.Module, *inputs: np.ndarray | Tensor) -> Any:
        """Call a network wherever it now is. An array is one sample; a tensor is a batch."""
        place = next(network.parameters()).device
        batch = [(x if isinstance(x, Tensor) else to_batch([x])).to(place) for x in inputs]
        with autocast(place, self.precision):
            return network(*batch)

    def viewing(self, view: np.ndarray, subject: np.ndarray | None = None) -> Viewing:
        """`subject` is a mask over the view of all that matters in it, which saves time."""
        known = [] if subject is None else [torch.from_numpy(stand_ins(subject))]
        tokens = self.run(self.encoder, view, *known)
        return lambda parser: [output[0].float() for output in self.run(parser, view, tokens)]
