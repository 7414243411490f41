"""The training commands."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields

import torch

from mtvton_core.errors import TryOnError
from mtvton_core.models import Models

from . import processes
from .arguments import parser
from .data.corpus import Corpus
from .data.places import LABELS
from .datasets.prepare import prepare
from .evaluation.evaluate import Plan, evaluate
from .labelling import body_agreement, label
from .loop import Length
from .presets import PRESETS
from .rebuild import rebuild
from .runs import Settings, label_for, train
from .tasks.base import Setup


def _setup(args: Namespace, device: torch.device) -> Setup:
    corpus = Corpus(args.data, args.out / LABELS)
    try:
        corpus.labels.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TryOnError(
            f"{args.out} cannot be written to ({error.strerror}); choose another folder."
        ) from error
    return Setup(corpus, args.out, device, getattr(args, "preset", "default"))


def _settings(args: Namespace) -> Settings:
    return Settings(**{field.name: getattr(args, field.name) for field in fields(Settings)})


def _train(args: Namespace, device: torch.device) -> None:
    settings, setup = _settings(args), _setup(args, device)
    if not args.no_labelling:
        label_for(args.stage, setup)
    train(args.stage, setup, Length(args.minutes, args.steps), settings, args.preset)


def _rebuild(args: Namespace, device: torch.device) -> None:
    rebuild(PRESETS[args.preset], _setup(args, device), _settings(args), args.scale)


def _prepare(args: Namespace, device: torch.device) -> None:
    prepare(args.source, args.out, device, args.split, args.preset)


def _label(args: Namespace, device: torch.device) -> None:
    label(_setup(args, device), args.kind)


def _check_bodies(args: Namespace, device: torch.device) -> None:
    corpus = _setup(args, device).corpus
    for kind, title in (("body", "fitted"), ("parsed", "parsed")):
        agreement = body_agreement(corpus, kind)
        print(f"{title}:", ", ".join(f"{part} {iou:.2f}" for part, iou in agreement.items()))


def _evaluate(args: Namespace, device: torch.device) -> None:
    others = dict(args.results)
    if len(others) < len(args.results):
        raise TryOnError("Two folders of results have the same name; give each its own.")
    refinements = list(dict.fromkeys(args.refinements))
    plan = Plan(args.settings, refinements, others, args.metrics, args.all, args.limit)
    corpus = Corpus(args.data, args.data / LABELS)
    print(evaluate(corpus, Models(args.weights, device), plan, args.out).markdown())
    print(f"Wrote the tables, scores.json and the sheets to {args.out}")


_TOGETHER = {"train": _train, "rebuild": _rebuild}
_ALONE = {
    "prepare": _prepare,
    "label": _label,
    "check-bodies": _check_bodies,
    "evaluate": _evaluate,
}


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    try:
        with processes.joined(args.device) as device:
            if args.command in _TOGETHER:
                _TOGETHER[args.command](args, device)
            else:
                processes.on_first(lambda: _ALONE[args.command](args, device))
    except TryOnError as error:
        print(f"training: {error}", file=sys.stderr)
        return 1
    return 0
