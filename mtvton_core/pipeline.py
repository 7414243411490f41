"""The stages in order: for hosts that hold pixels, and as the `TryOn` API."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from .designs import Fitting
from .errors import TryOnError
from .images import Source, read_picture
from .models import Models
from .records import Garment, Person, Result
from .stages.cloth_segmenter import segment_cloth
from .stages.gfla_cloth_warper import warp_cloth
from .stages.person_parser import parse_person
from .stages.seg_warper import Fit, warp_segments


@dataclass(frozen=True)
class Options:
    """The choices that apply to any person and garment."""

    fit: Fit = field(default_factory=Fit)
    refinement: str = "shading"
    mode: str = "auto"
    category: str | None = None

    @classmethod
    def of(
        cls,
        *,
        hem: str = "auto",
        length: float = 0.0,
        looseness: float = 0.0,
        nudge: tuple[float, float] = (0.0, 0.0),
        **rest: Any,
    ) -> "Options":
        """From the API's keywords."""
        return cls(Fit(hem, length, looseness, *nudge), **rest)

    def fitting(
        self, models: Models, person: Person, garment: Garment, protect: np.ndarray | None = None
    ) -> Fitting:
        """The four stages that need both an analysed person and an analysed garment."""
        warp = warp_cloth(models, warp_segments(models, person, garment, self.fit))
        return Fitting(models, warp, self.refinement, self.mode, protect)


def dress(
    models: Models,
    person: Person,
    garment: Garment,
    fit: Fit | None = None,
    refinement: str = "shading",
    mode: str = "auto",
    protect: np.ndarray | None = None,
) -> Result:
    return Options(fit or Fit(), refinement, mode).fitting(models, person, garment, protect).result


class TryOn:
    """Loads the networks once; call it for each pair. docs/usage.md describes every keyword."""

    def __init__(
        self,
        weights: str | os.PathLike[str] | None = None,
        device: str | torch.device | None = None,
    ) -> None:
        self.models = Models(weights, device)

    def __call__(self, person: Source | Result, garment: Source, **keywords: Any) -> Result:
        """Dress the person in the garment. An earlier result as `person` adds a layer to it.

        Keywords: mode, category, hem, length, looseness, nudge, refinement, densepose,
        garment_mask, pick and protect.
        """
        return self._fitting(person, garment, **keywords).result

    def designs(
        self, person: Source | Result, garment: Source, designs: Iterable[Source], **keywords: Any
    ) -> Iterator[Result]:
        """Fit the garment once, and give a result for each other design of its product photo."""
        fitting = self._fitting(person, garment, **keywords)
        return (fitting.redesign(read_picture(design, "design")) for design in designs)

    def _fitting(
        self,
        person: Source | Result,
        garment: Source,
        densepose: Source | None = None,
        garment_mask: Source | None = None,
        protect: Source | None = None,
        pick: Source | None = None,
        **keywords: Any,
    ) -> Fitting:
        options, product = Options.of(**keywords), read_picture(garment, "garment photo")
        if garment_mask is not None:
            product = product.outlined(read_picture(garment_mask, "garment mask").as_mask())
        spared, picked = (
            None if mask is None else read_picture(mask, "mask").as_mask()
            for mask in (protect, pick)
        )
        if not isinstance(person, Result):
            body = None if densepose is None else read_picture(densepose, "DensePose picture")
            wearer = parse_person(self.models, read_picture(person, "person photo"), body, picked)
        elif densepose is None and pick is None:
            wearer = person.person
        else:
            raise TryOnError(
                "A result is analysed already; give densepose and pick with the first layer."
            )
        analysed = segment_cloth(self.models, product, options.category)
        return options.fitting(self.models, wearer, analysed, spared)
