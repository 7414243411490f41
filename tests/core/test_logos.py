import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.logos import candidates, find_logos, variance_map


@given(st.integers(0, 999))
def test_eq_7_is_the_variance_about_the_centre_pixel(seed):
    image = np.random.default_rng(seed).integers(0, 256, (11, 12, 3)).astype(np.uint8)
    variance = variance_map(image)
    for y in range(3, 8):
        for x in range(3, 9):
            window = image[y - 3 : y + 4, x - 3 : x + 4].astype(float)
            assert variance[y, x] == pytest.approx(((image[y, x] - window) ** 2).mean())


def test_a_lone_bright_pixel_stands_out_from_its_neighbours():
    image = np.zeros((15, 15), np.uint8)
    image[7, 7] = 7
    assert variance_map(image)[7, 6:9] == pytest.approx([1, 48, 1])


def test_the_threshold_counts_garment_pixels_only():
    variance = np.array([[0, 0, 0, 0, 0, 0, 4, 6, 1e6]])
    garment = variance < 100  # mean 1.25, deviation 2.22, so the threshold is 3.92
    assert candidates(variance, garment).tolist() == [[False] * 6 + [True, True, False]]


def test_a_logo_is_found_and_specks_and_the_outline_are_not():
    image, garment = np.full((128, 96, 3), 255, np.uint8), np.zeros((128, 96), bool)
    garment[10:120, 10:86] = True
    image[garment] = (30, 60, 150)
    image[40:60, 35:61][np.indices((20, 26)).sum(0) // 3 % 2 == 0] = 255
    image[100, 30] = 255
    logos = find_logos(image, garment)
    assert logos[40:60, 35:61].mean() > 0.95
    assert logos.sum() == logos[33:67, 28:68].sum()


def test_a_plain_garment_has_no_logo():
    assert not find_logos(np.full((64, 64, 3), 90, np.uint8), np.ones((64, 64), bool)).any()
