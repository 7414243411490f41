"""Stage 4.4: bring the product photo's detail back into the generated garment."""

import cv2
import numpy as np

from ..errors import TryOnError
from ..flowing import Drape, drape
from ..framing import SIZE
from ..geometry import Box, cut
from ..labels import TRUNK_PARTS
from ..logos import find_logos
from ..masks import among, blur, grow, mix, nearest_known
from ..networks.gfla import SHEEN
from ..records import Cloth, Warp

REFINEMENTS = ("shading", "paper", "none")
"""The generated shading on the whole flowed product; flowed logos alone; or nothing flowed."""
_DEEPEST, _BOUNCE = 0.3, np.array([-0.07, 0, 0.09], np.float32)
"""White cloth lights its own folds, so they are never deep; skin and hair make them warm."""


def _shaded(warp: Warp, box: Box, flowed: np.ndarray) -> np.ndarray:
    """Only the shading's brightness is carried over, so hues stay the product's.

    Light that reaches a fold has bounced off the cloth, so shade is richer in its colour, not grey.
    """
    garment, cover = warp.layout.garment, warp.layout.parts > 0
    core = grow(cover, -2)  # the rim is not trained, since photos mix it with the backdrop
    shading = blur(nearest_known(warp.shading.mean(2), core if core.any() else cover), 0.5)
    colour = np.add(
        cv2.mean(garment.cloth, among(garment.parts, TRUNK_PARTS).view(np.uint8))[:3], 40
    )
    richer = np.clip(1.2 * (1 - colour / colour.mean()), -0.35, 0.35).astype(np.float32)
    pale = np.interp(colour.min() - 40, (150, 235), (0, 1)).astype(np.float32)
    shade = np.minimum(shading, 0)[..., None]
    lifted = pale * (_DEEPEST * np.tanh(shade / _DEEPEST) - shade)
    gain = np.exp(shading[..., None] + lifted + (shade + lifted) * (richer + pale * _BOUNCE))
    shaded, sheen = np.empty_like(flowed), (255 * SHEEN,) * 4
    for tile in box.tiles():  # `lit`, in OpenCV's faster arithmetic
        region, light = tile.slices_in(box), cut(gain, tile, tile.size, warp.layout.frame)
        raised = cv2.multiply(cv2.add(flowed[region], sheen, dtype=cv2.CV_32F), light)
        shaded[region] = cv2.subtract(raised, sheen, dtype=cv2.CV_8U)
    return shaded


def refine_logos(
    warp: Warp,
    refinement: str = "shading",
    logos: np.ndarray | None = None,
    draped: Drape | None = None,
) -> Cloth:
    """`logos` is a soft mask over the person's photo, to use in place of the one found.

    `draped` saves working out the warp's `drape` again.
    """
    if refinement not in REFINEMENTS:
        raise TryOnError(
            f"The refinement must be one of {', '.join(REFINEMENTS)}, not {refinement!r}."
        )
    layout = warp.layout
    draped = draped or drape(warp)
    box, alpha, flowed = draped.box, draped.alpha, draped.colours(layout.garment)
    if refinement == "shading" and logos is None:
        return Cloth(layout, box, _shaded(warp, box, flowed), alpha, alpha)
    if logos is not None:
        mask = cut(logos, box, box.size, Box.whole(layout.person.photo))
    elif refinement == "paper":
        warped = cut(flowed, layout.frame, SIZE, box)
        mask = cut(blur(find_logos(warped, layout.parts > 0), 0.7), box, box.size, layout.frame)
    else:
        mask = np.zeros_like(alpha)
    detail = _shaded(warp, box, flowed) if refinement == "shading" else flowed
    generated = cut(warp.generated, box, box.size, layout.frame)
    return Cloth(layout, box, mix(generated, detail, mask), alpha, mask * alpha)
