"""Splits work so that its temporaries stay in a CPU's cache, or within bounds on a GPU."""

import torch

CPU_ELEMENTS = 1 << 20
GPU_ELEMENTS = 1 << 25


def chunks(count: int, elements_each: int, device: torch.device) -> list[slice]:
    """Slices that cover `count` items, each of which needs `elements_each` temporary numbers."""
    budget = CPU_ELEMENTS if device.type == "cpu" else GPU_ELEMENTS
    step = max(1, budget // elements_each)
    return [slice(start, start + step) for start in range(0, count, step)]
