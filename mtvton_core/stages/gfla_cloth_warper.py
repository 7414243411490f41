"""Stage 4.3: a flow for each part, and the generated garment with its folds and shadows."""

import numpy as np
import torch

from ..framing import SIZE
from ..labels import BODY_ARMS, BODY_HANDS, SLEEVE_PARTS, WORN_BOTTOM, Part, Visible
from ..masks import among, blur, grow, ramp
from ..models import Models
from ..networks.flow import merge, sample
from ..networks.gfla import lit
from ..records import Layout, Warp
from ..tensors import to_array, to_batch, to_pixels, unit

_CONTACT = 0.3


def _contact_shade(layout: Layout, visible: np.ndarray) -> np.ndarray:
    """The narrow shade beside what touches the cloth.

    The generator cannot learn it, because the labels' own error at an edge is as wide as it is.
    """
    torso = layout.parts == Part.TORSO
    rows = np.nonzero(torso)[0]
    armpit = np.quantile(rows, 0.01) + 0.16 * SIZE[1]
    below_armpit = ramp(np.arange(SIZE[1], dtype=np.float32), armpit - 10, armpit + 10)[:, None]
    sleeves = among(layout.parts, SLEEVE_PARTS)
    arms = sleeves | among(layout.body, (*BODY_ARMS, *BODY_HANDS)) & ~grow(sleeves, 4)
    shade = 2 * blur(arms, 2) * blur(torso, 1) * below_armpit
    shade += blur(np.roll(visible == Visible.HAIR, 1, 0), 2)
    if layout.tucked:
        shade += blur(among(visible, WORN_BOTTOM), 2.5) * torso
    return -_CONTACT * np.minimum(shade, 1)


def warp_cloth(models: Models, layout: Layout) -> Warp:
    person, garment = layout.person, layout.garment
    visible = person.framed(person.visible, layout.frame, SIZE)
    product, worn = unit(to_batch([garment.cloth])), to_batch([layout.parts])
    flows, shading = models.run(
        models.cloth_warper, product, garment.parts, worn, layout.body, visible == Visible.HAIR
    )
    shading = shading + torch.from_numpy(_contact_shade(layout, visible)).to(shading)
    flow = merge(flows, flows.fine, worn.to(shading.device), SIZE[::-1])
    generated = lit(sample(product.to(shading.device), flow), shading)
    by_part = dict(zip(map(Part, flows.part.tolist()), map(to_array, flows.fine), strict=True))
    return Warp(layout, by_part, to_array(shading[0]), to_pixels(to_array(generated[0])))
