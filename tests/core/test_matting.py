import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.geometry import Box
from mtvton_core.matting import Matting, opacity_of


def test_the_edge_follows_the_colours_and_loses_the_backdrop():
    truth = np.zeros((800, 800), np.uint8)
    cv2.circle(truth, (400, 400), 250, 255, -1)
    truth = cv2.resize(truth, (200, 200), interpolation=cv2.INTER_AREA)[..., None] / 255
    image = (truth * [160, 20, 30] + (1 - truth) * 246).astype(np.uint8)
    coarse = np.zeros((50, 50), np.float32)
    cv2.circle(coarse, (25, 25), 16, 1, -1)  # too large and off centre
    alpha, colours = Matting(image, Box.whole(image), coarse).over(Box.whole(image))
    before = np.abs(cv2.resize(coarse, (200, 200)) - truth[..., 0]).sum()
    assert np.abs(alpha - truth[..., 0]).sum() < 0.4 * before
    assert np.quantile(colours[alpha > 0.1][:, 1], 0.99) < 90


def test_a_dark_stripe_beside_the_hair_does_not_come_with_it():
    photo = np.full((160, 160, 3), 200, np.uint8)
    photo[3::8], photo[4::8] = 40, 40
    photo[:, :80] = (70, 45, 30)
    hair = np.repeat([1, 0], 40).astype(np.float32)[None].repeat(80, 0)
    alpha = Matting(photo, Box.whole(photo), hair, 1.3, loose=hair).over(Box.whole(photo)).alpha
    assert alpha[:, :76].min() > 0.9 and alpha[16:-16, 83:].max() < 0.2


def test_without_contrast_the_coarse_mask_decides():
    coarse = np.zeros((20, 20), np.float32)
    coarse[:, 10:] = 1
    alpha = opacity_of(np.full((80, 80, 3), 250, np.uint8), coarse)
    assert (alpha[:, :38] == 0).all()
    assert (alpha[:, 44:] == 1).all()


@given(st.integers(0, 99))
def test_a_print_does_not_fray_the_edge_and_tiles_do_not_show(seed):
    specks = np.random.default_rng(seed).choice([20, 230], (80, 120)).repeat(2, 0).repeat(2, 1)
    photo = np.dstack([np.where(np.arange(160)[:, None] >= 80, specks, 20 + specks // 40)] * 3)
    coarse = np.repeat([0, 1], 32).astype(np.float32)[:, None].repeat(96, 1)
    matting = Matting(photo.astype(np.uint8), Box.whole(photo), coarse, 1.3)
    alpha = matting.over(Box.whole(photo)).alpha
    assert alpha[86:].min() > 0.95 and alpha[:78].max() < 0.05
    assert np.allclose(matting.over(Box(100, 79, 50, 50)).alpha, alpha[79:129, 100:150], atol=0.02)
