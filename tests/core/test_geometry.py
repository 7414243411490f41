import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.geometry import Box, cut

boxes = st.builds(Box, st.floats(5, 40), st.floats(5, 40), st.floats(10, 50), st.floats(10, 50))


@given(boxes, st.integers(8, 90))
def test_cut_samples_each_pixels_centre(box, height):
    box = box.shaped((3, 4))
    size = (max(round(height * 0.75), 1), height)
    ys, xs = np.indices((200, 200), np.float32) - 49.5
    got = cut(np.dstack([xs, ys]), box, size, Box(-50, -50, 200, 200))
    assert got[0, :, 0] == pytest.approx(
        box.x + (np.arange(size[0]) + 0.5) * box.width / size[0], abs=0.3
    )
    assert got[:, 0, 1] == pytest.approx(
        box.y + (np.arange(size[1]) + 0.5) * box.height / size[1], abs=0.3
    )


@given(boxes)
def test_a_shaped_box_has_the_shape_and_holds_the_original(box):
    shaped = box.shaped((3, 4))
    assert shaped.width / shaped.height == pytest.approx(0.75)
    assert vars(shaped.joined(box)) == pytest.approx(vars(shaped))


@given(st.integers(0, 99), boxes)
def test_labels_are_never_blended(seed, box):
    labels = np.random.default_rng(seed).choice([3, 9, 200], (60, 60)).astype(np.uint8)
    assert set(np.unique(cut(labels, box, (17, 23), nearest=True, fill=0))) <= {0, 3, 9, 200}


def test_shrinking_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (300, 150))
    assert np.ptp(cut(stripes, Box.whole(stripes), (37, 37))) < 40


def test_bounds_and_clipping():
    mask = np.zeros((10, 10), bool)
    mask[2:5, 4:8] = True
    assert Box(100, 0, 20, 30).around(mask) == Box(108, 6, 8, 9)
    assert Box(-3.5, 2.5, 10, 100).within((50, 40)) == Box(0, 2, 7, 38)


def test_labels_are_resampled_alike_on_any_number_of_threads():
    labels = np.random.default_rng(0).integers(0, 15, (768, 576), np.uint8)
    threads, halves = cv2.getNumThreads(), []
    for count in (1, 4):
        cv2.setNumThreads(count)
        halves.append(cut(labels, Box.whole(labels), (288, 384), nearest=True))
    cv2.setNumThreads(threads)
    assert (halves[0] == labels[1::2, 1::2]).all() and (halves[1] == halves[0]).all()
