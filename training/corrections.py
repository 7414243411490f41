"""Fitting the flow network's two corrections to rendered pairs, whose true flows are known."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import torch
from torch import Tensor
from tqdm import tqdm

from mtvton_core.checkpoints import load_network, save_network
from mtvton_core.errors import TryOnError
from mtvton_core.framing import keep_to_product
from mtvton_core.labels import PARTS_OF
from mtvton_core.networks.corrections import Correction, SkirtFit, Slant
from mtvton_core.networks.flow import FlowNet
from mtvton_core.networks.gfla import ClothWarperNet
from mtvton_core.precision import autocast, fast_dtype
from mtvton_core.tensors import to_batch

from .data.pairs import RenderedPair, drawn, rendered_pairs
from .data.rendered import rendered_figures
from .data.split import held_out
from .data.views import seeded
from .tasks.base import Setup

_FEWEST, _BATCH, _RATE, _SPOTS = 500, 128, 5e-3, 100
_EPOCHS, _CPU = 35, torch.device("cpu")


class Example(NamedTuple):
    """A correction's inputs, and what it should make of them, at some spots of the trunk."""

    measures: Tensor
    curves: Tensor
    misses: Tensor


def _pairs(setup: Setup, wanted: Callable[[RenderedPair], bool]) -> list[RenderedPair]:
    figures = [f for f in rendered_figures(setup.out, sketches=True) if not held_out(f.name)]
    pairs = list(filter(wanted, rendered_pairs(figures)))
    if len(pairs) < _FEWEST:
        raise TryOnError(
            f"There are too few rendered pairs for this ({len(pairs)}, of {_FEWEST} needed); "
            "render some with `python -m training.studio --sketches`."
        )
    return pairs


def _examples(
    flow: FlowNet, correction: Correction, pairs: Sequence[RenderedPair]
) -> Iterator[Example]:
    """What the flow misses, when that correction of it is still untrained."""
    inputs: list[Any] = []
    with correction.register_forward_pre_hook(lambda _, given: inputs.append(given)):
        for number, pair in enumerate(tqdm(pairs, "Measuring flows", mininterval=5)):
            rng = seeded("correction", number)
            wearer, product = drawn(pair, rng, mirror=number % 2 == 1)
            assert wearer.places is not None
            worn = keep_to_product(wearer.worn, product.parts)
            trunk = (worn == PARTS_OF[pair.category][0]).reshape(64, 4, 48, 4).all((1, 3))
            if trunk.sum() < 20:
                continue
            maps = (to_batch([x]) for x in (product.parts, worn, wearer.bodies[0]))
            with torch.no_grad(), autocast(_CPU, fast_dtype(_CPU)):
                ours = flow(*maps, torch.tensor([wearer.turn]), torch.tensor([product.laid_flat]))
            true = cv2.resize(wearer.places, None, None, 0.25, 0.25, cv2.INTER_AREA)
            misses = to_batch([true])[0] - ours.fine[0]
            rows, columns = rng.choice(trunk.nonzero(), _SPOTS, axis=1)
            measures, curves = (batch[0] for batch in inputs.pop())
            if isinstance(correction, Slant):  # it shifts rows before the affine map
                stretch = ours.fine[0, 1].diff(dim=0).mean() * len(trunk) / 2
                curves, misses = stretch * curves[:, rows], misses[1, rows, columns]
            else:
                curves, misses = curves[..., rows, columns].flatten(1), misses[:, rows, columns]
            tall = (product.parts > 0).any(1).mean()
            yield Example(measures, curves / tall, misses.flatten() / tall)


def _fit(correction: Correction, examples: Iterator[Example], noise: float) -> None:
    """`noise` is added to the measures, or the examples would be learned by heart."""
    measures, curves, misses = map(torch.stack, zip(*examples, strict=True))
    optimiser = torch.optim.AdamW(correction.requires_grad_(True).parameters(), weight_decay=0.3)
    steps = _EPOCHS * math.ceil(len(measures) / _BATCH)
    for step in range(steps):
        lots = torch.randint(len(measures), (_BATCH,))
        noisy = measures[lots] + noise * torch.randn_like(measures[lots])
        optimiser.zero_grad()
        (correction(noisy, curves[lots]) - misses[lots]).abs().mean().backward()
        optimiser.param_groups[0]["lr"] = _RATE * (1 - step / steps)
        optimiser.step()


def fit_slants(setup: Setup) -> None:
    """Write the cloth warper, with a new `Slant`, into the run's folder."""
    pairs = _pairs(setup, lambda pair: pair.snapshot)
    network = load_network(ClothWarperNet, setup.out)
    torch.manual_seed(0)
    affine = FlowNet((4, 4, 4)).eval()
    _fit(affine.slant, _examples(affine, affine.slant, pairs), noise=0.04)
    network.flow.slant = affine.slant
    save_network(network, setup.out)


def fit_skirts(setup: Setup) -> None:
    """Likewise with a new `SkirtFit`, which makes up for what that cloth warper misses."""
    pairs = _pairs(setup, lambda pair: pair.category == "skirt")
    network = load_network(ClothWarperNet, setup.out)
    torch.manual_seed(0)
    network.flow.skirt = SkirtFit()
    _fit(network.flow.skirt, _examples(network.flow, network.flow.skirt, pairs), noise=0.15)
    save_network(network, setup.out)
