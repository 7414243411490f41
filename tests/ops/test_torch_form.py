"""The paths of the torch form that small tensors on a CPU do not take."""

import pytest
from torchvision.ops import deform_conv2d as torchvision_deform

from mtvton_core.ops import backend, deform_conv2d, local_attention
from mtvton_core.ops.torch_form import bags, chunks, product
from tests.ops import reference
from tests.ops.cases import Attention, Deform, assert_matches


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        pytest.param(chunks, "CPU_ELEMENTS", 500, id="parts of a sample"),
        pytest.param(chunks, "CPU_ELEMENTS", 3000, id="several samples"),
        pytest.param(bags, "BAG_DEVICES", (), id="without embedding_bag"),
        pytest.param(bags, "SPARSE_DEVICES", (), id="without sparse tensors"),
        pytest.param(bags, "RADIX_KEYS", 0, id="without the radix sort"),
        pytest.param(product, "ONEDNN_LINEAR", None, id="without oneDNN"),
    ],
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


@pytest.mark.parametrize("height", [254, 255], ids=["16-bit indices", "wider indices"])
def test_a_source_at_the_limit_of_the_radix_sort(height, monkeypatch):
    monkeypatch.setenv(backend.VARIABLE, "torch")
    level = Attention(batch=1, channels=2, source_size=(height, 254), k=1, reach=300)
    assert_matches(local_attention, reference.local_attention, level.arguments(device="cpu"))
