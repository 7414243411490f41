"""The training commands' options."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from mtvton_core.checkpoints import SHIPPED

from .datasets.shaping import FRAMINGS
from .evaluation.cases import SETTINGS
from .evaluation.metrics import METRICS
from .evaluation.results import OURS
from .labelling import LABELLERS
from .loop import SAVE_SECONDS
from .presets import PRESETS
from .tasks import TASKS
from .tasks.gfla_cloth_warper import RECIPES
from .tasks.superimpose import PARTS

Parser = argparse.ArgumentParser


def _at_least(kind: Callable[[str], float], least: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be {least:g} or more, not {text}")
        return kind(text)

    return number


_COUNT, _AMOUNT = _at_least(int, 1), _at_least(float, 1e-9)


def _named_folder(text: str) -> tuple[str, Path]:
    name, sign, folder = text.partition("=")
    if not (name and sign and folder):
        raise argparse.ArgumentTypeError(f"give a method's name and folder as NAME=DIR, not {text}")
    return name, Path(folder)


def _prepare(command: Parser) -> None:
    add = command.add_argument
    add("source", type=Path, help="AIHub, VITON-HD, DressCode, or folders person and garment")
    add("--split", choices=("train", "test"), default="train", help="of a published data set")
    add("--preset", choices=FRAMINGS, default="default", help="paper: cropped, at 512 x 256")


def _run_settings(command: Parser) -> None:
    add = command.add_argument
    add(
        "--init", type=Path, nargs="?", const=SHIPPED, metavar="DIR",
        help="start a new run from that folder's weights, or from the shipped ones",
    )  # fmt: skip
    add("--batch-size", type=_COUNT, metavar="N", help="for each process")
    add("--rate", type=_AMOUNT, help="the highest learning rate")
    add("--workers", type=_at_least(int, 0), metavar="N", help="processes that make batches ahead")
    add("--reuse", type=_COUNT, default=1, metavar="N", help="steps for each new batch")
    add("--save-seconds", type=_at_least(float, 0), default=SAVE_SECONDS, metavar="N")


def _train(command: Parser) -> None:
    add, length = command.add_argument, command.add_mutually_exclusive_group(required=True)
    add("stage", choices=TASKS)
    for option, kind in (("--minutes", _AMOUNT), ("--steps", _COUNT)):
        length.add_argument(
            option, type=kind, default=math.inf, help="in all, counting earlier parts of the run"
        )
    add("--preset", choices=[*RECIPES, *PARTS], default="default", help="the losses, or the part")
    add("--no-labelling", action="store_true", help="use only the labels that exist")
    _run_settings(command)


def _rebuild(command: Parser) -> None:
    command.add_argument("--preset", choices=PRESETS, default="default", help="whose recipe")
    command.add_argument("--scale", type=_AMOUNT, default=1.0, help="multiplies each run's minutes")
    _run_settings(command)


def _label(command: Parser) -> None:
    command.add_argument("kind", choices=LABELLERS)


def _evaluate(command: Parser) -> None:
    add = command.add_argument
    add("--weights", type=Path, metavar="DIR", help="default: the shipped ones")
    add("--settings", nargs="+", choices=SETTINGS, default=SETTINGS)
    add("--refinements", nargs="*", choices=OURS, default=tuple(OURS), help="a column for each")
    add(
        "--results", nargs="+", action="extend", type=_named_folder, default=[],
        metavar="NAME=DIR", help="other methods' pictures, to score beside ours",
    )  # fmt: skip
    add("--metrics", nargs="+", choices=METRICS, default=tuple(METRICS))
    add("--all", action="store_true", help="every pair, not only the held-out ones")
    add("--limit", type=_COUNT, metavar="N", help="only the first N pairs")


_COMMANDS = {
    "prepare": (_prepare, "turn a data set into a labelled folder to train on"),
    "train": (_train, "train one stage's network, or go on training it"),
    "rebuild": (_rebuild, "take all the steps of a preset, or go on with them"),
    "label": (_label, "model-label the photos with the newest parsers"),
    "check-bodies": (None, "compare the body maps with real DensePose ones"),
    "evaluate": (_evaluate, "score our results and other methods', paired and unpaired"),
}


def parser() -> Parser:
    main = Parser(prog="python -m training", description="Train and evaluate mtvton's networks.")
    commands = main.add_subparsers(dest="command", required=True)
    for name, (add_options, purpose) in _COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        add = command.add_argument
        if name != "prepare":
            add("--data", type=Path, required=True, metavar="DIR", help="the prepared photos")
        add("--out", type=Path, required=True, metavar="DIR", help="where all is written")
        add("--device", help="cpu, cuda or mps; default: the best one present")
        if add_options:
            add_options(command)
    return main
