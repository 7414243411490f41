"""One batch's losses, as one module: DistributedDataParallel must see the whole forward pass."""

import torch
from torch import Tensor, nn

from mtvton_core.precision import autocast, fast_dtype

from .losses import fooling_loss, judging_loss
from .tasks.base import Batch, Outcome, Task


def run_task(
    task: Task, network: nn.Module, batch: Batch, progress: float, device: torch.device
) -> Outcome:
    with autocast(device, fast_dtype(device)):
        placed = {key: tensor.to(device, non_blocking=True) for key, tensor in batch.items()}
        return task.run(network, placed, progress)


class Objective(nn.Module):
    """`judging` reaches only the critic and the rest only the network, so their sum trains both."""

    def __init__(
        self, task: Task, network: nn.Module, critic: nn.Module | None, device: torch.device
    ) -> None:
        super().__init__()
        self.task, self.network, self.critic, self.device = task, network, critic, device

    def _scores(self, pictures: Tensor, learning: bool) -> Tensor:
        assert self.critic is not None
        with autocast(self.device, fast_dtype(self.device)):
            return self.critic.requires_grad_(learning)(pictures)

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        outcome = run_task(self.task, self.network, batch, progress, self.device)
        if not outcome.real_and_fake:
            return outcome.losses
        real, fake = outcome.real_and_fake
        fooling = fooling_loss(self._scores(fake, learning=False), outcome.judged)
        real, fake = self._scores(torch.cat([real, fake]).detach(), learning=True).chunk(2)
        return outcome.losses | {
            "fooling": self.task.adversarial_weight * fooling,
            "judging": judging_loss(real, fake, outcome.judged),
        }
