"""One run of one stage, from its labels to its weights."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from mtvton_core.checkpoints import load_network
from mtvton_core.errors import TryOnError

from . import processes
from .batches import usual_workers
from .labelling import label
from .loop import SAVE_SECONDS, Length, Trainer
from .tasks import TASKS
from .tasks.base import Setup

_LABELS_NEEDED = {
    "person-parser": ("people", "bodies"),
    "cloth-segmenter": ("people", "outlines", "garments"),
    "seg-warper": ("people", "garments"),
    "gfla-cloth-warper": ("people", "garments", "matches"),
    "superimpose": ("people",),
}


@dataclass(frozen=True)
class Settings:
    """The choices that suit any stage. None leaves one to the stage or the hardware."""

    init: Path | None = None
    batch_size: int | None = None
    rate: float | None = None
    workers: int | None = None
    reuse: int = 1
    save_seconds: float = SAVE_SECONDS

    def __post_init__(self) -> None:
        if self.init and not self.init.is_dir():
            raise TryOnError(
                f"{self.init} is not a folder; give the folder that holds the weights."
            )


def label_for(stage: str, setup: Setup) -> None:
    """Make the labels that the stage needs, unless the run or the prepared data has them."""
    for kind in _LABELS_NEEDED[stage]:
        if not setup.corpus.came_labelled(kind):
            processes.on_first(partial(label, setup, kind, again=False))


def train(stage: str, setup: Setup, length: Length, settings: Settings, run: str) -> None:
    task = processes.first_then_rest(partial(TASKS[stage], setup))
    task.batch_size, task.rate = settings.batch_size or task.batch_size, settings.rate or task.rate
    torch.manual_seed(0)
    network = load_network(task.kind, settings.init) if settings.init else task.kind()
    workers = usual_workers(setup.device) if settings.workers is None else settings.workers
    trainer = Trainer(task, network, setup.out, setup.device, run)
    path = trainer.train(length, workers, settings.save_seconds, settings.reuse)
    processes.on_first(lambda: print(f"Wrote {path}"))
