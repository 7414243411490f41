"""The `mtvton` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from .catalog.jobs import every_pair, place_results, read_pairs
from .catalog.ledger import Ledger, fingerprint
from .catalog.page import write_page
from .catalog.run import make_results, share_of
from .checkpoints import weights_file
from .errors import TryOnError
from .images import output_format, write_picture
from .labels import CATEGORIES
from .models import NETWORKS, Models
from .pipeline import Options, TryOn
from .stages.logo_refiner import REFINEMENTS
from .stages.seg_warper import HEMS
from .stages.superimpose import MODES

EXAMPLE = Path(__file__).parent / "example"
_DRESSING: dict[str, dict[str, Any]] = {
    "mode": {
        "choices": MODES,
        "help": "take the old garment off or keep it; auto keeps it under coats",
    },
    "category": {"choices": CATEGORIES, "help": "overrule the detected category"},
    "hem": {"choices": HEMS, "help": "tuck the top in, or let it hang"},
    "length": {"type": float, "metavar": "N", "help": "from -1 (shorter) to 1 (longer)"},
    "looseness": {"type": float, "metavar": "N", "help": "from -1 (closer) to 1 (wider)"},
    "nudge": {"type": float, "nargs": 2, "metavar": ("X", "Y"), "help": "right and down, -1 to 1"},
    "refinement": {"choices": REFINEMENTS, "help": "how detail is restored; default: shading"},
}
_PICTURES = {
    "densepose": "a DensePose picture of the person",
    "garment_mask": "the garment's outline, white on black or black on white",
    "pick": "a mask that is white on the one to dress, among several people",
    "protect": "a mask that is white where nothing may change",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mtvton", description="Virtual try-on from two photos.")
    commands = parser.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="dress the bundled example figure")
    demo.set_defaults(person=EXAMPLE / "person.png", garments=[EXAMPLE / "top.png"])
    demo.add_argument(
        "-o", "--output", type=Path, default=Path("demo.png"), help="default: demo.png"
    )

    tryon = commands.add_parser("tryon", help="dress a person in one garment, or several in turn")
    tryon.add_argument("person", type=Path, help="photo of the person")
    tryon.add_argument("garments", type=Path, nargs="+", metavar="garment", help="innermost first")
    tryon.add_argument("-o", "--output", type=Path, required=True, help=".png, .jpg, .webp or .tif")
    for name, about in _PICTURES.items():
        tryon.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=about)

    catalog = commands.add_parser("catalog", help="dress many people in many garments")
    catalog.add_argument("people", type=Path, help="a folder or a photo; or, alone, a CSV of pairs")
    catalog.add_argument("garments", type=Path, nargs="?", help="a folder or a photo")
    catalog.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    catalog.add_argument("--designs", type=Path, metavar="DIR", help="variants of the one garment")
    catalog.add_argument("--format", choices=("jpg", "png", "webp"), default="jpg")

    for command in (demo, tryon, catalog):
        for name, settings in _DRESSING.items():
            command.add_argument(f"--{name}", **settings)
        command.add_argument("--weights", type=Path, metavar="DIR", help="a folder of safetensors")
        command.add_argument("--device", help="cpu, cuda or mps; default: the best one present")
    return parser


def _given(args: argparse.Namespace, names: Any) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _dress(args: argparse.Namespace) -> int:
    pictures = _given(args, _PICTURES)
    if "garment_mask" in pictures and len(args.garments) > 1:
        raise TryOnError("--garment-mask outlines one garment; give the garments one at a time.")
    output_format(args.output)
    for path in (args.person, *args.garments, *pictures.values()):
        if path.exists() and args.output.exists() and path.samefile(args.output):
            raise TryOnError(f"{args.output} is one of the inputs; choose another output file.")
    try_on, dressed = TryOn(args.weights, args.device), args.person
    for garment in args.garments:
        dressed = try_on(dressed, garment, **_given(args, _DRESSING), **pictures)
        pictures = _given(args, ["protect"])
    write_picture(dressed.image, args.output)
    print(f"Wrote {args.output}")
    return 0


def _catalog(args: argparse.Namespace) -> int:
    if args.garments:
        jobs = every_pair(args.people, args.garments, args.designs, args.output)
    elif args.designs or args.people.is_dir():
        raise TryOnError("No garments were given; name them after the people.")
    else:
        jobs = read_pairs(args.people)
    options = Options.of(**_given(args, _DRESSING))
    weights = fingerprint(weights_file(kind, args.weights).resolve() for kind in NETWORKS)
    ledger = Ledger(args.output, place_results(jobs, args.output, args.format), (options, weights))

    rank, local_rank = (
        int(os.environ.get(name, 0)) for name in ("RANK", "LOCAL_RANK")
    )  # torchrun's
    mine = share_of(jobs, rank, int(os.environ.get("WORLD_SIZE", 1)))
    to_do = [job for job in mine if ledger.outcome(job) != ""]
    device = args.device
    if device in (None, "cuda") and torch.cuda.is_available():
        device = f"cuda:{local_rank % torch.cuda.device_count()}"
    failures = make_results(Models(args.weights, device), to_do, ledger, options) if to_do else {}
    for job, reason in failures.items():
        print(f"mtvton: {' + '.join(map(str, job.inputs))}: {reason}", file=sys.stderr)
    made, kept = len(to_do) - len(failures), len(mine) - len(to_do)
    print(f"{made} made, {kept} there already, {len(failures)} failed; see {write_page(ledger)}")
    return int(bool(failures))


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        return _catalog(args) if args.command == "catalog" else _dress(args)
    except TryOnError as error:
        print(f"mtvton: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
