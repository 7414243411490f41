"""The stages in order: for hosts that hold pixels, and as the `TryOn` API."""

import os

import numpy as np
import torch

from .images import Source, read_picture
from .models import Models
from .records import Garment, Person, Result
from .stages.cloth_segmenter import segment_cloth
from .stages.gfla_cloth_warper import warp_cloth
from .stages.logo_refiner import refine_logos
from .stages.person_parser import parse_person
from .stages.seg_warper import Fit, warp_segments
from .stages.superimpose import superimpose


def dress(
    models: Models,
    person: Person,
    garment: Garment,
    fit: Fit | None = None,
    refinement: str = "shading",
    mode: str = "auto",
    protect: np.ndarray | None = None,
) -> Result:
    """The four stages that need both an analysed person and an analysed garment."""
    warp = warp_cloth(models, warp_segments(models, person, garment, fit))
    return superimpose(models, refine_logos(warp, refinement), mode, protect)


class TryOn:
    """Loads the networks once; call it for each pair. docs/api.md describes every argument."""

    def __init__(
        self,
        weights: str | os.PathLike[str] | None = None,
        device: str | torch.device | None = None,
    ) -> None:
        self.models = Models(weights, device)

    def __call__(
        self,
        person: Source | Result,
        garment: Source,
        *,
        mode: str = "auto",
        category: str | None = None,
        densepose: Source | None = None,
        refinement: str = "shading",
        hem: str = "auto",
        length: float = 0.0,
        looseness: float = 0.0,
        nudge: tuple[float, float] = (0.0, 0.0),
        protect: Source | None = None,
    ) -> Result:
        """Dress the person in the garment. An earlier result as `person` adds a layer to it."""
        fit, product = Fit(hem, length, looseness, *nudge), read_picture(garment, "garment photo")
        spared = None if protect is None else read_picture(protect, "mask").as_mask()
        if isinstance(person, Result):
            wearer = person.person
        else:
            body = None if densepose is None else read_picture(densepose, "DensePose picture")
            wearer = parse_person(self.models, read_picture(person, "person photo"), body)
        top = segment_cloth(self.models, product, category)
        return dress(self.models, wearer, top, fit, refinement, mode, spared)
