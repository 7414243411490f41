"""Taking a preset's steps in order, and going on from the one that was interrupted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from . import processes
from .loop import Length
from .presets import Make, Train
from .runs import Settings, train
from .tasks.base import Setup
from .text import write_text


def rebuild(
    steps: Sequence[Train | Make], setup: Setup, settings: Settings, scale: float = 1.0
) -> None:
    """`scale` multiplies every run's minutes."""
    for index, step in enumerate(steps):
        run = f"{setup.preset}-{index + 1}"
        marker = setup.out / "steps" / f"{run} {step.name}.done"
        if marker.exists():
            continue
        processes.on_first(partial(print, f"Step {index + 1} of {len(steps)}: {step.name}"))
        if isinstance(step, Make):
            processes.on_first(partial(step.work, setup))
        else:
            trained = any(earlier.name == step.name for earlier in steps[:index])
            start = replace(settings, init=setup.out) if trained else settings
            length = Length(minutes=scale * step.minutes)
            train(step.stage, replace(setup, preset=step.preset), length, start, run)
        processes.on_first(partial(write_text, marker, ""))
