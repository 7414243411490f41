"""What a run reports: lines on the terminal, and curves and pictures for TensorBoard."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

_POINT_STEPS = 10


@dataclass
class Stretch:
    """The steps since the last checkpoint."""

    losses: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    samples: int = 0
    seconds: float = 0.0
    waiting: float = 0.0

    def add(self, losses: dict[str, float], samples: int, seconds: float, waiting: float) -> None:
        for name, value in losses.items():
            self.losses[name].append(value)
        self.samples += samples
        self.seconds += seconds
        self.waiting += waiting


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4f}" for name, value in figures.items())


class Journal:
    def __init__(self, folder: Path, step: int) -> None:
        """Points that a killed run wrote after `step` are dropped."""
        from torch.utils.tensorboard import SummaryWriter  # slow to import

        self.board = SummaryWriter(str(folder), purge_step=step + 1)

    def _plot(self, group: str, figures: dict[str, float], step: int) -> None:
        for name, value in figures.items():
            self.board.add_scalar(f"{group}/{name}", value, step)

    def stepped(self, step: int, losses: dict[str, float]) -> None:
        if step % _POINT_STEPS == 1:
            self._plot("train", losses, step)

    def saved(self, step: int, seconds: float, stretch: Stretch) -> None:
        means = {name: float(np.mean(values)) for name, values in stretch.losses.items()}
        speed, waiting = stretch.samples / stretch.seconds, stretch.waiting / stretch.seconds
        print(f"{seconds / 60:.1f} min, step {step}: {_listed(means)}")
        print(f"    {speed:.1f} samples a second, {waiting:.0%} of the time waiting for data")
        self._plot("speed", {"samples_a_second": speed, "waiting_for_data": waiting}, step)

    def validated(self, step: int, figures: dict[str, float], sheet: Image.Image) -> None:
        print(f"    held out: {_listed(figures)}", flush=True)
        self._plot("held_out", figures, step)
        self.board.add_image("held_out", np.array(sheet), step, dataformats="HWC")
        self.board.flush()

    def close(self) -> None:
        self.board.close()
