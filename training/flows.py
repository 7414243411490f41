"""The cloth warper's flow for a pair whose worn parts are known."""

from dataclasses import replace

import numpy as np

from mtvton_core.framing import SIZE, keep_to_product, worn_frame
from mtvton_core.geometry import Box
from mtvton_core.models import Models
from mtvton_core.networks.flow import merge
from mtvton_core.tensors import to_array, to_batch

from .data.pairs import Product
from .data.wearers import Wearer


def framed_for(wearer: Wearer, product: Product) -> Wearer:
    """As the try-on frames them, with none of training's jitter."""
    body = wearer.bodies[0]
    wearer = wearer.within(worn_frame(body, Box.whole(body), wearer.category, product.parts), SIZE)
    return replace(wearer, worn=keep_to_product(wearer.worn, product.parts))


def whole_flow(models: Models, wearer: Wearer, product: Product) -> np.ndarray:
    """H x W x 2, for a wearer from `framed_for`."""
    maps = product.parts, wearer.worn, wearer.bodies[0]
    told = np.array(wearer.turn), np.array(product.laid_flat)
    flows = models.run(models.cloth_warper.flow, *maps, *told)
    worn = to_batch([wearer.worn]).to(flows.fine.device)
    return to_array(merge(flows, flows.fine, worn, SIZE[::-1])[0])
