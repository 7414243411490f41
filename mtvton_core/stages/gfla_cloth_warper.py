"""Stage 4.3: a flow for each part, and the generated garment with its folds and shadows."""

import numpy as np

from ..framing import SIZE
from ..labels import Part, Visible
from ..models import Models
from ..networks.flow import merge, sample
from ..networks.gfla import lit
from ..records import Layout, Warp
from ..tensors import to_array, to_batch, to_pixels, unit


def warp_cloth(models: Models, layout: Layout) -> Warp:
    person, garment = layout.person, layout.garment
    hair = person.framed(person.visible, layout.frame, SIZE) == Visible.HAIR
    product, worn = unit(to_batch([garment.cloth])), to_batch([layout.parts])
    flows, shading = models.run(
        models.cloth_warper, product, garment.parts, worn, layout.body, hair
    )
    flow = merge(flows, flows.fine, worn.to(shading.device), SIZE[::-1])
    generated = lit(sample(product.to(shading.device), flow), shading)
    by_part: dict[Part, np.ndarray] = {
        Part(part): to_array(field)
        for part, field in zip(flows.part.tolist(), flows.fine, strict=True)
    }
    return Warp(layout, by_part, to_array(shading[0]), to_pixels(to_array(generated[0])))
