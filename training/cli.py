"""The training commands."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from mtvton_core.checkpoints import SHIPPED, load_network
from mtvton_core.errors import TryOnError
from mtvton_core.precision import resolve_device

from .data.corpus import Corpus
from .labelling import LABELLERS, body_agreement, label
from .loop import Trainer
from .tasks import TASKS
from .tasks.base import Setup
from .tasks.gfla_cloth_warper import RECIPES

_LABELS_NEEDED = {
    "person-parser": ("people", "bodies"),
    "cloth-segmenter": ("people", "garments"),
    "seg-warper": ("people", "garments"),
    "gfla-cloth-warper": ("people", "garments"),
    "superimpose": ("people",),
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m training", description="Train mtvton's networks."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    train = commands.add_parser("train", help="train one stage's network, or go on training it")
    train.add_argument("stage", choices=TASKS)
    train.add_argument(
        "--minutes", type=float, required=True, help="in all, counting earlier parts of the run"
    )
    train.add_argument("--preset", choices=RECIPES, default="default", help="the loss weights")
    train.add_argument(
        "--init", type=Path, nargs="?", const=SHIPPED, metavar="DIR",
        help="start a new run from that folder's weights, or from the shipped ones",
    )  # fmt: skip
    train.add_argument("--no-labelling", action="store_true", help="use only the labels that exist")
    relabel = commands.add_parser("label", help="model-label the photos with the newest parsers")
    relabel.add_argument("kind", choices=LABELLERS)
    check = commands.add_parser(
        "check-bodies", help="compare the body maps with real DensePose ones"
    )
    for command in (train, relabel, check):
        command.add_argument("--data", type=Path, required=True, metavar="DIR", help="the photos")
        command.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="weights, labels and state"
        )
        command.add_argument("--device", help="cpu, cuda or mps; default: the best one present")
    return parser


def _train(args: argparse.Namespace, setup: Setup) -> None:
    if not args.minutes > 0:
        raise TryOnError(f"--minutes must be more than 0, not {args.minutes}.")
    if args.init and not args.init.is_dir():
        raise TryOnError(f"{args.init} is not a folder; give the folder that holds the weights.")
    for kind in () if args.no_labelling else _LABELS_NEEDED[args.stage]:
        label(setup, kind, again=False)
    torch.manual_seed(0)
    task = TASKS[args.stage](setup)
    network = load_network(task.kind, args.init) if args.init else task.kind()
    print(
        f"Wrote {Trainer(task, network, setup.out, setup.device, args.preset).train(args.minutes)}"
    )


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        corpus = Corpus(args.data, args.out / "labels")
        setup = Setup(
            corpus, args.out, resolve_device(args.device), getattr(args, "preset", "default")
        )
        corpus.labels.mkdir(parents=True, exist_ok=True)
        if args.command == "train":
            _train(args, setup)
        elif args.command == "label":
            label(setup, args.kind)
        else:
            for kind, title in (("body", "fitted"), ("parsed", "parsed")):
                print(
                    f"{title}:",
                    ", ".join(f"{k} {v:.2f}" for k, v in body_agreement(corpus, kind).items()),
                )
    except TryOnError as error:
        print(f"training: {error}", file=sys.stderr)
        return 1
    return 0
