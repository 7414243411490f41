"""Photos as people really have them give the result that clean ones do."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from mtvton_core.cli import EXAMPLE
from mtvton_core.masks import blur, grow, mix

PERSON, TOP = (Image.open(EXAMPLE / f"{name}.png").convert("RGB") for name in ("person", "top"))
OUTLINE = grow(grow(np.abs(np.array(TOP).astype(int) - 246).max(2) > 30, 9), -9)


@pytest.fixture(scope="module")
def dress(try_on):
    return lambda person=PERSON, top=TOP, **more: try_on(person, top, hem="tucked", **more)


@pytest.fixture(scope="module")
def clean(dress):
    return dress()


def assert_alike(result, clean, box=None, colours=True):
    def small(picture):
        return np.array(
            picture.resize((192, 256), Image.BOX, box if picture.size != PERSON.size else None)
        )

    ours, theirs = (small(r.garment.getchannel("A")) > 127 for r in (result, clean))
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.9
    if colours:
        first, second = (np.median(small(r.image)[ours & theirs], 0) for r in (result, clean))
        assert first == pytest.approx(second, abs=6)


@pytest.mark.parametrize("size", [(800, 800), (1024, 1792), (601, 777), (4240, 5656)])
def test_a_person_photo_of_any_size_and_shape(dress, clean, size):
    width, height = ImageOps.contain(PERSON, size, Image.NEAREST).size
    result = dress(ImageOps.pad(PERSON, size, color=PERSON.getpixel((5, 5)), centering=(0.5, 1)))
    assert result.image.size == size
    left = (size[0] - width) / 2
    assert_alike(result, clean, (left, size[1] - height, left + width, size[1]))


@pytest.mark.parametrize("size", [(300, 400), (3000, 4000), (2400, 900)])
def test_a_garment_photo_of_any_size_and_shape(dress, clean, size):
    assert_alike(dress(top=ImageOps.pad(TOP, size, color=(246,) * 3)), clean)


@pytest.mark.parametrize(("cloth", "backdrop"), [(250, 255), (26, 0), (None, 120), (None, 10)])
def test_any_backdrop_and_cloth_of_its_own_shade(dress, clean, cloth, backdrop):
    pixels = np.array(TOP)
    if cloth is not None:
        grey = pixels.mean(2, keepdims=True).clip(50, 120)
        pixels = (cloth + 0.4 * (grey - np.median(grey[OUTLINE]))).clip(0, 255).repeat(3, 2)
    photo = mix(
        np.full((1024, 768, 3), backdrop, np.uint8),
        pixels.astype(np.uint8),
        blur(grow(OUTLINE, -2), 0.7),
    )
    result = dress(top=Image.fromarray(photo))
    assert_alike(result, clean, colours=cloth is None)
    if cloth is not None:
        layer = np.array(result.garment)
        assert np.median(layer[layer[..., 3] == 255][:, :3]) == pytest.approx(cloth, abs=16)


def test_a_garment_mask_of_either_sense_and_another_size(dress, clean):
    mask = Image.fromarray(OUTLINE).convert("L").resize((384, 512))
    first, second = (dress(garment_mask=m) for m in (mask, ImageOps.invert(mask)))
    assert first.image == second.image
    assert_alike(first, clean)


def test_a_clear_margin_round_a_whole_photo_is_no_cut_out(dress, clean):
    assert_alike(dress(top=ImageOps.expand(TOP.convert("RGBA"), 40, (0, 0, 0, 0))), clean)


@pytest.mark.parametrize("mode", ["L", "P"])
def test_grey_and_palette_photos(dress, mode):
    person, top = PERSON.convert(mode), TOP.convert(mode)
    assert dress(person, top).image == dress(person.convert("RGB"), top.convert("RGB")).image
