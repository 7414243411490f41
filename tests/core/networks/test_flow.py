import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.framing import keep_to_product
from mtvton_core.labels import Body, Part
from mtvton_core.networks.blocks import pixel_centres
from mtvton_core.networks.flow import FlowNet, Flows, merge, sample
from mtvton_core.tensors import shares


def top(left, upper, right, lower, cuff=None):
    parts = np.zeros((256, 192), np.uint8)
    parts[upper:lower, left:right] = Part.TORSO
    if cuff:
        cv2.line(parts, (right, upper + 10), cuff, Part.LEFT_SLEEVE, 16)
    return torch.from_numpy(parts)[None]


def untrained_flows(parts, worn, turn=0.0, body=None):
    body = torch.zeros_like(worn) if body is None else body
    return FlowNet((8, 8, 8)).eval()(parts, worn, body, torch.tensor([turn]), torch.tensor([False]))


def lands(flow, x, y):
    """Where the flow sends a pixel of the frame, in the product frame's pixels."""
    return ((flow[:, y // 4, x // 4] + 1) * torch.tensor([96, 128])).tolist()


@given(st.integers(10, 60), st.integers(10, 80), st.integers(50, 120), st.integers(100, 160))
def test_the_flow_starts_by_matching_each_parts_mean_and_spread(x, y, width, height):
    parts, worn = top(40, 30, 150, 130), top(x, y, x + width, y + height)
    flowed = sample(shares(parts, len(Part), 4), untrained_flows(parts, worn).fine)[0, Part.TORSO]
    truth = shares(worn, len(Part), 4)[0, Part.TORSO]
    assert torch.minimum(flowed, truth).sum() / torch.maximum(flowed, truth).sum() > 0.92


def test_a_tucked_top_loses_its_end_and_is_not_squashed():
    flow = untrained_flows(top(40, 20, 140, 220), top(40, 60, 140, 160)).fine[0]
    assert lands(flow, 88, 60) == pytest.approx([90, 22], abs=3)
    assert 115 < lands(flow, 88, 156)[1] - 22 < 130


@given(st.floats(-0.3, 0.3))
def test_a_turn_moves_the_middle_of_the_front_and_not_its_sides(turn):
    shirt = top(32, 40, 160, 200)
    flow = untrained_flows(shirt, shirt, turn).fine[0]
    assert lands(flow, round(96 + 64 * turn), 120)[0] == pytest.approx(96, abs=4.5)
    assert [lands(flow, x, 120)[0] for x in (32, 156)] == pytest.approx([34, 158], abs=2)
    assert (flow[0].diff(dim=1) > 0).all()  # nothing is mirrored


def test_a_raised_sleeve_turns_so_that_cuff_meets_cuff():
    flows = untrained_flows(top(30, 60, 90, 200, (110, 170)), top(30, 90, 90, 230, (170, 40)))
    assert flows.part.tolist() == [Part.TORSO, Part.LEFT_SLEEVE]
    assert lands(flows.fine[1], 168, 40) == pytest.approx([110, 170], abs=6)
    assert lands(flows.fine[1], 92, 96) == pytest.approx([90, 75], abs=8)


def test_merging_gives_each_place_its_own_parts_flow():
    worn = top(30, 60, 90, 200, (110, 170))
    identity = pixel_centres(torch.zeros(2, 1, 64, 48))
    fields = identity + torch.tensor([0.1, -0.2]).view(2, 1, 1, 1)
    flows = Flows(torch.tensor([0, 0]), torch.tensor([1, 2]), fields, fields)
    moved = merge(flows, fields, worn, (256, 192)) - pixel_centres(worn[:, None])
    for part, shift in ((Part.TORSO, 0.1), (Part.LEFT_SLEEVE, -0.2)):
        assert torch.allclose(moved[:, 0][worn == part], torch.tensor(shift), atol=1e-5)


def arm_bent_by(degrees, cuff=True):
    """A top with one sleeve on a body, and the wrist's pixel."""
    shoulder, elbow, angle = (100, 70), (130, 130), np.radians(degrees) + np.arctan2(60, 30)
    wrist, hand = (
        (elbow + n * np.array([np.cos(angle), np.sin(angle)])).astype(int) for n in (58, 70)
    )
    worn, body = top(30, 60, 95, 200)[0].numpy(), np.zeros((256, 192), np.uint8)
    body[worn > 0] = Body.TORSO
    cv2.line(body, shoulder, elbow, Body.LEFT_UPPER_ARM, 14)
    cv2.line(body, wrist, hand, Body.LEFT_HAND, 10)
    cv2.line(body, elbow, wrist, Body.LEFT_FOREARM, 12)
    line = [shoulder, elbow, wrist] if cuff else [shoulder, (112, 94)]
    cv2.polylines(worn, [np.array(line, np.int32)], False, Part.LEFT_SLEEVE, 16)
    return torch.from_numpy(worn)[None], torch.from_numpy(body)[None], wrist


@given(st.integers(-135, 130))
def test_a_sleeve_follows_the_arm_round_the_elbow(degrees):
    worn, body, wrist = arm_bent_by(degrees)
    flow = untrained_flows(top(30, 60, 90, 200, (150, 180)), worn, body=body).fine[1]
    assert lands(flow, 100, 70) == pytest.approx([90, 70], abs=11)
    assert lands(flow, 130, 130) == pytest.approx([121, 127], abs=11)
    assert lands(flow, *wrist) == pytest.approx([150, 180], abs=11)


def test_a_short_sleeve_takes_no_notice_of_the_forearm():
    shirt = top(30, 60, 90, 200, (105, 95))
    worn, body, _ = arm_bent_by(-140, cuff=False)
    assert torch.allclose(
        untrained_flows(shirt, worn, body=body).fine, untrained_flows(shirt, worn).fine, atol=1e-4
    )


def test_a_hidden_sleeve_is_the_other_ones_mirror_image():
    shirt = top(60, 60, 132, 200, (160, 170))
    worn = shirt.clone()
    worn[(shirt == Part.LEFT_SLEEVE).flip(2)] = Part.RIGHT_SLEEVE
    assert (keep_to_product(worn[0].numpy(), shirt[0].numpy()) == worn[0].numpy()).all()
    assert lands(untrained_flows(shirt, worn).fine[2], 34, 164) == pytest.approx([158, 164], abs=5)


def test_a_one_shouldered_top_is_given_no_second_sleeve():
    shirt = top(60, 60, 132, 200, (160, 170))[0].numpy()
    worn = np.where((shirt == Part.LEFT_SLEEVE)[:, ::-1], np.uint8(Part.RIGHT_SLEEVE), shirt)
    cv2.fillPoly(shirt, [np.array([(59, 59), (120, 59), (59, 105)])], 0)
    assert Part.RIGHT_SLEEVE not in keep_to_product(worn, shirt)
