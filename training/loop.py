"""The one training loop: bounded by time or steps, resumable, the same for every stage."""

import copy
import math
import time
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn

from mtvton_core.checkpoints import file_name, save_network
from mtvton_core.errors import TryOnError
from mtvton_core.networks.blocks import Network

from . import processes
from .batches import Batches, reused
from .journal import Journal, Stretch
from .objective import Objective, run_task
from .optimisers import optimisers_for
from .sheets import tile, write_sheet
from .state import State
from .tasks.base import Batch, Task

SAVE_SECONDS = 150
WARM_UP_STEPS = 40
VALIDATION_BATCHES = 6
_CRITIC_RATE = 5e-4


@dataclass(frozen=True)
class Length:
    """A run's whole length, counting its earlier parts. Only one in steps can be repeated."""

    minutes: float = math.inf
    steps: float = math.inf

    def progress(self, state: State) -> float:
        return min(max(state.seconds / 60 / self.minutes, state.step / self.steps), 1)


class Trainer:
    def __init__(
        self, task: Task, network: Network, out: Path, device: torch.device, run: str = "default"
    ) -> None:
        """`run` tells this run's state and curves from those of others of the same network."""
        self.task, self.out, self.device = task, out, device
        self.network, self.average = network.train(), copy.deepcopy(network).eval()
        critic = task.discriminator()
        modules = nn.ModuleDict({"network": self.network, "average": self.average})
        if critic is not None:
            modules["critic"] = critic
        modules.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.learners = {"network": optimisers_for("network", network, task.betas, muon=True)}
        if critic is not None:
            self.learners["critic"] = optimisers_for("critic", critic, (0.5, 0.99), muon=False)
        self.modules = modules
        self.state = State(modules, dict(ChainMap(*self.learners.values())))
        self.state_file = out / f"{network.name}.{run}.state"
        if self.state_file.exists():
            self.state.load(self.state_file)
        self.batches = Batches(task)
        self.objective = processes.sharing_gradients(Objective(task, network, critic, device))

    def _require_finite(self, name: str, value: float) -> None:
        if not math.isfinite(value):
            raise TryOnError(
                f"The {name} became {value} at step {self.state.step}; "
                f"the last good checkpoint is kept in {self.out}."
            )

    def _descend(self, name: str, pace: float) -> None:
        norm = nn.utils.clip_grad_norm_(self.modules[name].parameters(), 2.0)
        self._require_finite("gradient", norm.item())
        rate = self.task.rate if name == "network" else _CRITIC_RATE
        for optimiser in self.learners[name].values():
            optimiser.param_groups[0]["lr"] = pace * rate
            optimiser.step()

    def step(self, progress: float, batch: Batch | None = None) -> dict[str, float]:
        """One update. The step's number seeds all in it, so a resumed run sees the same data."""
        step = self.state.step
        torch.manual_seed(step * processes.count() + processes.rank())
        losses = self.objective(batch or self.batches[step], progress)
        total = torch.stack(list(losses.values())).sum()
        self._require_finite("loss", processes.mean(total.item(), self.device))
        self.objective.zero_grad()
        total.backward()
        for name in self.learners:
            self._descend(name, min((step + 1) / WARM_UP_STEPS, 1, 0.02 + 1.6 * (1 - progress)))
        self.state.step += 1
        average, latest = (
            [tensor for tensor in module.state_dict().values() if tensor.is_floating_point()]
            for module in (self.average, self.network)
        )
        torch._foreach_lerp_(average, latest, max(8 / (8 + self.state.step), 0.002))
        return {name: loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def validate(self, progress: float) -> tuple[dict[str, float], Image.Image]:
        """Figures of the averaged weights on held-out samples, and a sheet of those samples."""
        figures, rows = defaultdict(list), []
        for seed in range(VALIDATION_BATCHES):
            batch = self.task.batch(np.random.default_rng(seed), validation=True)
            outcome = run_task(self.task, self.average, batch, progress, self.device)
            for name, value in (outcome.losses | outcome.figures).items():
                figures[name].append(value.item())
            rows += [[tile(p) for p in row] for row in zip(*outcome.pictures, strict=True)]
        sheet = write_sheet(rows[: 72 // len(rows[0])], self.out / f"{self.network.name}.png")
        return {name: float(np.nanmean(values)) for name, values in figures.items()}, sheet

    def _timed_step(
        self, progress: float, batches: Iterator[Batch], stretch: Stretch
    ) -> dict[str, float]:
        start = time.perf_counter()
        batch = next(batches)
        waiting = time.perf_counter() - start
        losses = self.step(progress, batch)
        seconds = processes.mean(time.perf_counter() - start, self.device)
        self.state.seconds += seconds
        stretch.add(losses, len(next(iter(batch.values()))) * processes.count(), seconds, waiting)
        return losses

    def _checkpoint(self, progress: float, journal: Journal, stretch: Stretch) -> None:
        self.state.save(self.state_file)
        save_network(self.average, self.out)
        journal.saved(self.state.step, self.state.seconds, stretch)
        journal.validated(self.state.step, *self.validate(progress))

    def train(
        self, length: Length, workers: int = 0, save_seconds: float = SAVE_SECONDS, reuse: int = 1
    ) -> Path:
        """Train to the end of the run. Only the first process writes or prints anything."""
        state, stretch, journal = self.state, Stretch(), None
        batches = reused(
            self.batches.starting_at(state.step, workers, self.device), reuse, self.device
        )
        with ExitStack() as stack:
            if processes.rank() == 0:
                folder = self.out / "tensorboard" / self.state_file.stem
                journal = stack.enter_context(closing(Journal(folder, state.step)))
                if length.progress(state) == 1:  # it may have been killed between its last files
                    print(f"This run has ended; delete {self.state_file} to start another.")
                    save_network(self.average, self.out)
            while length.progress(state) < 1:
                losses = self._timed_step(length.progress(state), batches, stretch)
                if journal:
                    journal.stepped(state.step, losses)
                if stretch.seconds >= save_seconds or length.progress(state) == 1:
                    if journal:
                        self._checkpoint(length.progress(state), journal, stretch)
                    stretch = Stretch()
                    processes.wait_for_all()
        return self.out / file_name(type(self.network))
