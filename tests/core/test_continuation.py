import numpy as np

from mtvton_core.continuation import Fabric
from mtvton_core.geometry import Box


def test_a_print_is_continued_far_from_where_it_is_seen_and_alike_in_any_tile():
    photo = np.random.default_rng(0).integers(60, 140, (200, 120, 3), np.uint8)
    known = np.zeros((200, 120), bool)
    known[150:, 30:90] = True
    photo[~known] = 255
    fabric = Fabric(photo, Box.whole(photo), photo, known)
    far = fabric.over(Box(30, 20, 60, 60))
    assert abs(far.mean() - photo[known].mean()) < 3
    assert far.std() > 0.8 * photo[known].std()
    assert np.abs(fabric.over(Box(47, 31, 20, 20)).astype(int) - far[11:31, 17:37]).max() <= 1
