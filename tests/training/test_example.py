"""The bundled example is what the renderer draws, and its pictures agree with each other."""

import numpy as np
import pytest
from PIL import Image

from mtvton_core.cli import EXAMPLE
from mtvton_core.densepose import decode_densepose
from mtvton_core.labels import BODY_ARMS, BODY_HANDS, BODY_THIGHS, Body
from mtvton_core.masks import blur, grow

NAMES = ("person.png", "top.png", "sweater.png", "densepose.png")


def bundled(name: str) -> np.ndarray:
    return np.asarray(Image.open(EXAMPLE / name))


@pytest.fixture(scope="module")
def previews() -> dict[str, np.ndarray]:
    pytest.importorskip("anny")
    from training.example.render import render

    return render(scale=0.25, samples=2)


@pytest.mark.parametrize("name", NAMES)
def test_a_small_render_matches_the_bundled_picture(
    previews: dict[str, np.ndarray], name: str
) -> None:
    small = np.asarray(Image.open(EXAMPLE / name).reduce(4))
    assert previews[name].shape == small.shape == (256, 192, 3)
    difference = abs(blur(previews[name], 2) - blur(small, 2))
    assert difference.mean() < 1.5
    assert difference.max() < 40


def test_the_example_is_small() -> None:
    assert sum((EXAMPLE / name).stat().st_size for name in NAMES) < 1_200_000


def test_the_densepose_picture_lies_on_the_person_and_faces_the_camera() -> None:
    body, person = decode_densepose(bundled("densepose.png")), bundled("person.png")[1::2, 1::2]
    parts = {Body.HEAD, Body.TORSO, *BODY_ARMS, *BODY_HANDS, *BODY_THIGHS}
    assert set(np.unique(body)) == {Body.BACKGROUND, *parts}
    assert (person.min(2) < 200)[grow(body > 0, -1)].mean() > 0.99
    for left, right in (BODY_ARMS[:2], BODY_ARMS[2:], BODY_HANDS, BODY_THIGHS):
        assert np.nonzero(body == left)[1].mean() > np.nonzero(body == right)[1].mean()
