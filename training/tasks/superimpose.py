"""Superimpose's network, which learns to put back what an imagined old garment hides."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from mtvton_core.labels import (
    BOTTOMS,
    Part,
    Visible,
)
from mtvton_core.masks import among
from mtvton_core.networks.blocks import resize
from mtvton_core.networks.gfla import light_of
from mtvton_core.networks.rebuilder import HOLE, Beneath, RebuilderNet, skin_tone
from mtvton_core.removal import in_tights
from mtvton_core.tensors import unit

from ..data.holes import BARE, holed
from ..data.pairs import street_wearers
from ..data.split import Sampler
from ..data.wearers import Wearer
from ..losses import Discriminator, cross_entropy, weighted_mean
from ..warp_losses import Backbone, perceptual, projected
from .base import Batch, Outcome, Setup, Task, collate


def _bareness(person: Wearer) -> float:
    """How much skin there is to learn from, where that garment could hide it."""
    skin = [Visible.LEG_SKIN] if person.category in BOTTOMS else BARE
    weight = 0.3 if person.category == "inner" else 1
    return weight * (among(person.visible, skin).sum() / (person.bodies[0] > 0).sum() + 0.02)


class SuperimposeTask(Task):
    kind = RebuilderNet
    betas = (0.8, 0.99)
    batch_size, rate, adversarial_weight = 6, 1.5e-3, 0.04

    def __init__(self, setup: Setup) -> None:
        people = (
            Wearer.load(setup.corpus, "studio", name) for name in setup.corpus.names("studio")
        )
        self.backbone = Backbone().to(setup.device)
        self.groups = [[person for person in people if person]]
        outdoors = [
            person
            for person in street_wearers(setup.corpus)
            if person.category != "outer" and not in_tights(person.photo, person.visible)
        ]
        self.groups += [outdoors] if outdoors else []
        self.samplers = [
            Sampler([person.name for person in group], [_bareness(person) for person in group])
            for group in self.groups
        ]

    def discriminator(self) -> nn.Module:
        return Discriminator(self.backbone.width, (64, 96))

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        full_length = len(self.groups) > 1 and rng.random() < 0.45
        people, count = self.groups[full_length], self.batch_size - full_length
        drawn = self.samplers[full_length].draw(rng, count, validation)
        return collate([holed(people[index], rng, full_length) for index in drawn])

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        beneath, front, colours = network(
            batch["photo"], batch["kept"], batch["body"], batch["worn"]
        )
        photo, skin, near = unit(batch["photo"]), batch["skin"].float(), batch["near"].float()
        beneath = resize(beneath, near.shape[2:])
        arms = F.binary_cross_entropy_with_logits(
            front, F.avg_pool2d(batch["arms"].float(), 2), reduction="none"
        )
        tone = light_of(skin_tone(photo, skin))
        ours, real = ((light_of(image.clamp(min=0)) - tone) * skin for image in (colours, photo))
        error = ours - real
        form = error - resize(
            F.avg_pool2d(error, 8) / (F.avg_pool2d(skin, 8) + 0.05), near.shape[2:]
        )
        outcome = Outcome(
            {
                "beneath": 4 * cross_entropy(beneath, batch["sets"], near[:, 0]),
                "front": 2 * (arms * F.avg_pool2d(near, 2)).mean(),
                "colour": 2 * weighted_mean(error.abs(), skin),
                "form": 2 * weighted_mean(form.abs(), skin),
                "hue": 3 * weighted_mean((error - error.mean(1, keepdim=True)).abs(), skin),
            }
        )
        if progress > 0.25:  # the shapes come first; these terms then give the skin its form
            with torch.no_grad():
                real_features = self.backbone(0.5 + real)
            features = self.backbone(0.5 + ours)
            outcome.losses["perceptual"] = 0.6 * perceptual(features, real_features)
            outcome.real_and_fake = projected(real, real_features), projected(ours, features)
            outcome.judged = skin
        if not network.training:
            kept = (batch["kept"] != HOLE)[:, None]
            choice = beneath.argmax(1, keepdim=True)
            painted = torch.where(choice == Beneath.SKIN, colours, 0.9 - 0.3 * choice)
            covered = (batch["worn"] != Part.BACKGROUND)[:, None] & (
                resize(front, near.shape[2:]) < 0
            )
            outcome.pictures = [photo * kept, torch.where(kept | covered, photo, painted), photo]
        return outcome
