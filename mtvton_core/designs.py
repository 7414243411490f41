"""Print on demand: other designs and colourways on a garment that has been fitted once."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from .errors import TryOnError
from .flowing import drape
from .framing import framed_cloth
from .geometry import Box, cut, size_of
from .images import Picture
from .models import Models
from .records import Result, Warp
from .stages.cloth_segmenter import SHOP_BACKDROP
from .stages.logo_refiner import refine_logos
from .stages.superimpose import superimpose


class Fitting:
    """One garment on one person. `result` is that try-on, and `redesign` gives its variants."""

    def __init__(
        self,
        models: Models,
        warp: Warp,
        refinement: str = "shading",
        mode: str = "auto",
        protect: np.ndarray | None = None,
    ) -> None:
        self._warp, self._drape, self._refinement = warp, drape(warp), refinement
        self._cloth = refine_logos(warp, refinement, draped=self._drape)
        self.result = superimpose(models, self._cloth, mode, protect)

    def redesign(self, design: Picture) -> Result:
        """`design` is the same product photo with another print or colour."""
        if self._refinement != "shading":
            raise TryOnError("Other designs need the shading refinement; leave it at its default.")
        layout, cloth = self._warp.layout, self._cloth
        garment, photo = layout.garment, design.flattened(SHOP_BACKDROP)
        (width, height), (wide, high) = size_of(garment.photo), size_of(photo)
        if abs(wide * height / (high * width) - 1) > 0.01:
            raise TryOnError(
                f"The design is {wide} x {high}, another shape than the garment photo's "
                f"{width} x {height}; give the same product photo with the new design on it."
            )
        if wide != width or high != height:
            photo = cut(photo, Box.whole(photo), (width, height))
        garment = replace(
            garment, photo=photo, cloth=framed_cloth(photo, garment.frame, garment.parts)
        )
        warp = replace(self._warp, layout=replace(layout, garment=garment))
        colours = refine_logos(warp, draped=self._drape).colours

        # Compositing is linear in the cloth's colours, so only their difference need be added.
        x, y, (wide, high) = int(cloth.box.x), int(cloth.box.y), cloth.box.size
        layer = self.result.garment.copy()
        opacity = np.asarray(layer.crop((x, y, x + wide, y + high)).getchannel("A"))
        layer.paste(Image.fromarray(cv2.merge([cv2.copyTo(colours, opacity), opacity])), (x, y))
        change = cv2.subtract(colours, cloth.colours, dtype=cv2.CV_16S)
        change = cv2.multiply(change, cv2.merge([opacity] * 3), scale=1 / 255, dtype=cv2.CV_16S)
        image = self.result.person.photo.copy()
        image[cloth.box.slices] = cv2.add(image[cloth.box.slices], change, dtype=cv2.CV_8U)
        person = replace(self.result.person, photo=image)
        return replace(self.result, image=Image.fromarray(image), garment=layer, person=person)
