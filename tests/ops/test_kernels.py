"""The Triton kernels without a GPU: interpreted for their results, compiled for their fitness."""

import pytest
import torch

from mtvton_core.ops import backend
from tests.ops.gpu_check import TESTS
from tests.ops.process import python

pytest.importorskip("triton", minversion=backend.OLDEST_TRITON)

from tests.ops.compile_kernels import CAPABILITIES, CASES, build

# What a block may use on sm_86 and sm_89, which have the least among the supported GPUs.
SHARED_BYTES = 99 * 1024


def test_the_operators_tests_pass_under_the_interpreter():
    # Triton decides whether to interpret when it is imported, so this takes a new process.
    run = python(
        *("-m", "pytest", "-q", "-p", "no:cacheprovider", *TESTS),
        MTVTON_BACKEND="triton",
        TRITON_INTERPRET="1",
    )
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("capability", CAPABILITIES)
@pytest.mark.parametrize(("operator", "case", "dtype"), CASES)
def test_the_kernels_compile_and_fit(operator, case, dtype, capability):
    builds = build(operator, case, dtype, capability)
    multiplies = operator.__name__ == "deform_conv2d"
    assert len(builds) == (3 if multiplies else 2)
    for each in builds:
        assert each.target == f"sm_{capability}"
        assert each.shared_bytes <= SHARED_BYTES
        assert each.spilled_bytes == 0
        assert each.tensor_cores == (multiplies and dtype != torch.float32)
