import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.labels import Part, Visible
from tests.figures import figure
from training.data.allowed import bits, exactly
from training.data.hair import cloth_among_hair, in_other_cloth, with_wisps
from training.data.restyling import backlit
from training.data.views import View

GAP, STRAND = np.s_[234:238, 161], np.s_[234:238, 166]


def long_haired(cloth):
    """A lock on the chest, with a gap between its ends that the labels call hair."""
    photo, visible = figure(3)[:2]
    photo[visible >= Visible.INNER] = cloth
    photo[110:240, 150:176], visible[110:240, 150:176] = (70, 45, 30), Visible.HAIR
    photo[225:240, 160:163] = cloth
    return photo, visible


@given(st.integers(0, 99))
def test_a_gap_between_strands_is_labelled_and_dyed_as_cloth(seed):
    photo, visible = long_haired((120, 200, 240))
    share = cloth_among_hair(photo, visible)
    sets = with_wisps(exactly(visible), visible, share)
    assert (sets[GAP] == bits(Visible.INNER)).all() and (sets[STRAND] == bits(Visible.HAIR)).all()
    dyed = in_other_cloth(photo, share, [], np.random.default_rng(seed)).astype(int)
    assert np.abs(dyed - photo)[200:215, 155:170].mean() < 4 < np.abs(dyed - photo)[GAP].mean()


def test_on_cloth_like_the_hair_the_gaps_are_left_open():
    photo, visible = long_haired((60, 45, 35))
    assert cloth_among_hair(photo, visible) is None
    assert (with_wisps(exactly(visible), visible, None)[GAP] == bits(1, Visible.INNER)).all()


@given(st.integers(0, 99))
def test_the_backdrop_shines_through_the_inside_alone(seed):
    product, parts = figure(3)[3:5]
    parts[110:170, 165:220] = Part.INSIDE
    plain = View("top", product, {Part: exactly(parts)})
    (view,) = backlit(
        View("top", product, {Part: exactly(parts)}), parts, np.random.default_rng(seed)
    )
    paler = np.sort(view.image, 1).astype(int) - np.sort(plain.framed().image, 1)
    assert paler[85:128].mean() > 0 and not paler[132:].any()
