"""Splits work so that its temporaries stay in a CPU's cache, or within bounds on a GPU."""

from collections.abc import Iterable

from torch import Tensor

CPU_ELEMENTS = 1 << 20
GPU_ELEMENTS = 1 << 25


def chunks(elements_each: int, *tensors: Tensor) -> Iterable[tuple[Tensor, ...]]:
    """Matching runs along the first axis, on which an item needs `elements_each` temporaries."""
    budget = CPU_ELEMENTS if tensors[0].is_cpu else GPU_ELEMENTS
    step = max(1, budget // elements_each)
    if step >= tensors[0].shape[0]:
        return [tensors]
    return zip(*(each.split(step) for each in tensors), strict=True)
