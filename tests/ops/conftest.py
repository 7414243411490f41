import os

import pytest
import torch


@pytest.fixture(autouse=True)
def convolutions_keep_fp32():
    """By default cuDNN rounds fp32 operands to ten bits."""
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


@pytest.fixture(autouse=True, scope="session")
def interpreter_multiplies_bf16():
    """Triton's interpreter takes bf16 operands of `tl.dot` for integers: widen them first."""
    if os.environ.get("TRITON_INTERPRET") != "1":
        yield
        return
    import triton.language as tl
    from triton.runtime.interpreter import InterpreterBuilder

    create_dot = InterpreterBuilder.create_dot

    def widened_dot(self, left, right, *others):
        if left.dtype == tl.bfloat16:
            left, right = (self.create_fp_ext(each, tl.float32) for each in (left, right))
        return create_dot(self, left, right, *others)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(InterpreterBuilder, "create_dot", widened_dot)
        yield
