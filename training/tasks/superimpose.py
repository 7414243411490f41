"""Superimpose's network, which learns to put back what an imagined old garment hides."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from mtvton_core.framing import SIZE
from mtvton_core.labels import (
    BARE_ARMS,
    BODY_ARMS,
    BODY_HANDS,
    SKIN,
    WORN_BOTTOM,
    WORN_TOP,
    Body,
    Part,
    Visible,
)
from mtvton_core.masks import among, distance_to, grow
from mtvton_core.networks.blocks import resize
from mtvton_core.networks.gfla import light_of
from mtvton_core.networks.rebuilder import HOLE, Beneath, RebuilderNet, skin_tone
from mtvton_core.tensors import unit

from ..data.allowed import ANY, bits
from ..data.pairs import OUTSIDE, Wearer
from ..data.split import Sampler
from ..losses import Discriminator, cross_entropy, weighted_mean
from ..warp_losses import Backbone, perceptual, projected
from .base import Batch, Outcome, Setup, Task, collate

_BARE = (Visible.TRUNK_SKIN, *BARE_ARMS)


def _wobble(rng: np.random.Generator) -> np.ndarray:
    """A smooth random field from about 0 to 1."""
    return cv2.resize(rng.random((9, 7), np.float32), SIZE, interpolation=cv2.INTER_CUBIC)


def _old_garment(person: Wearer, rng: np.random.Generator) -> np.ndarray:
    """The real top and the swap's, often with longer sleeves, a higher neck or a lower hem."""
    visible, body = person.visible, person.bodies[0]
    hole = among(visible, WORN_TOP) | among(person.other, WORN_TOP)
    hands = among(body, BODY_HANDS)
    if rng.random() < 0.75:
        arms = among(body, BODY_ARMS) | among(visible, BARE_ARMS)
        cuff = rng.choice([0, 0, rng.uniform(0, 50)])
        sleeves = distance_to(arms & ~grow(hands, 2)) < 2 + rng.uniform(3, 14) * _wobble(rng)
        hole |= sleeves & (distance_to(hands) > cuff)
    if rng.random() < 0.6:
        hole |= grow(visible == Visible.TRUNK_SKIN, 2) & (
            distance_to(visible == Visible.FACE) > rng.uniform(0, 28)
        )
    if rng.random() < 0.4:
        lower = np.roll(body == Body.TORSO, -rng.integers(0, 50), 0)
        hole |= np.roll(hole, rng.integers(4, 30), 0) & ~lower & (np.arange(SIZE[1]) > 110)[:, None]
    hole = distance_to(hole) < 1.5 + rng.uniform(0, 4) * _wobble(rng)
    spared = among(visible, (Visible.HAIR, Visible.FACE, Visible.HELD))
    fingers = hands & (distance_to(among(body, BODY_ARMS)) > rng.uniform(0, 10))
    return hole & ~spared & ~(fingers & among(visible, BARE_ARMS))


def _example(person: Wearer, rng: np.random.Generator) -> dict[str, np.ndarray]:
    person = person.framed(rng, mirror=rng.random() < 0.2)
    visible, body = person.visible, person.bodies[0]
    hole, top, outside = _old_garment(person, rng), among(visible, WORN_TOP), visible == OUTSIDE
    sets = np.full(hole.shape, ANY, np.uint16)
    low = distance_to(among(visible, WORN_BOTTOM)) < 12  # under the top, trousers may reach here
    low &= ~grow(among(body, (*BODY_ARMS, *BODY_HANDS)), 3)
    sets[top & ~low] = bits(Beneath.SKIN, Beneath.BACKGROUND)
    sets[top & ~low & grow(body > 0, -2)] = bits(Beneath.SKIN)
    sets[top & ~low & grow(body == 0, -2)] = bits(Beneath.BACKGROUND)
    sets[top & low & grow(body > 0, -2)] = bits(Beneath.BOTTOM)
    sets[visible == Visible.BACKGROUND] = bits(Beneath.BACKGROUND)
    sets[among(visible, SKIN)] = bits(Beneath.SKIN)
    sets[among(visible, WORN_BOTTOM)] = bits(Beneath.BOTTOM)
    near = grow(hole, 4) & ~outside
    return {
        "photo": person.photo,
        "kept": np.where(hole & ~outside, HOLE, visible * ~outside).astype(np.uint8),
        "body": body,
        "worn": person.worn,
        "sets": sets.astype(np.int32),
        "near": near[..., None],
        "arms": among(visible, BARE_ARMS)[..., None],
        "skin": (grow(among(visible, _BARE), -1) & near)[..., None],
    }


class SuperimposeTask(Task):
    kind = RebuilderNet
    betas = (0.8, 0.99)
    batch_size, rate, adversarial_weight = 6, 1.5e-3, 0.04

    def __init__(self, setup: Setup) -> None:
        people = (
            Wearer.load(setup.corpus, "studio", name) for name in setup.corpus.names("studio")
        )
        self.backbone = Backbone().to(setup.device)
        self.people = [person for person in people if person]
        bare = [among(person.visible, _BARE).mean() + 0.01 for person in self.people]
        self.sampler = Sampler([person.name for person in self.people], bare)

    def discriminator(self) -> nn.Module:
        return Discriminator(self.backbone.width, (64, 96))

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        drawn = self.sampler.draw(rng, self.batch_size, validation)
        return collate([_example(self.people[index], rng) for index in drawn])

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
