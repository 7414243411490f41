import pytest
import torch

from tests.ops.process import python


@pytest.mark.skipif(
    torch.cuda.is_available() or not torch.backends.cuda.is_built(),
    reason="pretending needs a CUDA build of torch, and no GPU",
)
def test_the_try_on_keeps_to_cudas_rules_for_types_and_devices():
    run = python("-m", "tests.pretend_gpu")
    assert run.returncode == 0, run.stderr
    assert float(run.stdout) < 3
