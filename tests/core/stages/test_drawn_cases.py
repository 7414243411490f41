"""The last two stages, on a cartoon with exact maps and a known flow."""

from dataclasses import replace

import numpy as np
import pytest

from mtvton_core import TryOnError
from mtvton_core.framing import SIZE, framed_cloth
from mtvton_core.geometry import Box, cut
from mtvton_core.labels import Body, Part, Visible
from mtvton_core.records import Garment, Layout, Person, Warp
from mtvton_core.stages.logo_refiner import refine_logos
from mtvton_core.stages.superimpose import superimpose
from tests.figures import figure

WHOLE = Box(0, 0, 384, 512)
BLUE = (30, 60, 150)
CHEST = np.s_[200:240, 170:214]


def fitted(shading=0.0, lowest=330, visible=None, print_=None, zoom=1):
    """A blue vest whose photo is aligned with the person's, so that its flow is the identity."""
    drawn = figure(3)
    visible = drawn.visible if visible is None else visible
    chances = np.eye(len(Visible), dtype=np.float32)[visible]
    person = Person(drawn.photo, WHOLE, chances, drawn.body)
    parts = np.zeros((512, 384), np.uint8)
    parts[150:lowest, 134:250], parts[150:170, 176:208] = Part.TORSO, Part.INSIDE
    photo = np.array([(246,) * 3, BLUE, *[(255, 0, 0)] * 7], np.uint8)[parts]
    photo = photo.repeat(zoom, 0).repeat(zoom, 1)
    if print_ is not None:
        photo[200 * zoom : 240 * zoom, 170 * zoom : 214 * zoom] = print_[..., None]
    soft = np.dstack([parts > 0, parts == Part.INSIDE]).astype(np.float32)
    parts, frame = cut(parts, WHOLE, SIZE, nearest=True), Box.whole(photo)
    cloth = framed_cloth(photo, frame, parts)
    garment = Garment(photo, None, "inner", frame, soft, frame, parts, cloth)
    body = cut(drawn.body, WHOLE, SIZE, nearest=True)
    layout = Layout(person, garment, WHOLE, body, parts * (parts == Part.TORSO), False)
    rows, columns = np.indices((64, 48), np.float32) + 0.5
    flows = {Part.TORSO: np.dstack([columns / 24 - 1, rows / 32 - 1])}
    return Warp(layout, flows, np.full((256, 192, 3), shading, np.float32), np.full_like(cloth, 99))


def pasted(cloth):
    rgba = np.zeros((512, 384, 4))
    rgba[cloth.box.slices] = np.dstack([cloth.colours, cloth.alpha])
    return rgba


def noise():
    return np.random.default_rng(0).choice([0, 255], (40, 44)).astype(np.uint8)


def test_a_print_arrives_pixel_for_pixel_and_the_inside_does_not():
    rgba = pasted(refine_logos(fitted(print_=noise())))
    assert np.abs(rgba[CHEST][..., 0] - noise()).max() < 12
    assert rgba[152:168, 180:204, 3].max() == 0
    assert np.abs(rgba[245:][rgba[245:, :, 3] > 0.05][:, :3] - BLUE).max() < 12  # no fringe


def test_shading_scales_the_light():
    light, shade = (pasted(refine_logos(fitted(np.log(g))))[280, 192, :3] for g in (1.2, 0.7))
    assert light == pytest.approx((np.array(BLUE) + 20.4) * 1.2 - 20.4, abs=1)
    gains = (shade + 20.4) / (np.array(BLUE) + 20.4)
    assert gains.mean() == pytest.approx(0.7, abs=0.03)
    assert gains[0] < gains[2]  # blue shade is bluer


def test_fine_stripes_in_a_large_product_photo_do_not_alias():
    stripes = np.tile(np.resize([0, 0, 255], 220), (200, 1)).astype(np.uint8)
    assert pasted(refine_logos(fitted(print_=stripes, zoom=5)))[205:235, 175:209, 0].std() < 15


def test_the_papers_mode_flows_logos_only_and_none_flows_nothing():
    logo = noise()[::4, ::4].repeat(4, 0).repeat(4, 1)
    warp = fitted(print_=logo)
    paper, none = (pasted(refine_logos(warp, mode)) for mode in ("paper", "none"))
    assert np.abs(paper[CHEST][..., 0] - logo).mean() < 10
    assert (paper[290:320, 150:230, :3] == 99).all()
    assert (none[CHEST][..., :3] == 99).all()


def test_hair_and_a_crossing_hand_stay_in_front(try_on):
    visible = figure(3).visible
    visible[150:220, 140:165], visible[260:290, 180:250] = Visible.HAIR, Visible.LEFT_ARM
    warp = fitted(visible=visible)
    person = warp.layout.person
    person.body[260:290, 180:250] = Body.LEFT_HAND
    result = superimpose(try_on.models, refine_logos(warp), "layer")
    image = np.array(result.image)
    for front in (np.s_[160:212, 146:159], np.s_[266:284, 188:240]):
        assert (image[front] == person.photo[front]).all()
    assert (image[225:250, 180:230] == BLUE).all()
    assert not np.array(result.rebuilt).any()


def test_a_tucked_hem_goes_behind_the_waistband(try_on):
    warp = fitted(lowest=350)
    tucked = replace(warp, layout=replace(warp.layout, tucked=True))
    over, under = (superimpose(try_on.models, refine_logos(w), "layer") for w in (warp, tucked))
    assert over.garment.getpixel((192, 340))[3] == 255
    assert under.garment.getpixel((192, 340))[3] == 0


def test_replacing_takes_the_old_sleeves_off_and_layering_keeps_them(try_on):
    cloth = refine_logos(fitted())
    person = cloth.layout.person
    sleeves = np.isin(person.visible, [Visible.LEFT_SLEEVE, Visible.RIGHT_SLEEVE])
    sleeves[:, 125:260] = False
    for mode, share in (("replace", 0), ("layer", 1)):
        image = np.array(superimpose(try_on.models, cloth, mode).image).astype(int)
        assert (np.abs(image - person.photo).max(2) < 8)[sleeves].mean() == pytest.approx(
            share, abs=0.01
        )


def test_the_old_top_stays_on_unless_the_new_one_covers_the_chest(try_on):
    with pytest.raises(TryOnError, match="chest bare"):
        superimpose(try_on.models, refine_logos(fitted(lowest=190)))


def test_no_shadow_is_cast_on_background_that_was_rebuilt(try_on):
    warp = fitted()
    person = warp.layout.person
    person.body[200:320, 230:256] = Body.BACKGROUND
    person.body[person.body > Body.TORSO] = Body.BACKGROUND
    person.chances[200:320, 250:290] = np.eye(len(Visible))[Visible.INNER]
    result = superimpose(try_on.models, refine_logos(warp))
    assert np.array(result.image)[230:290, 252:257].min() > 215


def test_no_line_is_left_where_a_cuff_was(try_on):
    drawn, visible = figure(3), figure(3).visible
    forearm = drawn.body == Body.LEFT_FOREARM
    visible[forearm] = Visible.LEFT_SLEEVE
    warp = fitted(visible=visible)
    warp.layout.person.photo[forearm] = 20
    image = np.array(superimpose(try_on.models, refine_logos(warp)).image).mean(2)
    x, y = drawn.joints[1][2]
    wrist = image[y - 10 : y + 12, x - 3 : x + 4].mean(1)
    assert np.abs(np.diff(wrist)).max() < 5
