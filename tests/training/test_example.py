"""The bundled example is what the studio draws, and its pictures agree with each other."""

import numpy as np
import pytest
from PIL import Image

from mtvton_core.cli import EXAMPLE
from mtvton_core.densepose import decode_densepose
from mtvton_core.labels import BODY_ARMS, BODY_HANDS, BODY_THIGHS, Body
from mtvton_core.masks import blur, grow

PRODUCTS = ("top", "sweater", "jacket", "pants", "skirt", "dress")
NAMES = ("person", "densepose", "full_length", *PRODUCTS)


def bundled(name):
    return Image.open(EXAMPLE / f"{name}.png")


@pytest.fixture(scope="module")
def previews():
    pytest.importorskip("anny")
    pytest.importorskip("warp")
    from training.studio.example.pictures import render

    return dict(render(scale=0.25, samples=2))


@pytest.mark.parametrize("name", NAMES)
def test_a_small_render_matches_the_bundled_picture(previews, name):
    preview, small = previews[f"{name}.png"], np.asarray(bundled(name).reduce(4))
    assert preview.shape == small.shape == (256, 192, 3)
    difference = abs(blur(preview, 2) - blur(small, 2))
    assert difference.mean() < 1.5
    assert difference.max() < 40


def test_the_example_is_these_pictures_and_is_small():
    files = list(EXAMPLE.iterdir())
    assert {path.stem for path in files} == set(NAMES)
    assert sum(path.stat().st_size for path in files) < 2_200_000


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_product_lies_whole_on_the_shops_backdrop(name):
    picture = np.array(bundled(name))
    assert (picture != 246).any(2).mean() > 0.25
    picture[16:-16, 16:-16] = 246
    assert (picture == 246).all()


def test_the_densepose_picture_lies_on_the_person_and_faces_the_camera():
    body = decode_densepose(np.asarray(bundled("densepose")))
    person = np.asarray(bundled("person"))[1::2, 1::2]
    parts = {Body.HEAD, Body.TORSO, *BODY_ARMS, *BODY_HANDS, *BODY_THIGHS}
    assert set(np.unique(body)) == {Body.BACKGROUND, *parts}
    assert (person.min(2) < 200)[grow(body > 0, -1)].mean() > 0.99
    for left, right in (BODY_ARMS[:2], BODY_ARMS[2:], BODY_HANDS, BODY_THIGHS):
        assert np.nonzero(body == left)[1].mean() > np.nonzero(body == right)[1].mean()
