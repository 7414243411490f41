"""What the training loop needs to know about a stage."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from mtvton_core.networks.blocks import Network
from mtvton_core.tensors import to_batch

from ..data.corpus import Corpus

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Setup:
    """Where a run reads and writes, and with what."""

    corpus: Corpus
    out: Path
    device: torch.device
    preset: str = "default"


@dataclass
class Outcome:
    """One batch's weighted loss terms, and what the discriminator should compare."""

    losses: dict[str, Tensor]
    real_and_fake: tuple[Tensor, Tensor] | None = None
    judged: Tensor | None = None
    """B x 1 x H x W: where real and fake can differ, if not everywhere."""
    figures: dict[str, Tensor] = field(default_factory=dict)
    pictures: Sequence[Tensor] = ()
    """Columns of the preview sheet: colours (B x 3 x H x W) or labels (B x H x W)."""


class Task(ABC):
    kind: ClassVar[type[Network]]
    batch_size = 8
    rate = 2e-3
    betas = (0.9, 0.99)
    adversarial_weight = 0.0

    def discriminator(self) -> nn.Module | None:
        return None

    @abstractmethod
    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch: ...

    @abstractmethod
    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        """`progress` goes from 0 to 1. Figures and pictures are wanted in evaluation mode only."""


def collate(samples: Sequence[dict[str, np.ndarray]]) -> Batch:
    return {key: to_batch([sample[key] for sample in samples]).contiguous() for key in samples[0]}
