"""DCNv2 against torchvision, on whichever back end the environment selects."""

import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional as F
from torchvision.ops import deform_conv2d as torchvision_deform

from mtvton_core.ops import deform_conv2d
from tests.ops.cases import (
    DEVICE,
    FEATURE_TYPES,
    INTERPRETED,
    Deform,
    assert_matches,
    assert_near,
    channels_last,
    results,
    with_strays,
)

SMALL = Deform(batch=1, kernel=(1, 2), offset_groups=2, size=(3, 4))


def pairs(least, most):
    return st.tuples(st.integers(least, most), st.integers(least, most))


@st.composite
def layers(draw):
    # The interpreter takes some milliseconds for each tap of each run of channels.
    most = 2 if INTERPRETED else 4
    groups, offset_groups = draw(pairs(1, most))
    kernel, dilation, padding = draw(pairs(1, most)), draw(pairs(1, 3)), draw(pairs(0, 2))
    axes = zip(kernel, dilation, padding, draw(pairs(0, 4)), strict=True)
    return Deform(
        batch=draw(st.integers(1, most)),
        channels=math.lcm(groups, offset_groups) * draw(st.integers(1, 18)),
        outputs=groups * draw(st.integers(1, 18)),
        size=tuple(max(1, gap * (k - 1) + 1 - 2 * pad) + more for k, gap, pad, more in axes),
        kernel=kernel,
        stride=draw(pairs(1, 3)),
        padding=padding,
        dilation=dilation,
        groups=groups,
        offset_groups=offset_groups,
        reach=draw(st.sampled_from([1.0, 0.0, 4.0])),
        seed=draw(st.integers(0, 999)),
    )


@settings(max_examples=12 if INTERPRETED else 60)
@given(layers())
def test_any_layer_matches_torchvision(layer):
    assert_matches(deform_conv2d, torchvision_deform, layer.arguments())


@pytest.mark.parametrize(
    "layer",
    [
        Deform(batch=1, channels=48, offset_groups=2),
        Deform(channels=40, outputs=130, kernel=(1, 1), padding=(0, 0)),
        Deform(batch=1, channels=12, groups=2, offset_groups=3, kernel=(2, 1), size=(2, 3)),
        Deform(batch=1, channels=3, outputs=3, groups=3, kernel=(1, 2), size=(2, 3)),
    ],
    ids=["3x3", "many tiles", "groups that overlap", "depthwise"],
)
def test_awkward_layers(layer):
    assert_matches(deform_conv2d, torchvision_deform, channels_last(layer.arguments()))


@pytest.mark.skipif(INTERPRETED, reason="too large for the interpreter")
@pytest.mark.parametrize("dtype", FEATURE_TYPES)
@pytest.mark.parametrize(("channels", "size"), [(96, (16, 12)), (64, (32, 24))])
def test_the_networks_layers(channels, size, dtype):
    batch = 16 if DEVICE == "cuda" else 1
    layer = Deform(batch, channels, channels, size, offset_groups=4)
    assert_matches(deform_conv2d, torchvision_deform, channels_last(layer.arguments(dtype)), dtype)


@pytest.mark.parametrize("dtype", [*FEATURE_TYPES, torch.float64])
def test_each_type(dtype):
    assert_matches(deform_conv2d, torchvision_deform, SMALL.arguments(dtype), dtype)


def test_autocast_narrows_the_features_but_not_the_coordinates():
    arguments = Deform(1, size=(1, 400), kernel=(1, 1), stride=(1, 21), padding=(0, 0)).arguments()
    arguments["offset"][:, 0] = 0
    with torch.autocast(DEVICE, torch.bfloat16):
        assert_matches(deform_conv2d, torchvision_deform, arguments, torch.bfloat16)


def test_without_offsets_mask_or_bias_it_is_a_convolution():
    arguments = Deform(batch=1, stride=(2, 2), reach=0).arguments()
    input, offset, weight = (arguments[name] for name in ("input", "offset", "weight"))
    found = deform_conv2d(input, offset, weight, stride=2, padding=1)
    expected = F.conv2d(input.double(), weight.double(), stride=2, padding=1)
    assert_near({"output": found}, {"output": expected}, torch.float32)


def test_stray_offsets_read_zero():
    arguments = SMALL.arguments()
    wild, tame = with_strays(arguments["offset"], 100)
    assert_matches(
        deform_conv2d,
        torchvision_deform,
        arguments | {"offset": wild},
        reference_arguments=arguments | {"offset": tame},
    )


def test_an_empty_batch_gives_zero_gradients():
    found = results(deform_conv2d, Deform(batch=0).arguments())
    assert found["output"].shape == (0, 6, 4, 5)
    assert not found["weight"].any()
    assert not found["bias"].any()


def test_the_result_has_the_layout_of_the_input():
    arguments = SMALL.arguments()
    assert deform_conv2d(**arguments).is_contiguous()
    turned = deform_conv2d(**channels_last(arguments))
    assert turned.is_contiguous(memory_format=torch.channels_last)
