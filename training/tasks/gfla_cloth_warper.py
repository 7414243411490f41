"""The GFLAClothWarper, by eq. 6."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtvton_core.framing import keep_to_product
from mtvton_core.labels import (
    DRAWN_PARTS,
    SLEEVE_PARTS,
    TRUNK_PARTS,
    WORN_BOTTOM,
    Body,
    Part,
    Visible,
)
from mtvton_core.lighting import fold_contrast
from mtvton_core.masks import among, blur, depth_in, grow, nearest_known
from mtvton_core.networks.affine import MOST_SQUASH
from mtvton_core.networks.blocks import join
from mtvton_core.networks.flow import Flows, enlarge, merge, sample
from mtvton_core.networks.gfla import ClothWarperNet, light_of, lit
from mtvton_core.tensors import shares, to_batch, unit
from mtvton_core.worn import seen_parts

from .. import warp_losses as losses
from ..critics import ShadeCritic
from ..data.pairs import (
    Pair,
    RealPair,
    drawn,
    load_pairs,
    matched,
    plain_pairs,
    rendered_pairs,
    rendered_weights,
    squash,
)
from ..data.rendered import rendered_figures
from ..data.shading import masked_mean, plainness, real_shading
from ..data.sleeves import along_sleeves, bend
from ..data.split import Sampler
from ..data.wearers import OUTSIDE, unsteady
from ..losses import weighted_mean
from .base import Batch, Outcome, Setup, Task, collate


@dataclass(frozen=True)
class Recipe:
    """The weights of eq. 6, in its order, and then what we add to it."""

    correctness: float
    affine: float
    l1: float
    adversarial: float
    perceptual: float
    style: float
    outline: float = 0.0
    distortion: float = 0.0
    along: float = 0.0
    exact: float = 0.0
    """On the distance from the true flow: a rendered pair's, or a matched print's."""
    aligned_target: bool = False
    """Train against the photo's shading on the flowed product, not against the photo."""
    flow_share: float = 1.0
    """The share of steps that train the flows. On the rest only the generator learns."""
    matched: int | None = None
    """How many of a batch's samples the correctness term is spent on, if not all."""
    backbone: str = losses.BACKBONE


_SHARES = {"inner": 0.15, "outer": 0.35, "pants": 0.09, "skirt": 0.32, "dress": 0.09}
"""Of the rendered pairs that are drawn. Tops have real pairs too, and trousers are easy."""
_DEFAULT = Recipe(
    1, 1.5, 2.5, 0.6, 1, 100, 6, 4, 12, 70, aligned_target=True, flow_share=0.2, matched=1
)
RECIPES = {
    "paper": Recipe(5, 0.0025, 5, 2, 10, 10),
    "flow": Recipe(0, 1.5, 0, 0, 0, 0, outline=6, distortion=4, along=12, exact=70),
    "shading": replace(_DEFAULT, flow_share=0, exact=0),
    "default": _DEFAULT,
}


def _telling(pair: RealPair) -> float:
    """Black cloth shows few folds."""
    cloth, parts, _ = pair.product
    return float(np.interp(cloth[parts > 0].mean(), (30, 90), (0.3, 1)))


class ClothWarperTask(Task):
    kind = ClothWarperNet

    def __init__(self, setup: Setup) -> None:
        self.recipe = recipe = RECIPES[setup.preset]
        self.adversarial_weight = recipe.adversarial
        if recipe.adversarial:
            self.batch_size, self.rate, self.betas = 6, 1e-3, (0.5, 0.99)
        self.backbone = losses.Backbone(recipe.backbone).to(setup.device)
        real = [matched(setup.corpus, pair) for pair in load_pairs(setup.corpus, swaps=False)]
        plain = [
            plainness(unit(to_batch([pair.product.cloth])))[0, 0]
            .numpy()[pair.product.parts > 0]
            .mean()
            for pair in real
        ]
        self.patterned = [p.product for p, share in zip(real, plain, strict=True) if share < 0.5]
        rendered = (
            rendered_pairs(rendered_figures(setup.out, sketches=True)) if recipe.exact else []
        )
        flat = plain_pairs(setup.corpus) if recipe.aligned_target else []
        self.pairs: list[Pair] = [*real, *rendered, *flat]
        names = [pair.name for pair in self.pairs]
        flows = [
            1.2 + 4 * (bend(pair.wearer.worn) > 0.25) + 2 * (pair.wearer.places is not None)
            for pair in real
        ]
        flows += rendered_weights(rendered, 3.2 * sum(flows), _SHARES)
        self.for_flows = Sampler(names, flows + [0] * len(flat))
        shading = [share**2 * _telling(pair) for share, pair in zip(plain, real, strict=True)]
        shading += [0] * len(rendered) + [0.6 * _telling(pair) for pair in flat]
        self.for_shading = Sampler(names, shading) if recipe.aligned_target else self.for_flows

    def discriminator(self) -> nn.Module | None:
        places = len(Part) + len(Body)
        return ShadeCritic(self.backbone.width, places) if self.recipe.adversarial else None

    def batch(self, rng: np.random.Generator, validation: bool = False) -> Batch:
        flowing = rng.random() * (not validation) < self.recipe.flow_share
        sampler = (
            self.for_flows
            if flowing and not (validation and self.recipe.adversarial)
            else self.for_shading
        )
        lots = sorted(
            sampler.draw(rng, self.batch_size, validation)
        )  # real ones first, to be matched
        return collate([self._example(index, rng, flowing) for index in lots])

    def _example(
        self, index: int, rng: np.random.Generator, flowing: bool
    ) -> dict[str, np.ndarray]:
        # Mirroring would hide the studio's one light direction from the generator.
        shapes_only = not self.recipe.adversarial
        mirror, flat = shapes_only and rng.random() < 0.5, 0.2 * shapes_only
        person, product = drawn(self.pairs[index], rng, mirror, flat)
        true = keep_to_product(person.worn, product.parts)
        # The SegWarper rounds corners and loses straps; the flow must find them from the product.
        worn = true * grow(grow(true > 0, -(radius := int(rng.choice([0, 1, 2, 3])))), radius)
        if not flowing:  # a real outline's bumps give the folds away, and a predicted one has none
            worn = keep_to_product(unsteady(worn, rng), product.parts)
        if rng.random() < (0.3 if flowing else 0.8) and worn.any():
            worn = nearest_known(worn, worn > 0) * (blur(worn > 0, rng.uniform(2, 4.5)) > 0.5)
        worn = worn if worn.any() else true
        shown = product.cloth
        if self.recipe.aligned_target and self.patterned and rng.random() < 0.3:
            shown = self.patterned[rng.integers(len(self.patterned))].cloth  # prints fold too
        seen = seen_parts(person.visible, person.bodies[0], person.category)
        example = {
            "photo": person.photo if flowing else cv2.bilateralFilter(person.photo, 5, 12, 1.5),
            "cloth": product.cloth,
            "shown": shown,
            "parts": product.parts,
            "laid_flat": np.array(product.laid_flat),
            "worn": worn,
            "body": person.bodies[0],
            "turn": np.array(person.turn, np.float32),
            "hair": person.visible == Visible.HAIR,
            "seen": grow((seen > 0) & (worn > 0), -2)[..., None],
        }
        if flowing:
            masks = [product.parts == part for part in DRAWN_PARTS]
            signed = [-depth_in(m) / 2 if m.any() else m.astype(np.float32) for m in masks]
            signed = [cv2.resize(x, None, None, 0.5, 0.5, cv2.INTER_AREA) for x in signed]
            weight = np.ones(true.shape, np.float32)
            tucked = squash(true, product.parts) > MOST_SQUASH
            weight[among(person.visible, WORN_BOTTOM) & (true == 0)] = 0 if tucked else 0.7
            weight[among(person.visible, (Visible.HAIR, Visible.HELD, OUTSIDE))] = 0.03
            example |= {"distances": np.dstack(signed), "true": true, "weight": weight[..., None]}
            example["places"] = np.full((*true[::2, ::2].shape, 2), np.nan, np.float32)
            example["along"] = np.full((*true[::4, ::4].shape, 4), np.nan, np.float32)
            example["rendered"] = np.full((1, 1, 1), person.rendered)
            if not person.rendered:
                example["along"] = np.dstack([along_sleeves(product.parts), along_sleeves(true)])
            if person.places is not None:
                example["places"] = cv2.resize(person.places, None, None, 0.5, 0.5, cv2.INTER_AREA)
        return example

    def _correctness(self, batch: Batch, flows: Flows) -> Iterator[Tensor]:
        some = slice(self.recipe.matched)
        seen = batch["seen"][some].float()
        photo, cloth = unit(batch["photo"][some]), unit(batch["cloth"][some])
        with torch.no_grad():
            alone = masked_mean(photo, seen).lerp(photo, seen)
            sources, targets = self.backbone(cloth)[::-1], self.backbone(alone)[::-1]
        for flow, source, target in zip(flows[2:], sources, targets, strict=True):
            size = (flow.shape[2], flow.shape[3])
            merged = merge(flows, flow, batch["worn"], size)[some]
            mask = F.adaptive_avg_pool2d(seen, size)
            yield losses.sampling_correctness(source, target, merged, mask)

    def _flow_losses(self, batch: Batch, flows: Flows) -> dict[str, Tensor]:
        recipe, rows, part = self.recipe, flows.sample, flows.part
        true = shares(batch["true"], len(Part), 2)
        own, others = true[rows, part][:, None], 1 - true[rows, Part.BACKGROUND][:, None]
        weight = F.avg_pool2d(batch["weight"], 2)[rows] * (1 - 0.6 * (others - own))
        distance = batch["distances"][rows, part - 1][:, None]
        places, rendered = batch["places"][rows], batch["rendered"][rows]
        spots = batch["places"][:, :1].isfinite() * (1 - true[:, :1])
        # Each garment counts alike, however little of either frame it fills.
        tall = (batch["parts"] > 0).any(2).float().mean(1).view(-1, 1, 1, 1) / 0.9
        told = (own == 1) * (spots / (spots.sum((2, 3), True) + 100) / tall)[rows] / len(true)
        terms: dict[str, list[Tensor]] = defaultdict(list)
        if recipe.correctness:
            terms["correctness"] = list(self._correctness(batch, flows))
        for flow, k in zip(flows[2:], (3, 5), strict=True):
            size = (flow.shape[2], flow.shape[3])
            near = F.max_pool2d(F.adaptive_avg_pool2d(own, size), k, 1) + 0.1
            bending = losses.affine_regularisation(flow, k).log1p()  # an elbow makes a crease
            supple = torch.where(torch.isin(part, part.new_tensor(TRUNK_PARTS)), 1.0, 0.15)
            supple = supple.view(-1, 1, 1, 1) * torch.where(rendered, 0.15, 1)
            terms["affine"].append(weighted_mean(bending * supple, near))
            full = enlarge(flow, own.shape[2:])
            loose = weight * torch.where(rendered, 0.3, 1)
            terms["outline"].append(losses.outline_error(distance, full, own, loose))
            miss = losses.flow_error(full, places.nan_to_num())
            terms["exact"].append((miss * told).sum() / 2)
        inner = F.avg_pool2d(own, 2)[..., 1:, 1:] * supple * ~rendered
        terms["distortion"] = [weighted_mean(losses.distortion(flows.fine), inner)]
        sleeves = torch.isin(part, part.new_tensor(SLEEVE_PARTS))
        along = batch["along"].unflatten(1, (2, -1))[
            rows[sleeves], :, part[sleeves] - Part.LEFT_SLEEVE
        ]
        known = F.avg_pool2d(own[sleeves], 2) * along.isfinite().all(1, keepdim=True)
        source, target = along.nan_to_num().split(1, 1)
        slip = (sample(source, flows.fine[sleeves]) - target).abs().clamp(max=0.3)
        terms["along"] = [weighted_mean(slip, known)]
        return {name: getattr(recipe, name) * torch.stack(v).sum() for name, v in terms.items()}

    def _judge_shading(
        self, outcome: Outcome, batch: Batch, flowed: Tensor, shading: Tensor
    ) -> None:
        recipe, photo, seen = self.recipe, unit(batch["photo"]), batch["seen"].float()
        target, clear = photo, seen
        if recipe.aligned_target:  # near a print the target has no folds, so it is no example
            target = lit(flowed, real_shading(photo, flowed, seen))
            clear = seen * plainness(flowed)
        mean = masked_mean(flowed.detach(), clear + 0.01 * seen)
        # Light relative to the cloth's mean, raised for pale cloth, whose folds are faint.
        ours, real = (
            (light_of(x.clamp(min=-0.04)) - light_of(mean)) * fold_contrast(mean.mean(1, True))
            for x in (lit(flowed, shading), target)
        )
        l1 = weighted_mean((ours - real).abs(), seen)
        # The product brings its own weave, so the critic must not ask for one.
        grain = 0.012 * torch.randn_like(seen)
        ours, real = (
            F.avg_pool2d(x, 3, 1, 1).lerp(x, 0.3) + grain for x in (ours * clear, real * clear)
        )
        features, real_features = self.backbone(0.5 + ours), self.backbone(0.5 + real)
        outcome.losses |= {
            "l1": recipe.l1 * l1,
            "perceptual": recipe.perceptual * losses.perceptual(features, real_features),
            "style": recipe.style * losses.style(features, real_features),
        }
        places = join(shares(batch["worn"], len(Part), 4), shares(batch["body"], len(Body), 4))
        outcome.real_and_fake = (
            ShadeCritic.shown(real, real_features, places),
            ShadeCritic.shown(ours, features, places),
        )
        outcome.judged = clear

    def run(self, network: nn.Module, batch: Batch, progress: float) -> Outcome:
        assert isinstance(network, ClothWarperNet)
        recipe, flowing, worn = self.recipe, "true" in batch, batch["worn"]
        network.flow.train(network.training and flowing and not recipe.aligned_target)
        with torch.set_grad_enabled(flowing and network.training):
            inputs = ("parts", "worn", "body", "turn", "laid_flat")
            flows = network.flow(*(batch[key] for key in inputs))
        outcome = Outcome(self._flow_losses(batch, flows) if flowing else {})
        if network.training and not recipe.adversarial:
            return outcome
        if recipe.aligned_target:  # a target that follows the flow has nothing to teach it
            flows = Flows(*(tensor.detach() for tensor in flows))
        photo, seen = unit(batch["photo"]), batch["seen"].float()
        flow = merge(flows, flows.fine, worn, worn.shape[1:])
        flowed = sample(unit(batch["cloth"]), flow)
        wearer = (batch[key] for key in ("body", "turn", "hair"))
        shading = network.generator(unit(batch["shown"]), worn, *wearer, flows)
        if recipe.adversarial:
            self._judge_shading(outcome, batch, flowed, shading)
        if not network.training:
            cloth = (batch["parts"] > 0) & (batch["parts"] != Part.INSIDE)
            cut = sample(cloth[:, None], flow)
            result = photo.lerp(lit(flowed, shading), seen)
            outcome.pictures = [unit(batch["cloth"]) * cloth[:, None], flowed * cut, result, photo]
        return outcome
