from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.framing import SIZE, framed_cloth
from mtvton_core.geometry import cut
from mtvton_core.labels import Part
from mtvton_core.stages.logo_refiner import refine_logos
from mtvton_core.straps import drawn_up, find_straps
from tests.core.stages.test_drawn_cases import BLUE, WHOLE, fitted, pasted


def camisole(tip, sides=(150, 228)):
    """Its straps end at that row, and the layout lacks them. The shoulders' top is at row 150."""
    warp, cloth = fitted(), np.zeros((512, 384), np.uint8)
    cloth[205:330, 137:247] = Part.TORSO
    worn = cut(cloth, WHOLE, SIZE, nearest=True)
    for column in sides:
        cloth[tip:205, column : column + 6] = Part.TORSO
    photo = np.uint8([(246,) * 3, BLUE])[cloth]
    parts, soft = cut(cloth, WHOLE, SIZE, nearest=True), np.dstack([cloth, 0 * cloth]).astype("f")
    garment = replace(
        warp.layout.garment,
        photo=photo,
        chances=soft,
        parts=parts,
        cloth=framed_cloth(photo, WHOLE, parts),
    )
    return replace(warp, layout=replace(warp.layout, garment=garment, parts=worn))


@given(st.integers(150, 180))
def test_straps_reach_the_top_of_the_shoulder_and_no_further(tip):
    warp = camisole(tip)
    flow = drawn_up(warp.flows[Part.TORSO], warp.layout)
    alpha = pasted(refine_logos(replace(warp, flows={Part.TORSO: flow})))[..., 3]
    assert alpha[153:205, [153, 231]].min() > 0.9
    assert not alpha[:146].any() and not alpha[:200, 165:220].any()
    assert np.allclose(flow[27:], warp.flows[Part.TORSO][27:], atol=1e-3)


def test_a_strapless_top_has_none_and_a_one_shouldered_top_one():
    found = [len(find_straps(camisole(160, sides).layout.garment)) for sides in ((), (150,))]
    assert found == [0, 1]
