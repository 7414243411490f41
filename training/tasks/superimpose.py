"""Superimpose's network, which learns to put back what an imagined old garment hides."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtvton_core.labels import (
    BODY_LEGS,
    BOTTOMS,
    Part,
    Visible,
)
from mtvton_core.masks import among
from mtvton_core.networks.blocks import resize
from mtvton_core.networks.gfla import light_of, lit
from mtvton_core.networks.painter import PLACES, Scene, skin_contrast
from mtvton_core.networks.rebuilder import HOLE, Beneath, RebuilderNet
from mtvton_core.removal import in_tights
from mtvton_core.tensors import unit

from ..critics import ShadeCritic
from ..data.holes import BARE, CROP, SHOULDERS, holed
from ..data.pairs import named_wearers, street_wearers
from ..data.split import Sampler
from ..data.wearers import Wearer
from ..losses import cross_entropy, weighted_mean
from ..warp_losses import Backbone, perceptual, style
from .base import Batch, Outcome, Setup, Task, collate

PARTS = ("outline", "skin")
"""The presets that train only the network's first half, or only its painter."""
_CONTRAST = 7.0
"""Collarbones are a few percent darker than the chest: unless raised, the critic misses them."""


def _bareness(person: Wearer) -> float:
    """How much skin there is to learn from, where that garment could hide it.

    Nearly everyone shows a forearm, and few a shoulder.
    """
    skin = [Visible.LEG_SKIN] if person.category in BOTTOMS else BARE
    weight = 0.3 if person.category == "inner" else 1
    body = person.bodies[0]
    rare = among(body, (*SHOULDERS, *BODY_LEGS))
    return weight * ((among(person.visible, skin) & rare).sum() / (body > 0).sum() + 0.01) ** 1.7


def _crops(pictures: Tensor, corners: Tensor, cell: int = 1) -> Tensor:
    side = CROP // cell
    return torch.stack(
        [
            picture[:, y : y + side, x : x + side]
            for picture, own in zip(pictures, (corners // cell).tolist(), strict=True)
            for y, x in own
        ]
    )


def _form(light: Tensor, skin: Tensor) -> Tensor:
    """The skin's light less its mean over some twenty pixels."""
    sums = F.avg_pool2d(F.avg_pool2d(torch.cat([light * skin, skin], 1), 4), 5, 1, 2)
    return light - resize(sums[:, :-1] / (sums[:, -1:] + 1e-3), skin.shape[2:])


def _colour_losses(error: Tensor, skin: Tensor) -> dict[str, Tensor]:
    return {
        "colour": 2 * weighted_mean(error.abs(), skin),
        "form": 2 * weighted_mean(_form(error, skin).abs(), skin),
        "hue": 3 * weighted_mean((error - error.mean(1, keepdim=True)).abs(), skin),
    }


class SuperimposeTask(Task):
    kind = RebuilderNet
    betas = (0.5, 0.99)
    batch_size, rate, adversarial_weight = 4, 1e-3, 0.5

    def __init__(self, setup: Setup) -> None:
        corpus = setup.corpus
        self.outlining, self.painting = setup.preset != "skin", setup.preset != "outline"
        self.backbone = Backbone().to(setup.device)
        indoors = [
            (person, weight)
            for group, weight in (("studio", 1.0), ("swap", 0.5))
            for person in named_wearers(corpus, group, corpus.names(group))
        ]
        outdoors = [
            (person, 1.0)
            for person in street_wearers(corpus)
            if person.category != "outer" and not in_tights(person.photo, person.visible)
        ]
        groups = [indoors, outdoors] if outdoors else [indoors]
        self.groups = [[person for person, _ in group] for group in groups]
        self.samplers = [
            Sampler([p.name for p, _ in group], [weight * _bareness(p) for p, weight in group])
            for group in groups
        ]

    def discriminator(self) -> nn.Module | None:
        return ShadeCritic(self.backbone.width, PLACES) if self.painting else None

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        full_length = len(self.groups) > 1 and rng.random() < 0.25
        people, count = self.groups[full_length], self.batch_size - full_length
        drawn = self.samplers[full_length].draw(rng, count, validation)
        return collate([holed(people[index], rng, full_length) for index in drawn])

    def _paint(
        self,
        outcome: Outcome,
        tone: Tensor,
        planes: Tensor,
        ours: Tensor,
        real: Tensor,
        masks: Tensor,
    ) -> None:
        """The critic sees the real skin around the painted too, and so any seam."""
        skin, rebuilt = masks.split(1, 1)
        places = F.avg_pool2d(planes[:, -PLACES:], 2)
        for name, loss in _colour_losses(ours - real, rebuilt).items():
            outcome.losses[f"painted_{name}"] = 0.5 * loss
        ours, real = (
            (x / skin_contrast(tone)).mean(1, keepdim=True)
            for x in (real.lerp(ours, rebuilt), real)
        )
        ours, real = (0.5 * skin * (_CONTRAST * _form(x, skin)).tanh() for x in (ours, real))
        with torch.no_grad():
            real_features = self.backbone(0.5 + real)
        features = self.backbone(0.5 + ours)
        outcome.losses["perceptual"] = 0.3 * perceptual(features, real_features)
        outcome.losses["style"] = 15 * style(features, real_features)
        outcome.real_and_fake = (
            ShadeCritic.shown(real, real_features, places),
            ShadeCritic.shown(ours, features, places),
        )
        outcome.judged = rebuilt

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        assert isinstance(network, RebuilderNet)
        for half in (network.encoder, network.decoder):
            half.train(network.training and self.outlining)
        with torch.set_grad_enabled(network.training and self.outlining):
            inputs = (batch[key] for key in ("photo", "kept", "body", "worn"))
            beneath, front, rough, tone = network(*inputs)
        skin, near, scene = batch["skin"].float(), batch["near"].float(), batch["scene"]
        real = light_of(unit(batch["clean"])) - light_of(tone)
        bare = (scene == Scene.REBUILT_SKIN)[:, None]
        outcome = Outcome({})
        if self.outlining:
            arms = F.binary_cross_entropy_with_logits(
                front, F.avg_pool2d(batch["arms"].float(), 2), reduction="none"
            )
            outcome.losses = _colour_losses(rough - real, skin * bare) | {
                "beneath": 8
                * cross_entropy(resize(beneath, near.shape[2:]), batch["sets"], near[:, 0]),
                "front": 4 * (arms * F.avg_pool2d(near, 2)).mean(),
            }
        if network.training and not self.painting:
            return outcome
        planes = network.painter.planes(rough.detach(), scene, batch["body"])
        if self.painting:
            tones = tone.repeat_interleave(batch["corners"].shape[1], 0)
            some = _crops(planes, batch["corners"], 2)
            ours = network.painter(some, tones)
            masks = torch.cat([skin, skin * bare], 1)
            self._paint(
                outcome, tones, some, ours, *(_crops(x, batch["corners"]) for x in (real, masks))
            )
        if not network.training:
            photo, kept = unit(batch["photo"]), (batch["kept"] != HOLE)[:, None]
            choice = resize(beneath, near.shape[2:]).argmax(1, keepdim=True)
            outlined = torch.where(choice == Beneath.SKIN, lit(tone, rough), 0.9 - 0.3 * choice)
            covered = (batch["worn"] != Part.BACKGROUND)[:, None] & (
                resize(front, near.shape[2:]) < 0
            )
            outcome.pictures = [
                photo * kept,
                torch.where(kept | covered, photo, outlined),
                torch.where(bare, lit(tone, network.painter(planes, tone)), photo),
                photo,
            ]
        return outcome
