"""Where each file of a data folder lies. docs/training.md describes the format."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

CATEGORY_TABLE, UNPAIRED_TABLE = "categories.csv", "unpaired.csv"
PAIRS = "pairs"
_VITON_HD = "viton-hd/train"
"""Where the pairs may lie instead, with their tables one folder up."""
LABELS = "labels"
"""Beside the pairs: the model-made labels of a prepared folder. A run's own come before them."""
_PAIRED = {"studio": "image", "swap": "swap", "product": "cloth"}
_UNPAIRED = {"street": "street/image", "phone": "garments"}


@dataclass(frozen=True)
class Places:
    root: Path

    @cached_property
    def pairs(self) -> Path:
        other = self.root / _VITON_HD
        return other if other.is_dir() and not (self.root / PAIRS).is_dir() else self.root / PAIRS

    def folder(self, group: str) -> Path:
        return self.pairs / _PAIRED[group] if group in _PAIRED else self.root / _UNPAIRED[group]

    def photo_file(self, group: str, name: str) -> Path:
        return self.folder(group) / f"{name}.jpg"

    def published_file(self, kind: str, name: str) -> Path:
        """A data set's own labels: `visible` as sets, or a product's `parts`."""
        return self.pairs / kind / f"{name}.png"

    def keypoints_file(self, name: str) -> Path:
        return self.pairs / f"openpose_json/{name}_keypoints.json"
