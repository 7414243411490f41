"""AIHub's named polygons as label maps."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mtvton_core.geometry import Size
from mtvton_core.labels import Part
from mtvton_core.labels import Visible as V
from mtvton_core.masks import among

from ..data.allowed import other_side
from .annotations import read_json, reading

# Each table is in the order of drawing: later names lie in front.
ITEM = {
    "torso": Part.TORSO, "torsho": Part.TORSO, "hip": Part.HIP, "skirt": Part.SKIRT,
    "lsleeve": Part.LEFT_SLEEVE, "rsleeve": Part.RIGHT_SLEEVE,
    "pants_lsleeve": Part.LEFT_LEG, "pants_rsleeve": Part.RIGHT_LEG,
    "top_hidden": Part.INSIDE, "pants_hidden": Part.INSIDE, "skirt_hidden": Part.INSIDE,
}  # fmt: skip
PERSON = {
    "left_leg": V.LEG_SKIN, "right_leg": V.LEG_SKIN, "left_shoe": V.SHOES, "right_shoe": V.SHOES,
    "pants_hip": V.PANTS, "pants_lsleeve": V.PANTS, "pants_rsleeve": V.PANTS, "skirt": V.SKIRT,
    "neck": V.TRUNK_SKIN, "inner_torso": V.INNER, "outer_torso": V.OUTER,
    "left_arm": V.LEFT_ARM, "right_arm": V.RIGHT_ARM,
    "inner_lsleeve": V.LEFT_SLEEVE, "inner_rsleeve": V.RIGHT_SLEEVE,
    "outer_lsleeve": V.LEFT_SLEEVE, "outer_rsleeve": V.RIGHT_SLEEVE,
    "face": V.FACE, "hair": V.HAIR, "hat": V.HAIR,
}  # fmt: skip


def _regions(document: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    for key, region in document.items():
        if isinstance(region, dict) and region.get("segmentation"):
            name = region.get("product_type") or region.get("category_name") or key
            shapes = region["segmentation"]
            for polygon in [shapes] if np.ndim(shapes[0]) == 1 and shapes[0] else shapes:
                if polygon:
                    yield name.casefold(), np.rint(polygon).astype(np.int32).reshape(-1, 2)


def _wearers_left(labels: np.ndarray, kind: type[IntEnum]) -> np.ndarray:
    """Whichever left the file means, ours is the wearer's: on the right of a frontal picture."""
    columns = np.nonzero(labels)[1]
    left, right = (
        (np.nonzero(among(labels, sided))[1] - columns.mean()).sum()
        for sided in ([k for k in kind if k.name.startswith(side)] for side in ("LEFT", "RIGHT"))
    )
    return labels if left >= right else other_side(kind)[labels]


def draw_regions(path: Path, table: Mapping[str, IntEnum], size: Size) -> np.ndarray | None:
    """The file's regions that the table names, or None if it has none."""
    labels = np.zeros(size[::-1], np.uint8)
    with reading(path):
        regions = list(_regions(read_json(path)))
    for name, label in table.items():
        for polygon in (polygon for theirs, polygon in regions if theirs == name):
            cv2.fillPoly(labels, [polygon], int(label))
    return _wearers_left(labels, type(label)) if labels.any() else None
