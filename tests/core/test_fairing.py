import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.fairing import faired
from mtvton_core.labels import Body, Visible
from mtvton_core.networks.rebuilder import HOLE

ROWS, COLUMNS = np.indices((200, 90), np.float32)
REAL = np.abs(COLUMNS - 45) < 12.5


def half_widths(painted):
    """Of an arm that is real below row 120, and painted with those half widths above it."""
    edge = painted - np.abs(COLUMNS - 45)
    kept = np.where(ROWS < 120, HOLE, REAL * Visible.LEFT_ARM).astype(np.uint8)
    photo = np.uint8([(240, 240, 240), (190, 140, 110)])[REAL.view(np.uint8)]
    body = (REAL * Body.LEFT_UPPER_ARM).astype(np.uint8)
    return (faired(edge, photo, body, kept, 0 * body) + 0.5).clip(0, 1).sum(1) / 2


@given(st.floats(-2, 2))
def test_a_painted_arm_meets_the_real_one_without_a_step(step):
    widths = half_widths(np.float32(12.5 + step))
    assert abs(widths[119] - 12.5) < 0.25 + 0.15 * abs(step)
    assert np.abs(np.diff(widths[40:120])).max() < 0.25


def test_a_lump_is_smoothed_and_a_taper_is_kept():
    taper = 12.5 + 0.04 * (120 - ROWS)
    widths = half_widths(taper + 1.8 * np.exp(-np.square((ROWS - 70) / 4)))
    assert np.abs(widths - taper[:, 0])[40:120].max() < 1.8 / 2
