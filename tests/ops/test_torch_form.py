"""The paths of the torch form that small tensors on a CPU do not take."""

import pytest
from torchvision.ops import deform_conv2d as torchvision_deform

from mtvton_core.ops import backend, deform_conv2d, local_attention
from mtvton_core.ops.torch_form import chunks, windows
from tests.ops import reference
from tests.ops.cases import Attention, Deform, assert_matches


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(chunks, "CPU_ELEMENTS", 500), (chunks, "CPU_ELEMENTS", 3000), (windows, "BAG_DEVICES", ())],
    ids=["parts of a sample", "several samples", "without embedding_bag"],
)
@pytest.mark.parametrize(
    ("operator", "expected", "case"),
    [
        (deform_conv2d, torchvision_deform, Deform(batch=5, offset_groups=2)),
        (deform_conv2d, torchvision_deform, Deform(batch=5, groups=2, offset_groups=4)),
        (local_attention, reference.local_attention, Attention(batch=7)),
    ],
)
def test_results_do_not_depend_on_the_path(
    operator, expected, case, module, name, value, monkeypatch
):
    monkeypatch.setenv(backend.VARIABLE, "torch")
    monkeypatch.setattr(module, name, value)
    assert_matches(operator, expected, case.arguments(device="cpu"))
