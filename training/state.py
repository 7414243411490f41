"""All that a run needs to go on where it stopped, in one safetensors file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from torch import Tensor, nn
from torch.optim import Optimizer

from mtvton_core.checkpoints import read_tensors, write_tensors
from mtvton_core.errors import TryOnError


@dataclass
class State:
    modules: nn.ModuleDict
    optimisers: Mapping[str, Optimizer]
    step: int = 0
    seconds: float = 0.0

    def save(self, path: Path) -> None:
        tensors = {f"modules/{key}": value for key, value in self.modules.state_dict().items()}
        for name, optimiser in self.optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{name}/{index}/{key}": value for key, value in moments.items()}
        write_tensors(tensors, {"step": str(self.step), "seconds": repr(self.seconds)}, path)

    def load(self, path: Path) -> None:
        try:
            self._restore(*read_tensors(path))
        except (OSError, SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise TryOnError(
                f"{path} is damaged or belongs to a run of another network; give the options "
                "that the run began with, or delete the file to start afresh."
            ) from error

    def _restore(self, tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> None:
        self.step, self.seconds = int(metadata["step"]), float(metadata["seconds"])
        self.modules.load_state_dict(_under(tensors, "modules"))
        for name, optimiser in self.optimisers.items():
            saved = optimiser.state_dict()
            for index, parameter in enumerate(optimiser.param_groups[0]["params"]):
                moments = _under(tensors, f"{name}/{index}")
                if moments:  # the fused optimiser needs them laid out as their parameter is
                    saved["state"][index] = {
                        key: parameter.detach().clone().copy_(value) if value.ndim else value
                        for key, value in moments.items()
                    }
            optimiser.load_state_dict(saved)


def _under(tensors: Mapping[str, Tensor], folder: str) -> dict[str, Tensor]:
    prefix = folder + "/"
    return {key.removeprefix(prefix): t for key, t in tensors.items() if key.startswith(prefix)}
