"""Every category, and outfits of them, with the shipped weights on the bundled example."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from mtvton_core import TryOnError
from mtvton_core.anatomy import BUST, heights
from mtvton_core.cli import EXAMPLE
from mtvton_core.geometry import Box
from mtvton_core.images import Picture
from mtvton_core.labels import Body
from mtvton_core.masks import grow
from mtvton_core.pipeline import dress
from mtvton_core.stages.cloth_segmenter import segment_cloth
from mtvton_core.stages.person_parser import parse_person
from mtvton_core.stages.seg_warper import warp_segments
from tests.core.test_pipeline import cover, iou, red

GARMENTS = {"top": "inner", "jacket": "outer", "pants": "pants", "skirt": "skirt", "dress": "dress"}
FIGURE, HALF, TOP, JACKET, PANTS, SKIRT, DRESS = (
    Image.open(EXAMPLE / f"{name}.png").convert("RGB")
    for name in ("full_length", "person", *GARMENTS)
)
BACKDROP = FIGURE.getpixel((5, 5))
SHOES, SHINS = np.s_[935:975], np.s_[830:880]


def blue(image):
    """The example's own jeans."""
    r, _, b = np.moveaxis(np.array(image).astype(int), 2, 0)
    return (b > 1.6 * r) & (b > 50)


def skin(image):
    r, g, b = np.moveaxis(np.array(image).astype(int), 2, 0)
    return (r > g + 15) & (g > b + 8) & (b > 0.5 * r)


def rows(mask):
    return np.quantile(np.nonzero(mask)[0], (0.01, 0.99))


@pytest.fixture(scope="module")
def worn(try_on):
    return {name: try_on(FIGURE, EXAMPLE / f"{name}.png") for name in GARMENTS}


@pytest.mark.parametrize("name", GARMENTS)
def test_each_category_is_detected_and_leaves_the_face_and_shoes_alone(worn, name):
    assert worn[name].category == GARMENTS[name]
    changed = np.array(worn[name].changed) > 0
    assert not changed[:140].any()
    assert changed[SHOES].mean() < 0.001


def test_trousers_replace_trousers(worn):
    assert iou(cover(worn["pants"]), blue(FIGURE)) > 0.8
    assert blue(worn["pants"].image).sum() < 0.005 * blue(FIGURE).sum()
    assert red(worn["pants"].image).sum() > 0.9 * red(FIGURE).sum()


def test_a_skirt_flares_and_bares_the_shins(worn):
    result = worn["skirt"]
    top, hem = rows(cover(result))
    assert top == pytest.approx(rows(blue(FIGURE))[0], abs=25)
    assert 620 < hem < 830
    assert cover(result).sum(1).max() > 1.2 * blue(FIGURE).sum(1).max()
    assert blue(result.image).sum() < 0.005 * blue(FIGURE).sum()
    assert skin(result.image)[SHINS].sum() > 0.45 * blue(FIGURE)[SHINS].sum()


def test_a_dress_replaces_top_and_bottom(worn):
    beside = ~grow(cover(worn["dress"]), 2)
    for old in (red, blue):
        assert (old(worn["dress"].image) & beside).sum() < 0.005 * old(FIGURE).sum()
    assert rows(cover(worn["dress"]))[1] > 650


def test_length_is_the_products_whatever_was_worn(try_on, worn):
    over_a_dress = try_on(worn["dress"].image, SKIRT)
    assert rows(cover(over_a_dress))[1] == pytest.approx(rows(cover(worn["skirt"]))[1], abs=35)
    shorts = PANTS.copy()
    shorts.paste(PANTS.getpixel((5, 5)), (0, 450, 768, 1024))
    assert rows(cover(try_on(FIGURE, shorts, category="pants")))[1] < 720


def test_trousers_have_the_same_colour_on_someone_in_a_dress(try_on, worn):
    for person in (worn["dress"], try_on(worn["dress"], TOP)):
        over = try_on(person, PANTS)
        legs = grow(cover(over) & cover(worn["pants"]), -6)
        ours, usual = (np.array(x.image)[legs].mean(0) for x in (over, worn["pants"]))
        assert ours == pytest.approx(usual, abs=8)


def test_an_open_jacket_shows_the_top_beneath_it(try_on, worn):
    outfit = try_on(try_on(worn["pants"], TOP), JACKET)
    r, g, b = np.array(outfit.image)[340:380, 378:390].mean((0, 1))
    assert g > 1.5 * r and b > 1.5 * r  # teal
    assert (blue(outfit.image) & cover(outfit)).sum() < 0.01 * cover(outfit).sum()  # its lining


@pytest.mark.parametrize("hem", ["loose", "tucked"])
def test_a_skirt_that_went_on_under_a_long_coat_is_whole_once_the_coat_is_off(try_on, worn, hem):
    coated = try_on(FIGURE, DRESS, category="outer")
    skirted = try_on(coated, SKIRT)
    outfit = try_on(skirted, TOP, hem=hem)
    skirt = grow(cover(worn["skirt"]) & ~cover(outfit), -12)
    assert cover(skirted)[skirt].mean() < 0.4
    ours, alone = (np.array(x.image)[skirt].mean(0) for x in (outfit, worn["skirt"]))
    assert ours == pytest.approx(alone, abs=12)
    same = np.array(outfit.changed) == 0
    assert (np.array(outfit.image)[same] == np.array(skirted.image)[same]).all()
    assert try_on(skirted, DRESS).person.underlayer is None


def test_a_bulky_top_does_not_stick_out_beside_a_jacket(try_on):
    bulky = try_on(FIGURE, TOP, hem="loose", looseness=1)
    auto, layered = (try_on(bulky, JACKET, mode=mode, looseness=-1) for mode in ("auto", "layer"))
    beside = ~grow(cover(auto), 1)
    beside[:, 330:440] = False

    def teal(result):
        r, g, _ = np.moveaxis(np.array(result.image).astype(int), 2, 0)
        return ((g > 1.8 * r) & beside)[:420].sum()

    assert teal(layered) > 200
    assert teal(auto) < 0.15 * teal(layered)


def test_a_skirt_widens_gradually_from_under_a_jacket(try_on, worn):
    outfit = try_on(worn["skirt"], JACKET)
    r, _, b = np.moveaxis(np.array(outfit.image).astype(int), 2, 0)
    hem = np.flatnonzero(cover(outfit)[:, 330])[-1]
    widths = [np.ptp(np.flatnonzero(row)) for row in (r > 3 * b)[hem + 6 : hem + 90 : 6]]
    assert widths[0] < np.ptp(np.flatnonzero(cover(outfit)[hem - 8])) + 14
    assert np.diff(widths).max() < 14


def test_trousers_go_on_a_half_length_photo_but_not_on_a_portrait(try_on):
    assert iou(cover(try_on(HALF, PANTS)), blue(HALF)) > 0.75
    with pytest.raises(TryOnError, match="hips are not in the photo"):
        try_on(HALF.crop((0, 0, 768, 560)), PANTS)


def test_a_small_figure_far_from_the_middle_is_dressed_alike(try_on, worn):
    wide = ImageOps.expand(FIGURE, (1900, 900, 100, 50), BACKDROP)
    result = try_on(wide, DRESS)
    assert iou(cover(result)[900:-50, 1900:-100], cover(worn["dress"])) > 0.85
    assert blue(result.image)[900:-50][SHINS].sum() < 0.02 * blue(FIGURE)[SHINS].sum()


def test_the_largest_person_is_dressed_unless_a_mask_picks_another(try_on):
    pair = Image.new("RGB", (1100, 1024), BACKDROP)
    pair.paste(FIGURE.crop((134, 0, 634, 1024)), (0, 0))
    pair.paste(FIGURE.crop((134, 0, 634, 1024)).resize((400, 820)), (620, 190))
    mark = Image.new("L", (110, 102))
    mark.paste(255, (80, 42, 84, 48))
    largest, picked = (np.nonzero(try_on(pair, TOP, pick=m).changed)[1] for m in (None, mark))
    assert largest.max() < 500 and picked.min() > 620
    with pytest.raises(TryOnError, match="picking mask"):
        try_on(pair, TOP, pick=mark.transform(mark.size, 0, (1, 0, -24, 0, 1, 40)))


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_someone_lying_down_is_refused(try_on, angle):
    with pytest.raises(TryOnError, match="lying down"):
        try_on(FIGURE.rotate(angle, expand=True), TOP)


def test_someone_seen_from_behind_is_refused(try_on):
    pixels = np.array(HALF)
    face = grow(skin(HALF), 14)
    face[262:] = False
    strands = np.random.default_rng(0).uniform(0.7, 1.3, (768, 1)) * (78, 54, 40)
    pixels[face] = np.broadcast_to(strands, pixels.shape)[face]
    with pytest.raises(TryOnError, match="from behind"):
        try_on(Image.fromarray(pixels), TOP)


@pytest.mark.parametrize(("category", "own"), [(None, red), ("pants", blue)])
def test_a_garment_is_taken_off_the_person_in_its_photo(try_on, worn, category, own):
    result = try_on(try_on(worn["pants"], TOP, hem="tucked"), FIGURE, category=category)
    assert result.category == (category or "inner")
    assert own(result.image)[grow(cover(result), -2)].mean() > 0.93
    assert iou(cover(result), own(FIGURE)) > 0.6


def test_a_garment_that_the_model_does_not_wear_is_refused(try_on, worn):
    with pytest.raises(TryOnError, match="wears nothing of the category pants"):
        try_on(FIGURE, worn["dress"].image, category="pants")


def test_a_top_in_place_of_a_long_coat_leaves_no_thigh_bare(try_on):
    coat = try_on(FIGURE, JACKET, length=1)
    legs = grow(blue(FIGURE), -8) & cover(coat)
    legs[:520] = False
    assert legs.sum() > 3000
    assert skin(try_on(coat, TOP).image)[legs].mean() < 0.01


@pytest.mark.parametrize("category", ["inner", "dress"])
def test_nothing_shows_through_at_the_bust_however_sheer_the_cloth(try_on, category):
    photo = np.array(DRESS if category == "dress" else TOP)
    garment = segment_cloth(try_on.models, Picture(photo), category)
    threads = np.add(*np.indices(photo.shape[:2]) // 5) % 2 == 0
    cloth = grow(np.abs(photo.astype(int) - photo[2, 2]).max(2) > 8, -2)
    photo[cloth] = np.where(threads, 20, 200)[cloth][:, None]
    lace = replace(
        garment,
        photo=photo,
        cloth=np.full_like(garment.cloth, 20),
        sheer=np.ones(garment.parts.shape, np.float32),
    )
    person = parse_person(try_on.models, Picture(np.array(FIGURE)))
    alpha = np.array(dress(try_on.models, person, lace).garment)[..., 3]
    body = person.framed(person.body, Box.whole(alpha), FIGURE.size)
    level, torso = heights(body, Box.whole(body)), grow(body == Body.TORSO, -12)
    aside = np.abs(np.arange(alpha.shape[1]) - np.nonzero(torso)[1].mean()) > 22
    assert np.quantile(alpha[torso & aside & (np.abs(level - BUST) < 0.04)], 0.02) > 250
    assert alpha[torso & (np.abs(level - 0.62) < 0.04)].mean() < 200
    if category == "dress":
        assert np.quantile(alpha[torso & (level > 0.86)], 0.02) > 250


def test_what_may_be_a_short_dress_is_not_tucked_in_unasked(try_on):
    person = parse_person(try_on.models, Picture(np.array(FIGURE)))
    top = segment_cloth(try_on.models, Picture(np.array(TOP)))
    layouts = (warp_segments(try_on.models, person, replace(top, tunic=x)) for x in (False, True))
    assert [layout.tucked for layout in layouts] == [True, False]
