import numpy as np
from PIL import Image

from mtvton_core.cli import EXAMPLE
from mtvton_core.images import read_picture
from mtvton_core.masks import grow
from mtvton_core.silhouette import silhouette
from mtvton_core.stages.person_parser import parse_person


def test_a_figure_is_cut_out_from_head_to_shoes(try_on):
    photo = Image.open(EXAMPLE / "full_length.png").convert("RGB")
    mask = silhouette(parse_person(try_on.models, read_picture(photo)))
    pixels = np.array(photo)
    figure = (np.ptp(pixels, axis=2) > 25) | (pixels.max(2) < 100)
    assert mask[grow(figure, -3)].mean() > 0.99
    assert mask[~grow(figure, 30)].max() < 0.01
