"""The processes that `torchrun` starts. Without it there is one, and nothing here does anything."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from mtvton_core.precision import resolve_device

_PATIENCE = timedelta(days=1)
"""The others wait while the first process labels the photos."""


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


@contextmanager
def joined(wanted: str | None) -> Iterator[torch.device]:
    """Meet the other processes, and give this one's device."""
    device = resolve_device(wanted)
    if "LOCAL_RANK" not in os.environ:
        yield device
        return
    if device.type == "cuda":
        device = resolve_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield device
    finally:
        dist.destroy_process_group()


def wait_for_all() -> None:
    if dist.is_initialized():
        dist.barrier()


def on_first(work: Callable[[], object]) -> None:
    """The first process does the work, and the others wait for it."""
    if rank() == 0:
        work()
    wait_for_all()


def first_then_rest[T](make: Callable[[], T]) -> T:
    """Every process makes its own, but the first goes ahead and fills any caches on disk."""
    made: list[T] = []
    on_first(lambda: made.append(make()))
    return made[0] if made else make()


def sharing_gradients(module: nn.Module) -> nn.Module:
    if not dist.is_initialized():
        return module
    return DistributedDataParallel(module, find_unused_parameters=True)


def mean(value: float, device: torch.device) -> float:
    """The same number in every process, so that all decide alike."""
    if not dist.is_initialized():
        return value
    total = torch.tensor(value, device=device)
    dist.all_reduce(total)
    return total.item() / count()
