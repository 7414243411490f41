"""The batched matrix product, by the fastest route that torch has for it."""

import torch
from torch import Tensor


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` for G x M x K and G x K x N, in their own type even under autocast."""
    groups, rows, depth = left.shape
    plain = groups == 1 and left.is_cpu and left.dtype == torch.float32 and left.is_contiguous()
    if plain and torch.backends.mkldnn.is_available():
        # In fp32 `bmm` uses MKL, which on AMD processors has half the speed of oneDNN's 1 x 1
        # convolution.
        image = left.view(-1).view(1, 1, rows, depth).permute(0, 3, 1, 2)
        kernel = right.permute(2, 1, 0)[..., None]
        result = torch.mkldnn_convolution(image, kernel, None, (0, 0), (1, 1), (1, 1), 1)
        return result[0].permute(1, 2, 0)
    return torch.bmm(left, right, out=left.new_empty(groups, rows, right.shape[2]))
