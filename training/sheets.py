"""Contact sheets, since figures miss much that the eye sees at once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from torch import Tensor

from mtvton_core.palette import colour_labels
from mtvton_core.tensors import to_array, to_pixels


def tile(picture: Tensor) -> np.ndarray:
    """One label map (H x W), or one grey or colour picture from 0 to 1, as pixels."""
    if picture.ndim == 2:
        return colour_labels(picture.cpu().numpy())
    return to_pixels(to_array(picture.expand(3, -1, -1)))


def write_sheet(
    rows: Sequence[Sequence[np.ndarray]], path: Path, cell: tuple[int, int] = (162, 216)
) -> None:
    across = max(12 // len(rows[0]), 1) * len(rows[0])
    tiles = [picture for row in rows for picture in row]
    sheet = Image.new("RGB", (across * cell[0], -(-len(tiles) // across) * cell[1]), "white")
    for n, picture in enumerate(tiles):
        place = (n % across * cell[0], n // across * cell[1])
        sheet.paste(ImageOps.contain(Image.fromarray(picture), cell), place)
    sheet.save(path)
