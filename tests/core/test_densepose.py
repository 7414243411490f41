import cv2
import numpy as np
import pytest

from mtvton_core import TryOnError
from mtvton_core.densepose import decode_densepose
from mtvton_core.labels import Body


def picture(colour_map, black):
    """A band for the background and each of the 24 parts, drawn as the preprocessors do."""
    parts = np.repeat(np.arange(25), 20)[None].repeat(40, 0)
    drawn = cv2.applyColorMap((parts * 255 / 24).astype(np.uint8), colour_map)
    if black:
        drawn[parts == 0] = 0
    return drawn


@pytest.mark.parametrize("palette", [(cv2.COLORMAP_VIRIDIS, False), (cv2.COLORMAP_PARULA, True)])
@pytest.mark.parametrize("ending", [".png", ".jpg"])
def test_both_palettes_give_the_same_parts(palette, ending):
    saved = cv2.imdecode(cv2.imencode(ending, picture(*palette))[1], cv2.IMREAD_COLOR)
    body = decode_densepose(saved[..., ::-1])[20, 10::20]
    expected = {
        0: Body.BACKGROUND, 1: Body.TORSO, 2: Body.TORSO, 3: Body.RIGHT_HAND, 4: Body.LEFT_HAND,
        7: Body.RIGHT_THIGH, 10: Body.LEFT_THIGH, 13: Body.RIGHT_SHIN, 15: Body.LEFT_UPPER_ARM,
        18: Body.RIGHT_UPPER_ARM, 21: Body.LEFT_FOREARM, 22: Body.RIGHT_FOREARM, 24: Body.HEAD,
    }  # fmt: skip
    assert {part: body[part] for part in expected} == expected


@pytest.mark.parametrize("high", [1, 256])
def test_other_pictures_are_refused(high):
    with pytest.raises(TryOnError, match="shows no body"):
        decode_densepose(np.random.default_rng(0).integers(0, high, (90, 70, 3), dtype=np.uint8))
