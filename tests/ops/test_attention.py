"""Local attention against materialised patches, on whichever back end the environment selects."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mtvton_core.ops import attention_hidden, local_attention
from tests.ops import reference
from tests.ops.cases import (
    DEVICE,
    FEATURE_TYPES,
    INTERPRETED,
    Attention,
    assert_matches,
    channels_last,
    results,
    with_strays,
)

sizes = st.tuples(st.integers(1, 6), st.integers(1, 6))
levels = st.builds(
    Attention,
    batch=st.integers(1, 2),
    channels=st.integers(1, 20),
    source_size=sizes,
    size=sizes,
    k=st.sampled_from([3, 1, 5] if INTERPRETED else [3, 1, 5, 7]),
    reach=st.sampled_from([1.0, 0.0, 6.0]),
    seed=st.integers(0, 999),
)


@settings(max_examples=10 if INTERPRETED else 40)
@given(levels)
def test_any_shape_matches_patches(level):
    assert_matches(local_attention, reference.local_attention, level.arguments())


@settings(max_examples=5 if INTERPRETED else 20)
@given(levels, st.integers(1, 9))
def test_the_hidden_layer_matches_a_linear_map_of_patches(level, width):
    # In fp32 a GPU's convolutions would round to TF32.
    with torch.backends.cudnn.flags(enabled=False):
        assert_matches(attention_hidden, reference.attention_hidden, level.hidden_arguments(width))


def test_one_sure_tap_and_a_flow_pick_the_expected_pixels():
    source = torch.arange(20.0, device=DEVICE).view(1, 1, 4, 5)
    logits = torch.full((1, 9, 1, 3), -torch.inf, device=DEVICE)
    logits[:, 5] = 1e4  # one pixel to the right
    flow = torch.tensor([0.5, 2.0], device=DEVICE).view(1, 2, 1, 1).expand(1, 2, 1, 3)
    assert local_attention(source, logits, flow).flatten().tolist() == [11.5, 12.5, 13.5]


def test_more_channels_than_one_tile():
    arguments = Attention(batch=1, channels=130, size=(3, 3)).arguments()
    assert_matches(local_attention, reference.local_attention, channels_last(arguments))


@pytest.mark.skipif(INTERPRETED, reason="too large for the interpreter")
@pytest.mark.parametrize("dtype", FEATURE_TYPES)
@pytest.mark.parametrize(("channels", "size", "k"), [(64, (32, 24), 3), (32, (64, 48), 5)])
def test_the_networks_levels(channels, size, k, dtype):
    arguments = channels_last(Attention(1, channels, size, size, k).arguments(dtype))
    assert_matches(local_attention, reference.local_attention, arguments, dtype)


@pytest.mark.parametrize("dtype", [*FEATURE_TYPES, torch.float64])
def test_each_type(dtype):
    assert_matches(local_attention, reference.local_attention, Attention().arguments(dtype), dtype)


def test_autocast_narrows_the_features_but_not_the_coordinates():
    level = Attention(source_size=(2, 400), reach=200)
    with torch.autocast(DEVICE, torch.bfloat16):
        arguments = level.arguments()
        assert_matches(local_attention, reference.local_attention, arguments, torch.bfloat16)
        arguments = channels_last(level.hidden_arguments(4))
        assert_matches(attention_hidden, reference.attention_hidden, arguments, torch.bfloat16)


def test_stray_flows_read_the_border():
    arguments = Attention().arguments()
    wild, tame = with_strays(arguments["flow"], 100)
    assert_matches(
        local_attention,
        reference.local_attention,
        arguments | {"flow": wild},
        reference_arguments=arguments | {"flow": tame},
    )


def test_an_empty_batch():
    found = results(local_attention, Attention(batch=0).arguments())
    assert found["output"].shape == (0, 6, 4, 5)
    assert found["source"].shape == (0, 6, 5, 4)
