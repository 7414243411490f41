import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.anatomy import heights
from mtvton_core.geometry import Box
from mtvton_core.labels import Body
from mtvton_core.waistband import below_waistband, seam_shade
from tests.figures import figure

BODY = figure(3).body
LEVEL = heights(BODY, Box.whole(BODY))


def edge(old_hem, new_hem):
    """The waistband's level in each column of the trunk."""
    worn = ((BODY == Body.TORSO) & (new_hem > LEVEL)).astype(np.uint8)
    below = below_waistband(BODY, (BODY > 0) & (old_hem < LEVEL), worn)
    return None if below is None else LEVEL[(below[:, 140:245] > 0).argmax(0), 0]


@given(st.floats(0.8, 1.3), st.floats(0.45, 1))
def test_it_is_level_and_leaves_a_midriff_or_goes_under_the_hem(old_hem, new_hem):
    levels = edge(old_hem, new_hem)
    assert np.ptp(levels) < 0.025 and 0.6 < levels.min() < 0.73
    assert levels.max() < new_hem or levels.min() > new_hem + 0.04


def test_trousers_that_show_their_own_get_none():
    assert edge(0.7, 0.5) is None
    assert edge(9, 0.5) is None


def test_the_seam_is_darker_than_the_band_and_ends_below_it():
    band, seam, far = seam_shade(np.array([0.5, 1, 3]))
    assert band < 0.01 and seam > 0.2 and far < 1e-6
