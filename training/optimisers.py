"""Muon for a network's hidden layers, and AdamW for the rest."""

from torch import Tensor, nn
from torch.optim import AdamW, Muon, Optimizer

_DECAY, _NARROWEST = 0.03, 24


def _rows(kernel: Tensor) -> Tensor:
    """A kernel as a matrix. It shares the memory of a channels-last one."""
    return kernel.movedim(1, -1).flatten(1)


class KernelMuon(Muon):
    """torch's takes matrices only, so it is given views of the kernels."""

    def __init__(self, kernels: list[Tensor], momentum: float) -> None:
        views = [_rows(kernel.detach()) for kernel in kernels]
        super().__init__(
            views, weight_decay=_DECAY, momentum=momentum, adjust_lr_fn="match_rms_adamw"
        )
        self.kernels = kernels
        self.register_step_pre_hook(lambda *_: self._share_gradients())

    def _share_gradients(self) -> None:
        for view, kernel in zip(self.param_groups[0]["params"], self.kernels, strict=True):
            view.grad = None if kernel.grad is None else _rows(kernel.grad)


def optimisers_for(
    name: str, module: nn.Module, betas: tuple[float, float], muon: bool
) -> dict[str, Optimizer]:
    """The module must be channels-last. Heads start at zero or are narrow, and stay with AdamW."""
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
        optimisers[f"{name}_kernels"] = KernelMuon(kernels, (1 + betas[0]) / 2)
    return optimisers
