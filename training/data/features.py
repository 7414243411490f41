"""DINOv2 is frozen, so each view's tokens are computed once and kept on disk."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from mtvton_core.checkpoints import load_encoder
from mtvton_core.files import replacing
from mtvton_core.networks.dinov2 import Dinov2
from mtvton_core.precision import fast_dtype
from mtvton_core.tensors import to_batch


class Features:
    def __init__(self, run: Path, device: torch.device) -> None:
        self.run, self.device = run, device

    @cached_property
    def encoder(self) -> Dinov2:
        return load_encoder(self.run).to(self.device, fast_dtype(self.device))

    def file(self, view: np.ndarray) -> Path:
        """The file with that view's tokens, named after its pixels."""
        path = self.run / "features" / f"{hashlib.sha1(view.tobytes()).hexdigest()}.npy"
        if not path.exists():
            with torch.no_grad():
                tokens = self.encoder(to_batch([view]).to(self.device))[0]
            with replacing(path) as partial, partial.open("wb") as file:
                np.save(file, tokens.half().cpu().numpy())
        return path
