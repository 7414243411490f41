"""The SegWarper, by eq. 5."""

import numpy as np
from torch import nn

from mtvton_core.framing import filled_out, levels
from mtvton_core.labels import (
    ARMS,
    BOTTOMS,
    CATEGORIES,
    LEG_PARTS,
    SKIN,
    TRUNK_PARTS,
    WORN_SLEEVES,
    Body,
    Part,
    Visible,
)
from mtvton_core.masks import among, grow
from mtvton_core.networks.seg_warper import SegWarperNet

from ..critics import MapCritic
from ..data.allowed import ANY, exactly
from ..data.pairs import Pair, drawn, load_pairs, rendered_pairs, rendered_weights
from ..data.rendered import rendered_figures
from ..data.sleeves import bend
from ..data.split import Sampler
from ..data.wearers import OUTSIDE, Wearer
from ..losses import cross_entropy, real_and_fake_maps
from .base import Batch, Outcome, Setup, Task, collate

_RENDERED = 1.1
"""Rendered pairs drawn for each real one."""
_SHARES = {"inner": 0.2, "outer": 0.23, "pants": 0.16, "skirt": 0.19, "dress": 0.22}


def _with_longer_rise(parts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Real trousers and shorts lie with their crotch lower than the studio's do."""
    hip = parts == Part.HIP
    rows = np.nonzero(hip)[0]
    crotch = np.quantile(rows, 0.98) + rng.uniform(0, 0.3) * hip.sum(1).max()
    lowered = among(parts, LEG_PARTS) & (np.arange(len(parts)) < crotch)[:, None]
    return np.where(lowered, np.uint8(Part.HIP), parts)


def _off_the_shoulder(wearer: Wearer) -> bool:
    """Whether a sleeve begins below a bare shoulder. Few do, and the network would draw them up."""
    body = wearer.bodies[0]
    for arm in ARMS:
        upper = body == arm.body[0]
        joint = upper & grow(body == Body.TORSO, 8) & (np.cumsum(upper.any(1)) < 18)[:, None]
        bare = (joint & among(wearer.visible, SKIN)).sum() > 0.5 * joint.sum() + 20
        if bare and among(wearer.visible[upper], WORN_SLEEVES).mean() > 0.2:
            return True
    return False


def _example(pair: Pair, rng: np.random.Generator, told: bool) -> dict[str, np.ndarray]:
    person, product = drawn(pair, rng, mirror=rng.random() < 0.5, flat=0.3)
    sets, ends = exactly(person.worn), np.full(2, np.nan, np.float32)
    outside = (person.visible == OUTSIDE) & (not person.rendered)
    sets[among(person.visible, (Visible.HAIR, Visible.HELD)) | outside] = ANY
    trunk = among(person.worn, TRUNK_PARTS)
    if told and trunk.any() and (trunk & outside).sum() <= 200:
        ends[:] = levels(person.worn) + rng.normal(0, 0.004, 2)
        ends[0] = ends[0] if person.category in BOTTOMS else np.nan
    if product.laid_flat and not person.rendered:
        product = product._replace(parts=filled_out(product.parts))
    longer = person.rendered and person.category == "pants" and rng.random() < 0.6
    return {
        "parts": _with_longer_rise(product.parts, rng) if longer else product.parts,
        "laid_flat": np.array(product.laid_flat),
        "body": person.bodies[0],
        "turn": np.array(person.turn, np.float32),
        "levels": ends,
        "category": np.array(CATEGORIES.index(person.category)),
        "sets": sets[rng.integers(2) :: 2, rng.integers(2) :: 2].astype(np.int32),
        "worn": person.worn,
        "real": np.array(not person.rendered),
    }


class SegWarperTask(Task):
    kind = SegWarperNet
    batch_size = 12
    rate = 2.5e-3

    def __init__(self, setup: Setup) -> None:
        real = load_pairs(setup.corpus, swaps=True)
        rendered = rendered_pairs(rendered_figures(setup.out, sketches=True))
        self.pairs: list[Pair] = [*real, *rendered]
        shares = [
            1.0 + (bend(p.wearer.worn) > 0.25) + 3 * _off_the_shoulder(p.wearer) for p in real
        ]
        shares += rendered_weights(rendered, _RENDERED * sum(shares), _SHARES)
        self.sampler = Sampler([pair.name for pair in self.pairs], shares)
        self.adversarial_weight = 1.0 if setup.preset == "paper" else 0.004

    def discriminator(self) -> nn.Module:
        return MapCritic(Part.INSIDE)

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        lots = self.sampler.draw(rng, self.batch_size, validation)
        return collate([_example(self.pairs[i], rng, n % 3 > 0) for n, i in enumerate(lots)])

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        inputs = ("parts", "laid_flat", "category", "body", "turn", "levels")
        logits = network(*(batch[key] for key in inputs))
        sets = batch["sets"]
        outcome = Outcome({"parts": cross_entropy(logits, sets)}, real_and_fake_maps(logits, sets))
        if not network.training:
            guess = logits.argmax(1)
            ours, real = (guess > 0) & (sets != ANY), (sets > 1) & (sets != ANY)
            iou = (ours & real).sum((1, 2)) / (ours | real).sum((1, 2))
            told, photos = batch["levels"][:, 1].isfinite(), batch["real"]
            outcome.figures = {
                "iou": iou[photos & ~told].mean(),
                "iou_given_hem": iou[photos & told].mean(),
                "iou_rendered": iou[~photos].mean(),
            }
            outcome.pictures = [batch["parts"], batch["body"], guess, batch["worn"]]
        return outcome
