import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.masks import main_pieces, nearest_known, spread


@given(st.integers(0, 999), st.integers(9, 70), st.integers(9, 70))
def test_spread_keeps_what_is_known_and_ignores_the_rest(seed, height, width):
    rng = np.random.default_rng(seed)
    image = rng.integers(100, 140, (height, width, 3), dtype=np.uint8)
    known = rng.random((height, width)) < 0.1
    known[0, 0] = True
    image[~known] = 255
    filled = spread(image, known)
    assert np.allclose(filled[known], image[known], atol=0.01)
    assert filled.min() > 99.9
    assert filled.max() < 140


def test_nearest_known_takes_the_nearer_side():
    values, known = np.arange(50).reshape(5, 10), np.zeros((5, 10), bool)
    known[2, [0, 9]] = True
    assert (nearest_known(values, known) == np.repeat([20, 29], 5)).all()


def test_main_pieces():
    mask = np.zeros((9, 20), bool)
    mask[1:8, 1:8] = mask[1:4, 12:16] = True
    assert main_pieces(mask).sum() == 49
    assert main_pieces(mask, 0.2).sum() == 61
    assert main_pieces(mask, holding=np.indices(mask.shape)[1] > 10).sum() == 12
    assert not main_pieces(np.zeros((4, 4), bool)).any()
