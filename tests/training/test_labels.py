import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mtvton_core.cli import EXAMPLE
from mtvton_core.labels import Body, Part, Visible
from mtvton_core.masks import grow, nearest_known
from mtvton_core.worn import whole_parts
from tests.figures import figure, openpose, write_corpus
from training.body.draw import draw_body
from training.body.fit import OPENPOSE, Evidence, fit_bodies
from training.body.rig import Rig
from training.body.street import street_evidence
from training.data.allowed import bits, exactly, mirror_labels, mirror_sets
from training.data.flat_lays import laid_flat
from training.data.garment_hints import product_hints, trouser_parts
from training.data.ghosts import ghost
from training.data.pairs import squash
from training.data.sleeves import along_sleeves
from training.labelling import label
from training.outlines import Outliner
from training.tasks.base import Setup


@given(st.integers(0, 999), st.sampled_from([Body, Part, Visible]))
def test_mirroring_swaps_sides_alike_in_labels_and_sets(seed, kind):
    labels = np.random.default_rng(seed).integers(len(kind), size=(3, 9), dtype=np.uint8)
    mirrored = mirror_labels(labels, kind)
    assert (mirror_sets(exactly(labels), kind) == exactly(mirrored)).all()
    for before, after in zip(labels[0], mirrored[0, ::-1], strict=True):
        assert ("LEFT" in kind(before).name) == ("RIGHT" in kind(after).name)


def test_a_top_is_whole_behind_a_hand_and_hair():
    drawn = figure(0)
    visible = drawn.visible.copy()
    visible[240:270, 170:210], visible[170:200, 150:170] = Visible.LEFT_ARM, Visible.HAIR
    assert (whole_parts(visible, drawn.body, "inner")[170:270, 150:210] == Part.TORSO).all()


def test_a_ghost_has_an_inside_where_the_neck_was():
    drawn = figure(0)
    _, parts = ghost(drawn.photo, drawn.visible, np.random.default_rng(1))
    assert parts[162, 192] == Part.INSIDE
    assert (parts[drawn.visible == Visible.INNER] == Part.TORSO).all()


def test_a_fitted_body_finds_the_parts_under_the_clothes():
    drawn, rig = figure(1), Rig.from_anny()
    person = Evidence(openpose(drawn), [drawn.visible])
    fits = fit_bodies(rig, [person], steps=100)
    body = draw_body(rig, fits.project(rig.pose(fits.shape, fits.turns)[1])[0].numpy(), person)
    for part in (Body.TORSO, Body.LEFT_UPPER_ARM, Body.RIGHT_FOREARM, Body.LEFT_THIGH):
        ours, real = body == part, drawn.body == part
        assert (ours & real).sum() / (ours | real).sum() > 0.5, part.name


def test_unlabelled_photos_get_labels_from_the_shipped_parsers(tmp_path):
    corpus = write_corpus(tmp_path, tmp_path / "run", count=1)
    for folder, name in (("image", "person"), ("cloth", "top")):
        picture = Image.open(EXAMPLE / f"{name}.png").convert("RGB").resize((384, 512))
        picture.save(tmp_path / "viton-hd/train" / folder / "new.jpg")
    for kind in ("people", "garments"):
        label(Setup(corpus, tmp_path / "run", torch.device("cpu")), kind)
    assert corpus.label("visible", "studio", "new")[240, 192] == Visible.INNER
    assert corpus.label("parsed", "studio", "new")[240, 192] == Body.TORSO
    assert corpus.label("parts", "product", "new")[256, 192] == Part.TORSO


def test_sam_corrects_a_rough_outline_and_a_shallow_neckline():
    drawn, outliner = figure(3), Outliner(torch.device("cpu"))
    floor = np.random.default_rng(0).normal((150, 110, 70), 6, drawn.product.shape).astype("u1")
    photo = np.where(drawn.parts[..., None] > 0, drawn.product, floor)
    rough = nearest_known(drawn.parts, drawn.parts > 0) * grow(drawn.parts > 0, 5)
    assert (outliner.outline(photo, rough) != (drawn.parts > 0)).sum() < 0.04 * (rough > 0).sum()
    inside, shallow = drawn.parts == Part.INSIDE, drawn.parts.copy()
    shallow[131:][inside[131:]] = Part.TORSO
    assert (outliner.inside(drawn.product, shallow) != inside).sum() < 0.1 * inside.sum()


def test_white_stripes_as_pale_as_the_backdrop_are_not_called_backdrop(tmp_path):
    drawn, corpus = figure(3), write_corpus(tmp_path, tmp_path / "run", count=1)
    striped = np.where(np.arange(512)[:, None, None] % 12 < 6, drawn.product, 246).astype("u1")
    backdrop = product_hints(corpus, "00000_00", striped) == bits(Part.BACKGROUND)
    assert not backdrop[grow(drawn.parts > 0, -8)].any() and backdrop[:90].all()


@given(st.integers(0, 1000))
def test_a_top_laid_flat_keeps_its_sides_and_is_stockier(seed):
    shop = figure(seed).parts
    flat = laid_flat(shop, np.random.default_rng(seed))
    (left, torso, right) = (np.nonzero(flat == part)[1].mean() for part in (2, 1, 3))
    assert left > torso > right
    assert squash(flat, shop) > 1


def test_the_way_along_a_sleeve_follows_the_elbow():
    parts = np.zeros((256, 192), np.uint8)
    parts[40:200, 20:80] = Part.TORSO
    parts[40:56, 80:176] = parts[40:150, 160:176] = Part.LEFT_SLEEVE
    along = along_sleeves(parts)
    assert along[[12, 12, 36], [21, 41, 42], 0] == pytest.approx([0, 0.48, 1], abs=0.08)
    assert np.isnan(along[..., 1]).all()


def landmarks(drawn):
    marks = np.full((33, 3), (192, 80, 1), np.float32)
    for first, side in ((0, 1), (1, -1)):
        marks[11 + first : 21 + first : 2, :2] = [*drawn.joints[side], *drawn.joints[side][2:] * 2]
        marks[23 + first :: 2, :2] = (192 + 32 * side, 365)
    return marks


@pytest.mark.parametrize("hand_seen", [True, False])
def test_a_forearm_across_the_trunk_is_a_sleeve_if_its_hand_is_seen(hand_seen):
    drawn = figure(2)
    marks, visible = landmarks(drawn), drawn.visible.copy()
    marks[[15, 17, 19], :2] = (190, 272), (165, 272), (165, 272)
    if hand_seen:
        visible[260:285, 160:190] = Visible.TRUNK_SKIN
    evidence = street_evidence(np.stack([marks, marks]), visible)
    seen = evidence.visible[0][272, [170, 215]].tolist()
    assert seen == ([Visible.LEFT_ARM, Visible.LEFT_SLEEVE] if hand_seen else [Visible.INNER] * 2)
    elbow = evidence.keypoints["pose"][OPENPOSE.index("right_elbow")]
    assert tuple(elbow[:2]) == drawn.joints[-1][1]


def test_landmarks_are_trusted_as_far_as_the_mirror_image_agrees():
    drawn = figure(2)
    marks, other = landmarks(drawn), landmarks(drawn)
    other[15, 0] += 90
    trust = street_evidence(np.stack([marks, other]), drawn.visible).keypoints["pose"][:, 2]
    assert trust[OPENPOSE.index("left_wrist")] < 0.15 < trust[OPENPOSE.index("right_wrist")]
    for wrong in (marks + np.nan, marks + np.array([60, 0, 0])):
        assert street_evidence(np.stack([marks, wrong]), drawn.visible) is None


@given(st.integers(50, 70), st.integers(0, 40))
def test_the_hip_of_flat_trousers_ends_where_their_legs_part(rise, splay):
    mask = np.zeros((384, 288), np.uint8)
    mask[40 : 40 + rise, 89:199] = 1
    for side in (-1, 1):
        leg = [
            (144, 40 + rise),
            (144 + 55 * side, 40 + rise),
            (144 + (55 + splay) * side, 340),
            (144 + (25 + splay) * side, 340),
        ]
        cv2.fillConvexPoly(mask, np.array(leg), 1)
    parts = trouser_parts(mask > 0) * mask
    assert np.nonzero(parts == Part.HIP)[0].max() == pytest.approx(40 + rise, abs=14)
    assert np.nonzero(parts == Part.RIGHT_LEG)[1].max() <= 145
    assert np.nonzero(parts == Part.LEFT_LEG)[1].min() >= 143
