import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.continuation import Fabric, Scenery
from mtvton_core.geometry import Box
from mtvton_core.labels import Visible
from mtvton_core.overhangs import Overhang
from mtvton_core.records import Person

RED = (255, 0, 0)


def cloth(low, high):
    photo = np.random.default_rng(0).integers(low, high, (200, 120, 3), np.uint8)
    known = np.zeros((200, 120), bool)
    known[150:, 30:90] = True
    photo[~known] = 255
    return photo, known


def test_a_print_is_continued_far_from_where_it_is_seen_and_alike_in_any_tile():
    photo, known = cloth(60, 140)
    fabric = Fabric(photo, Box.whole(photo), photo, known, ~known)
    far = fabric.over(Box(30, 80, 60, 60))
    assert abs(far.mean() - photo[known].mean()) < 3
    assert far.std() > 0.7 * photo[known].std()
    assert np.abs(fabric.over(Box(47, 91, 20, 20)).astype(int) - far[11:31, 17:37]).max() <= 1


def test_a_scrap_on_plain_cloth_is_neither_repeated_nor_drawn_out():
    photo, known = cloth(98, 102)
    photo[150:156, 50:56] = photo[170:176, 58:60] = RED
    above = Fabric(photo, Box.whole(photo), photo, known, ~known).over(Box(30, 60, 60, 88))
    assert np.abs(above.astype(int) - 100).max() < 12


@given(st.integers(8, 15), st.integers(-2, 2), st.sampled_from([1, 2]))
def test_a_walls_lines_run_on_where_a_coat_was(period, slope, zoom):
    rows, columns = np.indices((160 * zoom, 240 * zoom)) / zoom
    wall = 130 + 70 * np.sin(2 * np.pi * (rows + slope * columns / 10) / period)
    hole = np.zeros((160, 240), bool)
    hole[40:120, 95:145] = True
    photo, coat = np.dstack([wall] * 3).astype(np.uint8), hole.repeat(zoom, 0).repeat(zoom, 1)
    photo[coat] = RED
    whole, chances = Box.whole(photo), np.eye(len(Visible), dtype="f")[hole * Visible.OUTER]
    person = Person(photo, whole, chances, np.zeros(hole.shape, np.uint8))
    filled = Scenery(person, whole, hole, hole).over(whole)[coat].astype(int)
    assert np.abs(filled[:, 1] - wall[coat]).mean() < 15  # a blur's is 45
    assert (filled[:, 0] - filled[:, 1]).max() < 5


@given(st.integers(4, 30))
def test_what_hangs_is_let_down_across_a_narrow_gap_only(width):
    rows = np.indices((100, 40))[0]
    hair, floor = rows < 30, rows >= 30 + width
    photo = np.where(hair[..., None], 40, 240).astype(np.uint8).repeat(3, 2)
    overhang = Overhang(photo, Box.whole(photo), photo, hair, ~hair, floor, reach=18)
    gap = overhang.over(Box.whole(photo), photo)[30 : 30 + width]
    assert np.abs(gap.astype(int) - (40 if width < 17 else 240)).max() < 10
