"""Contact sheets, since figures miss much that the eye sees at once."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps
from torch import Tensor

from mtvton_core.images import write_picture
from mtvton_core.palette import colour_labels
from mtvton_core.tensors import to_array, to_pixels


def tile(picture: Tensor) -> np.ndarray:
    """One label map (H x W), or one grey or colour picture from 0 to 1, as pixels."""
    if picture.ndim == 2:
        return colour_labels(picture.cpu().numpy())
    return to_pixels(to_array(picture.expand(3, -1, -1)))


def write_sheet(
    rows: Sequence[Sequence[np.ndarray]],
    path: Path,
    cell: tuple[int, int] = (162, 216),
    titles: Sequence[str] = (),
) -> Image.Image:
    """Short rows are set side by side. `titles` name a row's columns."""
    across = max(12 // len(rows[0]), 1) * len(rows[0])
    tiles = [picture for row in rows for picture in row]
    top = 20 if titles else 0
    sheet = Image.new("RGB", (across * cell[0], top - len(tiles) // -across * cell[1]), "white")
    for n, title in zip(range(across), cycle(titles), strict=False):
        ImageDraw.Draw(sheet).text((n * cell[0] + 4, 3), title, "black", font_size=13)
    for n, picture in enumerate(tiles):
        place = (n % across * cell[0], top + n // across * cell[1])
        sheet.paste(ImageOps.contain(Image.fromarray(picture), cell), place)
    write_picture(sheet, path)
    return sheet
