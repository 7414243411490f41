"""Muon for a network's hidden layers, and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from mtvton_core.precision import fast_dtype

_DECAY, _NARROWEST = 0.03, 24


def _orthogonal(rows: Tensor) -> Tensor:
    """That matrix with its singular values near 1, by five Newton-Schulz steps."""
    if len(rows) > rows.shape[1]:
        return _orthogonal(rows.T).T
    x = (rows / rows.norm().clamp(min=1e-7)).to(fast_dtype(rows.device))
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(Optimizer):
    """torch's takes no kernels, and always works in bf16: emulated, that is half a step's time."""

    def __init__(self, kernels: list[Tensor], momentum: float) -> None:
        super().__init__(kernels, {"lr": 1e-3})
        self.momentum = momentum

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for kernel in (each for each in group["params"] if each.grad is not None):
            mean = self.state[kernel].setdefault("mean", torch.zeros_like(kernel))
            mean.lerp_(kernel.grad, 1 - self.momentum)
            update = kernel.grad.lerp(mean, self.momentum).movedim(1, -1)
            rows = _orthogonal(update.flatten(1))
            size = 0.2 * max(rows.shape) ** 0.5  # as large as AdamW's steps
            kernel.mul_(1 - group["lr"] * _DECAY)
            kernel.movedim(1, -1).add_(rows.reshape(update.shape), alpha=-group["lr"] * size)


def optimisers_for(
    name: str, module: nn.Module, betas: tuple[float, float], muon: bool
) -> dict[str, Optimizer]:
    """Heads start at zero or are narrow, and stay with AdamW."""
    kernels = [
        layer.weight
        for layer in module.modules()
        if muon
        and isinstance(layer, nn.Conv2d | nn.Linear)
        and min(layer.weight.shape[:2]) >= _NARROWEST
    ]
    rest = [p for p in module.parameters() if not any(p is kernel for kernel in kernels)]
    optimisers: dict[str, Optimizer] = {name: AdamW(rest, betas=betas, weight_decay=_DECAY)}
    if kernels:
        optimisers[f"{name}_kernels"] = Muon(kernels, (1 + betas[0]) / 2)
    return optimisers
