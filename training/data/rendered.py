"""The synthetic studio's figures, as it leaves them in a run's folder (docs/studio.md)."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

FOLDER, SKETCHES = "rendered", "sketched"
PHOTO_SIZE, PRODUCT_SIZE = (384, 512), (288, 384)
CENTRE_SHIFT = 0.55
"""`Person.turn` for each unit of the sine of the angle by which a rendered trunk is turned."""


@dataclass(frozen=True)
class Rendered:
    """One figure and its garments. Arrays are read when asked for: all would not fit in memory."""

    path: Path

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    def read(self, *keys: str) -> list[np.ndarray]:
        with np.load(self.path) as arrays:
            found = [arrays[key] for key in keys]
        return [
            cv2.imdecode(array, cv2.IMREAD_COLOR)[..., ::-1].copy()
            if key.startswith(("photo", "product"))
            else array
            for key, array in zip(keys, found, strict=True)
        ]

    @cached_property
    def turn(self) -> float:
        return CENTRE_SHIFT * float(self.read("turn")[0])

    @cached_property
    def snapshots(self) -> list[bool]:
        return self.read("snapshots")[0].tolist()

    @cached_property
    def categories(self) -> list[str]:
        """Of its garments, innermost first. A figure seen from behind has none."""
        return self.read("categories")[0].tolist()


def rendered_figures(run: Path, sketches: bool = False) -> list[Rendered]:
    """With `sketches`, also those that have maps but no pictures."""
    folders = [FOLDER, SKETCHES] if sketches else [FOLDER]
    return [Rendered(path) for name in folders for path in sorted((run / name).glob("*.npz"))]
