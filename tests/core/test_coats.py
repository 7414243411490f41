"""Dressing someone who wears a long coat."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.framing import SIZE
from mtvton_core.geometry import cut
from mtvton_core.hems import waistband_hidden
from mtvton_core.labels import Part, Visible
from mtvton_core.masks import grow
from mtvton_core.networks.rebuilder import HOLE
from mtvton_core.occlusion import in_front
from mtvton_core.removal import old_coat
from mtvton_core.trousers import trouser_edge
from tests.core.stages.test_drawn_cases import WHOLE, fitted
from tests.figures import figure


def in_a_coat(label=Visible.OUTER):
    """It is open, and ends at row 450."""
    visible = figure(3).visible
    visible[150:450, 122:170] = visible[150:450, 214:262] = label
    return visible


def wearing(category, visible):
    layout = fitted(visible=visible).layout
    parts = layout.parts.copy()
    parts[80:170, 125:140] = Part.LEFT_SLEEVE
    return replace(layout, parts=parts, garment=replace(layout.garment, category=category))


def test_a_new_jacket_takes_off_the_tail_of_a_coat_but_not_of_a_shirt():
    tail = old_coat(wearing("outer", in_a_coat()))
    assert tail[340:445, 135:165].all() and not tail[:300].any()
    assert not old_coat(wearing("outer", in_a_coat(Visible.INNER))).any()


def test_nothing_is_tucked_into_a_waistband_that_a_coat_hides():
    body = cut(figure(3).body, WHOLE, SIZE, nearest=True)
    seen = (cut(x, WHOLE, SIZE, nearest=True) for x in (in_a_coat(), figure(3).visible))
    assert [waistband_hidden(x, x == Visible.PANTS, body) for x in seen] == [True, False]


def test_a_skirt_shows_below_a_coat_and_not_beside_it():
    visible = in_a_coat()
    layout = wearing("skirt", visible)
    worn = np.full_like(visible, Part.SKIRT)
    front = in_front(layout, WHOLE, WHOLE, worn, worn == 0, False).over(WHOLE)[0]
    assert front[410:445, 266:275].min() > 0.95
    assert front[480:500, 258:268].max() < 0.05


def test_a_sleeve_that_stays_on_crosses_a_waistcoat_but_not_a_new_sleeve():
    visible = figure(3).visible
    visible[260:290, 150:250] = Visible.LEFT_SLEEVE
    layout, worn = wearing("outer", visible), np.full_like(visible, Part.TORSO)

    def front(stays_on):
        matting = in_front(layout, WHOLE, WHOLE, worn, worn > 0, stays_on)
        return matting.over(WHOLE)[0][268:282, 160:240].mean()

    assert front(True) > 0.95 and front(False) < 0.05
    worn[270:280, 150:250] = Part.LEFT_SLEEVE
    assert front(True) < 0.05


@given(st.integers(0, 8), st.sampled_from([-4, 4]))
def test_hidden_trousers_run_on_from_their_own_outline_whatever_the_network_says(ease, guess):
    body = figure(3).body
    kept = np.where(grow(body > 0, ease), Visible.PANTS, 0).astype(np.uint8)
    kept[:450] = HOLE
    edge = trouser_edge(np.full(body.shape, guess, "f"), body, kept, np.zeros_like(body))
    assert abs((edge[447] > 0).sum() - (kept[452] > 0).sum()) <= 8
