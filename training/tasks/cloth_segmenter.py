"""The ClothSegmenter, by eq. 4."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from mtvton_core.labels import ON_A_PERSON, Part
from mtvton_core.networks.parsers import ClothSegmenterNet
from mtvton_core.tensors import unit

from ..critics import MapCritic
from ..data.features import Features
from ..data.garment_views import garment_views
from ..data.rendered import rendered_figures
from ..data.views import ViewBank
from ..losses import cross_entropy, mean_iou, real_and_fake_maps, unpack
from .base import Batch, Outcome, Setup, Task, collate


class ClothSegmenterTask(Task):
    kind = ClothSegmenterNet

    def __init__(self, setup: Setup) -> None:
        views = garment_views(setup.corpus, rendered_figures(setup.out))
        self.bank = ViewBank(views, Features(setup.out, setup.device))
        self.adversarial_weight = 1.0 if setup.preset == "paper" else 0.003

    def discriminator(self) -> nn.Module:
        return MapCritic(len(Part))

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        return collate(
            [
                {
                    "image": view.image,
                    "tokens": np.load(view.tokens),
                    "parts": view.maps[Part].astype(np.int32),
                    "categories": np.array(view.categories),
                }
                for view in self.bank.draw(rng, self.batch_size, validation)
            ]
        )

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        parts, category, _ = network(batch["image"], batch["tokens"])
        # Every third pixel is enough, and reaches all four of the decoder's sub-pixel outputs.
        logits, sets = parts[..., ::3, ::3], batch["parts"][..., ::3, ::3]
        inside = F.max_pool2d((sets == 1 << Part.INSIDE).float(), 5, 1, 2)  # small, but it matters
        outcome = Outcome(
            {
                "category": 0.15 * cross_entropy(category, batch["categories"]),
                "parts": cross_entropy(logits, sets, 1 + 3 * inside),
            },
            real_and_fake_maps(logits, sets),
        )
        if not network.training:
            allowed = unpack(batch["categories"], ON_A_PERSON + 1)
            right = torch.take_along_dim(allowed, category.argmax(1, keepdim=True), 1)
            outcome.figures = {"accuracy": right.float().mean(), "iou": mean_iou(logits, sets)}
            outcome.pictures = [unit(batch["image"]), parts.argmax(1)]
        return outcome
