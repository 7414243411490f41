import pytest
import torch

from mtvton_core.ops import attention_hidden, deform_conv2d, local_attention
from tests.ops.cases import Attention, Deform

GOOD = {
    deform_conv2d: Deform().arguments(device="cpu"),
    local_attention: Attention().arguments(device="cpu"),
    attention_hidden: Attention().hidden_arguments(4, device="cpu"),
}


@pytest.mark.parametrize(
    ("operator", "name", "value", "message"),
    [
        (deform_conv2d, "input", torch.zeros(8, 4, 5), "four axes"),
        (deform_conv2d, "input", torch.zeros(2, 8, 4, 5).long(), "floating-point"),
        (deform_conv2d, "weight", torch.zeros(6, 3, 3, 3), "does not divide 8 channels"),
        (deform_conv2d, "weight", torch.zeros(5, 4, 3, 3), "does not divide 8 channels"),
        (deform_conv2d, "offset", torch.zeros(2, 9, 4, 5), "needs 18 for each"),
        (deform_conv2d, "offset", torch.zeros(2, 54, 4, 5), "must divide"),
        (deform_conv2d, "offset", torch.zeros(2, 18, 5, 4), "2 x 18 x 4 x 5, not 2 x 18 x 5 x 4"),
        (deform_conv2d, "mask", torch.zeros(1, 9, 4, 5), "mask must be 2 x 9 x 4 x 5"),
        (deform_conv2d, "bias", torch.zeros(5), "bias must be 6, not 5"),
        (deform_conv2d, "bias", torch.zeros(6, device="meta"), "bias is on meta"),
        (deform_conv2d, "stride", 0, "stride must be"),
        (deform_conv2d, "dilation", 4, "reaches further"),
        (local_attention, "source", torch.zeros(2, 6, 0, 4), "only the first may be empty"),
        (local_attention, "logits", torch.zeros(2, 4, 4, 5), "odd k, not 4"),
        (local_attention, "logits", torch.zeros(2, 7, 4, 5), "odd k, not 7"),
        (local_attention, "logits", torch.zeros(3, 9, 4, 5), "logits must be 2 x 9"),
        (local_attention, "flow", torch.zeros(2, 4, 5, 2), "flow must be 2 x 2 x 4 x 5"),
        (attention_hidden, "source_weight", torch.zeros(4, 6, 2, 2), "odd k, not 2"),
        (attention_hidden, "target_weight", torch.zeros(4, 6, 5, 5), "must be 4 x 6 x 3 x 3"),
        (attention_hidden, "flow", torch.zeros(2, 2, 1, 1), "flow must be 2 x 2 x 4 x 5"),
    ],
)
def test_a_bad_argument_is_named(operator, name, value, message):
    with pytest.raises(ValueError, match=message):
        operator(**GOOD[operator] | {name: value})
