"""What goes with the old top, and what is not painted in its place."""

from dataclasses import replace

import numpy as np

from mtvton_core.beneath import glimpses
from mtvton_core.geometry import Box
from mtvton_core.labels import Body, Visible
from mtvton_core.networks.rebuilder import HOLE
from mtvton_core.records import Person
from mtvton_core.removal import old_clothes
from mtvton_core.unmixing import unmix
from tests.core.stages.test_drawn_cases import fitted
from tests.figures import figure


def gone(visible):
    return old_clothes(fitted(visible=visible, lowest=300).layout)


def test_a_corner_of_the_top_that_a_hand_cuts_off_goes_too():
    visible = figure(3).visible
    visible[325:360, 215:247] = Visible.INNER
    visible[315:335, 205:255] = Visible.LEFT_ARM
    assert gone(visible)[340:360, 220:245].all()


def test_a_dress_over_trousers_stays_on_as_a_skirt():
    visible = figure(3).visible
    visible[150:400][np.isin(visible[150:400], (Visible.INNER, Visible.PANTS))] = Visible.DRESS
    assert gone(visible)[200:260, 160:220].all() and not gone(visible)[340:400, 160:220].any()


def test_a_denim_jacket_that_passes_for_jeans_is_a_jacket():
    drawn = figure(3)
    visible = np.where(drawn.visible >= Visible.INNER, Visible.PANTS, drawn.visible)
    person = Person(
        drawn.photo, Box.whole(visible), np.eye(len(Visible), dtype="f")[visible], drawn.body
    )
    mended = unmix(person).visible
    assert (mended[200:280, 160:220] == Visible.OUTER).all()
    assert mended[185, 262] == Visible.LEFT_SLEEVE and mended[420, 222] == Visible.PANTS
    usual = replace(person, chances=np.eye(len(Visible), dtype="f")[drawn.visible])
    assert (unmix(usual).visible == drawn.visible).all()


def test_an_island_of_arm_is_not_painted_but_one_that_meets_a_hand_is_and_so_is_an_ankle():
    body = figure(3).body
    kept, skin = np.full_like(body, HOLE), np.zeros(body.shape, bool)
    skin[250:270, 100:110] = skin[330:350, 100:110] = skin[480:490, 215:230] = True
    kept[350:370, 100:110] = Visible.RIGHT_ARM
    dropped = glimpses(skin, body, kept, (body == Body.TORSO).astype(np.uint8))
    assert dropped[250:270, 100:110].all() and not dropped[300:].any()


def test_the_back_of_a_coat_between_the_legs_goes_with_the_coat():
    visible = figure(3).visible
    visible[visible == Visible.INNER] = visible[430:480, 182:202] = Visible.OUTER
    assert gone(visible)[435:475, 186:198].all()


def unmixed(visible):
    drawn = figure(3)
    chances = np.eye(len(Visible), dtype="f")[visible]
    return unmix(Person(drawn.photo, Box.whole(visible), chances, drawn.body)).visible


def test_a_strap_stays_only_if_it_leads_to_a_bag():
    visible = figure(3).visible
    visible[160:200, 150:156] = visible[160:240, 220:226] = Visible.HELD
    visible[240:280, 200:240] = Visible.HELD
    mended = unmixed(visible)
    assert (mended[160:200, 150:156] == Visible.INNER).all()
    assert (mended[160:280, 220:226] == Visible.HELD).all()


def test_a_dress_that_is_seen_only_below_a_top_is_a_skirt():
    visible = figure(3).visible
    below = visible == Visible.PANTS
    visible[below] = Visible.DRESS
    assert (unmixed(visible)[below] == Visible.SKIRT).all()


def test_the_corners_of_a_full_dress_do_not_stand_out_beside_the_new_hem():
    visible = figure(3).visible
    visible[visible == Visible.INNER] = visible[280:480, 110:274] = Visible.DRESS
    taken = gone(visible)
    assert taken[300:310, 120:128].all() and not taken[400:480].any()
