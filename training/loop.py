"""The one training loop: bounded by time, resumable, the same for every stage."""

import copy
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from mtvton_core.checkpoints import save_network
from mtvton_core.errors import TryOnError
from mtvton_core.networks.blocks import Network
from mtvton_core.precision import autocast, fast_dtype

from .losses import fooling_loss, judging_loss
from .sheets import tile, write_sheet
from .state import State
from .tasks.base import Outcome, Task

SAVE_SECONDS = 150
WARM_UP_STEPS = 40
VALIDATION_BATCHES = 6
_CRITIC_RATE = 5e-4


class Trainer:
    def __init__(
        self, task: Task, network: Network, out: Path, device: torch.device, preset: str = "default"
    ) -> None:
        self.task, self.out, self.device = task, out, device
        self.network, self.average = network.train(), copy.deepcopy(network).eval()
        self.critic = task.discriminator()
        modules = nn.ModuleDict({"network": self.network, "average": self.average})
        if self.critic is not None:
            modules["critic"] = self.critic
        modules.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        betas = {"network": task.betas, "critic": (0.5, 0.99)}
        self.optimisers = {
            name: torch.optim.AdamW(module.parameters(), betas=betas[name], weight_decay=0.03)
            for name, module in modules.items()
            if name in betas
        }
        self.state = State(modules, self.optimisers)
        self.state_file = out / f"{network.name}.{preset}.state"
        if self.state_file.exists():
            self.state.load(self.state_file)

    def _run(self, network: nn.Module, seed: int, progress: float) -> Outcome:
        batch = self.task.batch(np.random.default_rng(seed), validation=not network.training)
        with autocast(self.device, fast_dtype(self.device)):
            return self.task.run(
                network, {k: v.to(self.device) for k, v in batch.items()}, progress
            )

    def _scores(self, pictures: Tensor) -> Tensor:
        assert self.critic is not None
        with autocast(self.device, fast_dtype(self.device)):
            return self.critic(pictures)

    def _descend(self, name: str, loss: Tensor, rate: float) -> None:
        if not loss.isfinite():
            raise TryOnError(
                f"The loss became {loss.item()} at step {self.state.step}; "
                f"the last good checkpoint is kept in {self.out}."
            )
        optimiser = self.optimisers[name]
        group = optimiser.param_groups[0]
        group["lr"] = rate
        optimiser.zero_grad()
        loss.backward(inputs=group["params"])
        nn.utils.clip_grad_norm_(group["params"], 2.0)
        optimiser.step()

    def step(self, progress: float) -> dict[str, float]:
        """One update. The step's number seeds its batch, so a resumed run sees the same data."""
        torch.manual_seed(self.state.step)
        outcome = self._run(self.network, self.state.step, progress)
        losses = outcome.losses
        pace = min((self.state.step + 1) / WARM_UP_STEPS, 1, 0.02 + 1.6 * (1 - progress))
        if outcome.real_and_fake:
            real, fake = outcome.real_and_fake
            losses["fooling"] = self.task.adversarial_weight * fooling_loss(
                self._scores(fake), outcome.judged
            )
        self._descend("network", torch.stack(list(losses.values())).sum(), pace * self.task.rate)
        if outcome.real_and_fake:
            real, fake = self._scores(torch.cat([real, fake.detach()])).chunk(2)
            losses["judging"] = judging_loss(real, fake, outcome.judged)
            self._descend("critic", losses["judging"], pace * _CRITIC_RATE)
        self.state.step += 1
        share = max(8 / (8 + self.state.step), 0.005)
        pairs = zip(
            self.average.state_dict().values(), self.network.state_dict().values(), strict=True
        )
        for average, latest in pairs:
            if average.is_floating_point():
                average.lerp_(latest, share)
        return {name: loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def validate(self, progress: float) -> dict[str, float]:
        """Figures of the averaged weights on held-out samples, and a sheet of those samples."""
        figures, rows = defaultdict(list), []
        for seed in range(VALIDATION_BATCHES):
            outcome = self._run(self.average, seed, progress)
            for name, value in (outcome.losses | outcome.figures).items():
                figures[name].append(value.item())
            rows += [[tile(p) for p in row] for row in zip(*outcome.pictures, strict=True)]
        write_sheet(rows[: 72 // len(rows[0])], self.out / f"{self.network.name}.png")
        return {name: float(np.nanmean(values)) for name, values in figures.items()}

    def train(self, minutes: float) -> Path:
        """Train until the run, with its earlier parts, has taken that long."""
        state, total = self.state, 60 * minutes
        while state.seconds < total:
            until, history = min(state.seconds + SAVE_SECONDS, total), []
            while state.seconds < until:
                start = time.monotonic()
                history.append(self.step(state.seconds / total))
                state.seconds += time.monotonic() - start
            state.save(self.state_file)
            save_network(self.average, self.out)
            means = {k: float(np.mean([h[k] for h in history if k in h])) for k in history[-1]}
            print(f"{state.seconds / 60:.1f} min, step {state.step}: {_listed(means)}")
            print(f"    held out: {_listed(self.validate(state.seconds / total))}", flush=True)
        return save_network(self.average, self.out)


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
