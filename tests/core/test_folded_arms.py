import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.folded_arms import folded_flow
from mtvton_core.framing import SIZE
from mtvton_core.labels import ARMS, Body, Part

SHOULDER, ELBOW = np.array([130, 70]), np.array([140, 140])
PRODUCT = np.zeros(SIZE[::-1], np.uint8)
PRODUCT[30:200, 50:130], PRODUCT[30:230, 130:156] = Part.TORSO, Part.LEFT_SLEEVE


def flow_at(degrees, shares):
    """The product's pixels that lie those shares of the way along an arm that is open so far."""
    turning = cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2]
    wrist, hand = (ELBOW + reach * turning @ (SHOULDER - ELBOW) for reach in (0.75, 0.9))
    body, worn = np.zeros((2, *PRODUCT.shape), np.uint8)
    body[60:200, 60:122], worn[60:200, 60:122] = Body.TORSO, Part.TORSO
    for start, end, part in ((SHOULDER, ELBOW, 3), (ELBOW, wrist, 5)):
        cv2.line(body, start, end.astype(int), part, 16)
        cv2.line(worn, start, end.astype(int), Part.LEFT_SLEEVE, 20)
    cv2.circle(body, hand.astype(int), 8, Body.LEFT_HAND, -1)
    flow = folded_flow(PRODUCT, worn, body, ARMS[0])
    if flow is None:
        return None
    x, y = (np.interp(shares, (0, 0.5, 1), a) for a in zip(SHOULDER, ELBOW, wrist, strict=True))
    return (flow[y.astype(int), x.astype(int)] + 1) * SIZE / 2


@given(st.integers(30, 65))
def test_the_sleeve_runs_down_the_upper_arm_and_up_the_forearm(degrees):
    x, y = flow_at(degrees, (0.05, 0.15, 0.6, 0.75, 0.9)).T
    assert ((x > 130) & (x < 156)).all()
    assert (np.diff(y) > 10).all() and y[0] < 70 and y[-1] > 185


@pytest.mark.parametrize("degrees", [100, 170])
def test_an_open_arm_is_left_to_the_network(degrees):
    assert flow_at(degrees, [0.5]) is None
