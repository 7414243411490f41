"""Keeps tensors that depend only on shapes, since making them is much of a short call."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import torch


def constant[Result](make: Callable[..., Result], device: torch.device, *sizes: Hashable) -> Result:
    """`make(device, *sizes)`, which the caller must not write to."""
    # For the CPU only: a CUDA graph would go on reading a tensor after the cache had dropped it.
    return _kept(make, device, *sizes) if device.type == "cpu" else make(device, *sizes)


@lru_cache(maxsize=64)
def _kept[Result](make: Callable[..., Result], *arguments: Hashable) -> Result:
    return make(*arguments)
