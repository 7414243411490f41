from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.framing import SIZE
from mtvton_core.lighting import relit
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
