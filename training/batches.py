"""Training batches, made ahead of need. A step's number and a process's rank decide each one."""

import itertools
import os
import sys
from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from . import processes
from .tasks.base import Batch, Task

_FORKS = sys.platform == "linux"
"""Forked workers share the task's photos. Elsewhere each worker needs a copy."""
_KEPT = 128


def usual_workers(device: torch.device) -> int:
    """On the CPU, workers would only take cores from the network."""
    if device.type == "cpu" or not _FORKS:
        return 0
    cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return min(max(cores - 1, 0), 16)


def reused(batches: Iterator[Batch], times: int, device: torch.device) -> Iterator[Batch]:
    """Each batch, and after it `times - 1` recent ones: a GPU outruns those who make them."""
    kept: deque[Batch] = deque(maxlen=_KEPT if times > 1 else 1)
    rng = np.random.default_rng(0)
    for batch in batches:
        kept.append({key: tensor.to(device, non_blocking=True) for key, tensor in batch.items()})
        yield kept[-1]
        yield from (kept[index] for index in rng.integers(len(kept), size=times - 1))


class Batches(Dataset[Batch]):
    def __init__(self, task: Task) -> None:
        self.task, self.rank = task, processes.rank()

    def __getitem__(self, step: int) -> Batch:
        return self.task.batch(np.random.default_rng([step, self.rank]))

    def starting_at(self, step: int, workers: int, device: torch.device) -> Iterator[Batch]:
        if workers:
            cv2.setNumThreads(0)  # its pool of threads does not survive a fork
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=itertools.count(step),
            num_workers=workers,
            pin_memory=device.type == "cuda",
            multiprocessing_context="fork" if workers and _FORKS else None,
        )
        return iter(loader)
