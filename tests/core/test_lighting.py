from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.framing import SIZE
from mtvton_core.lighting import relit, room_light
from tests.core.stages.test_drawn_cases import fitted

LAYOUT = fitted().layout
VISIBLE = LAYOUT.person.framed(LAYOUT.person.visible, LAYOUT.frame, SIZE)


def added(gain):
    photo = np.broadcast_to((120 * gain)[..., None], LAYOUT.person.photo.shape).astype(np.uint8)
    layout = replace(LAYOUT, person=replace(LAYOUT.person, photo=photo))
    return relit(layout, VISIBLE, np.zeros(SIZE[::-1], np.float32))


@given(st.floats(0.15, 0.4), st.sampled_from([-1, 1]))
def test_the_new_garment_is_lit_from_the_side_that_the_old_one_is(strength, side):
    light = added(1 + side * strength * np.linspace(-1, 1, 384)[None])
    assert side * (light[120, 115] - light[120, 77]) > 0.1 * strength


@given(st.integers(8, 90))
def test_the_old_garments_stripes_leave_no_ghost(period):
    stripes = np.where(np.arange(512) % (2 * period) < period, 1.8, 0.4)[:, None]
    assert np.abs(added(stripes)).max() < 0.03


@given(st.floats(-0.4, 0.4), st.booleans())
def test_a_snapshots_uneven_light_is_found_and_a_dip_dye_is_not(slope, lights_the_floor):
    gain = np.exp(slope * np.linspace(-1, 1, 512))[:, None, None]
    cloth = cv2.resize(LAYOUT.garment.parts, (384, 512), interpolation=0)[..., None] > 0
    photo = np.where(cloth, 120 * gain, 160 * gain**lights_the_floor) - 20.4
    snapshot = replace(LAYOUT.garment, photo=photo.repeat(3, 2).astype(np.uint8), laid_flat=True)
    assert room_light(snapshot) == pytest.approx([0, slope * lights_the_floor], abs=0.03)
    assert not room_light(replace(snapshot, laid_flat=False)).any()
