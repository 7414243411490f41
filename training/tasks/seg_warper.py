"""The SegWarper, by eq. 5."""

import numpy as np
from torch import nn

from mtvton_core.framing import hem_level
from mtvton_core.labels import Part, Visible
from mtvton_core.masks import among
from mtvton_core.networks.seg_warper import SegWarperNet

from ..data.allowed import ANY, exactly
from ..data.pairs import OUTSIDE, Pair, load_pairs
from ..data.split import Sampler
from ..losses import Discriminator, cross_entropy, real_and_fake_maps
from .base import Batch, Outcome, Setup, Task, collate


def _example(pair: Pair, rng: np.random.Generator, told_hem: bool) -> dict[str, np.ndarray]:
    mirror = rng.random() < 0.5
    person = pair[0].framed(rng, mirror)
    product = (pair[1].mirrored if mirror else pair[1]).jittered(rng)
    sets = exactly(person.worn)
    sets[among(person.visible, (Visible.HAIR, Visible.HELD, OUTSIDE))] = ANY
    torso = person.worn == Part.TORSO
    cut_off = (torso & (person.visible == OUTSIDE)).sum() > 200
    hem = hem_level(torso) + rng.normal(0, 0.004) if told_hem and not cut_off else np.nan
    return {
        "parts": product.parts,
        "body": person.bodies[0],
        "hem": np.array(hem, np.float32),
        "sets": sets[rng.integers(2) :: 2, rng.integers(2) :: 2].astype(np.int32),
        "worn": person.worn,
    }


class SegWarperTask(Task):
    kind = SegWarperNet
    batch_size = 12
    rate = 2.5e-3

    def __init__(self, setup: Setup) -> None:
        self.pairs = load_pairs(setup.corpus, swaps=True)
        self.sampler = Sampler([person.name for person, _ in self.pairs])
        self.adversarial_weight = 1.0 if setup.preset == "paper" else 0.004

    def discriminator(self) -> nn.Module:
        return Discriminator(Part.INSIDE, (16, 32, 64))

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        drawn = self.sampler.draw(rng, self.batch_size, validation)
        return collate([_example(self.pairs[i], rng, n % 3 > 0) for n, i in enumerate(drawn)])

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        logits, sets = network(batch["parts"], batch["body"], batch["hem"]), batch["sets"]
        outcome = Outcome({"parts": cross_entropy(logits, sets)}, real_and_fake_maps(logits, sets))
        if not network.training:
            guess = logits.argmax(1)
            ours, real = (guess > 0) & (sets != ANY), (sets > 1) & (sets != ANY)
            iou = (ours & real).sum((1, 2)) / (ours | real).sum((1, 2))
            told = batch["hem"].isfinite()
            outcome.figures = {"iou": iou[~told].mean(), "iou_given_hem": iou[told].mean()}
            outcome.pictures = [batch["parts"], batch["body"], guess, batch["worn"]]
        return outcome
