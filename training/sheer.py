"""The ClothSegmenter's read-out of lace and mesh.

Nobody labels them, but a pair shows them: skin colours the worn cloth where the product's is not
warm at all. That evidence is patchy, and a linear read-out of DINOv2 is too simple to follow it.
"""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import tqdm

from mtvton_core.checkpoints import load_network, save_network
from mtvton_core.errors import TryOnError
from mtvton_core.framing import SIZE, product_frame
from mtvton_core.geometry import Box, cut
from mtvton_core.labels import BARE_ARMS, WORN_BOTTOM, WORN_TOP
from mtvton_core.masks import among, blur, grow, ramp
from mtvton_core.models import Models
from mtvton_core.networks.dinov2 import GRID
from mtvton_core.networks.parsers import ClothSegmenterNet

from .data.features import Features
from .data.pairs import Product, load_pairs, product_parts
from .data.split import held_out
from .data.views import View
from .data.wearers import Wearer
from .flows import framed_for, whole_flow
from .tasks.base import Setup

_PENALTY, _FEWEST = 1e-3, 100
_SEEN = 12
"""A patch counts if this many pixels of the worn frame come from it."""


def skin_through(flowed: np.ndarray, photo: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """From 0 to 1: how plainly the photo has skin's colour where the flowed product has not."""
    weight = blur(seen, 2.5)[..., None] + 1e-6
    own, worn = (np.log(blur(x * seen[..., None], 2.5) / weight + 25) for x in (flowed, photo))
    red, green, blue = cv2.split(worn - own - np.median((worn - own)[seen], 0))
    warmer = (red - blue) * (1 + 2 * ramp(own.mean(2), 4.8, 5.4))  # pale cloth shows less of it
    skin = np.abs(green - (red + blue) / 2) < 0.6 * np.abs(red - blue) + 0.02
    skin &= np.abs(worn[..., 0] - worn[..., 2] - 0.32) < 0.29
    return ramp(warmer, 0.05, 0.14) * skin


def _evidence(models: Models, wearer: Wearer, product: Product) -> tuple[np.ndarray, np.ndarray]:
    """For each patch over the product's frame, `skin_through`, and how many pixels say so."""
    visible, body = wearer.visible, wearer.bodies[0]
    seen = grow(among(visible, WORN_TOP), -2) & grow(body > 0, -1)
    seen &= ~grow(among(visible, (*WORN_BOTTOM, *BARE_ARMS)), 6)  # they light the cloth warmly
    hue = np.diff(np.log(blur(product.cloth, 1)[..., 2::-2] + 25))[product.parts > 0]
    warm = np.quantile(hue, 0.99) > 0.1
    if not seen.any() or (warm and hue.std() < 0.3 * hue.mean()):  # skin would not show in red
        return np.zeros(GRID), np.zeros(GRID)
    flow = whole_flow(models, wearer, product)
    places = (flow + 1) * np.array(SIZE, np.float32) / 2 - 0.5
    flowed = cv2.remap(product.cloth, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    through = skin_through(flowed, wearer.photo, seen) * (not warm)
    total, count = (
        np.histogramdd(flow[seen][:, ::-1], GRID, [(-1, 1)] * 2, weights=x[seen])[0]
        for x in (through, seen)
    )
    # Lace is symmetrical, and the room's light is not.
    through = total / count.clip(1)
    opposite = cv2.dilate(np.where(count > _SEEN, through, 0.3)[:, ::-1], np.ones((3, 3)))
    return np.minimum(through, opposite), count


def patches(setup: Setup) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each product's tokens where its cloth is seen worn, and how sheer it is there."""
    corpus = setup.corpus
    models, features = Models(setup.out, setup.device), Features(setup.out, setup.device)
    for pair in tqdm(load_pairs(corpus, swaps=False), "Looking for lace", mininterval=5):
        photo, parts = corpus.photo("product", pair.name), product_parts(corpus, pair.name)
        if parts is None or held_out(pair.name):
            continue
        whole = Box.whole(photo)
        through, count = (
            cut(x, whole.shaped(SIZE), GRID[::-1], product_frame(parts, whole), fill=0).ravel()
            for x in _evidence(models, framed_for(pair.wearer, pair.product), pair.product)
        )
        tokens = np.load(features.file(View(pair.name, photo, {}).framed().image))
        yield tokens[1:][count > _SEEN], through[count > _SEEN]


def _logistic(features: Tensor, wanted: Tensor) -> Tensor:
    """A read-out's weights, and then its bias."""
    weights = torch.zeros(features.shape[1] + 1, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misses = F.binary_cross_entropy_with_logits(features @ weights[:-1] + weights[-1], wanted)
        total = misses + _PENALTY * weights[:-1].square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach()


def fit_sheer(setup: Setup) -> None:
    """Write the segmenter, with a new read-out, into the run's folder."""
    known = list(patches(setup))
    sheer = sum(int((through > 0.5).sum()) for _, through in known)
    if sheer < _FEWEST:
        raise TryOnError(
            f"Too little lace or mesh is seen worn ({sheer} patches, of {_FEWEST} needed); "
            "add pairs with dark, see-through tops."
        )
    tokens, through = (
        torch.from_numpy(np.concatenate(x)).float() for x in zip(*known, strict=True)
    )
    mean = tokens.mean(0)
    weights = _logistic(tokens.sub_(mean), through)
    weights[-1] -= mean @ weights[:-1]
    network = load_network(ClothSegmenterNet, setup.out)
    network.sheer.copy_(weights)
    save_network(network, setup.out)
