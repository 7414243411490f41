"""Products with a sparse matrix that has the same number of entries in each of its N rows.

`taps` (int32, N x T) holds each row's columns in rising order and `weights` (N x T) its entries.
The columns stand for the rows of `pixels` (P x C). All three are contiguous.
"""

import warnings
from functools import cache

import torch
from torch import Tensor

from .constants import constant

# `embedding_bag` is missing from MPS in most of the torch versions that the pack accepts.
BAG_DEVICES = ("cpu", "cuda")
SPARSE_DEVICES = ("cpu",)
RADIX_KEYS = 1 << 16


def gather(taps: Tensor, weights: Tensor, pixels: Tensor) -> Tensor:
    """The weighted sum of each row's pixels, N x C."""
    if taps.device.type in BAG_DEVICES:
        return _sum_bags(pixels, taps.view(-1), _bounds(taps), weights.view(-1))
    total = pixels.new_zeros(taps.shape[0], pixels.shape[1])
    for tap, weight in zip(taps.t(), weights.t(), strict=True):
        total.addcmul_(pixels.index_select(0, tap), weight[:, None])
    return total


def spread(taps: Tensor, weights: Tensor, grad: Tensor, count: int) -> Tensor:
    """The gradient of `gather` for its `count` pixels: each row of `grad` is shared out."""
    if taps.device.type not in BAG_DEVICES:
        total = grad.new_zeros(count, grad.shape[1])
        for tap, weight in zip(taps.t(), weights.t(), strict=True):
            total.index_add_(0, tap, grad * weight[:, None])
        return total
    # Sorted by pixel, the scatter becomes one bag for each pixel.
    keys = taps.view(-1)
    order, counts = _sort(keys, count)
    bounds = keys.new_zeros(count + 1)
    torch.cumsum(counts, 0, dtype=keys.dtype, out=bounds[1:])
    rows = constant(_owners, taps.device, *taps.shape).index_select(0, order)
    return _sum_bags(grad, rows, bounds, weights.view(-1).index_select(0, order))


def match(taps: Tensor, pixels: Tensor, grad: Tensor) -> Tensor:
    """The gradient of `gather` for its weights, T x N: each row of `grad` times its pixels."""
    if taps.device.type in SPARSE_DEVICES:
        _spend_sparse_warnings()
        dots = grad.new_zeros(taps.shape)
        size = taps.shape[0], pixels.shape[0]
        matrix = torch.sparse_csr_tensor(
            _bounds(taps), taps.view(-1), dots.view(-1), size, check_invariants=False
        )
        torch.sparse.sampled_addmm(matrix, grad, pixels.t(), out=matrix)
        return transposed(matrix.values().view_as(taps))
    dots = grad.new_empty(taps.shape[::-1])
    # Four taps at a time bound the gathered copy.
    for some, found in zip(transposed(taps).split(4), dots.split(4), strict=True):
        gathered = pixels.index_select(0, some.view(-1)).view(-1, *grad.shape)
        torch.sum(gathered.mul_(grad), 2, out=found)
    return dots


def transposed(matrix: Tensor) -> Tensor:
    """`matrix.t().contiguous()`."""
    if not (matrix.is_cpu and matrix.is_floating_point()):
        return matrix.t().contiguous()
    # Shuffling the channels of one channels-last pixel is a transposition, and is vectorised.
    rows, columns = matrix.shape
    pixel = matrix.reshape(1, 1, 1, -1).permute(0, 3, 1, 2)
    return torch.channel_shuffle(pixel, rows).view(columns, rows)


def _sum_bags(table: Tensor, rows: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
    return torch.embedding_bag(
        table, rows, bounds, per_sample_weights=weights, include_last_offset=True
    )[0]


def _bounds(taps: Tensor) -> Tensor:
    """Where each row starts among all the entries, and where the last ends."""
    return constant(_multiples, taps.device, *taps.shape)


def _multiples(device: torch.device, count: int, step: int) -> Tensor:
    return torch.arange(0, count * step + 1, step, dtype=torch.int32, device=device)


def _owners(device: torch.device, count: int, step: int) -> Tensor:
    """The row of each entry."""
    return torch.arange(count * step, dtype=torch.int32, device=device) // step


def _sort(keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The order that sorts keys below `count`, and how often each occurs."""
    if keys.is_cpu and count <= RADIX_KEYS:
        # NumPy sorts 16-bit keys by radix, several times as fast as torch sorts a short array.
        order = torch.from_numpy(keys.numpy().astype("uint16").argsort(kind="stable"))
        return order, keys.bincount(minlength=count)
    # `bincount` would wait for a GPU.
    return keys.argsort(), keys.new_zeros(count).index_add_(0, keys, torch.ones_like(keys))


@cache
def _spend_sparse_warnings() -> None:
    """Torch warns once in a process that CSR tensors are in beta, which a user cannot act on."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse")
        torch.zeros(1, 1, device="cpu").to_sparse_csr()
