"""The batched matrix product, by the fastest route that torch has for it."""

import torch
from torch import Tensor

# In fp32 `bmm` uses MKL, which on AMD processors has half the speed of oneDNN. This is the entry
# to oneDNN's product that `torch.compile` uses; builds without oneDNN lack it.
ONEDNN_LINEAR = getattr(torch.ops.mkldnn, "_linear_pointwise", None)


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` for G x M x K and G x K x N, in their own type even under autocast."""
    groups, rows, _ = left.shape
    plain = groups == 1 and left.is_cpu and left.dtype == torch.float32 and left.is_contiguous()
    if plain and ONEDNN_LINEAR is not None:
        return ONEDNN_LINEAR.default(left, right[0].t(), None, "none", [], "")
    return torch.bmm(left, right, out=left.new_empty(groups, rows, right.shape[2]))
