"""How work is cut into tiles and handed to a kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

# Arguments of every kernel. Triton is told to ignore their values, so a new size compiles nothing.
SIZES = ["positions", "rows", "columns", "height", "width"]


def launch(kernel: Any, grid: tuple[int, ...], *arguments: Any, **settings: Any) -> None:
    """Runs `kernel` on its first argument's device. Tensors that it writes must be contiguous."""
    dense = [each.contiguous() if isinstance(each, Tensor) else each for each in arguments]
    with torch.cuda.device_of(arguments[0]):
        kernel[grid](*dense, **settings)


def tile(count: int, least: int, most: int) -> int:
    """The power of two that covers `count`, kept within bounds."""
    return min(max(triton.next_power_of_2(count), least), most)


@contextmanager
def accumulator(result: Tensor) -> Iterator[Tensor]:
    """Zeros in fp32 for atomic sums, which end up in `result`."""
    total = (
        result.zero_()
        if result.dtype == torch.float32
        else torch.zeros_like(result, dtype=torch.float32)
    )
    yield total
    result.copy_(total)


@triton.jit
def position_tile(block: tl.tensor, positions: tl.tensor, LENGTH: tl.constexpr) -> Any:
    """A column of positions, and which are real. The rest repeat the last, and are safe to read."""
    slot = block * LENGTH + tl.arange(0, LENGTH)[:, None]
    return tl.minimum(slot, positions - 1), slot < positions
