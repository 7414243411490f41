"""The whole pipeline with the shipped weights, on the bundled example."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from mtvton_core import TryOn, TryOnError
from mtvton_core.cli import EXAMPLE
from mtvton_core.images import Picture, read_picture
from mtvton_core.labels import WORN_TOP, Body, Part, Visible
from mtvton_core.masks import grow
from mtvton_core.stages.cloth_segmenter import segment_cloth
from mtvton_core.stages.person_parser import parse_person
from mtvton_core.stages.seg_warper import warp_segments

PERSON, TOP, SWEATER, DENSEPOSE = (
    Image.open(EXAMPLE / f"{name}.png").convert("RGB")
    for name in ("person", "top", "sweater", "densepose")
)
BLANK = Image.new("RGB", (600, 800), (200, 200, 205))


def cover(result):
    return np.array(result.garment)[..., 3] > 127


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def red(image):
    """The example's own top."""
    r, g, b = np.moveaxis(np.array(image).astype(int), 2, 0)
    return (r > 2 * g) & (r > 2 * b) & (r > 90)


@pytest.fixture(scope="module")
def dressed(try_on):
    return try_on(PERSON, TOP)


def test_the_figure_wears_the_top_in_its_own_colour(dressed):
    assert dressed.category == "inner"
    assert iou(cover(dressed), red(PERSON)) > 0.7
    worn = np.median(np.array(dressed.image)[cover(dressed)], 0)
    assert worn == pytest.approx(np.median(np.array(TOP)[600:800, 300:470], (0, 1)), abs=14)
    assert (red(dressed.image) & ~cover(dressed)).sum() < 0.005 * red(PERSON).sum()


@settings(max_examples=5)
@given(st.integers(300, 900), st.integers(0, 500), st.integers(0, 300), st.booleans())
def test_any_size_and_margin_changes_only_what_it_says(try_on, height, side, above, mirrored):
    person = (ImageOps.mirror(PERSON) if mirrored else PERSON).resize((height * 3 // 4, height))
    person = ImageOps.expand(person, (side, above, 7, 0), PERSON.getpixel((5, 5)))
    result = try_on(person, SWEATER)
    assert [(p.size, p.mode) for p in (result.image, result.garment, result.changed)] == [
        (person.size, mode) for mode in ("RGB", "RGBA", "L")
    ]
    same = np.array(result.changed) == 0
    assert (np.array(result.image)[same] == np.array(person)[same]).all()
    assert same[: above + height // 6].all()  # the face
    assert cover(result)[red(person)].mean() > 0.8


def test_the_parsers_know_left_from_right(try_on):
    person = parse_person(try_on.models, read_picture(PERSON))
    garment = segment_cloth(try_on.models, read_picture(SWEATER))
    for labels, left, right in (
        (person.body, Body.LEFT_FOREARM, Body.RIGHT_FOREARM),
        (person.visible, Visible.LEFT_SLEEVE, Visible.RIGHT_SLEEVE),
        (garment.parts, Part.LEFT_SLEEVE, Part.RIGHT_SLEEVE),
    ):
        assert np.nonzero(labels == right)[1].max() < np.nonzero(labels == left)[1].min()
    assert np.nonzero(garment.parts == Part.INSIDE)[0].mean() < 64


def test_the_layout_does_not_depend_on_the_old_top(try_on):
    person = parse_person(try_on.models, read_picture(PERSON))
    garment = segment_cloth(try_on.models, read_picture(TOP))
    chances = person.chances.copy()
    bulky = grow(np.isin(person.visible, WORN_TOP), 15) & (person.visible != Visible.PANTS)
    chances[bulky] = np.eye(len(Visible))[Visible.OUTER]
    other = replace(person, photo=255 - person.photo, chances=chances)
    first, second = (warp_segments(try_on.models, p, garment).parts for p in (person, other))
    assert (first == second).all()


def test_sleeves_follow_the_product(try_on, dressed):
    long = try_on(PERSON, SWEATER)
    assert cover(long).sum() > 1.15 * cover(dressed).sum()
    bared = try_on(long.image, TOP)
    rebuilt = (
        grow(np.array(bared.rebuilt) > 250, -4)
        & (np.ptp(np.array(PERSON), axis=2) > 40)
        & ~red(PERSON)
    )
    assert rebuilt.sum() > 3000
    real, painted = (np.array(image)[rebuilt].mean(0) for image in (PERSON, bared.image))
    assert painted == pytest.approx(real, abs=25)


@pytest.mark.parametrize("gain", [(0.35, 0.28, 0.25), (0.7, 0.6, 0.5)])
def test_rebuilt_skin_has_the_persons_own_tone(try_on, gain):
    long = try_on(PERSON, SWEATER)
    skin = long.person.framed(long.person.chance(range(2, 7)), long.person.span, PERSON.size)[
        ..., None
    ]
    darker = Image.fromarray(
        (np.array(long.image) * (1 + skin * (np.array(gain) - 1))).astype(np.uint8)
    )
    light, dark = (try_on(person, TOP) for person in (long.image, darker))
    arms = [np.array(r.image).astype(int) for r in (light, dark)]
    both = (
        (np.array(light.rebuilt) > 250)
        & (np.array(dark.rebuilt) > 250)
        & (np.ptp(arms[0], axis=2) > 40)
    )
    assert np.median(arms[1][both] / arms[0][both], 0) == pytest.approx(gain, abs=0.09)


def test_each_control_does_what_it_says(try_on):
    def measure(**options):
        rows, columns = np.nonzero(cover(try_on(PERSON, TOP, **{"hem": "loose"} | options)))
        return np.array([np.quantile(rows, 0.99), columns.std(), columns.mean(), rows.mean()])

    plain = measure()
    assert measure(hem="tucked")[0] < plain[0] - 20
    assert measure(length=-0.5)[0] < plain[0] - 20 < plain[0] + 20 < measure(length=0.5)[0]
    assert measure(looseness=-1)[1] < plain[1] - 1 < plain[1] + 3 < measure(looseness=1)[1]
    assert (measure(nudge=(0.5, 0.5))[2:] > plain[2:] + 8).all()


def test_a_protected_region_is_untouched(try_on):
    mask = Image.new("L", (96, 128))
    mask.paste(255, (0, 0, 48, 128))
    image = np.array(try_on(PERSON, TOP, protect=mask).image)
    assert (image[:, :376] == np.array(PERSON)[:, :376]).all()
    assert red(image)[:, 392:].mean() < 0.2 * red(PERSON)[:, 392:].mean()


def test_a_densepose_picture_supplies_the_body(try_on):
    given_map = try_on(PERSON, TOP, hem="tucked", densepose=DENSEPOSE.resize((384, 512), 0))
    assert iou(cover(given_map), red(PERSON)) > 0.7
    shifted = Picture(np.roll(np.array(DENSEPOSE), 16, 0))
    tops = [
        np.nonzero(parse_person(try_on.models, read_picture(PERSON), d).body == Body.LEFT_FOREARM)[
            0
        ].min()
        for d in (read_picture(DENSEPOSE), shifted)
    ]
    assert tops[1] - tops[0] == pytest.approx(6, abs=1)


def test_a_cut_out_gives_one_result_whatever_hides_beneath_it(try_on, dressed):
    pixels = np.array(TOP)
    alpha = 255 * grow(np.ptp(pixels, axis=2) > 30, 1).astype(np.uint8)
    alpha[300:700, 250:520] = 255
    first, second = (
        try_on(
            PERSON, Image.fromarray(np.dstack([np.where(alpha[..., None], pixels, shade), alpha]))
        )
        for shade in (0, 255)
    )
    assert first.image == second.image
    assert iou(cover(first), cover(dressed)) > 0.9


def test_a_result_takes_another_layer_without_being_parsed_again(try_on, dressed, monkeypatch):
    monkeypatch.setattr("mtvton_core.pipeline.parse_person", None)
    result = try_on(try_on(dressed, SWEATER), TOP, mode="layer")
    assert (np.array(result.image).min(2) > 180)[grow(red(PERSON), 130) & ~cover(result)].any()
    assert iou(cover(result), cover(dressed)) > 0.75


def test_runs_repeat_and_leave_global_state_alone(dressed):
    before = torch.get_rng_state()
    assert (
        TryOn(device="cpu")(EXAMPLE / "person.png", str(EXAMPLE / "top.png")).image == dressed.image
    )
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("person", "garment", "options", "message"),
    [
        (BLANK, TOP, {}, "No person"),
        (TOP, PERSON, {}, "No person"),
        (PERSON, BLANK, {}, "No garment"),
        (PERSON, Image.effect_noise((300, 400), 70), {}, "No garment"),
        (PERSON, Image.new("RGBA", (300, 400)), {"category": "inner"}, "No garment"),
        (PERSON, TOP, {"category": "hat"}, "must be one of"),
        (PERSON, TOP, {"mode": "over"}, "must be one of"),
        (PERSON, TOP, {"refinement": "sharp"}, "must be one of"),
        (PERSON, TOP, {"length": float("nan")}, "from -1 to 1"),
        (PERSON, TOP, {"densepose": PERSON}, "shows no body"),
        (PERSON, TOP, {"densepose": DENSEPOSE.resize((500, 300))}, "500 x 300.*768 x 1024"),
        (np.zeros((99, 99, 3)), TOP, {}, "path or a PIL image"),
    ],
)
def test_bad_input_gets_one_sentence(try_on, person, garment, options, message):
    with pytest.raises(TryOnError, match=message) as error:
        try_on(person, garment, **options)
    assert str(error.value).endswith(".")
    assert ". " not in str(error.value)
